package chart

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/sfnt"
)

// fontFolders are where Linux, macOS and Windows keep fonts.
var fontFolders = []string{"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", `C:\Windows\Fonts`}

// ownFont has Latin, Greek and Cyrillic.
var ownFont = sync.OnceValue(func() *sfnt.Font {
	font, _ := sfnt.Parse(gomedium.TTF) // It is part of the program.
	return font
})

// unjoined are the scripts that are right when their letters are set one after another, from the left.
var unjoined = []*unicode.RangeTable{
	unicode.Common, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
}

// fonts are those that one picture needs.
type fonts struct {
	folders []string
	inUse   []*sfnt.Font
	files   []*os.File
	absent  map[rune]bool
	buffer  sfnt.Buffer
}

func newFonts(folders []string) *fonts {
	return &fonts{folders: folders, inUse: []*sfnt.Font{ownFont()}, absent: map[rune]bool{}}
}

func (f *fonts) close() {
	for _, file := range f.files {
		file.Close()
	}
}

func (f *fonts) canWrite(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return f.with(r) == nil })
}

// with returns a font that has a character, or nil.
func (f *fonts) with(r rune) *sfnt.Font {
	const maxSearches = 8 // Each opens every font of the system.
	for _, font := range f.inUse {
		if f.has(font, r) {
			return font
		}
	}
	if f.absent[r] || len(f.absent) == maxSearches || !unicode.In(r, unjoined...) {
		return nil
	}
	for _, path := range f.systemFiles() {
		if font := f.open(path, r); font != nil {
			f.inUse = append(f.inUse, font)
			return font
		}
	}
	f.absent[r] = true
	return nil
}

// has is false for a character that is a picture, as an emoji is.
func (f *fonts) has(font *sfnt.Font, r rune) bool {
	glyph, err := font.GlyphIndex(&f.buffer, r)
	if err != nil || glyph == 0 {
		return false
	}
	outline, err := font.LoadGlyph(&f.buffer, glyph, 1<<10, nil)
	return err == nil && (len(outline) > 0 || unicode.IsSpace(r))
}

var (
	fontFile = regexp.MustCompile(`(?i)\.(?:ttf|otf|ttc)$`)
	ornate   = regexp.MustCompile(`(?i)serif|bold|black|thin|light|italic|oblique|mono`)
)

// systemFiles lists the plainest fonts first. One of them is all boxes, and is left out.
func (f *fonts) systemFiles() []string {
	var plain, others []string
	for _, folder := range f.folders {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // A system need have none.
			switch name := filepath.Base(path); {
			case !fontFile.MatchString(name) || strings.HasPrefix(name, "LastResort"):
			case ornate.MatchString(name):
				others = append(others, path)
			default:
				plain = append(plain, path)
			}
			return nil
		})
	}
	return slices.Concat(plain, others)
}

// open returns a font of a file that has a character, or nil. Of several, it prefers that for Simplified Chinese.
func (f *fonts) open(path string, r rune) (found *sfnt.Font) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	collection, err := sfnt.ParseCollectionReaderAt(file)
	for i := 0; err == nil && i < collection.NumFonts(); i++ {
		font, err := collection.Font(i)
		if err != nil || !f.has(font, r) {
			break
		}
		family, _ := font.Name(&f.buffer, sfnt.NameIDFamily)
		if isChinese := strings.HasSuffix(family, " SC"); isChinese || found == nil {
			found = font
			if isChinese {
				break
			}
		}
	}
	if found == nil {
		file.Close()
	} else {
		f.files = append(f.files, file)
	}
	return found
}
