package pdftext

import (
	"fmt"
	"strings"
	"testing"
)

// book returns a PDF whose pages say their numbers. The last is a level deeper in the tree than the others.
func book(pages int) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "the root", "the branch"}
	var kids []string
	for page := 1; page <= pages; page++ {
		content := fmt.Sprintf("BT /F1 12 Tf 20 700 Td (Step %d) Tj ET", page)
		kids = append(kids, fmt.Sprint(len(objects)+1, " 0 R"))
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Contents %d 0 R /Resources << /Font << /F1 << /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>", len(objects)+2),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s 3 0 R] /Count %d >>", strings.Join(kids[:pages-1], " "), pages)
	objects[2] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count 1 >>", kids[pages-1])

	var body, index strings.Builder
	body.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", body.Len())
		fmt.Fprintf(&body, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 %[2]d\n0000000000 65535 f \n%[3]strailer\n<< /Size %[2]d /Root 1 0 R >>\nstartxref\n%[4]d\n%%%%EOF\n",
		&body, len(objects)+1, &index, body.Len())
}

func TestALongDocumentIsReadInOrderWithWorkInProportion(t *testing.T) {
	work := func(pages int) float64 {
		document := book(pages)
		return testing.AllocsPerRun(1, func() {
			text, err := extract(strings.NewReader(document))
			if want := fmt.Sprintf("Step %d\n[Page %[2]d]\nStep %[2]d\n", pages-1, pages); err != nil || !strings.HasSuffix(text, want) {
				t.Fatalf("the text does not end in %q: %v", want, err)
			}
		})
	}
	if short, long := work(500), work(2000); long > 5*short {
		t.Errorf("four times the pages took %.0f times the allocations", long/short)
	}
}
