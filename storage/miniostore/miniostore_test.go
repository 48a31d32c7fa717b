package miniostore

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"nightjar/internal/testkit/servertest"
	"nightjar/storage/storagetest"
)

func TestStore(t *testing.T) {
	server := servertest.StartMinIO(t)
	public := &url.URL{Scheme: "http", Host: "localhost:" + server.URL.Port()}
	config := Config{Endpoint: server.URL, PublicEndpoint: public, AccessKey: server.AccessKey, SecretKey: server.SecretKey}
	open := func(t *testing.T, bucket string, retention time.Duration) *Store {
		store, err := Open(t.Context(), config, bucket, retention)
		if err != nil {
			t.Fatal(err)
		}
		return store
	}

	t.Run("contract", func(t *testing.T) { storagetest.Blobs(t, open(t, "one", day), open(t, "two", day)) })

	t.Run("each bucket has its own rule, and keeps the operator's", func(t *testing.T) {
		days := func(s *Store) (*lifecycle.Configuration, map[string]int) {
			rules, err := s.client.GetBucketLifecycle(t.Context(), s.bucket)
			if err != nil {
				t.Fatal(err)
			}
			byID := map[string]int{}
			for _, rule := range rules.Rules {
				byID[rule.ID+" "+rule.RuleFilter.Prefix] = int(rule.Expiration.Days)
			}
			return rules, byID
		}
		short, long := open(t, "short", 7*day), open(t, "long", 90*day)
		rules, _ := days(short)
		rules.Rules = append(rules.Rules, lifecycle.Rule{
			ID: "theirs", Status: "Enabled", RuleFilter: lifecycle.Filter{Prefix: "tmp/"}, Expiration: lifecycle.Expiration{Days: 3},
		})
		if err := short.client.SetBucketLifecycle(t.Context(), "short", rules); err != nil {
			t.Fatal(err)
		}
		_, shortDays := days(open(t, "short", 25*time.Hour))
		visitor := config
		visitor.KeepRule = true
		if _, err := Open(t.Context(), visitor, "long", day); err != nil {
			t.Fatal(err)
		}
		_, longDays := days(long)
		want := []map[string]int{{ruleID + " ": 2, "theirs tmp/": 3}, {ruleID + " ": 90}}
		if diff := cmp.Diff(want, []map[string]int{shortDays, longDays}); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("a rule for the whole bucket comes to spare the folders, and still ends the earlier files", func(t *testing.T) {
		open(t, "shared", 2*day)
		tenant := config
		tenant.Folder = "nightjar-1/"
		store, err := Open(t.Context(), tenant, "shared", 30*day)
		if err != nil {
			t.Fatal(err)
		}
		for key, want := range map[string]int{"0a-session/file": 2, "fe-session/file": 2, "nightjar-1/0a-session/file": 30} {
			if err := store.Put(t.Context(), key, strings.NewReader("x")); err != nil {
				t.Fatal(err)
			}
			info, err := store.client.StatObject(t.Context(), "shared", key, minio.StatObjectOptions{})
			if days := int(time.Until(info.Expiration) / day); err != nil || days != want {
				t.Errorf("%s expires in %d days, want %d: %v", key, days, want, err)
			}
		}
	})

	t.Run("a presigned link downloads from the public address", func(t *testing.T) {
		store := open(t, "signed", day)
		if err := store.Put(t.Context(), "s/1", strings.NewReader("<p>hi")); err != nil {
			t.Fatal(err)
		}
		link, err := store.Presign(t.Context(), "s/1", "报告 1.html", MaxPresigned)
		if err != nil || !strings.HasPrefix(link, public.String()) {
			t.Fatal(link, err)
		}
		response, err := http.Get(link)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		if disposition := response.Header.Get("Content-Disposition"); string(body) != "<p>hi" || !strings.HasPrefix(disposition, "attachment;") {
			t.Errorf("got %q as %q", body, disposition)
		}
	})
}
