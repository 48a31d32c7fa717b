package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/app"
	"nightjar/internal/files"
	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/unpack"
	"nightjar/storage"
)

// conversation is the terminal's only one.
const conversation = "local"

type askCmd struct {
	Text     []string `arg:"" optional:"" help:"The question. It continues the last session, if there is one."`
	Files    []string `name:"file" short:"f" sep:"none" placeholder:"FILE" help:"Attach a file. Can be repeated."`
	New      bool     `xor:"session" help:"Start a new session."`
	Continue bool     `xor:"session" help:"Continue the last session, and fail if there is none."`
	Forget   bool     `xor:"session" help:"Delete the last session and its attachments. A question then starts a new one."`
}

func (c askCmd) Run(ctx context.Context) error {
	input, err := c.input()
	if err != nil {
		return err
	}
	asking := input.Text != "" || len(input.Uploads) > 0
	if !asking && !c.Forget {
		return errors.New(`give a question or a file, as in: nightjar ask "what broke?" --file app.log`)
	}
	return app.Run(func(a *app.App) error {
		if err := a.Open(ctx); err != nil {
			return err
		}
		defer a.SweepIfUnserved()
		if c.Forget {
			if err := forget(ctx, a); err != nil || !asking {
				return err
			}
		}
		settings, stopAgent, err := a.StartAgent(ctx, printStep)
		if err != nil {
			return err
		}
		defer stopAgent()
		runs := runner.New(settings, terminal{})
		run, err := c.ask(ctx, a, runs, input)
		if err != nil {
			return err
		}
		defer runs.Tidy(ctx, run)
		settings.Loop.Events.Close() // Each step is printed before the answer.
		return conclude(context.WithoutCancel(ctx), a, run)
	})
}

func (c askCmd) input() (agent.Input, error) {
	input := agent.Input{Text: strings.TrimSpace(strings.Join(c.Text, " ")), User: conversation, Chat: conversation}
	if _, err := time.LoadLocation(os.Getenv("TZ")); err == nil {
		input.Zone = os.Getenv("TZ")
	}
	for _, path := range c.Files {
		source, err := unpack.FromPath(path)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return input, err
		}
		input.Uploads = append(input.Uploads, agent.Upload{Source: path, Name: source.Name, Size: source.Size})
	}
	return input, nil
}

// ask returns the run once it has ended. An interrupt stops it.
func (c askCmd) ask(ctx context.Context, a *app.App, runs *runner.Runner, input agent.Input) (run agent.Run, err error) {
	var ahead runner.Work
	if err = storage.Update(ctx, a.Records, func(tx *storage.Tx) (err error) {
		if _, found := runs.Current(tx, conversation); c.Continue && !found {
			return errors.New("there is no earlier session to continue; start one with --new")
		}
		open := runs.Continue
		if c.New {
			open = runs.Open
		}
		run, ahead, err = runs.Submit(tx, open(tx, conversation), input)
		return err
	}); err != nil {
		return run, err
	}
	field("run", run.ID)
	field("input", input.Text)
	for _, upload := range input.Uploads {
		field("file", upload.Name)
	}
	if ahead.Active != nil {
		field("queued", fmt.Sprintf("%d ahead in this session; --new would not wait", 1+len(ahead.Queued)))
	}

	for answers := sync.OnceValue(typedLines); err == nil && !run.Over(); {
		var current agent.Run
		current, err = runs.Await(ctx, run)
		if current.Status != agent.StatusWaiting {
			run = current
			continue
		}
		choice := approve(ctx, answers(), current, a.Config.ApprovalTimeout)
		err = storage.Do(ctx, a.Records, func(tx *storage.Tx) {
			if now, _ := runner.Load(tx, current.ID); len(now.Steps) == len(current.Steps) {
				runs.Decide(tx, now, input.User, choice)
			}
		})
	}
	if ctx.Err() == nil {
		return run, err
	}
	err = storage.Do(context.WithoutCancel(ctx), a.Records, func(tx *storage.Tx) {
		for _, stopped := range runs.Stop(tx, run.SessionID, func(r agent.Run) bool { return r.ID == run.ID }) {
			run = stopped
		}
	})
	return run, err
}

// typedLines yields the lines of standard input, and closes at its end.
func typedLines() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			lines <- strings.ToLower(strings.TrimSpace(in.Text()))
		}
	}()
	return lines
}

