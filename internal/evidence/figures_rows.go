package evidence

import (
	"maps"
	"slices"
)

// rowsNamedBy returns the numbers of the first few rows that a figure's sentence or the question names.
func (c *figureCheck) rowsNamedBy(s stated) (rows [][]float64) {
	const few = 4
	before, after := s.surroundings(c.text)
	said := wordsSaidIn(before + " " + after)
	maps.Copy(said, c.asked)
	for _, r := range c.sources.keyed {
		if len(rows) < few && r.key.areAllIn(said) {
			rows = append(rows, r.numbers)
		}
	}
	return rows
}

// leavesOut matches the words with which a text speaks of all rows but some.
var leavesOut = lazyRegexp(`(?i)\b(?:other|else|rest|except|excluding|without|leaving out|apart from|outside)\b|其[他余]|除|不算|去掉`)

// partOfWhole matches two counts that a share after them must agree with: "7 of its 82".
var partOfWhole = lazyRegexp(`\d of (?:\w+ )?\d`)

// isOfNamedRows allows a share or a sum within a row that the text names, the sum of such rows, and what one leaves of a total.
func (c *figureCheck) isOfNamedRows(s stated) bool {
	rows := c.rowsNamedBy(s)
	before, _ := s.surroundings(c.text)
	if s.unit != plain {
		isLoneShare := s.unit.dimension == share && !partOfWhole().MatchString(before)
		return isLoneShare && slices.ContainsFunc(rows, func(row []float64) bool { return c.isShareIn(row, s) })
	}
	for _, row := range rows {
		for a, b := range pairsOf(row) {
			if a+b == s.value && !s.isCommonCount() {
				return true
			}
		}
	}
	return c.combines(rows, s)
}

// combines allows, of the rows that are named, "Acme and Delta placed 104" and "without Birch there were 151".
func (c *figureCheck) combines(rows [][]float64, s stated) bool {
	before, after := s.surroundings(c.text)
	isRest := leavesOut().MatchString(before + after)
	columns := map[int][]float64{}
	for _, row := range rows {
		for column, value := range row {
			if isRest && c.derived.totals[s.value+value] {
				return true
			}
			columns[column] = append(columns[column], value)
		}
	}
	for _, values := range columns {
		if sum(values) == s.value && !slices.Contains(values, s.value) {
			return true
		}
	}
	return false
}

func (c *figureCheck) isShareIn(row []float64, s stated) bool {
	var cells []figure
	for _, value := range row {
		cells = append(cells, figure{kind: number, value: value})
	}
	written := s.roundedFrom(s.hedge)
	return s.followsFrom(written, cells) || c.isShareOfAll(written.times(s.unit.size), cells)
}

// isRemainder allows what a figure nearby leaves of a count in a row that the text or the question names.
// A count that is not common may also be what one leaves of a total, or a total of it, or its sum with another in its row, or come from a pair that was shown.
func (c *figureCheck) isRemainder(s stated, near []figure) bool {
	if s.unit != plain {
		return false
	}
	inRows := slices.Concat(c.rowsNamedBy(s)...)
	isOtherPart := func(f figure) bool {
		isOfRow := slices.Contains(inRows, f.value+s.value) || slices.Contains(inRows, f.value) && slices.Contains(inRows, f.value-s.value)
		isOfTotal := c.derived.totals[s.value+f.value] || f.value-s.value > largestSmall && c.derived.totals[f.value-s.value]
		isOfAnyRow := c.derived.neighbours[[2]float64{f.value, s.value - f.value}]
		return f.kind == number && f.unit == plain && (isOfRow || (isOfTotal || isOfAnyRow) && !s.isCommonCount())
	}
	return slices.ContainsFunc(near, isOtherPart) || s.value >= commonCounts && c.derived.ofPairs[s.value]
}
