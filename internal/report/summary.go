package report

import (
	"slices"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/quote"
)

const (
	summaryItems = 3
	summaryLinks = 6
	summaryWidth = 140 // bytes
)

// Summary returns the main findings for a person, as plain text that fits a phone's screen or two.
func Summary(f *diagnose.Findings) i18n.Text {
	s := summary{f}
	parts := []i18n.Text{s.coverage(), i18n.Verdict(f), s.suspects(), s.jobs()}
	if !isAllRuns(f) {
		parts = append(parts, s.chain(), s.counts())
	}
	if len(f.Suspects) == 0 && !isAllRuns(f) {
		parts = append(parts, s.episodes(), s.costs(), s.patterns())
	}
	return i18n.Verbatim("\n\n").Join(present(parts)...)
}

type summary struct{ *diagnose.Findings }

func present(texts []i18n.Text) []i18n.Text {
	return slices.DeleteFunc(texts, func(text i18n.Text) bool { return text == i18n.Text{} })
}

func words(texts ...i18n.Text) i18n.Text { return i18n.Verbatim(" ").Join(present(texts)...) }

// listed is empty if there are no items.
func listed(title i18n.Text, items []i18n.Text, most int) i18n.Text {
	if len(items) == 0 {
		return i18n.Text{}
	}
	for i, item := range items {
		items[i] = i18n.Verbatim("- %s").With(item)
	}
	return i18n.Lines(title, i18n.FirstLines(items, most))
}

func cited(e logs.Example, width int) i18n.Text {
	return words(i18n.Verbatim(e.Citation()), i18n.Quoted(quote.Abridge(strings.TrimSpace(e.Message), width)))
}

func (s summary) coverage() i18n.Text {
	lines := present([]i18n.Text{i18n.New("%s.", "%s。").With(i18n.Coverage(s.Analysis)), listed(i18n.Text{}, notes(s.Analysis), summaryItems)})
	if !s.First.IsZero() {
		span := i18n.New("; ", "；").Join(present([]i18n.Text{i18n.Duration(s.Last.Sub(s.First)), i18n.Guesses(s.Analysis)})...)
		lines = append(lines, i18n.New("%s %s (%s)", "%s %s（%s）").With(i18n.Period(s.First, s.Last), s.Zone, span))
	}
	for _, skew := range head(s.Skews, summaryItems).Items {
		lines = append(lines, i18n.Skew(skew))
	}
	return i18n.Lines(lines...)
}

func (s summary) clock(t time.Time) i18n.Text {
	switch {
	case t.IsZero():
		return i18n.Text{}
	case spansDays(s.Analysis):
		return i18n.DayAndTime.Date(t)
	}
	return i18n.Verbatim(t.Format(time.TimeOnly))
}

func (s summary) often(count int, from time.Time) i18n.Text {
	switch {
	case count <= 1:
		return i18n.Text{}
	case from.IsZero():
		return i18n.New("(%s×)", "（%s 次）").With(i18n.Number(count))
	}
	return i18n.New("(%s× from %s)", "（%s 次，始于 %s）").With(i18n.Number(count), s.clock(from))
}

func (s summary) suspects() i18n.Text {
	if len(s.Suspects) == 0 {
		return i18n.Text{}
	}
	first := s.Suspects[0]
	lines := []i18n.Text{
		i18n.Likeliest(s.Verdict),
		words(cited(first.Example, 2*summaryWidth), s.often(first.Count, first.Time)),
		i18n.New("Why: %s.", "依据：%s。").With(i18n.List(i18n.Reasons(first)...)),
	}
	for _, v := range first.Values {
		lines = append(lines, i18n.New("Commonest %s", "最常见的 %s").With(i18n.Values(v)))
	}
	var others []i18n.Text
	for _, other := range head(s.Suspects[1:], summaryItems-1).Items {
		others = append(others, words(cited(other.Example, summaryWidth), s.often(other.Count, other.Time)))
	}
	return i18n.Lines(i18n.Lines(lines...), i18n.Text{}, listed(i18n.New("Other suspects:", "其他可疑的行："), others, summaryItems))
}

