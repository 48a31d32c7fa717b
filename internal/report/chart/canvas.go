package chart

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// canvas draws shapes and text, by pixels from the top left.
type canvas struct {
	*image.RGBA
	fonts *fonts
	faces map[faceKey]font.Face
}

type faceKey struct {
	font *sfnt.Font
	size float64
}

type xy struct{ x, y float64 }

func newCanvas(width, height int, fonts *fonts) *canvas {
	c := &canvas{image.NewRGBA(image.Rect(0, 0, width, height)), fonts, map[faceKey]font.Face{}}
	draw.Draw(c, c.Rect, image.White, image.Point{}, draw.Src)
	return c
}

// box fills a rectangle, which is never too thin to be seen.
func (c *canvas) box(from, to xy, fill color.RGBA) {
	round := func(v float64) int { return int(math.Round(v)) }
	r := image.Rect(round(from.x), round(from.y), round(to.x), round(to.y))
	r.Max.X, r.Min.Y = max(r.Max.X, r.Min.X+2), min(r.Min.Y, r.Max.Y-2)
	draw.Draw(c.RGBA, r, image.NewUniform(fill), image.Point{}, draw.Src)
}

// lines strokes some paths, with round joints. A path of one point is a dot.
func (c *canvas) lines(paths [][]xy, width float64, stroke color.RGBA) {
	shape := vector.NewRasterizer(c.Rect.Dx(), c.Rect.Dy())
	// arc goes on around a point. All shapes turn the same way, so that overlaps do not cancel out.
	arc := func(corners []xy, centre xy, radius, from float64) []xy {
		const steps = 8
		for i := range steps + 1 {
			sin, cos := math.Sincos(from + math.Pi*float64(i)/steps)
			corners = append(corners, xy{centre.x + radius*cos, centre.y + radius*sin})
		}
		return corners
	}
	for _, path := range paths {
		radius := width / 2
		if len(path) == 1 {
			radius = width * 1.2
		}
		for i, end := range path {
			start := path[max(i-1, 0)]
			across := math.Atan2(end.y-start.y, end.x-start.x) + math.Pi/2
			corners := arc(arc(nil, start, radius, across), end, radius, across+math.Pi)
			shape.MoveTo(float32(corners[0].x), float32(corners[0].y))
			for _, corner := range corners[1:] {
				shape.LineTo(float32(corner.x), float32(corner.y))
			}
			shape.ClosePath()
		}
	}
	shape.Draw(c.RGBA, c.Rect, image.NewUniform(stroke), image.Point{})
}

// face is given only characters that some font has.
func (c *canvas) face(r rune, size float64) font.Face {
	key := faceKey{c.fonts.with(r), size}
	if c.faces[key] == nil {
		c.faces[key], _ = opentype.NewFace(key.font, &opentype.FaceOptions{Size: size, DPI: 72}) // It never fails.
	}
	return c.faces[key]
}

func (c *canvas) width(text string, size float64) (width float64) {
	for _, r := range text {
		advance, _ := c.face(r, size).GlyphAdvance(r)
		width += float64(advance) / 64
	}
	return width
}

// write starts a text at a point on its middle line.
func (c *canvas) write(text string, at xy, size float64, fill color.RGBA) {
	pen := font.Drawer{Dst: c.RGBA, Src: image.NewUniform(fill), Dot: fixed.P(int(at.x), int(at.y+size*0.36))}
	for _, r := range text {
		pen.Face = c.face(r, size)
		pen.DrawString(string(r))
	}
}

// shorten takes out as much of a text's middle as it must to fit, since paths and queries differ at either end.
func (c *canvas) shorten(text string, size, room float64) string {
	letters := []rune(text)
	for kept := len(letters) - 1; kept > 0 && c.width(text, size) > room; kept-- {
		tail := kept / 3
		text = string(letters[:kept-tail]) + "…" + string(letters[len(letters)-tail:])
	}
	return text
}
