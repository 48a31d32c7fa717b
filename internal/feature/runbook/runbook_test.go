package runbook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"nightjar/agent"
	"nightjar/internal/feature/runbook"
)

func folderOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func read(t *testing.T, folder, name string, page int) string {
	t.Helper()
	output, err := runbook.Tool(folder).Run(t.Context(), agent.Scope{}, fmt.Sprintf(`{"name":%q,"page":%d}`, name, page))
	if err != nil {
		return err.Error()
	}
	return output.Model
}

func TestRunbooksAreListedByTitleAndDescription(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"disk.md":                 "\ufeff# Disk full\r\n\r\nWhen a volume\r\nfills up.\r\n\r\nRun df.\r\n",
		"db/failover/SKILL.md":    "---\nname: pg-failover\ndescription: >\n  Use when the primary\n  is down.\n---\n# Steps\nSee more/lag.md.",
		"db/failover/more/lag.md": "Check the lag.",
		"db/failover/promote.sh":  "pg_ctl promote",
		"broken.md":               "---\ntitle: [unclosed\n---\n## 内存不足\n先看 dmesg。",
		".git/COMMIT.md":          "hidden",
	})
	want := []string{"broken.md: 内存不足. 先看 dmesg。", "db/failover/SKILL.md: pg-failover. Use when the primary is down.", "disk.md: Disk full. When a volume fills up."}
	if diff := cmp.Diff(want, runbook.Tool(folder).Choices(t.Context(), agent.Scope{})); diff != "" {
		t.Error(diff)
	}
	for name, want := range map[string]string{
		"disk.md": "Run df.", "disk": "Run df.", "Disk Full": "Run df.", "db/failover": "See more", "db/failover/more/lag.md": "Check the lag.",
		"db/failover/promote.sh": "No runbook", ".git/COMMIT.md": "No runbook",
	} {
		if got := read(t, folder, name, 0); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", name, got, want)
		}
	}
}

func TestNothingOutsideTheFolderIsRead(t *testing.T) {
	outer := folderOf(t, map[string]string{"private.md": "# Salaries", "books/disk.md": "# Disk"})
	folder := filepath.Join(outer, "books")
	if err := os.Symlink("../private.md", filepath.Join(folder, "link.md")); err != nil {
		t.Skip(err)
	}
	for _, name := range []string{"../private.md", "link.md", filepath.Join(outer, "private.md")} {
		if got := read(t, folder, name, 0); strings.Contains(got, "Salaries") || !strings.Contains(got, "No runbook") {
			t.Errorf("%s gave %q", name, got)
		}
	}
}

func TestOfManyRunbooksThoseThatFitAreListed(t *testing.T) {
	files := map[string]string{"zz.md": "# Consumer lag\nKafka falls behind."}
	for n := range 300 {
		files[fmt.Sprint(n, ".md")] = "# Something else\nNothing that matters here."
	}
	listed := runbook.Tool(folderOf(t, files)).Choices(t.Context(), agent.Scope{Input: agent.Input{Text: "Alert: KafkaConsumerLag"}})
	if size := len(strings.Join(listed, "")); !strings.HasPrefix(listed[0], "zz.md") || !strings.Contains(listed[len(listed)-1], " more") || size > 4100 {
		t.Errorf("%d bytes, from %q to %q", size, listed[0], listed[len(listed)-1])
	}
}

func TestALongRunbookComesWholeInPages(t *testing.T) {
	text := strings.Repeat("先看日志。\n", 1500) + strings.Repeat("长", 6000)
	folder := folderOf(t, map[string]string{"long.md": text})
	var whole strings.Builder
	for page := 1; page <= 4; page++ {
		_, body, _ := strings.Cut(read(t, folder, "long.md", page), "]\n")
		whole.WriteString(body)
	}
	if whole.String() != text || !strings.Contains(read(t, folder, "long.md", 5), "only 4 pages") {
		t.Errorf("the pages have %d bytes of %d", whole.Len(), len(text))
	}
}
