package bot

import "testing"

func TestStopPhrases(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"stop", " STOP ", "Stop, wrong file", "stop,wrong file", "stop.", "Stop. Wrong file", "stop!!", "stop...wrong", "stop - wrong file",
			"Stop: wrong file", "stop\nwrong file", "please stop", "stop it!", "wait, stop", "Cancel that.", "abort", "stop 🛑", "stop—wrong",
			"停", "停！", "停止", "停下来", "先停一下，我发现上传错文件了", "暂停一下", "取消。", "停停停", "停　", "stop\u00a0",
			"wrong file", "Wrong file!", "oops, wrong file, stop", "wrong file stop", "Sorry, that’s the wrong log.", "I sent the wrong file 🙈", "oops, stop",
			"发错了", "传错文件了", "哎呀，发错文件了，停", "不好意思我刚才上传错了", "文件发错了。",
		},
		false: {
			"", "stop words in nginx?", "stopped responding", "stop.sh fails", "stop-words list", "stop_grace_period?", "stop:8080",
			`stop "nginx" how?`, "stop (the service) safely", "stop it from crashing", "don't stop", "cancel my order, how?", "stop --force fails",
			"停车场在哪里？", "停止服务的命令是什么", "取消订单怎么做", "wait, also check db",
			"wrong file?", "wrong file permissions on /etc", "Wrong file: expected CSV", "wrong log level", "wrong file.txt", "is it the wrong file", "wrong",
			"发错了怎么撤回", "文件错误是什么意思", "发错了？", "传错参数了",
		},
	} {
		for _, text := range texts {
			if _, got := parseStop(text); got != want {
				t.Errorf("parseStop(%q) should be %v", text, want)
			}
		}
	}
}

func TestOnlyAQuestionIsOfferedAfterAStop(t *testing.T) {
	for text, want := range map[string]string{
		"Stop, payments only": "payments only", "wrong file, use db.log": "use db.log", "发错了，看 db.log": "看 db.log",
		"wrong file, stop the pod how?": "stop the pod how?", "oops, wrong file, stop": "", "wrong file, sorry!": "", "stop, I think it is the wrong one": "",
	} {
		if rest, _ := parseStop(text); questionIn(rest) != want {
			t.Errorf("%q offers %q, want %q", text, questionIn(rest), want)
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
