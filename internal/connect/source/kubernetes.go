package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
)

// nineDecimals is how the kubelet writes a line's time.
const nineDecimals = "2006-01-02T15:04:05.000000000Z07:00"

// kubernetes writes lines as kubectl logs --prefix --timestamps does, after the events.
type kubernetes struct {
	server
	// namespaces are the owner's. With none, they are all that the server lists.
	namespaces []string
}

func (k kubernetes) syntax() string {
	syntax := "query is namespace=NAME, then any of pod=START_OF_NAME, container=NAME and a label selector, " +
		"such as namespace=shop,app=web. Events and the logs of crashed containers are included."
	if len(k.namespaces) > 0 {
		syntax += " Namespaces: " + some(k.namespaces, 20) + "."
	}
	return syntax
}

func (k kubernetes) contents(ctx context.Context, r Request) (string, error) {
	wanted := parseSelection(r.Query)
	namespaces, err := k.choose(ctx, wanted.namespace)
	if err != nil {
		return "", err
	}
	lines := []string{"Namespaces: " + some(namespaces, 100)}
	if k.isTooWide(namespaces) {
		return lines[0] + "\nThe query namespace=NAME lists the pods of one.", nil
	}
	for _, namespace := range namespaces {
		pods, err := k.pods(ctx, namespace, wanted)
		if err != nil {
			return "", err
		}
		for _, p := range pods {
			lines = append(lines, namespace+": "+p.String())
		}
	}
	return strings.Join(lines, "\n"), nil
}

// try uses each right that a pull needs, in each of the owner's namespaces or else in one of the server's.
func (k kubernetes) try(ctx context.Context, r Request) error {
	namespaces, err := k.choose(ctx, "")
	if err != nil {
		return err
	}
	if k.isTooWide(namespaces) {
		namespaces = namespaces[:1]
	}
	for _, namespace := range namespaces {
		_, eventsErr := get[struct{}](ctx, k.server, "/api/v1/namespaces/"+namespace+"/events", url.Values{"limit": {"1"}})
		pods, podsErr := k.pods(ctx, namespace, selection{})
		if err := cmp.Or(podsErr, eventsErr); err != nil {
			return err
		}
		if logs := logsOf(namespace, pods, selection{}, r); len(logs) > 0 {
			if _, err := k.firstTime(ctx, logs[len(logs)-1]); err != nil {
				return err
			}
		}
	}
	return nil
}

// choose returns the namespace of a name, or all of them for none. Each is the owner's word or the server's.
func (k kubernetes) choose(ctx context.Context, name string) ([]string, error) {
	all := k.namespaces
	if len(all) == 0 {
		listed, err := list[struct{ Metadata metadata }](ctx, k.server, "/api/v1/namespaces", "")
		if refusedWith(err, http.StatusForbidden, "") {
			return nil, fmt.Errorf(`%w; the owner names them in the source's "namespaces"`, err)
		} else if err != nil {
			return nil, err
		}
		for _, namespace := range listed {
			all = append(all, namespace.Metadata.Name)
		}
	}
	if name == "" {
		return all, nil
	}
	if i := slices.Index(all, name); i >= 0 {
		return all[i : i+1], nil
	}
	return nil, fmt.Errorf("the source has no namespace %q; it has %s", name, some(all, 50))
}

// isTooWide reports whether some namespaces are a whole cluster's.
func (k kubernetes) isTooWide(namespaces []string) bool {
	return len(k.namespaces) == 0 && len(namespaces) > 1
}

// pods returns those that are wanted, the ones in trouble first.
func (k kubernetes) pods(ctx context.Context, namespace string, wanted selection) ([]pod, error) {
	pods, err := list[pod](ctx, k.server, "/api/v1/namespaces/"+namespace+"/pods", wanted.labels)
	pods = slices.DeleteFunc(pods, func(p pod) bool { return !strings.HasPrefix(p.Metadata.Name, wanted.pod) })
	slices.SortStableFunc(pods, func(a, b pod) int { return cmp.Compare(b.trouble(), a.trouble()) })
	return pods, err
}

func (k kubernetes) pull(ctx context.Context, r Request, out *output) error {
	wanted := parseSelection(r.Query)
	namespaces, err := k.choose(ctx, wanted.namespace)
	if err != nil {
		return err
	}
	if k.isTooWide(namespaces) {
		return fmt.Errorf("start the query with namespace=NAME; the source has %s", some(namespaces, 50))
	}
	var parts []part
	var logs []containerLog
	for _, namespace := range namespaces {
		pods, err := k.pods(ctx, namespace, wanted)
		if err != nil {
			return err
		}
		parts = append(parts, part{namespace + "/events", func() error { return k.pullEvents(ctx, r, namespace, wanted, pods, out) }})
		logs = append(logs, logsOf(namespace, pods, wanted, r)...)
	}
	// A limit should cut the healthy pods, whichever namespace they are in.
	slices.SortStableFunc(logs, func(a, b containerLog) int { return cmp.Compare(b.trouble, a.trouble) })
	for _, log := range logs {
		parts = append(parts, part{log.String(), func() error { return k.pullLog(ctx, r, log, out) }})
	}
	return out.each(ctx, parts)
}

