package logs

import (
	"fmt"
	"math"
	"strconv"

	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/DataDog/sketches-go/ddsketch/store"
)

// Spread gathers numbers for their percentiles, in bounded memory. Its zero value is empty.
type Spread struct {
	sketch   *ddsketch.DDSketch
	count    int
	min, max float64
}

// Add takes one number.
func (s *Spread) Add(value float64) {
	if s.sketch == nil {
		const accuracy, maxBins = 0.005, 4096
		bins, _ := mapping.NewCubicallyInterpolatedMapping(accuracy) // It spares a logarithm, and fails only for an accuracy outside (0, 1).
		s.sketch = ddsketch.NewDDSketch(bins, store.NewCollapsingLowestDenseStore(maxBins), store.NewCollapsingLowestDenseStore(maxBins))
		s.min, s.max = math.Inf(1), math.Inf(-1)
	}
	if s.sketch.Add(value) == nil { // It refuses NaN and infinities.
		s.count++
		s.min, s.max = min(s.min, value), max(s.max, value)
	}
}

// Merge takes all the numbers of another.
func (s *Spread) Merge(other *Spread) {
	switch {
	case other.count == 0:
	case s.count == 0:
		*s = Spread{other.sketch.Copy(), other.count, other.min, other.max}
	default:
		_ = s.sketch.MergeWith(other.sketch) // Fails only for sketches of different accuracy.
		s.count += other.count
		s.min, s.max = min(s.min, other.min), max(s.max, other.max)
	}
}

// Percentiles returns nil if there are no numbers.
func (s *Spread) Percentiles() *Percentiles {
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

// Percentiles are within 1% of the true values. Count and Max are exact.
type Percentiles struct {
	Count int     `json:"count"`
	P50   float64 `json:"p50"`
	P90   float64 `json:"p90"`
	P95   float64 `json:"p95"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

func (p Percentiles) String() string {
	number := func(v float64) string { return strconv.FormatFloat(float64(float32(v)), 'f', -1, 32) }
	return fmt.Sprintf("p50 %s, p95 %s, p99 %s, max %s", number(p.P50), number(p.P95), number(p.P99), number(p.Max))
}
