package source_test

import (
	"os"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/internal/connect/source"
	"nightjar/internal/testkit/sourcetest"
)

// shop has a healthy pod, one that was killed for its memory and waits to restart, and one that never started.
func shop() sourcetest.Cluster {
	line := func(at time.Duration, text string) sourcetest.Entry {
		return sourcetest.Entry{At: after(at), Line: text}
	}
	return sourcetest.Cluster{
		Namespace: "shop",
		Pods: []string{
			`{"metadata":{"name":"web-5d9-a","labels":{"app":"web"}},"status":{"phase":"Running","containerStatuses":[
				{"name":"nginx","ready":true,"state":{"running":{"startedAt":"2026-03-03T01:00:00Z"}}},
				{"name":"mesh","ready":true,"state":{"running":{"startedAt":"2026-03-03T01:00:00Z"}}}]}}`,
			`{"metadata":{"name":"cart-7f4-b","labels":{"app":"cart"}},"status":{"phase":"Running","containerStatuses":[
				{"name":"app","restartCount":3,"state":{"waiting":{"reason":"CrashLoopBackOff"}},
				"lastState":{"terminated":{"startedAt":"2026-03-03T02:09:00Z","finishedAt":"2026-03-03T02:10:00Z","exitCode":137,"reason":"OOMKilled"}}}]}}`,
			`{"metadata":{"name":"mail-1c2-c","labels":{"app":"mail"}},"status":{"phase":"Pending","containerStatuses":[
				{"name":"app","state":{"waiting":{"reason":"ContainerCreating"}}}]}}`,
		},
		Events: []string{
			`{"involvedObject":{"kind":"Pod","name":"cart-7f4-b"},"type":"Warning","reason":"BackOff","message":"Back-off restarting",
				"count":1,"firstTimestamp":"2026-03-03T02:11:00Z","lastTimestamp":"2026-03-03T02:11:00Z","eventTime":null}`,
			`{"involvedObject":{"kind":"Deployment","name":"cart"},"type":"Normal","reason":"ScalingReplicaSet","message":"Scaled up",
				"firstTimestamp":null,"lastTimestamp":null,"eventTime":"2026-03-03T02:05:00.000000Z"}`,
			`{"involvedObject":{"kind":"Pod","name":"mail-1c2-c"},"type":"Warning","reason":"FailedMount","message":"no secret",
				"eventTime":"2026-03-03T01:00:00.000000Z","series":{"count":9,"lastObservedTime":"2026-03-03T02:30:00.000000Z"}}`,
			`{"involvedObject":{"kind":"Pod","name":"web-5d9-a"},"type":"Normal","reason":"Started","lastTimestamp":"2026-03-03T01:00:00Z"}`,
		},
		Logs: map[string][]sourcetest.Entry{
			"web-5d9-a/nginx":         {line(-time.Hour, "INFO old"), line(10*time.Minute, "ERROR upstream is gone"), line(time.Hour, "INFO late")},
			"web-5d9-a/mesh":          {line(-time.Hour, "INFO old")},
			"cart-7f4-b/app/previous": {line(9*time.Minute, "INFO loading the catalogue")},
		},
	}
}

// lostLives is what the shop's restarts have cost.
var lostLives = agent.Gap{Kind: agent.GapRestarted, Part: "cart-7f4-b/app", At: after(9 * time.Minute)}

func clusterAt(t *testing.T, k *sourcetest.Kubernetes, more string) source.Source {
	return declared(t, `"kind": "kubernetes", "url": %q, "ca_file": %q, "token_file": %q, %s`, k.URL, k.CAFile, k.TokenFile, more)
}

