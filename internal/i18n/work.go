package i18n

import (
	"cmp"
	"slices"
	"strings"

	"nightjar/agent"
)

// chineseWork says what each built-in tool does.
var chineseWork = map[string]string{
	"analyze_log":     "分析日志",
	"chart":           "绘制图表",
	"compare_logs":    "对比日志",
	"count_log":       "统计日志",
	"create_report":   "生成报告",
	"describe_source": "查看日志来源",
	"edit_file":       "修改文件",
	"fetch_url":       "读取网址",
	"generate_image":  "生成图片",
	"list_files":      "列出文件",
	"pull_logs":       "拉取日志",
	"query":           "执行查询",
	"read_file":       "读取文件",
	"read_runbook":    "查阅运维手册",
	"remember":        "记住一件事",
	"schedule":        "安排定时任务",
	"search_log":      "搜索日志",
	"write_file":      "写入文件",
}

// Work says on one line, of up to limit bytes, what a tool did. The tool's own account is
// in English, for the model's digest, so the Chinese names the work and its files.
func Work(result agent.ToolResult, limit int) Text {
	account := strings.Join(strings.Fields(result.User), " ")
	chinese := cmp.Or(chineseWork[result.Tool], "调用 "+result.Tool+" ")
	if result.Status != agent.ToolOK {
		chinese += "失败（" + account + "）"
	} else if names := filesOf(result); len(names) > 0 {
		chinese += "：" + strings.Join(names, "、")
	}
	return Text{agent.Clip(result.Tool+": "+account, limit), agent.Clip(strings.TrimSpace(chinese), limit)}
}

// filesOf names what a call made, or else what it read.
func filesOf(result agent.ToolResult) (names []string) {
	for _, made := range result.Artifacts {
		names = append(names, made.Name)
	}
	for _, fetched := range result.Attachments {
		names = append(names, fetched.Name)
	}
	if len(names) > 0 {
		return names
	}
	for _, read := range result.Seen.Files {
		names = append(names, read.File)
	}
	return slices.Compact(names)
}
