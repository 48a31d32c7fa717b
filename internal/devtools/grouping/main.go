// Grouping measures how well the log engine groups labelled logs.
//
// It takes a folder of NAME.log files, each with a NAME.truth.csv that has the
// columns line, event and, optionally, level. Grouping accuracy is the share of
// lines whose pattern holds exactly the lines of their true group.
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"nightjar/internal/logs"
	"nightjar/internal/logs/unpack"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: grouping FOLDER")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "grouping:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folder string, out io.Writer) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	total, systems := 0.0, 0
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".truth.csv")
		if !ok {
			continue
		}
		s, err := measure(ctx, filepath.Join(folder, name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		total, systems = total+s.accuracy, systems+1
		if systems == 1 {
			fmt.Fprintf(out, "%-14s %8s %8s %6s %6s %6s\n", "system", "accuracy", "patterns", "true", "timed", "levels")
		}
		fmt.Fprintf(out, "%-14s %8.3f %8d %6d %6.3f %6s\n", name, s.accuracy, s.patterns, s.groups, s.timed, s.levels)
	}
	if systems == 0 {
		return errors.New("no NAME.truth.csv in " + folder)
	}
	fmt.Fprintf(out, "%-14s %8.3f\n", "mean", total/float64(systems))
	return nil
}

type score struct {
	accuracy, timed  float64
	patterns, groups int
	levels           string // the share that is right, if the truth has levels
}

func measure(ctx context.Context, stem string) (score, error) {
	truth, err := readTruth(stem + ".truth.csv")
	if err != nil {
		return score{}, err
	}
	source, err := unpack.FromPath(stem + ".log")
	if err != nil {
		return score{}, err
	}
	log := logs.Log{Sources: []logs.Source{source}}
	if log.Analysis, err = logs.Analyze(ctx, log.Sources, log.Options); err != nil {
		return score{}, err
	}
	type pair struct {
		pattern int
		group   string
	}
	patterns, groups, pairs := map[int]int{}, map[string]int{}, map[pair]int{}
	for _, label := range truth {
		groups[label.group]++
	}
	var timed, levelled, right, exact float64
	for e, err := range log.Events(ctx, logs.Filter{}) {
		if err != nil {
			return score{}, err
		}
		for line := e.Line; line < e.Line+e.Lines; line++ {
			label, ok := truth[line]
			if !ok {
				continue
			}
			patterns[e.Pattern]++
			pairs[pair{e.Pattern, label.group}]++
			if !e.Time.IsZero() {
				timed++
			}
			if label.level != "" {
				// A level may be labelled by its initial, and V stands for verbose.
				var level logs.Level
				initial := strings.Replace(strings.ToLower(label.level), "v", "t", 1)
				isNamed := level.UnmarshalText([]byte(label.level)) == nil && level == e.Level
				levelled++
				if isNamed || initial == e.Level.String()[:1] {
					right++
				}
			}
		}
	}
	for p, n := range pairs {
		if n == max(patterns[p.pattern], groups[p.group]) {
			exact += float64(n)
		}
	}
	s := score{exact / float64(len(truth)), timed / float64(len(truth)), len(patterns), len(groups), "-"}
	if levelled > 0 {
		s.levels = fmt.Sprintf("%.3f", right/levelled)
	}
	return s, nil
}

type label struct{ group, level string }

func readTruth(path string) (map[int]label, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) < 2 || len(rows[0]) < 2 {
		return nil, errors.New("want the header line,event,level and a row for each line")
	}
	truth := map[int]label{}
	for _, row := range rows[1:] {
		line, err := strconv.Atoi(row[0])
		if err != nil {
			return nil, err
		}
		truth[line] = label{row[1], append(row, "")[2]}
	}
	return truth, nil
}
