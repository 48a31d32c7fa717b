package chart

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/sqlbox"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "30")
	m.Run()
}

// result reads rows such as "a,1", under a heading. An empty cell is NULL.
func result(heading string, rows ...string) sqlbox.Result {
	r := sqlbox.Result{Columns: strings.Split(heading, ",")}
	for _, text := range rows {
		var row []sqlbox.Value
		for cell := range strings.SplitSeq(text, ",") {
			switch {
			case cell == "":
				row = append(row, sqlbox.Value{})
			case logs.IsNumber(cell):
				row = append(row, sqlbox.OfNumber(cell))
			default:
				row = append(row, sqlbox.OfText(cell))
			}
		}
		r.Rows = append(r.Rows, row)
	}
	return r
}

func mustChart(t *testing.T, kind Kind, r sqlbox.Result) *Chart {
	t.Helper()
	c, err := Of(kind, r)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func decode(t *testing.T, p Picture) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(p.PNG))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// areas counts the pixels of a colour below the legend, from left to right, each run of columns apart.
func areas(picture image.Image, of color.RGBA) (found []int) {
	const belowLegend = 150
	inRun := false
	for x := range picture.Bounds().Dx() {
		count := 0
		for y := belowLegend; y < picture.Bounds().Dy(); y++ {
			if picture.At(x, y) == of {
				count++
			}
		}
		if count > 0 && !inRun {
			found = append(found, 0)
		}
		if inRun = count > 0; inRun {
			found[len(found)-1] += count
		}
	}
	return found
}

func TestBarsAreInProportionAndInOrderOfTime(t *testing.T) {
	c := mustChart(t, Bar, result("time,n", "2025-03-01 10:02:00,40", "2025-03-01 10:00:00,10", ",99", "2025-03-01 10:01:00,20"))
	got := areas(decode(t, c.Draw()), palette[0])
	if len(got) != 3 || math.Abs(float64(got[1])/float64(got[0])-2) > 0.05 || math.Abs(float64(got[2])/float64(got[0])-4) > 0.1 {
		t.Errorf("the bars' areas are %v", got)
	}
}

func TestALineBreaksWhereBucketsAreMissing(t *testing.T) {
	var rows []string
	for _, minute := range []int{0, 1, 2, 7, 8, 9} {
		rows = append(rows, fmt.Sprintf("2025-03-01 10:%02d:00,5", minute))
	}
	if got := areas(decode(t, mustChart(t, Line, result("time,n", rows...)).Draw()), palette[0]); len(got) != 2 {
		t.Errorf("the line has %d parts", len(got))
	}
}

func TestASecondColumnMayNameTheSeries(t *testing.T) {
	c := mustChart(t, Line, result("hour,status,n", "1,200,7", "1,502,1", "2,502,30"))
	if got := fmt.Sprintf("%s %v %s %v", c.series[0].name, c.series[0].values, c.series[1].name, c.series[1].values); got != "502 [1 30] 200 [7 NaN]" {
		t.Error(got)
	}
}

