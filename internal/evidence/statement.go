package evidence

import (
	"math"
	"slices"
	"strings"
)

// exchange is a statement of SQL and its result, without the constants that it selects: those are the model's own words.
type exchange struct {
	statement, result string
	// isCalculation is true if it reads no table. Its result is then only as good as its operands.
	isCalculation bool
	operands      []figure
}

// sqlToken matches a text, a quoted name, a comment, a number, a word or a sign.
var sqlToken = lazyRegexp(`'(?:[^']|'')*'|"[^"]*"|--.*|\d+(?:\.\d+)?|\w+|\S`)

func newExchange(statement, result string) exchange {
	tokens := sqlToken().FindAllString(statement, -1)
	constants := selectedConstants(tokens)
	e := exchange{statement: without(statement, constants), result: without(result, constants)}
	e.isCalculation = !slices.ContainsFunc(tokens, func(token string) bool { return strings.EqualFold(token, "from") })
	if e.isCalculation {
		e.operands = findFigures(strings.Join(tokens, " ; "))
	}
	return e
}

// selectedConstants returns the figures that a statement gives as values of their own, such
// as the 9999 of "SELECT 9999 AS failed", but no threshold, operand or argument of a function.
func selectedConstants(tokens []string) (constants []figure) {
	// selecting says, for each open bracket, whether a list of values is being read in it.
	selecting := []bool{false}
	previous := ""
	for i, token := range tokens {
		depth := len(selecting) - 1
		word := strings.ToLower(token)
		switch word {
		case "select", "values":
			selecting[depth] = true
		case "from", "where", "group", "order", "limit":
			selecting[depth] = false
		case "(":
			isRow := previous == "values" || previous == "," && selecting[depth]
			selecting = append(selecting, isRow)
		case ")":
			selecting = selecting[:max(depth, 1)]
		}
		opensValue := slices.Contains([]string{"select", "distinct", ",", "(", "then", "else"}, previous)
		isOperand := i+1 < len(tokens) && strings.ContainsAny(tokens[i+1][:1], "+-*/%<>=!|")
		if isLiteral := isDigit(token[0]) || token[0] == '\''; isLiteral && selecting[depth] && opensValue && !isOperand {
			constants = append(constants, findFigures(token)...)
		}
		previous = word
	}
	return constants
}

// without strikes some figures from a text.
func without(text string, struck []figure) string {
	if len(struck) == 0 {
		return text
	}
	var kept strings.Builder
	done := 0
	for _, f := range findFigures(text) {
		if slices.ContainsFunc(struck, f.isSameAs) {
			kept.WriteString(text[done:f.start] + "?")
			done = f.end
		}
	}
	return kept.String() + text[done:]
}

func (f figure) isSameAs(other figure) bool {
	return f.text == other.text || f.kind == number && other.kind == number && f.value == other.value
}

// lacks reports whether an operand came from nowhere. A length of time may be in any unit.
func (k knowledge) lacks(operand figure) bool {
	if operand.kind != number || isConversion(operand.value) {
		return false
	}
	written := operand.roundedFrom(exact)
	for _, known := range []*facts{k.stated, k.quoted, &k.derived.facts, &k.derived.subtotals} {
		isDuration := func(size float64) bool { return written.times(size).meets(known.amounts[duration]) }
		if known.hasNumber(operand, written) || slices.ContainsFunc([]float64{1, second, minute, hour}, isDuration) {
			return false
		}
	}
	return true
}

// isConversion is true of the numbers that arithmetic needs whatever it is about: the parts of a clock, and the sizes of units.
func isConversion(x float64) bool {
	isPowerOf := func(base float64) bool { return math.Pow(base, math.Round(math.Log(x)/math.Log(base))) == x }
	return x <= 60 || isPowerOf(10) || isPowerOf(1024) || slices.Contains([]float64{365, 1440, 3600, 86400, minute, hour, day}, x)
}
