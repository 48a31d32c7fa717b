package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by a build that has no Git checkout, with -ldflags "-X main.release=v1.2.3".
var release string

type versionCmd struct{}

func (versionCmd) Run() error {
	_, err := fmt.Printf("nightjar %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

func version() string {
	info, _ := debug.ReadBuildInfo() // Every module build has it.
	return cmp.Or(release, info.Main.Version)
}
