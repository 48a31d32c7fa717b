package logs_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"nightjar/internal/logs"
	"nightjar/internal/logs/note"
	"nightjar/internal/mask"
)

// savedByAProgram returns a file that pandoc, python-docx or LibreOffice wrote. The old and the locked one are LibreOffice's.
func savedByAProgram(t *testing.T, name string) string {
	content, err := os.ReadFile("testdata/word/" + name)
	equal(t, err, nil)
	return string(content)
}

func wordDocument(t tester, body string, parts ...member) string {
	return zipped(t, append(parts, member{"word/document.xml", "<w:document><w:body>" + body + "</w:body></w:document>"})...)
}

func wordRun(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }

func wordParagraph(properties, text string) string {
	return "<w:p><w:pPr>" + properties + "</w:pPr>" + wordRun(text) + "</w:p>"
}

func wordCell(properties, text string) string {
	return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + wordParagraph("", text) + "</w:tc>"
}

func wordTable(columns int, rows ...string) string {
	return "<w:tbl><w:tblGrid>" + strings.Repeat("<w:gridCol/>", columns) + "</w:tblGrid><w:tr>" + strings.Join(rows, "</w:tr><w:tr>") + "</w:tr></w:tbl>"
}

// maskedText is a file as read_file would show it.
func maskedText(t *testing.T, content string) string {
	var text strings.Builder
	equal(t, logs.Lines(t.Context(), source("a", content), logs.Options{Mask: masker}, func(_ string, _ int, line []byte) bool {
		text.WriteString(mask.Placeholder.ReplaceAllString(string(masker.Bytes(line)), "[hidden]") + "\n")
		return true
	}), nil)
	return text.String()
}

func TestAWordDocumentReadsAlikeWhoeverWroteIt(t *testing.T) {
	for _, name := range []string{"pandoc.docx", "libreoffice.docx"} {
		mentions(t, maskedText(t, savedByAProgram(t, name)),
			"# Payments runbook\n# Failover 故障切换\nRestart the pool and see the wiki (https://wiki.example.com/pool). [^footnote",
			"## Steps\n1. ", joined(" the node", "2. Restart it", "  a. first the proxy", "  b. then the pool", "3. Check", "- one", "- two", "Then again:", "1. Fresh list"),
			joined("", "| Host | User | Password |", "|---|---|---|", "| db1 | ann | [hidden] |", `| db2 \| x | [hidden] | [hidden] |`, ""),
			"ERROR pool exhausted\n    at a.b(C.java:1)\n", "api_key=[hidden]", "]: Only after 22:00.\n")
	}
	mentions(t, maskedText(t, savedByAProgram(t, "pandoc.docx")), "E=mc^(2)")
}

func TestChangesAreAcceptedAndBoxesAndCommentsAreReadOnce(t *testing.T) {
	text := maskedText(t, savedByAProgram(t, "libreoffice.docx"))
	mentions(t, text, "\n1. Cordon the node\n", "[^comment0]: (Kim) is this right?")
	equal(t, strings.Count(text, "in a box"), 1)
}

func TestMergedAndNestedCellsStayUnderTheirHeadings(t *testing.T) {
	equal(t, maskedText(t, savedByAProgram(t, "python-docx.docx")), joined(
		"# Title here", "# Servers", "password: [hidden]", "- bullet", "1. num", "2. num2", "",
		"| Env | Host | Password |", "|---|---|---|", "| prod | a | [hidden] |", "| prod | b | [hidden] |", "| all | all | [hidden] |", "",
		"after", "", "| outer | [Table below] |", "|---|---|", "", "| user | password |", "|---|---|", "| ann | [hidden] |", "", "",
		"a\tb", "c", "[Picture, not read]", "[Page header] CONFIDENTIAL"))

	equal(t, maskedText(t, wordDocument(t, wordTable(3,
		wordCell(`<w:gridSpan w:val="3"/>`, "Servers"),
		wordCell("", "Host")+wordCell(`<w:gridSpan w:val="2"/>`, "Password"),
		`<w:trPr><w:gridBefore w:val="1"/></w:trPr>`+wordCell("", "madeup")+wordCell("", "other")))),
		joined("", "| Servers |  |  |", "|---|---|---|", "| Host | Password | Password |", "|  | [hidden] | [hidden] |", ""))
}