// containerLog is what one container wrote, in its present life or the one before.
type containerLog struct {
	namespace, pod, container string
	previous                  bool
	// trouble is the pod's.
	trouble int
	// followsLost says that the container had lives before this one, which the server has not kept.
	followsLost bool
	life        containerLife
}

func (c containerLog) String() string {
	if c.previous {
		return c.pod + "/" + c.container + " (previous)"
	}
	return c.pod + "/" + c.container
}

// logsOf returns the logs of the containers that lived within a window.
func logsOf(namespace string, pods []pod, wanted selection, r Request) (logs []containerLog) {
	for _, p := range pods {
		for _, c := range p.containers() {
			if wanted.container != "" && c.Name != wanted.container {
				continue
			}
			log := containerLog{namespace: namespace, pod: p.Metadata.Name, container: c.Name, trouble: p.trouble()}
			if life := c.LastState.Terminated; life.overlaps(r) {
				earlier := log
				earlier.life, earlier.previous, earlier.followsLost = *life, true, c.hasLostLives()
				logs = append(logs, earlier)
			}
			// A container that waits to restart has no log of its own: the server would give the previous one again.
			if life := cmp.Or(c.State.Running, c.State.Terminated); life.overlaps(r) {
				log.life = *life
				logs = append(logs, log)
			}
		}
	}
	return logs
}

var errPastWindow = errors.New("the window has ended")

func (k kubernetes) pullLog(ctx context.Context, r Request, log containerLog, out *output) error {
	k.noteRotation(ctx, r, log, out)
	stream, err := k.openLog(ctx, log, url.Values{"sinceTime": {r.From.UTC().Format(time.RFC3339)}})
	if err != nil {
		return err
	}
	defer stream.Close()
	line := fmt.Appendf(nil, "[pod/%s/%s] ", log.pod, log.container)
	prefix := len(line)
	var at time.Time
	err = eachLine(stream, func(text []byte) error {
		if stamped, ok := kubeletTime(text); ok {
			at = stamped
		}
		switch {
		case at.IsZero(): // Such as "unable to retrieve container logs", which comes with a 200.
			return errors.New(agent.Clip(string(text), 200))
		case !at.Before(r.To):
			return errPastWindow
		case at.Before(r.From): // The server counts in whole seconds.
			return nil
		}
		line = append(line[:prefix], text...)
		return out.line(line, at)
	})
	if errors.Is(err, errPastWindow) {
		return nil
	}
	return err
}

// noteRotation looks at where a log begins, since the server has only its newest file, and one earlier life.
func (k kubernetes) noteRotation(ctx context.Context, r Request, log containerLog, out *output) {
	if log.followsLost && log.life.StartedAt.After(r.From) {
		out.note(agent.Gap{Kind: agent.GapRestarted, Part: log.pod + "/" + log.container, At: log.life.StartedAt})
	}
	const quietStart = time.Minute    // A program may well take this long to write its first line.
	first, _ := k.firstTime(ctx, log) // The pull itself will meet any error.
	if first.After(r.From) && first.Sub(log.life.StartedAt) > quietStart {
		out.note(agent.Gap{Kind: agent.GapRotated, Part: log.String(), At: first})
	}
}

// firstTime returns that of a log's first line, or zero if it has none.
func (k kubernetes) firstTime(ctx context.Context, log containerLog) (time.Time, error) {
	stream, err := k.openLog(ctx, log, url.Values{"limitBytes": {"64"}})
	if err != nil {
		return time.Time{}, err
	}
	defer stream.Close()
	start, err := io.ReadAll(io.LimitReader(stream, 64))
	first, _ := kubeletTime(start)
	return first, err
}

func (k kubernetes) openLog(ctx context.Context, log containerLog, query url.Values) (io.ReadCloser, error) {
	query.Set("container", log.container)
	query.Set("timestamps", "true")
	if log.previous {
		query.Set("previous", "true")
	}
	return k.open(ctx, "/api/v1/namespaces/"+log.namespace+"/pods/"+log.pod+"/log", query)
}

func kubeletTime(line []byte) (time.Time, bool) {
	written, _, _ := bytes.Cut(line, []byte(" "))
	at, err := time.Parse(time.RFC3339Nano, string(written))
	return at, err == nil
}
