package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"nightjar/internal/config"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/unpack"
	"nightjar/internal/mask"
)

// readingFlags are those of the commands that read files.
type readingFlags struct {
	Zone []string `sep:"none" placeholder:"[FILE=]NAME" help:"The zone to assume for times that name none, and to show times in: UTC (the default), Local, or a name such as Europe/Berlin. FILE=NAME assumes it for one file, and can be repeated."`

	Encoding unpack.Encoding `placeholder:"NAME" help:"The encoding of files that are not UTF-8, such as windows-1252, gbk or utf-16le."`
}

// open returns the files as a log that is not yet analysed. It is good until in is removed.
func (f readingFlags) open(ctx context.Context, in *inputs, paths []string) (log logs.Log, err error) {
	log.Options.Mask = mask.New().Masker([]byte(rand.Text()))
	if log.Options.Zone, log.Options.Zones, err = logs.ParseZones(f.Zone); err != nil {
		return log, fmt.Errorf("--zone: %w; use UTC, Local or a name such as Europe/Berlin", err)
	}
	if log.Options.MaxUnpacked, err = config.MaxUnpacked(); err != nil {
		return log, err
	}
	in.limit, in.encoding = log.Options.MaxUnpacked, f.Encoding
	for _, path := range paths {
		if err := in.add(ctx, path); err != nil {
			return log, err
		}
	}
	log.Sources = in.named()
	return log, nil
}

// checkRead refuses an analysis that read nothing, or that was given a zone for no file.
func checkRead(log logs.Log, paths []string) error {
	if len(log.Analysis.Files) == 0 {
		return errors.New("there is no file in " + strings.Join(paths, ", "))
	} else if !log.Analysis.IsText() {
		return errors.New(i18n.Gaps(log.Analysis).String())
	}
	if err := log.CheckZones(); err != nil {
		return fmt.Errorf("--zone: %w", err)
	}
	return nil
}

// withProgress shows a bar, on a terminal, while read reads.
func withProgress(opts logs.Options, read func(logs.Options) error) error {
	var bar *progressbar.ProgressBar
	if start := time.Now(); term.IsTerminal(int(os.Stderr.Fd())) {
		opts.Progress = func(done, total int64) {
			if bar == nil && total > 0 && time.Since(start) > 200*time.Millisecond {
				bar = progressbar.NewOptions64(total+1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("Reading"),
					progressbar.OptionThrottle(100*time.Millisecond))
			}
			if bar != nil {
				_ = bar.Set64(done) // The bar is a courtesy.
			}
		}
	}
	err := read(opts)
	if bar != nil {
		_ = bar.Clear()
	}
	return err
}
