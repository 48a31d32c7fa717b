package notices

import (
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/feature/alert"
	"nightjar/internal/i18n"
)

// What /alerts says.
var (
	AlertsURL = i18n.New("Alerts posted to this URL are shown and investigated in %s. Keep it secret.\n%s",
		"发送到这个地址的告警会在%s里显示并自动排查。请保密。\n%s")
	ThisChat         = i18n.New("this chat", "本对话")
	ForAlertmanager  = i18n.New("For Alertmanager, with a route to this receiver:", "Alertmanager 配置（还需添加指向该接收者的路由）：")
	ForOtherMonitors = i18n.New("In Grafana or Uptime Kuma, add a Webhook contact point or notification with the first URL. To try it:",
		"在 Grafana 或 Uptime Kuma 中，用第一个地址添加 Webhook 联络点或通知。测试：")
	AlertsLocalOnly = i18n.New("NIGHTJAR_PUBLIC_URL is not set, so these have the address that I listen on. Change the host to one that your monitor can reach.",
		"未设置 NIGHTJAR_PUBLIC_URL，以上使用的是我监听的地址。请把主机名改成监控系统能访问的地址。")
	AlertsInPrivate = i18n.New("The URL is a secret, so I have sent it to you in private. If nothing came, open @%s, press Start, and send /alerts here again.",
		"地址需要保密，已私聊发给你。如果没有收到，请打开 @%s 并点击“开始”，再在这里发送 /alerts。")
	AlertsUsage   = i18n.New("/alerts gives the URL for this chat's alerts, and /alerts off revokes it.", "/alerts 获取本对话的告警地址，/alerts off 撤销该地址。")
	AlertsRevoked = i18n.New("That URL takes no more alerts. /alerts makes a new one.", "该地址不再接收告警。发送 /alerts 可生成新地址。")
	NoAlerts      = i18n.New("There is no URL for alerts here.", "这里没有告警地址。")
	RevokeURL     = i18n.New("Revoke", "撤销")
)

// The buttons of an alert.
var (
	MuteHours   = i18n.New("Mute %d h", "静音 %d 小时")
	MuteNamed   = i18n.New("Mute 1 h: %s", "静音 1 小时：%s")
	Unmute      = i18n.New("Unmute", "取消静音")
	UnmuteNamed = i18n.New("Unmute: %s", "取消静音：%s")
)

// GroupOrTopic names where a group's alerts go.
func GroupOrTopic(title string, topic int) i18n.Text {
	if topic == 0 {
		return i18n.Verbatim("“" + title + "”")
	}
	return i18n.New("topic %d of “%s”", "“%[2]s”的话题 %[1]d ").With(topic, title)
}

// AlertName stands in for the name of an alert that has none.
func AlertName(name string) i18n.Text {
	if name == "" {
		return i18n.New("Alert", "告警")
	}
	return i18n.Verbatim(name)
}

// Alerts is the text of a card, which fits one message.
func Alerts(card alert.Card, zone *time.Location) i18n.Text {
	var parts []i18n.Text
	if all := card.Tally(); len(card.Groups) > 1 {
		parts = append(parts, i18n.New("%s alerts: %s", "%s 条告警：%s").With(i18n.Number(all.Total()), states(all)))
	}
	for _, g := range card.Groups {
		if len(card.Groups) > 1 { // They share one message.
			g.Summary = agent.Clip(g.Summary, 100)
		}
		parts = append(parts, alertGroup(g, zone))
	}
	if card.Others.Total() > 0 {
		parts = append(parts, i18n.New("Under other names: %s.", "其他名称：%s。").With(states(card.Others)))
	}
	if card.LeftOut > 0 {
		parts = append(parts, i18n.New("And %s more that came as a number only.", "另有 %s 条告警只有数量，没有详情。").With(i18n.Number(card.LeftOut)))
	}
	if !card.Deferred.IsZero() {
		parts = append(parts, i18n.New("I'll look into this at %s, or as soon as you ask.", "我会在 %s 排查；你也可以现在就让我查。").With(clock(card.Deferred, zone)))
	}
	return i18n.Verbatim("\n\n").Join(parts...)
}

func alertGroup(g alert.Group, zone *time.Location) i18n.Text {
	title := i18n.Verbatim("🔴 %s").With(AlertName(g.Name))
	when := i18n.New("Since %s", "开始于 %s").With(clock(g.Began, zone))
	if g.Firing == 0 {
		title = i18n.New("✅ Resolved: %s", "✅ 已恢复：%s").With(AlertName(g.Name))
		when = i18n.New("Ended %s", "结束于 %s").With(clock(g.Ended, zone))
		if lasted := g.Ended.Sub(g.Began); !g.Began.IsZero() && lasted >= time.Second {
			when = i18n.New("%s, after %s", "%s，持续 %s").With(when, i18n.Duration(lasted.Round(time.Second)))
		}
	}
	if g.Severity != "" {
		title = i18n.Verbatim("%s (%s)").With(title, g.Severity)
	}
	if g.Total() > 1 {
		when = i18n.Verbatim("%s · %s").With(when, states(g.Tally))
	}
	lines := []i18n.Text{title}
	places := strings.Join(g.Places, ", ")
	if len(g.Places) > 1 && g.Total() > len(g.Places) {
		places += ", …"
	}
	for _, text := range []string{g.Summary, places} {
		if text != "" {
			lines = append(lines, i18n.Verbatim(text))
		}
	}
	lines = append(lines, when)
	if time.Now().Before(g.MutedUntil) {
		lines = append(lines, i18n.New("🔕 Muted until %s", "🔕 静音至 %s").With(clock(g.MutedUntil, zone)))
	}
	return i18n.Lines(lines...)
}

func states(t alert.Tally) i18n.Text {
	var parts []i18n.Text
	if t.Firing > 0 {
		parts = append(parts, i18n.New("%s firing", "%s 条告警中").With(i18n.Number(t.Firing)))
	}
	if t.Resolved > 0 {
		parts = append(parts, i18n.New("%s resolved", "%s 条已恢复").With(i18n.Number(t.Resolved)))
	}
	return i18n.List(parts...)
}

func clock(t time.Time, zone *time.Location) i18n.Text {
	return i18n.New("2 Jan 15:04 MST", "1月2日 15:04 MST").Date(t.In(zone))
}

// Unchecked stands in for the answer of a watch that found nothing, but did not see everything.
func Unchecked(run agent.Run) i18n.Text {
	lines := []i18n.Text{i18n.New("%s found nothing new, but the check was not complete.", "%s 没有发现新情况，但这次检查不完整。").With(Quote(run))}
	for _, result := range run.Unchecked() {
		lines = append(lines, i18n.Verbatim("• %s").With(i18n.Work(result, 300)))
	}
	return i18n.Lines(lines...)
}