func TestWhatCannotBeDrawnIsRefused(t *testing.T) {
	for want, r := range map[string]sqlbox.Result{
		"at least one column": result("a", "x"), "no row": result("a,n"), "every value is NULL": result("a,n", "x,"),
		`has "many"`: result("a,n", "x,many"), "several rows": result("a,n", "x,1", "x,2"), "at most": {Cut: true},
	} {
		if _, err := Of(Bar, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALabelThatNoFontHasGoesInTheCaption(t *testing.T) {
	c := mustChart(t, Bar, result("service,错误", "订单,3", "Zürich,2", "支付,1"))
	c.Title = "各服务的错误"
	unwritten := c.drawWith(nil)
	if want := "各服务的错误\n(1) 错误\n(2) 订单\n(3) 支付"; unwritten.Caption != want {
		t.Errorf("got %q, want %q", unwritten.Caption, want)
	}
	if numbered := mustChart(t, Bar, result("service,(1)", "(2),3", "Zürich,2", "(3),1")); !bytes.Equal(numbered.drawWith(nil).PNG, unwritten.PNG) {
		t.Error("the picture has something else than the numbers")
	}
}

func TestASystemFontIsUsedAndABrokenOnePassedOver(t *testing.T) {
	installed, _ := filepath.Glob("/usr/share/fonts/*/*/NotoSansCJK*")
	if len(installed) == 0 && os.Getenv("NIGHTJAR_TEST_STRICT") != "" {
		t.Fatal("fonts-noto-cjk is not installed")
	} else if len(installed) == 0 {
		t.Skip("fonts-noto-cjk is not installed; install it to run this test, or use .ci/run")
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "broken.ttf"), []byte("ttcf"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := mustChart(t, Bar, result("service,n", "订单,3")).drawWith([]string{folder, filepath.Dir(installed[0])}); got.Caption != "" {
		t.Errorf("the caption is %q", got.Caption)
	}
}

func TestAnyResultGivesAPhotoThatTelegramTakes(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		number := rapid.Map(rapid.OneOf(rapid.Float64Range(-1e100, 1e100), rapid.Just(0.0)), sqlbox.OfReal)
		name := rapid.Map(rapid.StringN(1, 80, -1), sqlbox.OfText)
		moment := rapid.Map(rapid.Int64Range(0, 1e10), func(s int64) sqlbox.Value { return sqlbox.OfText(time.Unix(s, 0).UTC().Format(time.DateTime)) })
		axis := rapid.SampledFrom([]*rapid.Generator[sqlbox.Value]{number, name, moment}).Draw(rt, "axis")
		r := sqlbox.Result{Columns: rapid.SliceOfN(rapid.String(), 2, 12).Draw(rt, "columns")}
		for _, at := range rapid.SliceOfNDistinct(axis, 1, 60, sqlbox.Value.String).Draw(rt, "points") {
			r.Rows = append(r.Rows, append([]sqlbox.Value{at}, rapid.SliceOfN(number, len(r.Columns)-1, len(r.Columns)-1).Draw(rt, "values")...))
		}
		c := mustChart(t, rapid.SampledFrom([]Kind{Line, Bar, Stacked}).Draw(rt, "kind"), r)
		c.Title = rapid.String().Draw(rt, "title")
		picture := c.drawWith(nil)
		size, err := png.DecodeConfig(bytes.NewReader(picture.PNG))
		if err != nil || size.Height >= maxHeight || utf8.RuneCountInString(picture.Caption) > 1024 {
			rt.Errorf("%v, %+v, with the caption %q", err, size, picture.Caption)
		}
	})
}

func TestATimelineNamesItsLevelsAndDaysInItsReadersLanguage(t *testing.T) {
	a := &logs.Analysis{Events: 18, Levels: logs.Levels{Info: 9, Error: 9}}
	for day := range 9 {
		a.Timeline.Buckets = append(a.Timeline.Buckets, logs.Bucket{Start: time.Date(2026, 3, 1+day, 0, 0, 0, 0, time.UTC), Levels: logs.Levels{Info: 1, Error: 1}})
	}
	c := Timeline(a, i18n.Chinese)
	if caption := c.drawWith(nil).Caption; caption != "(1) 错误\n(2) 信息" {
		t.Errorf("with no font for them, the caption is %q", caption)
	}
	if c.series[0].color != Timeline(a, i18n.English).series[0].color {
		t.Error("errors lost their colour")
	}
	if ticks := c.axisTicks(c.points[0].at, c.points[8].at, 86400); !strings.HasPrefix(ticks[0].label, "03-0") {
		t.Errorf("the first day is %q", ticks[0].label)
	}
}

func TestAnAxisKeepsToOneUnit(t *testing.T) {
	var labels []string
	for _, tick := range mustChart(t, Line, result("bytes,n", "0,1", "15000,2")).axisTicks(0, 15000, 1) {
		labels = append(labels, tick.label)
	}
	if got := strings.Join(labels, " "); got != "0 5k 10k 15k" {
		t.Error(got)
	}
}
