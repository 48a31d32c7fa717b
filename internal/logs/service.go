package logs

import (
	"maps"
	"slices"
	"strings"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/quote"
)

const (
	// maxServices bounds those that are told apart. The rest are counted as OtherServices.
	maxServices = 1000
	// maxTimedShapes bounds the kinds of message, other than requests, whose durations are gathered.
	maxTimedShapes = 200
)

// OtherServices names all that came after the cap on services.
const OtherServices = "(other sources)"

// Service is what one writer logged: a container, a program, or else a file and its older parts.
type Service struct {
	Name   string   `json:"name"`
	Levels Levels   `json:"levels"`
	First  Sighting `json:"first"`
	Last   Example  `json:"last"`
	// Buckets has a count for each bucket of the timeline, if any event has a time.
	Buckets []int `json:"buckets,omitempty"`
	// Failures is Buckets for its error and fatal events alone.
	Failures []int `json:"failure_buckets,omitempty"`
	// Statuses counts its events by HTTP status code.
	Statuses map[int]int `json:"statuses,omitempty"`
	// Latency is in milliseconds, and of its requests. If it has none, it is of
	// the pattern LatencyOf, which is the one that most often states a duration.
	Latency   *Percentiles `json:"latency_ms,omitempty"`
	LatencyOf int          `json:"latency_of,omitempty"`
}

// SourceLabel returns the shortest end of a source's name that tells it from the others:
// "app.log" for logs.zip/eu/app.log, or "eu/app.log" if there is a us/app.log too.
func (a *Analysis) SourceLabel(name string) string {
	for slash := strings.LastIndexByte(name, '/'); slash >= 0; slash = strings.LastIndexByte(name[:slash], '/') {
		label := name[slash+1:]
		endsAlike := func(s Service) bool { return s.Name != name && strings.HasSuffix("/"+s.Name, "/"+label) }
		if label != "" && !slices.ContainsFunc(a.Services, endsAlike) {
			return label
		}
	}
	return name
}

// ServiceOf returns the name under which a source is counted: its own, or OtherServices.
func (a *Analysis) ServiceOf(source string) string {
	if slices.ContainsFunc(a.Services, func(s Service) bool { return s.Name == source }) {
		return source
	}
	return OtherServices
}

// service counts the events of one writer.
type service struct {
	id, events  int
	name        string
	levels      Levels
	first, last mark
	lastLine    Kept
	slots       slotCounts
	failures    slotCounts
	statuses    *[600]int
	requests    Spread
	durations   map[int]*Spread // by shape
}

type services struct {
	names       sourceNames
	all         []*service
	byName      map[string]*service
	recent      *service
	keeper      keeper
	timedShapes int
	durations   Spread // of all events that are not requests
}

func newServices(mask quote.Masker) services {
	return services{names: sourceNames{mask: mask}, byName: map[string]*service{}, keeper: keeper{mask: mask}}
}

func (all *services) of(e *assemble.Event, file string) *service {
	name := all.names.of(e, file)
	if all.recent == nil || all.recent.name != name {
		all.recent = all.named(name)
	}
	return all.recent
}

func (all *services) named(name string) *service {
	if s, known := all.byName[name]; known {
		return s
	}
	if len(all.all) >= maxServices && name != OtherServices {
		return all.named(OtherServices)
	}
	s := &service{id: len(all.all), name: name, durations: map[int]*Spread{}}
	all.all = append(all.all, s)
	all.byName[name] = s
	return s
}

func (all *services) add(s *service, e *assemble.Event, at *mark, shape, slot int) {
	if s.events == 0 || at.compare(s.first.when) < 0 {
		s.first = *at
	}
	if s.events == 0 || !e.Overtaken && at.compare(s.last.when) > 0 {
		s.last = *at
		all.keeper.keep(&s.lastLine, e)
	}
	s.events++
	s.levels.Add(e.Level, 1)
	s.slots.add(slot, 1)
	if e.Level >= Error {
		s.failures.add(slot, 1)
	}
	if e.Status != 0 {
		if s.statuses == nil {
			s.statuses = new([600]int)
		}
		s.statuses[e.Status]++
	}
	switch {
	case e.Timed && e.Status != 0:
		s.requests.Add(e.Millis)
	case e.Timed:
		all.durationsOf(s, shape).Add(e.Millis)
	}
}

// durationsOf returns where a shape's durations are gathered.
func (all *services) durationsOf(s *service, shape int) *Spread {
	if spread, known := s.durations[shape]; known {
		return spread
	}
	if all.timedShapes == maxTimedShapes {
		return &all.durations
	}
	all.timedShapes++
	s.durations[shape] = new(Spread)
	return s.durations[shape]
}

// addServices gives the analysis each service, and the statuses and latency of all together.
func (t *tally) addServices(a *Analysis, locate func(mark) Sighting) {
	var requests Spread
	others := &t.services.durations
	a.Services = []Service{}
	for _, s := range t.services.all {
		described := Service{
			Name: s.name, Levels: s.levels, First: locate(s.first), Last: s.lastLine.Example(locate(s.last)),
			Buckets: t.grid.spread(s.slots, nil), Failures: t.grid.spread(s.failures, nil), Statuses: s.addStatuses(nil),
		}
		described.Latency, described.LatencyOf = s.latency(a.Grouping)
		a.Services = append(a.Services, described)
		a.Statuses = s.addStatuses(a.Statuses)
		requests.Merge(&s.requests)
		for _, spread := range s.durations {
			others.Merge(spread)
		}
	}
	if a.Latency = requests.Percentiles(); a.Latency == nil {
		a.Latency = others.Percentiles()
	}
}

// addStatuses adds the service's to some counts, which may be nil.
func (s *service) addStatuses(counts map[int]int) map[int]int {
	if s.statuses == nil {
		return counts
	}
	if counts == nil {
		counts = map[int]int{}
	}
	for status, n := range s.statuses {
		if n > 0 {
			counts[status] += n
		}
	}
	return counts
}

func (s *service) latency(grouping []int) (latency *Percentiles, pattern int) {
	if s.requests.count > 0 || len(s.durations) == 0 {
		return s.requests.Percentiles(), 0
	}
	byPattern := map[int]*Spread{}
	for shape, spread := range s.durations {
		id := grouping[shape]
		if byPattern[id] == nil {
			byPattern[id] = new(Spread)
		}
		byPattern[id].Merge(spread)
	}
	pattern = slices.MaxFunc(slices.Sorted(maps.Keys(byPattern)), func(x, y int) int { return byPattern[x].count - byPattern[y].count })
	return byPattern[pattern].Percentiles(), pattern
}
