package source

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// happening is an event, or the end of a container, as a line of the log.
type happening struct {
	at   time.Time
	text string
}

// pullEvents writes what the cluster says of the pods, in order of time. Their ends
// are written even if the events cannot be listed.
func (k kubernetes) pullEvents(ctx context.Context, r Request, namespace string, wanted selection, pods []pod, out *output) error {
	events, listErr := list[event](ctx, k.server, "/api/v1/namespaces/"+namespace+"/events", "")
	all := endings(pods, r)
	for _, e := range events {
		if e.first().Before(r.To) && !e.last().Before(r.From) && wanted.covers(e.InvolvedObject.Name, pods) {
			all = append(all, e.within(r))
		}
	}
	slices.SortStableFunc(all, func(a, b happening) int { return a.at.Compare(b.at) })
	for _, h := range all {
		line := fmt.Appendf(nil, "events | %s %s", h.at.UTC().Format(nineDecimals), strings.Join(strings.Fields(h.text), " "))
		if err := out.line(line, time.Time{}); err != nil {
			return err
		}
	}
	return listErr
}

// covers reports whether an object is among the pods that were asked for, or is what made
// one: the names of a Deployment and its ReplicaSet start those of their pods.
func (s selection) covers(name string, pods []pod) bool {
	if s.labels == "" && strings.HasPrefix(name, s.pod) { // Pods that are gone count too.
		return true
	}
	return slices.ContainsFunc(pods, func(p pod) bool { return strings.HasPrefix(p.Metadata.Name+"-", name+"-") })
}

// within places an event that has come many times at the first of its known times in a window.
func (e event) within(r Request) happening {
	level := "INFO"
	if e.Type == "Warning" {
		level = "WARN"
	}
	h := happening{e.first(), fmt.Sprintf("%s %s/%s %s: %s", level, strings.ToLower(e.InvolvedObject.Kind), e.InvolvedObject.Name, e.Reason, e.Message)}
	if count := max(e.Count, e.Series.Count); count > 1 {
		h.text += fmt.Sprintf(" (%d times from %s to %s)", count, e.first().UTC().Format(time.RFC3339), e.last().UTC().Format(time.RFC3339))
	}
	switch {
	case r.holds(h.at):
	case r.holds(e.last()):
		h.at = e.last()
	default:
		h.at = r.From
	}
	return h
}

// endings returns the containers that failed in a window. One that is killed for its memory leaves no event and no last line.
func endings(pods []pod, r Request) (all []happening) {
	for _, p := range pods {
		for _, c := range p.containers() {
			for _, life := range []*containerLife{c.LastState.Terminated, c.State.Terminated} {
				if life != nil && life.ExitCode != 0 && r.holds(life.FinishedAt) {
					all = append(all, happening{life.FinishedAt, fmt.Sprintf("ERROR pod/%s container %s terminated: %s, exit code %d (restarts so far: %d)",
						p.Metadata.Name, c.Name, life.Reason, life.ExitCode, c.RestartCount)})
				}
			}
		}
	}
	return all
}
