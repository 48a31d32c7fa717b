package miniostore

import (
	"strings"
	"testing"

	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"nightjar/internal/testkit/servertest"
)

func TestInspectNamesAShorterRuleAndAPublicPolicy(t *testing.T) {
	server := servertest.StartMinIO(t)
	config := Config{Endpoint: server.URL, AccessKey: server.AccessKey, SecretKey: server.SecretKey}
	s, err := Open(t.Context(), config, "bucket", 7*day)
	if err != nil {
		t.Fatal(err)
	}
	if err := s.client.SetBucketLifecycle(t.Context(), "bucket", &lifecycle.Configuration{Rules: []lifecycle.Rule{
		{ID: ruleID, Status: "Enabled", Expiration: lifecycle.Expiration{Days: 7}},
		{ID: "hasty", Status: "Enabled", Expiration: lifecycle.Expiration{Days: 1}},
		{ID: "off", Status: "Disabled", Expiration: lifecycle.Expiration{Days: 1}},
	}}); err != nil {
		t.Fatal(err)
	}
	if err := s.client.SetBucketPolicy(t.Context(), "bucket", `{"Version":"2012-10-17","Statement":[
		{"Effect":"Allow","Principal":{"AWS":["*"]},"Action":["s3:GetObject"],"Resource":["arn:aws:s3:::bucket/*"]}]}`); err != nil {
		t.Fatal(err)
	}
	_, faults, err := Inspect(t.Context(), config, "bucket", 7*day)
	if err != nil || len(faults) != 2 || !strings.Contains(faults[0], `"hasty"`) || !strings.Contains(faults[1], "lets anyone in") {
		t.Errorf("%q, %v", faults, err)
	}
}
