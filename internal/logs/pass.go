package logs

import (
	"context"
	"slices"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/unpack"
)

// pass is one reading of some sources, from start to end.
type pass struct {
	opts Options
	// earlier has what a previous pass settled about each file's dates.
	earlier []Coverage
	reader  assemble.Reader
	miner   *pattern.Miner
	// file is the one that is being read.
	file *unpack.File
}

func newPass(opts Options, earlier []Coverage) *pass {
	return &pass{opts: opts, earlier: earlier, miner: pattern.NewMiner()}
}

// read calls handle with each event and the number of its message's shape, until it
// returns false. The same sources always give the same numbers.
func (p *pass) read(ctx context.Context, sources []Source, handle func(e *assemble.Event, shape int) bool) ([]Coverage, error) {
	read := map[int]Coverage{}
	accounts, err := unpack.Walk(ctx, sources, p.opts.unpacking(), func(file *unpack.File) (err error) {
		var c Coverage
		if file.Index < len(p.earlier) {
			c.Dating = p.earlier[file.Index].Dating
		}
		p.file = file
		c.Summary, err = p.reader.Read(ctx, file, p.opts.zoneOf(file.Name), c.Dating, func(e *assemble.Event) bool {
			c.Levels.Add(e.Level, 1)
			return handle(e, p.shapeOf(ctx, e))
		})
		if !c.First.IsZero() {
			c.First, c.Last = c.First.In(p.opts.Location()), c.Last.In(p.opts.Location())
		}
		c.Columns = slices.Clone(c.Columns)
		for i, name := range c.Columns { // A first row may only have passed for a header.
			c.Columns[i] = quote.Printable(quote.Masked(p.opts.Mask, []byte(name)))
		}
		read[file.Index] = c
		return err
	})
	files := make([]Coverage, len(accounts))
	for i, account := range accounts {
		files[i] = read[i]
		files[i].Account = *account
	}
	return files, err
}

func (p *pass) shapeOf(ctx context.Context, e *assemble.Event) int {
	if e.Query != 0 {
		return p.miner.AddQuery(ctx, e.Signature, e.Message, e.Query, uint8(e.Level))
	}
	return p.miner.Add(ctx, e.Signature, e.Message, uint8(e.Level), e.Level >= Warn)
}
