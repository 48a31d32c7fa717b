package report

import (
	"encoding/base64"
	"html/template"
	"net/http"
)

// Picture is a PNG, JPEG or WebP for a page.
type Picture struct {
	Caption string
	Content []byte
}

// Source is the picture as an address, so that the page requests nothing.
func (p Picture) Source() template.URL {
	return template.URL("data:" + http.DetectContentType(p.Content) + ";base64," + base64.StdEncoding.EncodeToString(p.Content))
}