// approve asks on the terminal whether a run's pending call may be made. Anything but a yes in time is a no.
func approve(ctx context.Context, typed <-chan string, run agent.Run, timeout time.Duration) runner.Choice {
	call, _ := run.PendingCall()
	field("approve", call.Name+" "+call.Shown())
	fmt.Print("Run it? [y]es, [s] for this session too, [N]o: ")
	defer fmt.Println()
	select {
	case line := <-typed:
		return map[string]runner.Choice{"y": runner.Allow, "yes": runner.Allow, "s": runner.AllowForSession}[line]
	case <-time.After(timeout):
	case <-ctx.Done():
	}
	return runner.Deny
}

func forget(ctx context.Context, a *app.App) error {
	runs := runner.New(a.RunnerConfig(), terminal{})
	var found bool
	if err := storage.Do(ctx, a.Records, func(tx *storage.Tx) {
		var session string
		session, found = runs.Current(tx, conversation)
		if found {
			runs.Forget(tx, session)
			files.DiscardSession(tx, session)
		}
	}); err != nil {
		return err
	}
	if !found {
		fmt.Println("There is no session to forget.")
		return nil
	}
	if err := a.Files.Purge(ctx, a.Records); err != nil {
		return fmt.Errorf("delete attachments: %w", err)
	}
	fmt.Println("Forgot the last session: its history, runs and attachments.")
	return nil
}

// terminal is the channel of nightjar ask. It prints a run's ending itself.
type terminal struct{}

func (terminal) Name() string                                { return "terminal" }
func (terminal) Recorded(*storage.Tx, agent.Run, agent.Step) {}
func (terminal) Parked(*storage.Tx, agent.Run)               {}
func (terminal) Ended(*storage.Tx, agent.Run)                {}
func (terminal) Fetch(_ context.Context, upload agent.Upload) (io.ReadCloser, error) {
	return os.Open(upload.Source)
}

func printStep(event agent.Event) {
	step := event.Step
	if step == nil || event.Kind == agent.EventCompaction {
		return
	}
	var what string
	switch {
	case step.Failure != nil:
		what = "model: " + step.Failure.Cause
	case step.Reply != nil:
		what = fmt.Sprintf("model: %d tokens in, %d out", step.Reply.Usage.Input, step.Reply.Usage.Output)
	default:
		summary, _, _ := strings.Cut(step.Result.User, "\n")
		what = step.Result.Tool + ": " + agent.Clip(summary, 200)
	}
	field("step", fmt.Sprintf("%s (%s)", what, step.Duration.Round(time.Millisecond)))
}

// conclude prints a run's ending and saves its artifacts. It fails unless the run completed.
func conclude(ctx context.Context, a *app.App, run agent.Run) error {
	field("warning", run.Warning)
	if answer := cmp.Or(run.Answer, run.Findings()); answer != "" {
		fmt.Printf("\n%s\n\n", quote.Printable(answer))
	}
	for _, page := range run.UnlinkedPages() {
		field("found", quote.Printable(page.Title+" "+page.URL))
	}
	field("read", run.Coverage)
	for _, failure := range run.LostUploads() {
		field("unread", failure.Cause)
	}
	for _, artifact := range run.Artifacts() {
		path, err := export(ctx, a, artifact)
		if err != nil {
			return fmt.Errorf("save %s: %w", artifact.Name, err)
		}
		field("saved", path)
	}
	field("time", run.Ended.Sub(run.Submitted).Round(time.Millisecond).String())
	status := fmt.Sprintf("%s (%s)", run.Status, run.Reason)
	if run.Failure != nil {
		status = fmt.Sprintf("%s (%s)", run.Status, run.Failure.Code)
	} else if run.Truncated || run.Reason == agent.ReasonMaxSteps {
		status += "; the answer is partial"
	}
	field("status", status)
	switch {
	case run.Failure != nil:
		return run.Failure
	case run.Status == agent.StatusStopped:
		return context.Canceled
	}
	return nil
}

// export copies an artifact into a folder of the run's own, so that a name which
// the model chose replaces nothing.
func export(ctx context.Context, a *app.App, artifact agent.Artifact) (string, error) {
	blob, err := a.Files.OpenArtifact(ctx, artifact)
	if err != nil {
		return "", err
	}
	defer blob.Close()
	path := filepath.Join("nightjar-"+artifact.RunID[:8], artifact.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, blob)
	return path, errors.Join(err, file.Close())
}

// field prints a labelled value, in which nothing can steer the terminal.
func field(label, value string) {
	if value != "" {
		fmt.Printf("%-7s %s\n", label, strings.ReplaceAll(quote.Printable(value), "\n", "\n        "))
	}
}