func TestKubernetesGivesEventsCrashesAndEachContainersLog(t *testing.T) {
	k := sourcetest.NewKubernetes(t, shop())
	from := clusterAt(t, k, "")
	got := pull(t, from, "namespace=shop")
	equal(t, got.Gaps, []agent.Gap{lostLives})
	equal(t, got.events(t), []string{
		"02:05:00 events info: deployment/cart ScalingReplicaSet: Scaled up",
		"02:10:00 events error: pod/cart-7f4-b container app terminated: OOMKilled, exit code 137 (restarts so far: 3)",
		"02:11:00 events warn: pod/cart-7f4-b BackOff: Back-off restarting",
		"02:30:00 events warn: pod/mail-1c2-c FailedMount: no secret (9 times from 2026-03-03T01:00:00Z to 2026-03-03T02:30:00Z)",
		"02:09:00 pod/cart-7f4-b/app info: loading the catalogue",
		"02:10:00 pod/web-5d9-a/nginx error: upstream is gone",
	})

	must(t, os.WriteFile(k.TokenFile, []byte("rotated-token"), 0o600))
	for _, query := range []string{"namespace=shop,app=cart", `{namespace="shop", app="cart"}`, "namespace=shop app = cart", "namespace=shop,pod=cart-7f4*"} {
		cart := string(pull(t, from, query).content)
		has(t, cart, "OOMKilled", "BackOff", "ScalingReplicaSet", "loading the catalogue")
		lacks(t, cart, "web-", "mail-")
	}
	contents, err := from.Contents(t.Context(), window("namespace=shop"))
	must(t, err)
	has(t, contents, "cart-7f4-b Running; app (CrashLoopBackOff, 3 restarts); labels app=cart")
}

func TestOnlyKnownNamespacesAreAskedFor(t *testing.T) {
	k := sourcetest.NewKubernetes(t, shop())
	has(t, refusal(t, clusterAt(t, k, ""), "app=web"), "namespace=NAME", "kube-system, shop")
	has(t, refusal(t, clusterAt(t, k, ""), "namespace=shop/secrets"), "no namespace")
	has(t, refusal(t, clusterAt(t, k, `"namespaces": ["shop"]`), "namespace=kube-system"), "it has shop")
	equal(t, pull(t, clusterAt(t, k, `"namespaces": ["shop"]`), "app=web").Lines, 1)
}

func TestWhatKubernetesDoesNotGiveIsStated(t *testing.T) {
	cluster := shop()
	cluster.Forbidden = []string{"namespaces", "events"}
	cluster.Logs["web-5d9-a/nginx"] = cluster.Logs["web-5d9-a/nginx"][1:]
	delete(cluster.Logs, "cart-7f4-b/app/previous")
	k := sourcetest.NewKubernetes(t, cluster)
	has(t, refusal(t, clusterAt(t, k, ""), ""), `"namespaces"`)

	from := clusterAt(t, k, `"namespaces": ["shop"]`)
	got := pull(t, from, "")
	has(t, string(got.content), "OOMKilled", "upstream is gone")
	equal(t, got.Gaps, []agent.Gap{
		{Kind: agent.GapFailed, Part: "shop/events", Detail: `the source answered 403 Forbidden: events is forbidden: User "nightjar" cannot read resource "events"`},
		lostLives,
		{Kind: agent.GapFailed, Part: "cart-7f4-b/app (previous)", Detail: `the source answered 400 Bad Request: previous terminated container "app" in pod "cart-7f4-b" not found`},
		{Kind: agent.GapRotated, Part: "web-5d9-a/nginx", At: after(10 * time.Minute)},
	})
}

func TestALimitCutsTheHealthyPodsAndNamesThem(t *testing.T) {
	cluster := shop()
	cluster.Logs["cart-7f4-b/app/previous"] = steady(200)
	got := pull(t, clusterAt(t, sourcetest.NewKubernetes(t, cluster), `"max_size": 2000`), "namespace=shop")
	equal(t, got.Gaps, []agent.Gap{
		{Kind: agent.GapSize, Count: 2000, Part: "cart-7f4-b/app (previous)", At: after(time.Duration(got.Lines-5) * time.Second)},
		{Kind: agent.GapUnreached, Part: "web-5d9-a/nginx, web-5d9-a/mesh"},
		lostLives,
	})
}

func TestPodsInTroubleComeFirstAcrossNamespaces(t *testing.T) {
	// The fake has one namespace, so naming it twice stands in for two.
	from := clusterAt(t, sourcetest.NewKubernetes(t, shop()), `"namespaces": ["shop", "shop"]`)
	lines := pull(t, from, "").lines()
	for _, line := range lines[len(lines)-2:] {
		has(t, line, "[pod/web-5d9-a/nginx]")
	}
}

func TestACheckFindsEachMissingRight(t *testing.T) {
	for _, resource := range []string{"pods", "pods/log", "events"} {
		cluster := shop()
		cluster.Forbidden = []string{resource}
		if _, err := clusterAt(t, sourcetest.NewKubernetes(t, cluster), `"namespaces": ["shop"]`).Check(t.Context()); err == nil {
			t.Errorf("the check passed without the right to %s", resource)
		} else {
			has(t, err.Error(), resource+" is forbidden")
		}
	}
}
