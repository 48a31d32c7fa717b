package bot

import "testing"

func TestStopPhrases(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"stop", " STOP ", "Stop, wrong file", "stop,wrong file", "stop.", "Stop. Wrong file", "stop!!", "stop...wrong", "stop - wrong file",
			"Stop: wrong file", "stop\nwrong file", "please stop", "stop it!", "wait, stop", "Cancel that.", "abort", "stop 🛑", "stop—wrong",
			"停", "停！", "停止", "停下来", "先停一下，我发现上传错文件了", "暂停一下", "取消。", "停停停", "停　", "stop\u00a0",
		},
		false: {
			"", "stop words in nginx?", "stopped responding", "stop.sh fails", "stop-words list", "stop_grace_period?", "stop:8080",
			`stop "nginx" how?`, "stop (the service) safely", "stop it from crashing", "don't stop", "cancel my order, how?", "stop --force fails",
			"停车场在哪里？", "停止服务的命令是什么", "取消订单怎么做", "wait, also check db",
		},
	} {
		for _, text := range texts {
			if _, got := parseStop(text); got != want {
				t.Errorf("parseStop(%q) should be %v", text, want)
			}
		}
	}
}

func TestCommands(t *testing.T) {
	for text, want := range map[string][2]string{
		"/stop": {"stop"}, "/Stop@NightBot ": {"stop"}, "/stop, wrong file": {"stop", "wrong file"}, "/stop.": {"stop"},
		"/start a-b_C": {"start", "a-b_C"}, "/stop@otherbot": {}, "/var/log/syslog is full": {}, "/stop.sh": {}, "use /stop": {},
	} {
		if name, argument := parseCommand(text, "nightbot"); [2]string{name, argument} != want {
			t.Errorf("%q gave %q and %q, want %q", text, name, argument, want)
		}
	}
}