func TestAHeadingIsKnownByItsStyleInAnyLanguage(t *testing.T) {
	document := wordDocument(t,
		wordParagraph(`<w:pStyle w:val="1"/>`, "概述")+wordParagraph(`<w:pStyle w:val="own"/>`, "范围")+wordParagraph(`<w:pStyle w:val="toc"/>`, "目录")+
			wordParagraph(`<w:outlineLvl w:val="2"/>`, "细节")+wordParagraph(`<w:pStyle w:val="loop"/>`, "正文")+
			`<w:p>`+wordRun("10")+`<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r>`+wordRun(" ms")+`</w:p>`,
		member{"word/_rels/document.xml.rels", `<R><R Type="x/styles" Target="/word/styles2.xml"/><R Type="x/numbering" Target="n.xml"/></R>`},
		member{"word/n.xml", `<n><abstractNum abstractNumId="0"><lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%1"/></lvl>` +
			`<lvl ilvl="1"><start val="1"/><lvlText val="%1.%2"/></lvl></abstractNum><num numId="7"><abstractNumId val="0"/></num></n>`},
		member{"word/styles2.xml", `<s><style styleId="1"><name val="heading 1"/><numId val="7"/></style>` +
			`<style styleId="2"><name val="heading 2"/><ilvl val="1"/><numId val="7"/></style><style styleId="own"><basedOn val="2"/></style>` +
			`<style styleId="toc"><basedOn val="1"/><numId val="0"/><outlineLvl val="9"/></style><style styleId="loop"><basedOn val="loop"/></style></s>`})
	equal(t, maskedText(t, document), joined("# IV 概述", "## IV.1 范围", "目录", "### 细节", "正文", "10^3 ms"))
}

func TestALogInAWordDocumentIsALog(t *testing.T) {
	var paragraphs string
	for line := range strings.Lines(hundred()) {
		paragraphs += wordParagraph("", strings.TrimSpace(line))
	}
	want := len(eventsOf(t, analyze(t, hundred())))
	for _, body := range []string{paragraphs, wordTable(1, "<w:tc>"+paragraphs+"</w:tc>")} {
		log := analyze(t, zipped(t, member{"notes.docx", wordDocument(t, body)}))
		equal(t, log.Analysis.IsLog(), true)
		equal(t, len(eventsOf(t, log)), want)
	}
}

func TestAWordFileThatIsNotReadNamesTheCause(t *testing.T) {
	good := wordParagraph("", "kept")
	for want, content := range map[string]string{
		"an old Word document (.doc); save it as .docx": savedByAProgram(t, "old.doc"),
		"locked with a password":                        savedByAProgram(t, "locked.docx"),
		"an old Office file, or one with a password":    savedByAProgram(t, "old.doc")[:600],
		"damaged archive":                               savedByAProgram(t, "pandoc.docx")[:6000],
		"read only to line 1: unexpected EOF":           zipped(t, member{"word/document2.xml", "<w:document>" + good}),
		"nested too deeply":                             wordDocument(t, good+strings.Repeat("<w:tbl>", 20)),
		"too wide":                                      wordDocument(t, good+wordTable(2, strings.Repeat(wordCell(`<w:gridSpan w:val="999"/>`, "x"), 2))),
		"too long":                                      wordDocument(t, good+"<w:p>"+strings.Repeat(wordRun(strings.Repeat("x", 1<<20)), 9)+"</w:p>"),
	} {
		mentions(t, gaps(analyze(t, content)), want)
	}
}

func TestAWordDocumentIsWithinTheLimits(t *testing.T) {
	repeated := wordTable(1000, wordCell(`<w:gridSpan w:val="999"/>`, strings.Repeat("x", 200)))
	for _, body := range []string{strings.Repeat("<w:r/>", 50_000), repeated} {
		_, err := logs.Analyze(t.Context(), []logs.Source{source("a", wordDocument(t, body))}, logs.Options{MaxUnpacked: 100_000})
		equal(t, errors.Is(err, note.ErrLimit), true)
	}
}

func FuzzDocument(f *testing.F) {
	f.Add(`<w:p><w:hyperlink r:id="a">` + wordRun("a") + `</w:hyperlink></w:p>` +
		wordTable(2, wordCell(`<w:vMerge/><w:gridSpan w:val="2"/>`, "b"), "<w:tc>"+wordTable(2, wordCell("", "c"))+"</w:tc>"))
	f.Fuzz(func(t *testing.T, body string) { checkAccounts(t, wordDocument(t, body)) })
}
