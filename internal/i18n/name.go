package i18n

import (
	"cmp"
	"strings"

	"nightjar/internal/logs"
)

var chineseLevels = [...]string{
	logs.Unknown: "无级别", logs.TraceLevel: "跟踪", logs.Debug: "调试", logs.Info: "信息", logs.Warn: "警告", logs.Error: "错误", logs.Fatal: "致命",
}

// Level names a level. The English is the name that filters and queries take.
func Level(level logs.Level) Text { return Text{level.String(), chineseLevels[level]} }

// Levels lists the counts that are not zero, the gravest first: "2 error, 40 info".
func Levels(levels logs.Levels) Text {
	var parts []Text
	for level := int(logs.Fatal); level >= 0; level-- {
		if n := levels.Of(logs.Level(level)); n > 0 {
			parts = append(parts, New("%s %s", "%s 条%s").With(Number(n), Level(logs.Level(level))))
		}
	}
	return List(parts...)
}

// Source is the name or the label of a source. Only that of the sources past the cap is ours to translate.
func Source(name string) Text {
	if name == logs.OtherServices {
		return Text{name, "（其他来源）"}
	}
	return Verbatim(name)
}

// chineseFormats has those whose names are more than a product's.
var chineseFormats = map[string]string{
	"text":               "文本",
	"plain log":          "普通日志",
	"access log":         "访问日志",
	"custom access log":  "自定义访问日志",
	"AWS load balancer":  "AWS 负载均衡器",
	"MySQL slow log":     "MySQL 慢查询日志",
	"W3C extended log":   "W3C 扩展日志",
	"Elasticsearch hits": "Elasticsearch 搜索结果",
	"JSON export":        "JSON 导出文件",
	"Kubernetes events":  "Kubernetes 事件",
	"container output":   "容器输出",
	"CI output":          "CI 输出",
	"Windows events":     "Windows 事件",
}

// Format names a file's format, which may be one inside another: "logfmt in syslog".
func Format(name string) Text {
	if inner, wrapper, isWrapped := strings.Cut(name, " in "); isWrapped {
		return New("%s in %s", "%[2]s（内含 %[1]s）").With(Format(inner), Format(wrapper))
	}
	return Text{name, cmp.Or(chineseFormats[name], name)}
}
