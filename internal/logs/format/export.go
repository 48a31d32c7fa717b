package format

import "nightjar/internal/logs/unpack"

// Export is the framing of a file whose records are not one to a line: the
// JSON arrays, indented JSON and CSV that log consoles save.
type Export interface {
	// Name is what reports call it.
	Name() string
	// Add takes the next line. It returns the record that the line ends, as JSON,
	// or else says whether a record is open. Lines that only frame records give neither.
	Add(text []byte, number int) (record []byte, open bool)
}

// ExportOf returns the framing that the head of a file shows, or nil for a file of lines.
// It must be called before the file is read, since it decides how its lines are numbered.
func ExportOf(file *unpack.File) Export {
	if declaresColumns(file.Head) {
		return nil
	}
	if depth, found := recordDepth(file.Head); found {
		file.Rewrite(unfolder(file.Account, depth))
		return &jsonExport{depth: depth}
	}
	if table := tableIn(file.Head); table != nil {
		return table
	}
	return nil
}
