package tools

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/connect/source"
	"nightjar/internal/i18n"
)

type pullLogsInput struct {
	sourceInput
	Name string `json:"name,omitempty"`
}

func (s Sources) pullLogs() agent.Tool {
	tool := agent.NewReadOnlyTool("pull_logs",
		"Save a window of a log source in tool_choices as a file. Take all levels, from before the trouble began.",
		func(ctx context.Context, scope agent.Scope, in pullLogsInput) (agent.Output, error) {
			from, request, err := s.open(ctx, scope.Input, in.sourceInput)
			if err != nil {
				return agent.Output{}, err
			}
			file, result, err := s.save(ctx, scope.Session, cmp.Or(in.Name, from.FileName()), from, request)
			if err != nil {
				return agent.Output{}, err
			}
			file.Pull = &agent.Pull{Source: from.Name, From: request.From, To: request.To, Gaps: s.masked(result.Gaps)}
			if result.Lines == 0 {
				return nothingPulled(file.Pull, request.Query)
			}
			return pulled(file, result.Lines, request.Query), nil
		})
	tool.Choices = s.choices
	tool.Target = func(arguments string) string { return gjson.Get(arguments, "source").Str }
	return tool
}

// save streams a pull into an attachment. It makes none of a pull that has no lines.
func (s Sources) save(ctx context.Context, session agent.Session, name string, from source.Source, request source.Request) (agent.Attachment, source.Result, error) {
	content, writer := io.Pipe()
	defer content.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan source.Result, 1)
	go func() {
		var result source.Result
		writer.CloseWithError(runner.Contain(func() (err error) {
			result, err = from.Pull(ctx, request, s.PullTime, writer)
			return err
		}))
		results <- result
	}()

	buffered := bufio.NewReader(content)
	if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
		return agent.Attachment{}, <-results, nil
	} else if err != nil {
		return agent.Attachment{}, source.Result{}, err
	}
	file, err := s.Reader.Files.Attach(ctx, session, name, buffered)
	if err != nil {
		return file, source.Result{}, err
	}
	return file, <-results, nil
}

func nothingPulled(pull *agent.Pull, query string) (agent.Output, error) {
	if len(pull.Gaps) > 0 {
		return agent.Output{}, fmt.Errorf("no line could be pulled.\n%s", i18n.PullGapList(pull))
	}
	found := "no lines in " + describePull(pull, query)
	return agent.Output{
		Model: "There are " + found + ", so no file was made. That does not show that all is well: " +
			"the query or the window may be wrong, or the service silent. describe_source lists what there is.",
		User: found,
	}, nil
}

func pulled(file agent.Attachment, lines int, query string) agent.Output {
	what := fmt.Sprintf("%s (%s) of %s", i18n.Line.Count(lines), i18n.Size(file.Size), describePull(file.Pull, query))
	output := agent.Output{
		Model: fmt.Sprintf("Saved as %q: %s. None of it has been read yet: call analyze_log.", file.Name, what),
		User:  fmt.Sprintf("saved as %s: %s", file.Name, what),
	}
	file.Summary = what
	if len(file.Pull.Gaps) > 0 {
		gaps := i18n.PullGapList(file.Pull).String()
		output.Model += "\nPARTIAL, and the user will be told so. Claim nothing about what it lacks; pull that too if it matters.\n" + gaps
		output.User += "; PARTIAL:\n" + gaps
		file.Summary = "PARTIAL, " + what
	}
	output.Attachments = []agent.Attachment{file}
	return output
}

func describePull(pull *agent.Pull, query string) string {
	if query != "" {
		query = " " + agent.Clip(query, 200)
	}
	return fmt.Sprintf("%s%s from %s", pull.Source, query, i18n.PullWindow(pull))
}

// masked hides the secrets in a source's own words, which reach the user with no hook between.
// It cuts them only then, so that no secret survives by being split.
func (s Sources) masked(gaps []agent.Gap) []agent.Gap {
	for i := range gaps {
		gaps[i].Detail = agent.Clip(s.Reader.Mask.Text(gaps[i].Detail), 300)
	}
	return gaps
}
