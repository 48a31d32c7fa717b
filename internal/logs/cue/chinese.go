package cue

import (
	"regexp"
	"slices"
)

var (
	chineseFailure = regexp.MustCompile(`失败|错误|异常|出错|无法|拒绝|崩溃`)
	chineseGrave   = regexp.MustCompile(`死锁|内存不足|内存溢出|空间不足|磁盘已满`)
	// chineseNone finds a failure that is denied: "无异常", "0 个错误", "失败数：0".
	chineseNone = regexp.MustCompile(`(?:无|没有|未发现|未检测到|\b0 ?[个条次]?)(?:失败|错误|异常|死锁)|(?:失败|错误|异常)[数码]?[:：= ]*0(?:[^\w.]|$)`)
)

// cuesInChinese looks anywhere in a message, since no spaces part its words.
func cuesInChinese(message []byte) Set {
	beginsHan := func(c byte) bool { return c >= 0xe4 }
	if !slices.ContainsFunc(message, beginsHan) {
		return 0
	}
	switch message = chineseNone.ReplaceAll(message, nil); {
	case chineseGrave.Match(message):
		return Failure | Grave
	case chineseFailure.Match(message):
		return Failure
	}
	return 0
}