func (s summary) jobs() i18n.Text {
	var all []i18n.Text
	for _, job := range head(s.Jobs, summaryItems).Items {
		var items []i18n.Text
		if job.Step != nil {
			items = append(items, i18n.New("step: %s", "步骤：%s").With(cited(*job.Step, summaryWidth)))
		}
		if len(job.Tests) > 0 {
			items = append(items, i18n.New("%s, first: %s", "%s，第一个：%s").With(nouns["failed test"].Count(job.TestsFailed), cited(job.Tests[0], summaryWidth)))
		}
		if job.Exit != nil {
			items = append(items, i18n.New("end: %s", "结束：%s").With(cited(*job.Exit, summaryWidth)))
		}
		all = append(all, listed(i18n.New("%s:", "%s：").With(i18n.Outcome(job)), items, summaryItems))
	}
	return i18n.Lines(present(all)...)
}

// chain does not quote again a failure that the suspects do.
func (s summary) chain() i18n.Text {
	if len(s.Chain) < 2 {
		return i18n.Text{}
	}
	var items []i18n.Text
	for _, link := range s.Chain[chainStart(s.Findings, summaryLinks):] {
		var source, line i18n.Text
		if len(s.Services) > 1 {
			source = i18n.Source(s.SourceLabel(link.Source))
		}
		isAbove := slices.ContainsFunc(head(s.Suspects, summaryItems).Items, func(x diagnose.Suspect) bool { return x.Sighting == link.Sighting })
		if isAbove && link.Turn == diagnose.Failed {
			line = i18n.Verbatim(link.Citation())
		} else if link.Message != "" {
			line = cited(link.Example, summaryWidth*2/3)
		}
		items = append(items, words(s.clock(link.Time), source, i18n.Turn(link), line))
	}
	return listed(i18n.New("In order of time:", "按时间顺序："), items, summaryLinks)
}

func (s summary) counts() i18n.Text {
	switch {
	case s.Events == 0:
		return i18n.Text{}
	case !s.HasLevels():
		return i18n.New("%s. No line states a level, so failures are not counted.", "%s。没有任何一行注明级别，因此不统计错误。").With(i18n.Event.Count(s.Events))
	}
	return i18n.New("%s: %s", "%s：%s").With(i18n.Event.Count(s.Events), i18n.Levels(s.Levels))
}

func (s summary) episodes() i18n.Text {
	var items []i18n.Text
	for _, b := range s.RankedBursts() {
		items = append(items, i18n.New("%s: %s in %s, where %s are usual", "%s：%[3]s内有 %[2]s，平时是 %[4]s").
			With(s.clock(b.Start), nouns[string(b.Of)].Count(b.Count), i18n.Duration(b.End.Sub(b.Start)), i18n.Number(b.Usual)))
	}
	for _, gap := range s.Silences {
		items = append(items, i18n.New("%s: nothing logged for %s", "%s：%s没有日志").With(s.clock(gap.Start), i18n.Duration(gap.Length())))
	}
	return listed(i18n.New("Bursts and silences:", "突增和静默："), items, summaryItems)
}

func (s summary) costs() i18n.Text {
	var items []i18n.Text
	for _, p := range head(costliest(s.Analysis), summaryItems).Items {
		items = append(items, i18n.New("%s in %s: %s", "%s，共 %s：%s").With(millis(p.Millis), i18n.Event.Count(p.Count), i18n.Quoted(quote.Shorten(p.Template, summaryWidth))))
	}
	return listed(i18n.New("Most time spent:", "耗时最多："), items, summaryItems)
}

// patterns lists the gravest group of them.
func (s summary) patterns() i18n.Text {
	all := groups(s.Patterns)
	if len(all) == 0 {
		return i18n.Text{}
	}
	var items []i18n.Text
	for _, p := range head(all[0].Items, summaryItems).Items {
		items = append(items, words(cited(p.Examples[0], summaryWidth), s.often(p.Count, p.First.Time)))
	}
	return listed(i18n.New("%s:", "%s：").With(all[0].Title), items, summaryItems)
}
