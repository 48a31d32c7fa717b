package logs

import (
	"bytes"

	"nightjar/internal/logs/format"
	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/stamp"
)

// Gist quotes about limit bytes of a masked line. If its header or its other fields
// would take up most of them, it quotes the message alone, after an ellipsis.
func Gist(line []byte, limit int) string {
	if len(line) <= limit {
		return quote.Printable(line)
	}
	var parser format.Parser
	var parsed format.Line
	var order stamp.Order
	parser.Use(format.Learn(line, order))
	parser.Parse(bytes.Clone(line), &parsed)
	const opening = 20 // bytes
	message := bytes.TrimSpace(parsed.Message)
	if isInView := bytes.Contains(line[:limit/3], message[:min(len(message), opening)]); isInView {
		return quote.Cut(line, limit)
	}
	return "… " + quote.Cut(message, limit)
}
