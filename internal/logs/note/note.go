// Package note has what the engine can remark about a file, as codes with
// arguments. They become words outside the engine.
package note

import (
	"errors"
	"time"
)

// Code says what a Note is about, and which of its fields are set.
type Code string

// Why a source is refused.
const (
	TooLarge       Code = "too_large"        // Count is the limit, in bytes.
	TooDeep        Code = "too_deep"         // Count is the limit on layers of packing.
	DeepJSON       Code = "deep_json"        // Count is the limit on nesting.
	TooManyMembers Code = "too_many_members" // Count is the limit.
)

// Why a file was not read.
const (
	Binary        Code = "binary"
	NotText       Code = "not_text"    // Detail is its media type.
	NotOpening    Code = "not_opening" // Detail is the unpacker's reason.
	Encrypted     Code = "encrypted"
	UnknownMethod Code = "unknown_method"
	SplitArchive  Code = "split_archive"
	LargeWindow   Code = "large_window"   // Count is the limit, in bytes.
	LargeWorkbook Code = "large_workbook" // Count is the limit, in bytes.
)

// Why a file was read only in part.
const (
	DamagedArchive Code = "damaged_archive" // Detail is the unpacker's reason.
	Damaged        Code = "damaged"         // Count lines were read. Detail is the unpacker's reason.
	NoIndex        Code = "no_index"        // A zip lost its end.
	LongLines      Code = "long_lines"      // Count lines were cut.
)

// What was found, or assumed, in a file that was read.
const (
	Empty            Code = "empty"
	SharedLines      Code = "shared_lines"
	InvalidJSON      Code = "invalid_json"   // Count lines, the first at Line.
	Garbled          Code = "garbled"        // Count lines, the first at Line, are not in the encoding that Detail names, or else in UTF-8.
	BrokenRecords    Code = "broken_records" // Count records, the first at Line.
	TitleRows        Code = "title_rows"     // Count lines.
	TotalRow         Code = "total_row"      // It is at Line.
	AssumedNumber    Code = "assumed_number" // Detail, at Line, was read as Read.
	OtherLines       Code = "other_lines"    // Count events, the first at Line.
	Untimed          Code = "untimed"        // Count events.
	LevelsFromStatus Code = "levels_from_status"
	AssumedYear      Code = "assumed_year"  // Date is that of the first event.
	AssumedDate      Code = "assumed_date"  // Date is that of the first event.
	AssumedOrder     Code = "assumed_order" // Date is that of the first event.
	VagueZone        Code = "vague_zone"    // Detail names the zone that was assumed.
	UnknownScale     Code = "unknown_scale" // Count events.
	AssumedZone      Code = "assumed_zone"  // Detail names the zone.
)

// Note is one remark. One that says why reading ended is also an error.
type Note struct {
	Code   Code      `json:"code"`
	Count  int64     `json:"count,omitempty"`
	Line   int       `json:"line,omitempty"`
	Date   time.Time `json:"date,omitzero"`
	Detail string    `json:"detail,omitempty"`
	Read   string    `json:"read,omitempty"`
}

// The kinds of Note, for errors.Is.
var (
	ErrLimit   = errors.New("past a limit")
	ErrNotText = errors.New("no text to read")
	ErrDamaged = errors.New("incomplete")
)

func (n Note) Error() string { return string(n.Code) }

// Is reports whether the note is of a kind.
func (n Note) Is(kind error) bool {
	switch n.Code {
	case TooLarge, TooDeep, DeepJSON, TooManyMembers:
		return kind == ErrLimit
	case Binary, NotText, NotOpening, Encrypted, UnknownMethod, SplitArchive, LargeWindow, LargeWorkbook:
		return kind == ErrNotText
	case DamagedArchive, Damaged, NoIndex, LongLines:
		return kind == ErrDamaged
	}
	return false
}
