package evidence

import "math"

// company is where the figures near one were shown.
type company struct {
	inRows           map[*row][]neighbour
	results, columns map[int]float64
}

// neighbour is a figure near another. It weighs less the more rows have it.
type neighbour struct {
	sources map[*source]bool
	weight  float64
	// inRow is its clue for the others of a source's row, and asSource its clue for that source.
	inRow, asSource clue
}

func (w *weigher) companyOf(i int) company {
	s := w.figures[i]
	c := company{map[*row][]neighbour{}, map[int]float64{}, map[int]float64{}}
	for j := max(i-nearby, 0); j < min(i+nearby+1, len(w.figures)); j++ {
		if j == i {
			continue
		}
		rows, shown := map[*row]bool{}, 0.0
		for one := range w.shownAs[j] {
			if !rows[one.row] && !one.row.isWorkedOut {
				shown++
			}
			rows[one.row] = true
		}
		n := neighbour{sources: w.shownAs[j], weight: 1 / math.Sqrt(max(shown, 1))}
		n.inRow, n.asSource = w.relation(s, w.figures[j])
		for r := range rows {
			c.inRows[r] = append(c.inRows[r], n)
		}
		for one := range n.sources {
			if one.row.isWorkedOut {
				continue
			}
			c.results[one.row.result] += n.weight * n.weight
			if one.column > 0 && one.kind == s.kind {
				c.columns[one.column] += n.weight * n.weight
			}
		}
	}
	return c
}

func (w *weigher) relation(s, other stated) (inRow, asSource clue) {
	inClause := s.clauseIn(w.text).has(other.start)
	switch {
	case other.sentence != s.sentence:
		return figureInText, usedInText
	case other.kind == clock && inClause:
		return clockInClause, usedInSentence
	case other.kind == clock:
		return clockInSentence, usedInSentence
	case inClause:
		return figureInClause, usedInSentence
	}
	return figureInSentence, usedInSentence
}

func (c company) addTo(f *fit, one *source) {
	const most = 2
	for _, n := range c.inRows[one.row] {
		if n.sources[one] {
			f[n.asSource] = 1
		} else {
			f[n.inRow] = math.Sqrt(f[n.inRow]*f[n.inRow] + n.weight) // Each further one counts for less.
		}
	}
	f[sameResult] = math.Sqrt(min(c.results[one.row.result], most))
	f[sameColumn] = math.Sqrt(min(c.columns[one.column], most))
}
