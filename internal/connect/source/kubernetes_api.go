package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// selection is a query for Kubernetes.
type selection struct{ namespace, pod, container, labels string }

// selectionTerm is one term of "namespace=shop, app in (web, db) tier!=test".
var selectionTerm = regexp.MustCompile(`([^\s,=!]+)\s*==?\s*([^\s,]*)|[^\s,=!]+\s*!=\s*[^\s,]*|[^\s,]+\s+(?:in|notin)\s*\([^)]*\)|[^\s,]+`)

// parseSelection also takes the braces and quotes that models bring from LogQL.
func parseSelection(query string) (s selection) {
	query = strings.NewReplacer("{", "", "}", "", `"`, "").Replace(query)
	var labels []string
	for _, term := range selectionTerm.FindAllStringSubmatch(query, -1) {
		switch key, value := term[1], term[2]; key {
		case "namespace":
			s.namespace = value
		case "pod":
			s.pod = strings.TrimSuffix(value, "*")
		case "container":
			s.container = value
		default:
			labels = append(labels, term[0])
		}
	}
	s.labels = strings.Join(labels, ",")
	return s
}

// list returns all of a collection that a label selector picks. It starts again, once, if its place expires.
func list[Item any](ctx context.Context, s server, path, selector string) (all []Item, _ error) {
	type page struct {
		Metadata struct{ Continue string }
		Items    []Item
	}
	query := url.Values{"limit": {"500"}, "labelSelector": {selector}}
	for restarted := false; ; {
		next, err := get[page](ctx, s, path, query)
		switch {
		case refusedWith(err, http.StatusGone, "") && !restarted:
			all, restarted = nil, true
			query.Del("continue")
		case err != nil:
			return nil, err
		case next.Metadata.Continue == "":
			return append(all, next.Items...), nil
		default:
			all = append(all, next.Items...)
			query.Set("continue", next.Metadata.Continue)
		}
	}
}

type metadata struct {
	Name              string
	Labels            map[string]string
	CreationTimestamp time.Time
}

type pod struct {
	Metadata metadata
	Status   struct {
		Phase                                    string
		InitContainerStatuses, ContainerStatuses []container
	}
}

type container struct {
	Name             string
	Ready            bool
	RestartCount     int
	State, LastState struct {
		Waiting             *struct{ Reason string }
		Running, Terminated *containerLife
	}
}

// hasLostLives reports whether the container had a life before its last state.
// While it waits to restart, the count does not yet include that restart.
func (c container) hasLostLives() bool {
	if c.State.Waiting != nil {
		return c.RestartCount > 0
	}
	return c.RestartCount > 1
}

// containerLife has only its start while the container runs.
type containerLife struct {
	StartedAt, FinishedAt time.Time
	ExitCode              int
	Reason                string
}

// overlaps allows for the end being given in whole seconds. A nil life overlaps nothing.
func (l *containerLife) overlaps(r Request) bool {
	return l != nil && l.StartedAt.Before(r.To) && (l.FinishedAt.IsZero() || l.FinishedAt.Add(time.Second).After(r.From))
}

func (p pod) containers() []container {
	return slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
}

// trouble counts the pod's containers that are not ready, and those that have restarted.
func (p pod) trouble() (signs int) {
	for _, c := range p.Status.ContainerStatuses {
		if !c.Ready && p.Status.Phase != "Succeeded" {
			signs++
		}
		signs += min(c.RestartCount, 1)
	}
	return signs
}

// String is as in "web-1 Running; app (CrashLoopBackOff, 4 restarts); labels app=web".
func (p pod) String() string {
	var containers, labels []string
	for _, c := range p.containers() {
		state := fmt.Sprint(c.RestartCount, " restarts")
		if c.State.Waiting != nil {
			state = c.State.Waiting.Reason + ", " + state
		}
		containers = append(containers, c.Name+" ("+state+")")
	}
	for _, key := range slices.Sorted(maps.Keys(p.Metadata.Labels)) {
		if !strings.HasSuffix(key, "-hash") {
			labels = append(labels, key+"="+p.Metadata.Labels[key])
		}
	}
	return fmt.Sprintf("%s %s; %s; labels %s", p.Metadata.Name, p.Status.Phase, strings.Join(containers, ", "), some(labels, 5))
}

type event struct {
	Metadata                                 metadata
	InvolvedObject                           struct{ Kind, Name string }
	Type, Reason, Message                    string
	Count                                    int
	FirstTimestamp, LastTimestamp, EventTime time.Time
	Series                                   struct {
		Count            int
		LastObservedTime time.Time
	}
}

func (e event) first() time.Time {
	return cmp.Or(e.FirstTimestamp, e.EventTime, e.LastTimestamp, e.Metadata.CreationTimestamp)
}

func (e event) last() time.Time { return cmp.Or(e.Series.LastObservedTime, e.LastTimestamp, e.first()) }
