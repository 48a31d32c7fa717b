package quote

import (
	"cmp"
	"slices"
)

// A Follower finds the secrets that no line gives away by itself, as it goes through one text.
type Follower interface {
	// Follow returns those in the first settled bytes of text. The rest must be passed
	// again, with what comes after it. If text is the last, all of it is settled.
	Follow(text []byte, last bool) (secrets []Secret, settled int)
}

// FollowerFor returns what a text that starts with head needs, or nil if that is nothing.
func FollowerFor(m Masker, head []byte) Follower {
	if m == nil {
		return nil
	}
	if isContainerLog(head) {
		return splitLines{m}
	}
	probe := tables{mask: m}
	probe.Follow(head, true)
	if probe.found {
		return &tables{mask: m}
	}
	if isIndentedJSON(head) {
		return &attributes{mask: m}
	}
	return nil
}

// Spread returns the secrets of a whole text that only its other lines mark: cells
// under a telling heading, and values that a container runtime cut in two.
func Spread(m Masker, text []byte) []Secret {
	cells, _ := (&tables{mask: m}).Follow(text, true)
	pieces, _ := splitLines{m}.Follow(text, true)
	return union(cells, pieces)
}

// union returns the secrets of both in order. Those that overlap become one.
func union(a, b []Secret) []Secret {
	all := slices.Concat(a, b)
	slices.SortStableFunc(all, func(x, y Secret) int { return cmp.Compare(x.Start, y.Start) })
	var merged []Secret
	for _, secret := range all {
		if last := len(merged) - 1; last >= 0 && secret.Start < merged[last].End {
			merged[last].End = max(merged[last].End, secret.End)
		} else {
			merged = append(merged, secret)
		}
	}
	return merged
}

// appendAt appends secrets that were found in a part of a text, which starts at offset.
func appendAt(all []Secret, offset int, found []Secret) []Secret {
	for _, secret := range found {
		all = append(all, secret.Moved(offset))
	}
	return all
}
