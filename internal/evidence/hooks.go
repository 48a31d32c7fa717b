package evidence

import (
	"context"
	"slices"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
)

// The evidence of an answer fits one chat message.
const (
	evidenceBytes     = 3000
	evidenceLineBytes = 300
)

// Remedy tells a model what to do about the problems of a check.
const Remedy = "Read the lines, compute each figure with query, or correct or drop what failed."

// Hooks mask what tools return, and check answers.
func Hooks(reader *analysis.Reader) agent.Hooks {
	return agent.Hooks{
		AfterTool: func(output agent.Output) agent.Output {
			output.User = reader.Mask.Text(output.User)
			if output.Seen.Empty() {
				output.Model = reader.Mask.Document(output.Model)
				return output
			}
			// A file's tables were masked as it was read.
			output.Model = "<file_data>\n" + dataMarker().ReplaceAllString(reader.Mask.Text(output.Model), "&lt;$1") + "\n</file_data>"
			if output.Seen.FirstRow > 0 {
				output.Seen.FirstRow++
			}
			return output
		},
		BeforeAnswer: func(ctx context.Context, scope agent.Scope, run agent.Run, outcome agent.Outcome) (agent.Outcome, string) {
			// A check reads files as the tools do: in its turn, and with their analyses, in the user's zone.
			ctx, done := reader.Jobs.Begin(ctx)
			defer done()
			reader := reader.For(scope.Input)
			checked := Verify(ctx, reader, scope, outcome.Answer)
			seen, names := involved(run)
			outcome.Answer, outcome.Evidence = checked.Text, excerpts(checked.Passages)
			outcome.Extent, outcome.Shortfalls = Cover(ctx, reader, scope.Session, seen, append(names, checked.Files...))
			outcome.Coverage, outcome.Warning = i18n.Extent(outcome.Extent).String(), i18n.Shortfalls(outcome.Shortfalls).String()
			if checked.Problems == "" {
				return outcome, ""
			}
			return outcome, "Your answer was not sent, because these citations and figures failed their check:\n" + checked.Problems +
				"\n" + Remedy + " Then give the whole answer again, without mentioning this check. " +
				"What still fails is marked as unverified."
		},
	}
}

// dataMarker matches what would let a file's content pass for the end of it.
var dataMarker = lazyRegexp(`(?i)<(\s*/?\s*file_data)`)

// involved returns what a run's tools read, and the files that its answer may be taken to
// speak for: those, the ones that came with the question or were fetched, and those of calls that were cut short.
func involved(run agent.Run) (seen []agent.Seen, names []string) {
	uploads := run.Input.Uploads
	for _, step := range run.Steps {
		switch {
		case step.Kind == agent.StepUpload && len(uploads) > 0:
			if step.Attachment != nil && !uploads[0].Pasted() { // The model has a paste in the question.
				names = append(names, step.Attachment.Name)
			}
			uploads = uploads[1:]
		case step.Result != nil:
			seen = append(seen, step.Result.Seen)
			names = append(names, step.Result.Abandoned...)
			for _, fetched := range step.Result.Attachments {
				names = append(names, fetched.Name)
			}
		}
	}
	for _, s := range seen {
		for _, reading := range s.Files {
			names = append(names, reading.File)
		}
		for _, span := range s.Lines {
			names = append(names, span.File)
		}
	}
	return seen, names
}

// excerpts shares the room among the passages. A range that is cut ends at the last line that it holds.
func excerpts(passages []Passage) (all []agent.Excerpt) {
	room := evidenceBytes
	for i, p := range passages {
		excerpt, share := agent.Excerpt{Span: p.Span}, room/(len(passages)-i)
		for _, line := range p.Lines[slices.IndexFunc(p.Lines, p.Cites):] {
			text := agent.Clip(line.Text, evidenceLineBytes)
			size := len(text) + len("\n")
			share -= size
			isFull := share < 0 && len(excerpt.Lines) > 0
			if isFull || !p.Cites(line) {
				break
			}
			excerpt.Lines, excerpt.To = append(excerpt.Lines, text), line.Number
			room -= size
		}
		all = append(all, excerpt)
		if room <= 0 {
			break
		}
	}
	return all
}
