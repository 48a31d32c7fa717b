package unpack

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
)

// compoundStreams tell what a compound file is by the names of its streams.
var compoundStreams = map[string]string{
	"WordDocument":        "application/msword",
	"Workbook":            "application/vnd.ms-excel",
	"PowerPoint Document": "application/vnd.ms-powerpoint",
	"EncryptedPackage":    LockedOffice,
	"EncryptionInfo":      LockedOffice,
	"\x06DataSpaces":      LockedOffice,
}

// compoundContent returns the media type of a compound file, in which Office keeps its old formats
// and all that has a password. It reads the start of the directory, which may lie anywhere.
func compoundContent(file io.Reader) string {
	const entrySize, nameSize, entries = 128, 64, 32
	var header struct {
		_           [30]byte
		SectorPower uint16
		_           [16]byte
		Directory   uint32 // a sector's number; the header takes the one before 0
	}
	if binary.Read(file, binary.LittleEndian, &header) != nil {
		return compoundKind
	}
	start := (int64(header.Directory) + 1) << header.SectorPower
	_, _ = io.CopyN(io.Discard, file, start-int64(binary.Size(header))) // A file that is cut has no entries below.
	directory, _ := io.ReadAll(io.LimitReader(file, entries*entrySize))
	for entry := range slices.Chunk(directory, entrySize) {
		name := bytes.ReplaceAll(entry[:min(len(entry), nameSize)], []byte{0}, nil) // ASCII, in UTF-16
		if kind := compoundStreams[string(name)]; kind != "" {
			return kind
		}
	}
	return compoundKind
}
