package i18n

import (
	"slices"
	"strings"
)

// Encoding is one that a user can pick, by its WHATWG name.
type Encoding struct {
	Name  string
	Label Text
}

var (
	western     = Encoding{"windows-1252", New("Western (1252)", "西欧（1252）")}
	central     = Encoding{"windows-1250", New("Central European (1250)", "中欧（1250）")}
	cyrillic    = Encoding{"windows-1251", New("Cyrillic (1251)", "西里尔（1251）")}
	simplified  = Encoding{"gb18030", New("Chinese (GBK)", "简体中文（GBK）")}
	traditional = Encoding{"big5", New("Chinese (Big5)", "繁体中文（Big5）")}
)

// encodings has what older programs write where some languages are spoken.
var encodings = map[string][]Encoding{
	"zh":                         {simplified, traditional},
	"ja":                         {{"shift_jis", Verbatim("Shift JIS")}, {"euc-jp", Verbatim("EUC-JP")}},
	"ko":                         {{"euc-kr", Verbatim("EUC-KR")}},
	"ru uk be bg mk sr kk":       {cyrillic, {"ibm866", Verbatim("DOS (866)")}, {"koi8-r", Verbatim("KOI8-R")}},
	"pl cs sk hu ro hr sl bs sq": {central, {"iso-8859-2", Verbatim("Latin-2")}},
	"el":                         {{"windows-1253", Verbatim("Greek (1253)")}},
	"tr az":                      {{"windows-1254", Verbatim("Turkish (1254)")}},
	"he":                         {{"windows-1255", Verbatim("Hebrew (1255)")}},
	"ar fa ur":                   {{"windows-1256", Verbatim("Arabic (1256)")}},
	"et lv lt":                   {{"windows-1257", Verbatim("Baltic (1257)")}},
	"vi":                         {{"windows-1258", Verbatim("Vietnamese (1258)")}},
	"th":                         {{"windows-874", Verbatim("Thai (874)")}},
}

// LikelyEncodings returns those to offer a user with this IETF tag.
func LikelyEncodings(tag string) []Encoding {
	language, _, _ := strings.Cut(strings.ToLower(tag), "-")
	for languages, likely := range encodings {
		if slices.Contains(strings.Fields(languages), language) {
			return append(slices.Clone(likely), western)
		}
	}
	return []Encoding{western, simplified, cyrillic} // Many who read other scripts have Telegram in English.
}
