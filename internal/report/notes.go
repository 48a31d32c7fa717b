package report

import (
	"strings"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
)

// notes lists what was not read, and then what was assumed. A note that several files share is given once.
func notes(a *logs.Analysis) (all []i18n.Text) {
	var order []i18n.Text
	files := map[i18n.Text][]string{}
	for _, unread := range []bool{true, false} {
		for _, f := range a.Files {
			if _, hasGap := f.Gap(); hasGap != unread {
				continue
			}
			for _, n := range f.Notes {
				note := i18n.Note(n)
				if files[note] = append(files[note], f.Name); len(files[note]) == 1 {
					order = append(order, note)
				}
			}
		}
	}
	for _, note := range order {
		switch names := files[note]; {
		case len(names) == len(a.Files):
			all = append(all, note)
		case len(names) <= 2:
			all = append(all, i18n.New("%s: %s", "%s：%s").With(strings.Join(names, ", "), note))
		default:
			all = append(all, i18n.New("%s and %d other files: %s", "%s 和另外 %d 个文件：%s").With(names[0], len(names)-1, note))
		}
	}
	if a.Overflow > 0 {
		all = append(all, i18n.New("%s came after the cap on patterns: counted, but not grouped", "有 %s超出了模式数量的上限：已计数，但没有归类").With(i18n.Event.Count(a.Overflow)))
	}
	if a.Timeline.Outside > 0 {
		all = append(all, i18n.New("%s far from the rest in time left off the timeline", "有 %s的时间远离其余事件，不在时间线上").With(i18n.Event.Count(a.Timeline.Outside)))
	}
	return all
}
