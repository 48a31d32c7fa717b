package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// pack writes files as a zip if the path says so, and else as a tar.gz.
func pack(path string, files fs.FS) error {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	if filepath.Ext(path) == ".zip" {
		archive := zip.NewWriter(out)
		return cmp.Or(archive.AddFS(files), archive.Close(), out.Close())
	}
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	return cmp.Or(archive.AddFS(files), archive.Close(), compressed.Close(), out.Close())
}

// writeChecksums writes what `sha256sum --check` reads, in the archives' folder.
func writeChecksums(path string, archives []string) error {
	var sums bytes.Buffer
	for _, archive := range archives {
		content, err := os.ReadFile(archive)
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), filepath.Base(archive))
	}
	return os.WriteFile(path, sums.Bytes(), 0o644)
}
