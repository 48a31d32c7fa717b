package diagnose

import (
	"math"
	"slices"

	"nightjar/internal/logs"
)

// rise is where a strand became much more frequent, if it did.
type rise struct {
	isSurge bool
	// wasKnown says that it had come more than once before.
	wasKnown bool
	// from is the bucket in which it did, and earlier counts the events before that.
	from, earlier int
}

func findRise(a *logs.Analysis, s *logs.Strand) rise {
	if s.Count < several {
		return rise{}
	}
	service := &a.Services[s.Service]
	if s.Buckets == nil || sum(s.Buckets) < several {
		events := service.Levels.Total()
		return rise{isSurge: isConcentrated(s.Count, 0, float64(max(events-s.Before-s.After, 1))/float64(events))}
	}
	first, end := watched(a, service)
	counts := s.Buckets[first:end]
	from, to := densest(counts)
	inside, earlier := sum(counts[from:to]), sum(counts[:from])
	found := rise{isSurge: isSurge(counts, from, to), wasKnown: earlier > 1}
	areStrays := earlier*4 <= inside
	if found.isSurge && (areStrays || isBackground(counts[:from])) {
		found.from, found.earlier = first+from, earlier
	}
	return found
}

// isBackground reports whether events came at a steady rate, with no surge of their own.
func isBackground(counts []int) bool {
	from, to := densest(counts)
	return len(counts) >= fewestBuckets && !isSurge(counts, from, to)
}

// isSurge reports whether a stretch of the counts is far above the rest.
func isSurge(counts []int, from, to int) bool {
	inside := sum(counts[from:to])
	return isConcentrated(inside, sum(counts)-inside, float64(to-from)/float64(len(counts)))
}

// watched returns the buckets in which a service could have been seen to fail. One that
// logs little but trouble is silent when all is well, so it was watched all along.
func watched(a *logs.Analysis, service *logs.Service) (first, end int) {
	if isTroubleOnly := 2*(service.Levels.Failures()+service.Levels.Warn) > service.Levels.Total(); isTroubleOnly {
		return 0, len(a.Timeline.Buckets)
	}
	return occupied(service.Buckets)
}

// occupied returns the range from the first count above zero to the last.
func occupied(counts []int) (first, end int) {
	for i, n := range counts {
		if n > 0 && end == 0 {
			first = i
		}
		if n > 0 {
			end = i + 1
		}
	}
	return first, end
}

// densest returns the stretch that exceeds the mean by the most, with the ramp that leads up to it.
func densest(counts []int) (from, to int) {
	mean := float64(sum(counts)) / float64(len(counts))
	start, excess, best := 0, 0.0, 0.0
	to = len(counts)
	for i, n := range counts {
		if excess <= 0 {
			start, excess = i, 0
		}
		if excess += float64(n) - mean; excess > best {
			from, to, best = start, i+1, excess
		}
	}
	for from > 0 && float64(counts[from-1]) > 3*float64(sum(counts[:from-1]))/float64(max(from-1, 1)) {
		from--
	}
	return from, to
}

// isConcentrated reports whether so many more events fell in a share of the log than outside it that chance does not explain it.
func isConcentrated(inside, outside int, share float64) bool {
	const leastRatio, leastEvidence = 4, 9
	in, out := float64(inside), float64(outside)
	if share >= 1 || in/share < leastRatio*out/(1-share) {
		return false
	}
	evidence := in * math.Log(in/(in+out)/share)
	if outside > 0 {
		evidence += out * math.Log(out/(in+out)/(1-share))
	}
	return evidence >= leastEvidence
}

// opening returns the event with which the rise began.
func (r rise) opening(a *logs.Analysis, s *logs.Strand) logs.Opening {
	if r.earlier == 0 {
		return s.Openings[0]
	}
	start := a.Timeline.Buckets[r.from].Start
	i := slices.IndexFunc(s.Openings, func(o logs.Opening) bool { return !o.Time.Before(start) })
	return s.Openings[max(i, 0)]
}
