package sourcetest

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// listPage is small, so that every list needs paging.
const listPage = 2

// Cluster is what a fake API server holds, in one namespace.
type Cluster struct {
	Namespace string
	// Pods and Events are as the API writes them.
	Pods, Events []string
	// Logs are by "pod/container", with "/previous" added for that of the life before.
	Logs map[string][]Entry
	// Forbidden names the resources that the token may not read: namespaces, pods, pods/log or events.
	Forbidden []string
}

// Kubernetes is an API server, over TLS. It takes only the token that TokenFile holds at the time.
type Kubernetes struct {
	URL, CAFile, TokenFile string

	Cluster
	// expired says that a list's place has expired once, as the first one does.
	expired atomic.Bool
}

// NewKubernetes starts one.
func NewKubernetes(t testing.TB, cluster Cluster) *Kubernetes {
	folder := t.TempDir()
	k := &Kubernetes{Cluster: cluster, CAFile: filepath.Join(folder, "ca.crt"), TokenFile: filepath.Join(folder, "token")}
	mux := http.NewServeMux()
	namespaces := []string{`{"metadata":{"name":"kube-system"}}`, fmt.Sprintf(`{"metadata":{"name":%q}}`, k.Namespace)}
	mux.HandleFunc("GET /api/v1/namespaces", k.guarded("namespaces", k.list(namespaces)))
	mux.HandleFunc("GET /api/v1/namespaces/{namespace}/pods", k.guarded("pods", k.list(k.Pods)))
	mux.HandleFunc("GET /api/v1/namespaces/{namespace}/events", k.guarded("events", k.list(k.Events)))
	mux.HandleFunc("GET /api/v1/namespaces/{namespace}/pods/{pod}/log", k.guarded("pods/log", k.log))
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("Kubernetes got %s %s", r.Method, r.URL) })
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	k.URL = server.URL
	for path, content := range map[string][]byte{
		k.CAFile: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), k.TokenFile: []byte("first-token\n"),
	} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return k
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	message, _ := json.Marshal(fmt.Sprintf(format, args...))
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"kind":"Status","status":"Failure","message":%s,"code":%d}`, message, status)
}

func (k *Kubernetes) guarded(resource string, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token, _ := os.ReadFile(k.TokenFile)
		switch namespace := r.PathValue("namespace"); {
		case r.Header.Get("Authorization") != "Bearer "+string(bytes.TrimSpace(token)):
			refuse(w, http.StatusUnauthorized, "Unauthorized")
		case slices.Contains(k.Forbidden, resource) || namespace != "" && namespace != k.Namespace:
			refuse(w, http.StatusForbidden, `%s is forbidden: User "nightjar" cannot read resource %[1]q`, resource)
		default:
			serve(w, r)
		}
	}
}

func (k *Kubernetes) list(all []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		items := slices.Clone(all)
		for term := range strings.FieldsFuncSeq(r.FormValue("labelSelector"), func(r rune) bool { return r == ',' }) {
			key, value, valid := strings.Cut(strings.ReplaceAll(term, " ", ""), "=")
			if !valid || strings.ContainsAny(value, `="{}`) {
				refuse(w, http.StatusBadRequest, "unable to parse requirement: %s", term)
				return
			}
			items = slices.DeleteFunc(items, func(item string) bool { return gjson.Get(item, "metadata.labels").Map()[key].Str != value })
		}
		from, _ := strconv.Atoi(r.FormValue("continue"))
		if from > 0 && !k.expired.Swap(true) {
			refuse(w, http.StatusGone, "The provided continue parameter is too old")
			return
		}
		to, next := min(from+listPage, len(items)), ""
		if to < len(items) {
			next = strconv.Itoa(to)
		}
		fmt.Fprintf(w, `{"metadata":{"continue":%q},"items":[%s]}`, next, strings.Join(items[from:to], ","))
	}
}

func (k *Kubernetes) log(w http.ResponseWriter, r *http.Request) {
	pod, container := r.PathValue("pod"), r.FormValue("container")
	key := pod + "/" + container
	if r.FormValue("previous") == "true" {
		key += "/previous"
	}
	entries, found := k.Logs[key]
	since, sinceErr := time.Parse(time.RFC3339, r.FormValue("sinceTime"))
	switch {
	case container == "":
		refuse(w, http.StatusBadRequest, "a container name must be specified for pod %s", pod)
	case r.Form.Has("sinceTime") && (sinceErr != nil || r.Form.Has("sinceSeconds")):
		refuse(w, http.StatusBadRequest, "at most one of sinceTime or sinceSeconds may be specified")
	case !found && r.FormValue("previous") == "true":
		refuse(w, http.StatusBadRequest, "previous terminated container %q in pod %q not found", container, pod)
	case !found:
		refuse(w, http.StatusBadRequest, "container %q in pod %q is waiting to start: ContainerCreating", container, pod)
	default:
		var text []byte
		for _, e := range entries {
			if e.At.Before(since.Truncate(time.Second)) {
				continue
			}
			if r.FormValue("timestamps") == "true" {
				text = e.At.UTC().AppendFormat(text, "2006-01-02T15:04:05.000000000Z ")
			}
			text = append(append(text, e.Line...), '\n')
		}
		if limit, err := strconv.Atoi(r.FormValue("limitBytes")); err == nil {
			text = text[:min(len(text), limit)]
		}
		_, _ = w.Write(text)
	}
}
