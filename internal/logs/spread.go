package logs

import (
	"math"

	"github.com/DataDog/sketches-go/ddsketch"
)

// spread gathers numbers for their percentiles, in bounded memory. Its zero value is empty.
type spread struct {
	sketch   *ddsketch.DDSketch
	count    int
	min, max float64
}

func (s *spread) add(value float64) {
	if s.sketch == nil {
		s.sketch, _ = ddsketch.LogCollapsingLowestDenseDDSketch(0.005, 4096) // Fails only for an accuracy outside (0, 1).
		s.min, s.max = math.Inf(1), math.Inf(-1)
	}
	if s.sketch.Add(value) == nil { // It refuses NaN and infinities.
		s.count, s.min, s.max = s.count+1, min(s.min, value), max(s.max, value)
	}
}

func (s *spread) percentiles() *Percentiles {
	if s.count == 0 {
		return nil
	}
	at := func(q float64) float64 {
		// By nearest rank, so that the 99th percentile of a few values is the largest.
		rank := math.Ceil(q*float64(s.count)) - 1
		value, _ := s.sketch.GetValueAtQuantile(min((rank+0.5)/float64(max(s.count-1, 1)), 1)) // Fails only if empty.
		scale := math.Pow(10, 2-math.Floor(math.Log10(max(math.Abs(value), 1e-9))))
		return min(max(math.Round(value*scale)/scale, s.min), s.max)
	}
	return &Percentiles{s.count, at(0.5), at(0.9), at(0.95), at(0.99), s.max}
}
