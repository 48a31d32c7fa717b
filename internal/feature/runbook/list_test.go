package runbook

import (
	"io/fs"
	"testing"
	"testing/fstest"
)

// volume has a folder that only root may list.
type volume struct{ fstest.MapFS }

func (v volume) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "lost+found" {
		return nil, fs.ErrPermission
	}
	return v.MapFS.ReadDir(name)
}

func TestAFolderThatCannotBeReadHidesNoOtherRunbook(t *testing.T) {
	all, err := listIn(volume{fstest.MapFS{"disk.md": {}, "lost+found/1.md": {}, "memory.md": {}}})
	if err != nil || len(all) != 2 {
		t.Errorf("got %v and %v, want both runbooks", all, err)
	}
}
