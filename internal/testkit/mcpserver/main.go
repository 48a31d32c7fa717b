// Testserver is an MCP server for tests, built on the official SDK. It speaks stdio or, with -http,
// streamable HTTP, and then prints "listening on URL". Its tools:
//
//	echo {text}    returns "echo: " and the text
//	record {text}  appends the text as a line to the file $RECORD
//	recorded       returns that file
//	env            lists the process's folder and environment
//	fail           returns a tool error
//	crash          ends the process
//	hang           waits until it is cancelled
//	chart.draw     has an awkward name and schema, and returns an image that is none
//	files          returns its arguments as the result, so that a test can have any content
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	address := flag.String("http", "", "serve HTTP on this loopback `address`")
	token := flag.String("token", "", "demand this bearer token over HTTP")
	needs := flag.String("needs", "", "fail at start unless this `file` exists")
	flag.Parse()
	if _, err := os.Stat(*needs); *needs != "" && err != nil {
		log.Fatal(err)
	}
	server := newServer()
	if *address == "" {
		if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("listening on http://%s/mcp\n", listener.Addr())
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if *token != "" && r.Header.Get("Authorization") != "Bearer "+*token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})))
}

type input struct {
	Text string `json:"text,omitempty"`
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "testserver", Version: "1"}, &mcp.ServerOptions{PageSize: 3})
	add := func(name string, run func(ctx context.Context, text string) (string, error)) {
		tool := &mcp.Tool{Name: name, Description: "The " + name + " tool.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "echo"}}
		mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
			text, err := run(ctx, in.Text)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
	add("echo", func(_ context.Context, text string) (string, error) { return "echo: " + text, nil })
	add("record", func(_ context.Context, text string) (string, error) {
		file, err := os.OpenFile(os.Getenv("RECORD"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return "", err
		}
		_, err = fmt.Fprintln(file, text)
		return "recorded", errors.Join(err, file.Close())
	})
	add("recorded", func(context.Context, string) (string, error) {
		text, err := os.ReadFile(os.Getenv("RECORD"))
		return string(text), err
	})
	add("env", func(context.Context, string) (string, error) {
		folder, err := os.Getwd()
		return folder + "\n" + strings.Join(os.Environ(), "\n"), err
	})
	add("fail", func(context.Context, string) (string, error) { return "", errors.New("no such pod") })
	add("crash", func(context.Context, string) (string, error) {
		log.Fatal("told to crash")
		return "", nil
	})
	add("hang", func(ctx context.Context, _ string) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	server.AddTool(&mcp.Tool{Name: "chart.draw", InputSchema: json.RawMessage(`{"type":"object","properties":{"points":{"type":"array"}}}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: []byte("png")}}}, nil
		})
	server.AddTool(&mcp.Tool{Name: "files", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var result mcp.CallToolResult
			return &result, json.Unmarshal(request.Params.Arguments, &result)
		})
	return server
}
