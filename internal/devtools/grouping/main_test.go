package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyExactGroupsScore(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		"a.log":       "1700000000 INFO got 1\n1700000001 INFO got 2\n1700000002 WARN lost 1\nWARN lost 2\n",
		"a.truth.csv": "line,event,level\n1,A,INFO\n2,A,I\n3,B,WARN\n4,C,ERROR\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	err := run(t.Context(), folder, &out)
	if got := strings.Join(strings.Fields(out.String()), " "); err != nil || !strings.HasSuffix(got, "a 0.500 2 3 0.750 0.750 mean 0.500") {
		t.Errorf("got %q, %v", got, err)
	}
}
