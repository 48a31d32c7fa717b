// Package latex writes a formula as plain text: \frac{-b \pm \sqrt{d}}{2a} as (-b ± √d)/(2a).
// A command that it does not know stays as written.
package latex

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// token is a command, an escaped character, a run of space, or one character.
	token       = regexp.MustCompile(`(?s)\\[A-Za-z]+|\\.|\s+|.`)
	commandName = regexp.MustCompile(`\\([A-Za-z]+|%)`)
)

// HasCommand reports whether a text has one that only LaTeX would, as against \d or \n.
func HasCommand(source string) bool {
	return slices.ContainsFunc(commandName.FindAllStringSubmatch(source, -1), func(match []string) bool {
		_, known := new(reader).command(match[1])
		return known
	})
}

// Text returns a formula as a line, or a line for each of its rows.
func Text(source string) string {
	r := reader{tokens: token.FindAllString(source, -1)}
	var rows []string
	for row := range strings.Lines(r.until("")) {
		if words := strings.Fields(row); len(words) > 0 {
			rows = append(rows, strings.Join(words, " "))
		}
	}
	return tighten.Replace(strings.Join(rows, "\n"))
}

var tighten = strings.NewReplacer("( ", "(", " )", ")", "[ ", "[", " ]", "]", " ,", ",", " ;", ";", ", ,", ",")

// reader takes tokens from the front of a formula.
type reader struct {
	tokens []string
	// layout is that of the environment being read.
	layout layout
	// isProse is set within \text, where _ and & are what they seem.
	isProse bool
}

func (r *reader) peek() string {
	if len(r.tokens) == 0 {
		return ""
	}
	return r.tokens[0]
}

func (r *reader) next() string {
	first := r.peek()
	if first != "" {
		r.tokens = r.tokens[1:]
	}
	return first
}

// take consumes the next token if it is the wanted one.
func (r *reader) take(wanted string) bool {
	found := r.peek() == wanted
	if found {
		r.next()
	}
	return found
}

func (r *reader) skipSpace() {
	if strings.TrimSpace(r.peek()) == "" {
		r.next()
	}
}

