package unpack

import (
	"errors"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/nwaples/rardecode/v2"

	"nightjar/internal/logs/note"
	"nightjar/internal/logs/quote"
)

var (
	errEncrypted   = note.Note{Code: note.Encrypted}
	errLargeWindow = note.Note{Code: note.LargeWindow, Count: MaxWindow}
	errSplit       = note.Note{Code: note.SplitArchive}
)

// obstacles are the unpackers' errors that do not mean damage.
var obstacles = map[error]note.Note{
	zip.ErrAlgorithm:                   {Code: note.UnknownMethod},
	xz.ErrMemlimit:                     errLargeWindow,
	zstd.ErrWindowSizeExceeded:         errLargeWindow,
	zstd.ErrDecoderSizeExceeded:        errLargeWindow,
	rardecode.ErrDictionaryTooLarge:    errLargeWindow,
	rardecode.ErrArchiveEncrypted:      errEncrypted,
	rardecode.ErrArchivedFileEncrypted: errEncrypted,
	rardecode.ErrMultiVolume:           errSplit,
	rardecode.ErrBadVolumeNumber:       errSplit,
	rardecode.ErrFileNameRequired:      errSplit,
}

// maxReason bounds an unpacker's words, which may quote the file.
const maxReason = 200

// failWith notes the obstacle that err stands for, or else the given damage with err's words.
func (a *Account) failWith(err error, state State, damage note.Note) {
	why, isKnown := errors.AsType[note.Note](err)
	for cause, obstacle := range obstacles {
		if errors.Is(err, cause) {
			why, isKnown = obstacle, true
		}
	}
	switch {
	case !isKnown:
		damage.Detail = quote.Cut(err.Error(), maxReason)
		a.fail(state, damage)
	case a.Lines > 0 || why.Is(note.ErrDamaged):
		a.fail(Damaged, why)
	default:
		a.fail(Skipped, why)
	}
}
