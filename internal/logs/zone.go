package logs

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// ParseZones reads zones as they are typed: NAME for Options.Zone, and FILE=NAME for Options.Zones.
func ParseZones(typed []string) (zone *time.Location, zones map[string]*time.Location, err error) {
	zones = map[string]*time.Location{}
	for _, text := range typed {
		split := strings.LastIndexByte(text, '=')
		named, err := time.LoadLocation(text[split+1:])
		switch {
		case err != nil:
			return nil, nil, err
		case split < 0:
			zone = named
		default:
			zones[path.Clean(text[:split])] = named
		}
	}
	return zone, zones, nil
}

// CheckZones fails if a zone was given for a file that is not there.
func (l Log) CheckZones() error {
	for _, name := range slices.Sorted(maps.Keys(l.Options.Zones)) {
		if !l.Analysis.anyFile(func(f Coverage) bool { return names(name, f.Name) }) {
			return fmt.Errorf("no file is named %q", name)
		}
	}
	return nil
}

// zoneOf returns the zone that is assumed for a file. The longest name that fits decides.
func (o Options) zoneOf(file string) *time.Location {
	zone, longest := o.Location(), 0
	for name, named := range o.Zones {
		if names(name, file) && len(name) > longest {
			zone, longest = named, len(name)
		}
	}
	return zone
}

// HasZoneFor reports whether a file was given a zone of its own.
func (o Options) HasZoneFor(file string) bool {
	for name := range o.Zones {
		if names(name, file) {
			return true
		}
	}
	return false
}

// names reports whether a name in Options.Zones applies to a file.
func names(name, file string) bool {
	return Filter{File: name}.covers(file) || strings.HasSuffix(file, "/"+name) || strings.HasSuffix(name, "/"+file)
}
