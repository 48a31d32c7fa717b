package analysis

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
)

// build tells this program from any other, so that an upgraded engine never
// relies on an older one's analysis.
var build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().Unix())
})

// Log is some entries of a session as one timeline, with what was found in them.
type Log struct {
	logs.Log
	Entries  []files.Entry
	Findings *diagnose.Findings

	// identity is the same only for the same entries, read in the same way.
	identity string
}

// Readings says how far each file was read.
func (l Log) Readings() (all []agent.Reading) {
	for _, file := range l.Analysis.Files {
		reading := agent.Reading{File: file.Name, Lines: file.Lines}
		if why, found := file.Gap(); found {
			reading = i18n.Blocked(file.Name, file.Lines, why)
		}
		reading.Garbled = file.Garbled()
		all = append(all, reading)
	}
	return all
}

// Analyze examines one or more entries of a session. That is done once for a zone
// and a masker, and kept with the session's attachments.
func (r *Reader) Analyze(ctx context.Context, entries ...files.Entry) (Log, error) {
	return r.AnalyzeIn(ctx, nil, entries...)
}

// AnalyzeIn is Analyze with the zones of some files, each written as FILE=NAME.
func (r *Reader) AnalyzeIn(ctx context.Context, zones []string, entries ...files.Entry) (Log, error) {
	log := Log{Log: logs.Log{Options: r.Options()}, Entries: entries}
	unnamed, named, err := logs.ParseZones(zones)
	if err != nil {
		return Log{}, fmt.Errorf("zones: %w", err)
	} else if unnamed != nil {
		return Log{}, errors.New("zones: write each as FILE=NAME, such as redis.log=Europe/Berlin")
	}
	log.Options.Zones = named
	for _, entry := range entries {
		agent.SetsOut(ctx, entry.Name)
		source, err := r.source(ctx, entry)
		if err != nil {
			return Log{}, err
		}
		log.Sources = append(log.Sources, source)
	}
	log.identity = r.identify(log, zones)
	session, name := entries[0].SessionID, log.identity+".json"
	log.Findings = r.cached(ctx, session, name)
	if log.Findings == nil {
		if log.Findings, err = diagnose.Examine(ctx, log.Sources, log.Options); err != nil {
			return Log{}, i18n.Explain(err)
		}
		r.cache(ctx, session, name, log.Findings)
	}
	log.Analysis = log.Findings.Analysis
	return log, log.CheckZones()
}

func (r *Reader) identify(log Log, zones []string) string {
	// A zone's name alone does not tell fixed offsets apart.
	zone := r.Options().Location()
	identity := fmt.Sprint(build(), zone, time.Unix(0, 0).In(zone), zones, r.Mask.Fingerprint())
	for i, entry := range log.Entries {
		identity += entry.ID + string(log.Sources[i].Encoding)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(identity)))
}

func (r *Reader) cached(ctx context.Context, session, name string) *diagnose.Findings {
	blob, err := r.Files.OpenDerived(ctx, session, name)
	if err != nil {
		return nil
	}
	defer blob.Close()
	findings := new(diagnose.Findings)
	if json.NewDecoder(blob).Decode(findings) != nil {
		return nil
	}
	return findings
}

func (r *Reader) cache(ctx context.Context, session, name string, findings *diagnose.Findings) {
	encoded, err := json.Marshal(findings)
	if err == nil {
		err = r.Files.KeepDerived(ctx, session, name, bytes.NewReader(encoded))
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("an analysis was not cached", "error", err)
	}
}
