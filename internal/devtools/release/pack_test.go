package main

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestArchivesUnpackToAProgramThatRunsAndMatchTheirChecksums(t *testing.T) {
	const program = "#!/bin/sh\necho it runs\n"
	files := fstest.MapFS{"nightjar-v1/nightjar": {Data: []byte(program), Mode: 0o755}, "nightjar-v1": {Mode: fs.ModeDir | 0o755}}
	folder := t.TempDir()
	archives := []string{filepath.Join(folder, "a.tar.gz"), filepath.Join(folder, "a.zip")}
	if err := cmp.Or(pack(archives[0], files), pack(archives[1], files), writeChecksums(filepath.Join(folder, "SHA256SUMS"), archives)); err != nil {
		t.Fatal(err)
	}
	zipped, err := zip.OpenReader(archives[1])
	if err != nil {
		t.Fatal(err)
	}
	defer zipped.Close()
	if text, err := fs.ReadFile(zipped, "nightjar-v1/nightjar"); string(text) != program {
		t.Errorf("the zip holds %q: %v", text, err)
	}
	if _, err := exec.LookPath("sha256sum"); err != nil {
		t.Skip(err)
	}
	unpack := exec.Command("sh", "-c", "sha256sum --check SHA256SUMS && tar xzf a.tar.gz && nightjar-v1/nightjar")
	unpack.Dir = folder
	if output, err := unpack.CombinedOutput(); strings.TrimSpace(string(output)) != "a.tar.gz: OK\na.zip: OK\nit runs" {
		t.Errorf("got %q: %v", output, err)
	}
}
