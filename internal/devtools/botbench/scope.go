package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"testing"
)

// scope is as much of a test as the fakes and servers need. Any failure ends the
// command, after all that it has started.
type scope struct {
	testing.TB
	parent   *scope
	cleanups []func()
	failed   bool
}

func (s *scope) Helper()                           {}
func (s *scope) Failed() bool                      { return s.failed }
func (s *scope) Cleanup(f func())                  { s.cleanups = append(s.cleanups, f) }
func (s *scope) Logf(format string, args ...any)   { log.Printf(format, args...) }
func (s *scope) Errorf(format string, args ...any) { s.Fatalf(format, args...) }
func (s *scope) Skipf(format string, args ...any)  { s.Fatalf(format, args...) }
func (s *scope) Fatal(args ...any)                 { s.Fatalf("%s", fmt.Sprint(args...)) }

func (s *scope) Fatalf(format string, args ...any) {
	log.Printf("%.2000s", fmt.Sprintf(format, args...))
	for ; s != nil; s = s.parent {
		s.failed = true
		s.close()
	}
	os.Exit(1)
}

func (s *scope) TempDir() string {
	dir, err := os.MkdirTemp("", "nightjar-bench")
	s.must(err)
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (s *scope) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scope) close() {
	for len(s.cleanups) > 0 {
		last := len(s.cleanups) - 1
		cleanup := s.cleanups[last]
		s.cleanups = slices.Delete(s.cleanups, last, last+1)
		cleanup()
	}
}