// until reads up to a closing token, or to the end.
func (r *reader) until(closing string) (text string) {
	for !r.take(closing) && len(r.tokens) > 0 {
		name := strings.TrimPrefix(r.peek(), `\`)
		item := r.item()
		switch isFraction := strings.HasSuffix(name, "frac"); {
		case isFraction && endsInDivision.MatchString(text): // 8 ÷ (1/2)
			item = grouped(item)
		case slices.Contains(functions, name) && endsInTerm.MatchString(text): // n log n
			item = " " + item
		}
		text += item
	}
	return text
}

// argument reads a group, or else one item, as in \frac12.
func (r *reader) argument() string {
	r.skipSpace()
	return strings.TrimSpace(r.item())
}

// option reads an argument in brackets, if there is one.
func (r *reader) option() string {
	if r.take("[") {
		return r.until("]")
	}
	return ""
}

func (r *reader) item() string {
	switch t := r.next(); {
	case t == "":
		return ""
	case t == "{":
		return r.until("}")
	case strings.TrimSpace(t) == "" || t == "~":
		return " "
	case t == `\\`:
		r.option() // The gap, as in \\[2pt].
		return r.layout.betweenRows()
	case len(t) > 1 && t[0] == '\\':
		if text, known := r.command(t[1:]); known {
			return text
		}
		return r.unknown(t)
	case r.isProse:
		return t
	case t == "^":
		return superscript.of(r.argument())
	case t == "_":
		return subscript.of(r.argument())
	case t == "&":
		return r.layout.betweenCells
	default:
		return t
	}
}

func (r *reader) unknown(command string) string {
	for r.take("{") {
		command += "{" + r.until("}") + "}"
	}
	return command
}

func (r *reader) command(name string) (text string, known bool) {
	if symbol, found := symbols[name]; found {
		return symbol, true
	}
	if mark, found := accents[name]; found {
		return accented(r.argument(), mark), true
	}
	switch {
	case slices.Contains(functions, name):
		return r.function(name), true
	case slices.Contains(fonts, name):
		return r.argument(), true
	case slices.Contains(proseFonts, name):
		return r.prose(), true
	case slices.Contains(sizes, name):
		r.take(".") // No delimiter at all.
		return "", true
	}
	return r.construct(name)
}

func (r *reader) construct(name string) (text string, known bool) {
	switch name {
	case "frac", "dfrac", "tfrac", "cfrac":
		return r.apart(grouped(r.argument()) + "/" + divisor(r.argument())), true
	case "sqrt":
		return r.apart(superscript.of(r.option()) + "√" + divisor(r.argument())), true
	case "binom", "dbinom":
		return "C(" + r.argument() + ", " + r.argument() + ")", true
	case "pmod":
		return " (mod " + r.argument() + ")", true
	case "mathbb":
		return numberSets.Replace(r.argument()), true
	case "not":
		return r.argument() + "\u0338", true
	case "begin":
		return r.environment(), true
	case "color", "label", "hspace", "phantom":
		r.argument()
		return " ", true
	}
	return "", false
}

// function keeps a name apart from what follows it, as in \log_2 n and \sin\theta.
func (r *reader) function(name string) string {
	if next := r.peek(); strings.HasPrefix(next, `\`) && next != `\left` || next == "{" {
		return name + " "
	}
	return name
}

func (r *reader) prose() string {
	defer func(was bool) { r.isProse = was }(r.isProse)
	r.isProse = true
	r.skipSpace()
	return r.item()
}

// apart puts a fraction or a root in parentheses if a factor follows, since "1/2mv²" could be read two ways.
func (r *reader) apart(text string) string {
	if startsFactor.MatchString(strings.Join(r.tokens[:min(len(r.tokens), 2)], "")) {
		return "(" + text + ")"
	}
	return text
}

// divisor is grouped, and so is a product of two letters: 1/(RC), but dy/dx.
func divisor(text string) string {
	if twoFactors.MatchString(text) {
		return "(" + text + ")"
	}
	return grouped(text)
}

var (
	startsFactor   = regexp.MustCompile(`^\s*(?:[\w(^]|\\(?:left|[dt]?frac|sqrt|pi)\b)`)
	endsInDivision = regexp.MustCompile(`[/÷]\s*$`)
	endsInTerm     = regexp.MustCompile(`[\pL\pN)]$`)
	twoFactors     = regexp.MustCompile(`^[a-ce-zA-Z\p{Greek}][a-zA-Z\p{Greek}]\p{No}*$`)
	// single is a number, a name, or a name with its arguments.
	single = regexp.MustCompile(`^(?:[$√∂]?[\d.,]+%?|[√∂]?[\pL\pM_]+(?:\([^()]*\))?|\([^()]*\))[\p{No}\p{Lm}!]*$`)
)

// grouped puts parentheses around anything that a "/" or a "√" would take only a part of.
func grouped(text string) string {
	if single.MatchString(text) {
		return text
	}
	return "(" + text + ")"
}

func accented(text, mark string) string {
	if utf8.RuneCountInString(text) > 1 {
		return grouped(text) + mark
	}
	return text + mark
}

// layout is how an environment's cells and rows are written. The zero one has a line a row.
type layout struct {
	opening, closing, betweenCells string
	isOneLine                      bool
}

func (l layout) betweenRows() string {
	if l.isOneLine {
		return "; "
	}
	return "\n"
}

func (r *reader) environment() string {
	defer func(outer layout) { r.layout = outer }(r.layout)
	name := r.argument()
	if name == "array" {
		r.argument() // The columns' alignment.
	}
	r.layout = layouts[name]
	body := strings.Trim(r.until(`\end`), "; \n")
	r.argument()
	return r.layout.opening + body + r.layout.closing
}

// script is a way to raise or lower text.
type script struct {
	mark         string
	plain, small []rune
}

// of uses Unicode's small characters if it has them all, and else the mark: x², but e^(iπ).
func (s script) of(text string) string {
	if text == "∘" {
		return "°"
	}
	var small []rune
	for _, r := range strings.ReplaceAll(text, " ", "") {
		i := slices.Index(s.plain, r)
		if i < 0 {
			return s.marked(text)
		}
		small = append(small, s.small[i])
	}
	return string(small)
}

func (s script) marked(text string) string {
	isName := s.mark == "_" && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if isName || utf8.RuneCountInString(text) == 1 {
		return s.mark + text
	}
	return s.mark + "(" + text + ")"
}
