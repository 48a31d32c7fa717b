package i18n

import (
	"cmp"
	"fmt"
	"strings"

	"nightjar/agent"
)

// chineseCauses is by a failure's code. A verb stands for its detail, and a word in braces for one of its settings.
var chineseCauses = map[agent.Code]string{
	agent.CodeNoModel:       "尚未配置模型（所有者需设置 OPENAI_API_KEY 和 OPENAI_MODEL）",
	agent.CodeModelDown:     "模型暂时不可用（%s）",
	agent.CodeModelSilent:   "模型长时间没有响应（%s；如果模型较慢，所有者可调大 NIGHTJAR_MODEL_TIMEOUT）",
	agent.CodeModelRefused:  "模型拒绝了请求（%s）",
	agent.CodeModelKey:      "模型服务商拒绝了 API 密钥（所有者需检查 {key}）",
	agent.CodeModelCredit:   "模型账户余额不足",
	agent.CodeModelUnknown:  "服务商没有这个模型（%s；所有者需检查 {model} 和 {url}）",
	agent.CodeOverflow:      "内容超出了模型的上下文长度（所有者需检查 NIGHTJAR_CONTEXT_WINDOW 是否与模型一致）",
	agent.CodeContextCut:    "模型服务只读取了请求中的 %s 个 token，其余被丢弃（所有者需调大其上下文长度，Ollama 为 OLLAMA_CONTEXT_LENGTH，并把 NIGHTJAR_CONTEXT_WINDOW 设为相同的值）",
	agent.CodeNoVision:      "模型不支持图像（%s）",
	agent.CodeEmptyAnswer:   "模型两次给出空回答",
	agent.CodeStrayCall:     "模型多次发出无法解析的工具调用（所有者需检查模型服务的工具调用解析器）",
	agent.CodeStepLimit:     "模型在达到步数上限后仍不断调用工具，没有给出回答",
	agent.CodeRunTimeout:    "超过了时间上限（%s）",
	agent.CodeUploadFailed:  "文件没有保存，也没有读取（%s）",
	agent.CodeTooBig:        "文件太大，机器人无法下载",
	agent.CodeUnreadable:    "文件无法读取（%s）",
	agent.CodeNoAccess:      "本对话已没有使用权限",
	agent.CodeLongSummary:   "模型写不出足够短的摘要",
	agent.CodeDailyCap:      "今天的用量已达上限（%s），UTC 0 点重置",
	agent.CodePanic:         "Nightjar 内部出错（详情见服务器日志）",
	agent.CodeDamaged:       "本对话存储的数据已损坏（可用 /new 开始新对话；所有者可运行 nightjar doctor）",
	agent.CodeOutOfAttempts: "任务多次被中断（%s）",
}

// Failure says why a run failed, as part of a sentence. Its English is the failure's
// own cause, which also stands in for a detail that the failure does not give.
func Failure(f *agent.Failure) Text {
	cause := strings.TrimRight(f.Cause, ". ")
	chinese := cmp.Or(chineseObstacle(f.Obstacle), chineseCause(f.Code, cmp.Or(f.Detail, cause), f.Settings.OrMain()))
	if f.File != "" {
		chinese = f.File + "：" + chinese
	}
	return Text{cause, chinese}
}

func chineseCause(code agent.Code, detail string, names agent.ModelSettings) string {
	blanks := strings.NewReplacer("%s", detail, "{key}", names.Key, "{model}", names.Model, "{url}", names.URL)
	return blanks.Replace(cmp.Or(chineseCauses[code], "出错了（%s）"))
}

// chineseObstacle is empty for a failure that has none.
func chineseObstacle(o agent.Obstacle) string {
	switch o.Code {
	case agent.ObstacleLargePDF:
		return fmt.Sprintf("PDF 最大为 %s，这个文件没有读取", Size(o.Count))
	case agent.ObstacleNoPDFText:
		return "无法从这个 PDF 中读出文字，它可能是扫描件、已加密或已损坏。请发送文字或截图"
	case agent.ObstacleLargePicture:
		return fmt.Sprintf("图片最大为 %d MB，这一张没有查看", o.Count>>20)
	case agent.ObstacleManyPictures:
		return fmt.Sprintf("一条消息最多带 %d 张图片，这一张没有查看", o.Count)
	case agent.ObstacleNoDownload:
		return "从 Telegram 下载失败，文件没有读取"
	case agent.ObstacleNoStorage:
		return "文件存储不可用或已满，文件没有读取"
	case agent.ObstacleNoTranscriber:
		return "尚未配置语音转写，这条语音没有读取"
	case agent.ObstacleNoWords:
		return "没有从语音中听出任何内容"
	}
	return ""
}
