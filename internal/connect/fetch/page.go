package fetch

import (
	"errors"
	"io"
	"net/url"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html/charset"
)

// markdown returns a page's text, without menus and pictures. Nothing that it links to is fetched.
func markdown(page io.Reader, contentType string, at *url.URL) (string, error) {
	decoded, err := charset.NewReader(page, contentType)
	if errors.Is(err, io.EOF) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	c := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled), // A model would copy the backslashes into commands.
		converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal))),
	)
	for _, tag := range []string{"nav", "img", "svg"} {
		c.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityEarly)
	}
	root := *at
	root.User = nil
	text, err := c.ConvertReader(decoded, converter.WithDomain(root.String()))
	return string(text), err
}
