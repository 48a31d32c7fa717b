// Command nightjar is a self-hosted Telegram agent that reads logs. This package
// holds its flags, and prints.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // Users name their zones, and the host may know none.

	"github.com/alecthomas/kong"

	"nightjar/internal/files/pdftext"
	"nightjar/internal/logs/sqlbox"
)

type commands struct {
	Serve   serveCmd   `cmd:"" help:"Run the Telegram bot and its web server."`
	Analyze analyzeCmd `cmd:"" help:"Analyse logs. Needs no token, model or server."`
	Query   queryCmd   `cmd:"" help:"Run SQL over logs and tables. Needs no token, model or server."`
	Ask     askCmd     `cmd:"" help:"Ask the agent from the terminal."`
	Runs    runsCmd    `cmd:"" help:"List runs, or show what happened in one."`
	Stats   statsCmd   `cmd:"" help:"Sum up failures, tools, models and tokens."`
	Doctor  doctorCmd  `cmd:"" help:"Try each part of the set-up, and say how to fix what fails."`
	Version versionCmd `cmd:"" help:"Print the version."`
}

func main() {
	if os.Getenv("GOGC") == "" { // A tenth less memory in a crowd or on a varied log, for a few percent more CPU.
		debug.SetGCPercent(50)
	}
	pdftext.ServeIfAsked()
	sqlbox.ServeIfAsked()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	command := kong.Parse(&commands{},
		kong.Name("nightjar"),
		kong.Description("A Telegram agent that reads logs. Settings come from the environment, then from .env."),
		kong.BindTo(ctx, (*context.Context)(nil)))
	if err := command.Run(); err != nil {
		if errors.Is(err, context.Canceled) {
			os.Exit(130)
		}
		fmt.Fprintln(os.Stderr, "nightjar:", err)
		os.Exit(1)
	}
}
