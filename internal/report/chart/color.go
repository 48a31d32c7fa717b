package chart

import (
	"image/color"
	"slices"
	"strings"
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

var (
	ink, faint, rule = rgb(0x1c2430), rgb(0x5b6675), rgb(0xe2e6ec)

	palette = [MaxSeries]color.RGBA{
		rgb(0x2f6fde), rgb(0xf08a1c), rgb(0x159a78), rgb(0xd6395b), rgb(0x8456ce), rgb(0x4cbbe6), rgb(0x8a6238), rgb(0x6b7686),
	}
	// levels are from the worst down, with their usual colours.
	levels = []series{
		{name: "fatal", color: rgb(0x7d1128)}, {name: "error", color: rgb(0xde3341)}, {name: "warn", color: rgb(0xf2a516)},
		{name: "info", color: rgb(0x8fb0de)}, {name: "debug", color: rgb(0xc3cfdf)}, {name: "unknown", color: rgb(0xa3aab5)},
	}
)

// paint puts levels in their order, so that failures stand on the axis.
func (c *Chart) paint() {
	rank := func(s series) int {
		return slices.IndexFunc(levels, func(level series) bool { return strings.EqualFold(level.name, s.name) })
	}
	areLevels := !slices.ContainsFunc(c.series, func(s series) bool { return rank(s) < 0 })
	if areLevels {
		slices.SortStableFunc(c.series, func(x, y series) int { return rank(x) - rank(y) })
	}
	for i, s := range c.series {
		c.series[i].color = palette[i]
		if areLevels {
			c.series[i].color = levels[rank(s)].color
		}
	}
}
