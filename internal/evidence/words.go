package evidence

import (
	"math"
	"strings"
	"unicode"
)

// words say what a text is about, in a form that an answer shares with a tool's result.
type words map[string]bool

var (
	// token matches a name such as api/feed or 192.0.2.7, and the citations and clocks that are none.
	token = lazyRegexp(`\[[^]\n]*:\d+(?:-\d+)?]|\d+(?::\d\d)+|\w+(?:[-./]\w+)*`)
	// dayOfMonth matches "8 Aug", "Aug 8", "8th" and "8 日".
	dayOfMonth = lazyRegexp(`\b(\d\d?)(?: ` + month + `| ?[日号]|(?:st|nd|rd|th)\b)|` + month + ` (\d\d?)\b`)
)

// fillers are the words of any sentence, and of any call.
var fillers = setOf(strings.Fields(`the an of in on at to and or is are was were it its that this for with from by as be has have had
	how many what did do does any all select count where group order desc limit like sql path paths query events data log csv txt jsonl utc`))

// inEnglish has the words that files and their columns use for those of an answer.
var inEnglish = map[string]string{
	"失败": "fail", "错误": "error", "报错": "error", "异常": "error exception", "告警": "warn alarm", "警告": "warn", "请求": "request",
	"超时": "timeout timed", "成功": "success", "通过": "pass", "跳过": "skip", "测试": "test", "用例": "test", "用户": "user", "登录": "login",
	"订单": "order", "重试": "retry attempt", "重启": "restart", "连接": "connect", "地址": "address", "任务": "task job", "客户": "customer",
	"拒绝": "refused denied reject", "慢": "slow", "行": "line row", "平均": "avg mean", "最大": "max", "最高": "max", "总": "total",
	"取消": "cancel", "退款": "refund", "内存": "memory", "磁盘": "disk", "备份": "backup", "证书": "cert", "搜索": "search", "支付": "pay",
	"密码": "password", "端口": "port", "配置": "config", "部署": "deploy", "发布": "deploy release", "回滚": "rollback", "启动": "start",
	"死锁": "deadlock", "队列": "queue", "缓存": "cache", "版本": "version", "文件": "file", "主机": "host", "节点": "node", "删除": "delete drop",
	"创建": "create", "拦": "block", "阻塞": "block", "延误": "late", "丢": "lost", "完成": "done complete finish", "恢复": "restore recover clear",
	"断开": "disconnect closed", "索引": "index", "邮件": "mail message", "消息": "message", "发送": "send sent", "延迟": "delay defer latency", "封禁": "ban", "攻击": "fail",
	"账号": "user account", "会话": "session", "服务": "service", "线程": "thread", "进程": "pid process", "容器": "container", "集群": "cluster",
	"副本": "replica", "数据库": "database db", "查询": "query", "写入": "write insert", "读取": "read", "下载": "download", "上传": "upload",
	"导出": "export", "导入": "import", "更新": "update", "同步": "sync", "编译": "compile build", "构建": "build", "依赖": "package", "模块": "module",
	"套件": "suite", "漏洞": "vulnerabilities", "过期": "expired", "重复": "duplicate dup", "缺": "missing null", "空": "null empty blank", "限流": "limit throttle 429",
	"配额": "quota", "等待": "wait", "崩溃": "crash", "结账": "checkout", "发票": "invoice", "金额": "amount total", "收入": "revenue", "价格": "price",
	"数量": "qty quantity", "温度": "temp", "读数": "reading", "设备": "device", "故障": "fault error", "正常": "ok", "最小": "min", "最低": "min",
	"中位": "median", "不同": "distinct", "租户": "tenant", "接口": "path route", "首页": "home", "爬虫": "bot scraper", "批准": "approved", "驳回": "rejected",
}

// synonyms are by stem.
var synonyms = map[string]string{
	"addr": "ip", "clie": "ip", "ips": "ip", "ok": "succ", "err": "erro", "fail": "erro", "bad": "erro", "xx": "erro",
	"deni": "refu", "reje": "refu", "uniq": "dist", "diff": "dist", "aver": "avg", "mean": "avg", "high": "max", "peak": "max", "larg": "max", "lowe": "min",
}

func setOf[T comparable](values []T) map[T]bool {
	set := map[T]bool{}
	for _, value := range values {
		set[value] = true
	}
	return set
}

// wordsOf has each name whole, and the stems of its parts.
func wordsOf(text string) words {
	w := words{}
	for _, name := range token().FindAllString(text, -1) {
		w.addName(name)
	}
	return w
}

// wordsSaidIn also reads what only people write: Chinese, and days by name.
func wordsSaidIn(text string) words {
	w := wordsOf(text)
	for _, day := range dayOfMonth().FindAllStringSubmatch(text, -1) {
		w.addDay(day[1] + day[2])
	}
	for chinese, english := range inEnglish {
		if strings.Contains(text, chinese) {
			for word := range strings.FieldsSeq(english) {
				w.addStem(word)
			}
		}
	}
	return w
}

// areAllIn is false of no words.
func (w words) areAllIn(others words) bool {
	for word := range w {
		if !others[word] {
			return false
		}
	}
	return len(w) > 0
}

func (w words) addDay(number string) { w["day "+strings.TrimPrefix(number, "0")] = true }

func (w words) addName(name string) {
	isDate := len(name) >= len("2006-01-02") && isDigit(name[0]) && name[4] == '-' && name[7] == '-'
	switch {
	case strings.Contains(name, ":"):
	case isDate:
		w.addDay(name[8:10])
	case digitsIn(name) == len(name):
		if isStatus(name) {
			w[name] = true
		}
	default:
		parts := partsOfName(name)
		for _, part := range parts {
			w.addStem(strings.ToLower(part))
		}
		if isCompound := len(parts) != 1 || parts[0] != name; isCompound {
			w[strings.ToLower(name)] = true
		}
	}
}

// isStatus is true of a number that may be HTTP's.
func isStatus(digits string) bool {
	return len(digits) == 3 && digits[0] >= '2' && digits[0] <= '5' && digits[1] <= '2'
}

// partsOfName returns the words in the likes of pool.maxSize.
func partsOfName(name string) (parts []string) {
	for run := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isLetter(r) }) {
		start := 0
		for at := 1; at <= len(run); at++ {
			if at == len(run) || unicode.IsUpper(rune(run[at])) && unicode.IsLower(rune(run[at-1])) {
				parts, start = append(parts, run[start:at]), at
			}
		}
	}
	return parts
}

// addStem keeps a word's first letters, which "failed" and "failures" share.
func (w words) addStem(word string) {
	const letters = 4
	if len(word) < 2 || fillers[word] {
		return
	}
	if len(word) >= letters {
		word = strings.TrimSuffix(word, "s")
	}
	stem := word[:min(len(word), letters)]
	w[stem] = true
	if synonym := synonyms[stem]; synonym != "" {
		w[synonym] = true
	}
}

// rarity counts the rows that have each word, since one that most have tells none apart.
type rarity struct {
	rows int
	with map[string]int
}

func (r *rarity) add(row words) {
	r.rows++
	for word := range row {
		r.with[word]++
	}
}

// of is near 1 for the word of one row, and 0 for that of all.
func (r *rarity) of(word string) float64 {
	rows := float64(r.rows + 2)
	return math.Log(rows/float64(r.with[word]+1)) / math.Log(rows)
}

// shared rates the words that two texts have in common. Each further one counts for less.
func (r *rarity) shared(a, b words) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	total := 0.0
	for word := range a {
		if b[word] {
			total += r.of(word)
		}
	}
	return math.Sqrt(total)
}
