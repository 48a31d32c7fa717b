// Release builds an archive for each system, and a list of their checksums. Run it at the root of the repository.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

func main() {
	version := flag.String("version", "dev", "what the archives and `nightjar version` call it")
	targets := flag.String("targets", allTargets, "the systems to build for")
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	if err := release(*version, strings.Split(*targets, ","), *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version string, targets []string, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var archives []string
	for _, target := range targets {
		archive, err := buildArchive(version, target, out)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		fmt.Println(archive)
		archives = append(archives, archive)
	}
	return writeChecksums(filepath.Join(out, "SHA256SUMS"), archives)
}

func buildArchive(version, target, out string) (archive string, err error) {
	staging, err := os.MkdirTemp("", "release")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	system, architecture, _ := strings.Cut(target, "/")
	name := fmt.Sprintf("nightjar-%s-%s-%s", version, system, architecture)
	folder := filepath.Join(staging, name)
	if err := copyManual(folder); err != nil {
		return "", err
	}
	build := exec.Command("go", "build", "-trimpath", "-pgo=cmd/nightjar/release.pgo", "-ldflags=-s -w -X main.release="+version, "-o", folder, "./cmd/nightjar")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	archive = filepath.Join(out, name+".tar.gz")
	if system == "windows" {
		archive = filepath.Join(out, name+".zip")
	}
	return archive, pack(archive, os.DirFS(staging))
}

// copyManual copies what a user needs beside the program.
func copyManual(folder string) error {
	for _, name := range []string{"docs", "examples"} {
		if err := os.CopyFS(filepath.Join(folder, name), os.DirFS(name)); err != nil {
			return fmt.Errorf("copy %s, from the root of the repository: %w", name, err)
		}
	}
	for _, name := range []string{"README.md", ".env.example"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
