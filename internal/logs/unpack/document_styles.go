package unpack

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"strconv"
)

// outlineLevels is how many levels headings and lists have in Word.
const outlineLevels = 9

// style is what a paragraph, or a named style, says of itself. What it leaves zero, it inherits.
type style struct {
	basedOn string
	outline int // from 1; one past outlineLevels is plain text
	list    string
	level   int // in the list, from 1
}

// take notes what an element says of a style.
func (s *style) take(e xml.StartElement) {
	switch e.Name.Local {
	case "basedOn", "pStyle":
		s.basedOn = attribute(e, "val")
	case "outlineLvl":
		s.outline = within(e, "val", outlineLevels) + 1
	case "numId":
		s.list = attribute(e, "val")
	case "ilvl":
		s.level = within(e, "val", outlineLevels-1) + 1
	}
}

// within reads an attribute as a number from 0 to most.
func within(e xml.StartElement, name string, most int) int {
	number, _ := strconv.Atoi(attribute(e, name))
	return min(max(number, 0), most)
}

// styles are by their ids.
type styles map[string]*style

// headingName matches the names of Word's own styles, which are English in every language, as their ids are not.
var headingName = regexp.MustCompile(`(?i)^(?:heading ([1-9])|title)$`)

func loadStyles(p *part) (styles, error) {
	all, current := styles{}, &style{}
	err := hold(p, func(e xml.StartElement) {
		switch e.Name.Local {
		case "style":
			current = &style{}
			all[attribute(e, "styleId")] = current
		case "name":
			if match := headingName.FindStringSubmatch(attribute(e, "val")); match != nil {
				current.outline, _ = strconv.Atoi(cmp.Or(match[1], "1"))
			}
		default:
			current.take(e)
		}
	})
	delete(all, "")
	return all, err
}

// complete adds to a style all that it inherits.
func (all styles) complete(s style) style {
	const maxAncestors = 10 // which ends a circle
	for range maxAncestors {
		base := all[s.basedOn]
		if base == nil {
			break
		}
		s = style{base.basedOn, cmp.Or(s.outline, base.outline), cmp.Or(s.list, base.list), cmp.Or(s.level, base.level)}
	}
	return s
}
