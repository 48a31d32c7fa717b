package chart

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"
	"time"

	"nightjar/internal/logs/quote"
)

// Sizes are in pixels. A phone shows the picture at about a third of its size.
const (
	width, maxHeight    = 1080, 2400
	margin              = 40.0
	titleSize, textSize = 42.0, 32.0
	lineHeight          = 48.0
)

// Picture is a chart as it is sent.
type Picture struct {
	PNG []byte
	// Caption is the title, and then each label that no font could write, after the number that stands for it.
	Caption string
}

// drawing is a picture that is filled from the top down.
type drawing struct {
	*Chart
	*canvas
	top float64
	// unwritten are the labels that stand in the caption.
	unwritten []string
}

// Draw uses the system's fonts for the characters that its own lacks.
func (c *Chart) Draw() Picture { return c.drawWith(fontFolders) }

func (c *Chart) drawWith(fontFolders []string) Picture {
	d := drawing{Chart: c, canvas: newCanvas(width, maxHeight, newFonts(fontFolders)), top: margin}
	defer d.fonts.close()
	d.heading()
	d.legend()
	if c.isSideways() {
		d.sidewaysBars()
	} else {
		d.plot()
	}
	var out bytes.Buffer
	_ = png.Encode(&out, d.SubImage(image.Rect(0, 0, width, int(d.top+margin/2)))) // A buffer takes all.
	return Picture{out.Bytes(), d.caption()}
}

func oneLine(text string, limit int) string {
	return quote.Shorten(quote.Printable(strings.Join(strings.Fields(text), " ")), limit)
}

// caption stays within Telegram's 1,024 characters.
func (d *drawing) caption() string {
	const titleRoom, keyRoom = 200, 800
	lines := []string{oneLine(d.Title, titleRoom)}
	for i, label := range d.unwritten {
		lines = append(lines, quote.Shorten(fmt.Sprintf("(%d) %s", i+1, label), keyRoom/len(d.unwritten)-len("\n")))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// label returns a text as it can be written in some room.
func (d *drawing) label(text string, room float64) string {
	text = oneLine(text, 300)
	if d.fonts.canWrite(text) {
		return d.shorten(text, textSize, room)
	}
	if !slices.Contains(d.unwritten, text) {
		d.unwritten = append(d.unwritten, text)
	}
	return fmt.Sprintf("(%d)", 1+slices.Index(d.unwritten, text))
}

// heading is the title, if it can be written, and the days and zone of the times.
func (d *drawing) heading() {
	const room = width - 2*margin
	if title := oneLine(d.Title, 200); title != "" && d.fonts.canWrite(title) {
		size := max(min(titleSize, math.Floor(titleSize*room/d.width(title, titleSize))-1), textSize)
		d.write(d.shorten(title, size, room), xy{margin, d.top + size/2}, size, ink)
		d.top += titleSize + 14
	}
	if d.scale != times {
		return
	}
	days := slices.Compact([]string{clock(d.points[0].at).Format(time.DateOnly), clock(d.points[len(d.points)-1].at).Format(time.DateOnly)})
	text := strings.Join(days, " – ")
	if d.Zone != "" {
		text += " · " + d.Zone
	}
	d.write(d.label(text, room), xy{margin, d.top + textSize/2}, textSize, faint)
	d.top += lineHeight
}

func (d *drawing) legend() {
	const swatch, gap = 24.0, 12.0
	at := xy{margin, d.top + lineHeight/2}
	makeRoom := func(needed float64) {
		if at.x+needed > width-margin {
			at = xy{margin, at.y + lineHeight}
		}
	}
	for _, s := range d.series {
		name := d.label(s.name, width-2*margin-swatch-gap-1)
		needed := swatch + gap + d.width(name, textSize)
		makeRoom(needed)
		d.box(xy{at.x, at.y - swatch/2}, xy{at.x + swatch, at.y + swatch/2}, s.color)
		d.write(name, xy{at.x + swatch + gap, at.y}, textSize, ink)
		at.x += needed + 3*gap
	}
	if d.OmittedSeries > 0 {
		more := omitted(d.OmittedSeries)
		makeRoom(d.width(more, textSize))
		d.write(more, at, textSize, faint)
	}
	d.top = at.y + lineHeight/2
}

func omitted(count int) string { return fmt.Sprintf("… +%d", count) }

// extent returns the least and the greatest that is drawn, which enclose zero, and whether all values are whole.
func (c *Chart) extent() (low, high float64, whole bool) {
	whole = true
	for i := range c.points {
		for n, span := range c.spans(i) {
			if value := c.series[n].values[i]; !math.IsNaN(value) {
				low, high, whole = min(low, span.to), max(high, span.to), whole && value == math.Trunc(value)
			}
		}
	}
	return low, high, whole
}

// span is the values that a bar covers. It is empty if there is no bar.
type span struct{ from, to float64 }

// spans returns each series' at a point.
func (c *Chart) spans(point int) []span {
	spans := make([]span, len(c.series))
	above, below := 0.0, 0.0
	for n, s := range c.series {
		switch value := s.values[point]; {
		case math.IsNaN(value):
		case c.kind != Stacked:
			spans[n] = span{0, value}
		case value < 0:
			spans[n], below = span{below, below + value}, below+value
		default:
			spans[n], above = span{above, above + value}, above+value
		}
	}
	return spans
}

// barsAbreast is how many bars stand side by side at a point.
func (c *Chart) barsAbreast() int {
	if c.kind == Stacked {
		return 1
	}
	return len(c.series)
}

// between maps one range onto another.
func between(low, high, from, to float64) func(float64) float64 {
	return func(v float64) float64 {
		if high <= low {
			return (from + to) / 2
		}
		return from + (v-low)/(high-low)*(to-from)
	}
}
