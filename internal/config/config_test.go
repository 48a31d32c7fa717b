package config

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"nightjar/agent"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// load reads a .env in an environment that holds only a home and the given pairs.
func load(t *testing.T, dotenv string, pairs ...string) (Config, error) {
	t.Chdir(t.TempDir())
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	for _, pair := range append(pairs, "HOME=/home/tester") {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	if err := os.WriteFile(".env", []byte(dotenv), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load()
}

func TestDotenvAsPeopleSaveIt(t *testing.T) {
	const clean = "TELEGRAM_BOT_TOKEN=1:abc\nTELEGRAM_ALLOWED_USERS=7,8\nNIGHTJAR_ATTACHMENT_RETENTION=36h\n"
	want, err := load(t, clean)
	if err != nil || want.TelegramToken != "1:abc" || !cmp.Equal(want.Allowed, []int64{7, 8}) || want.AttachmentRetention != 36*time.Hour {
		t.Fatalf("%+v, %v", want, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, dotenv := range []string{
		"\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean),
		"# mine\r" + strings.ReplaceAll(clean, "\n", "\r"),
		"export TELEGRAM_BOT_TOKEN = \"1:abc\" \n\n  TELEGRAM_ALLOWED_USERS=7, 8, # us\nNIGHTJAR_ATTACHMENT_RETENTION='1d 12h'\nOPENAI_API_KEY= # later\n",
	} {
		got, err := load(t, dotenv)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", dotenv, err, diff)
		}
	}
}

func TestTheEnvironmentWinsUnlessEmpty(t *testing.T) {
	c, err := load(t, "NIGHTJAR_MAX_STEPS=3\nNIGHTJAR_MAX_QUEUED=4\nNIGHTJAR_MAX_STEP=1\nredis_url=x", "NIGHTJAR_MAX_STEPS=9", "NIGHTJAR_MAX_QUEUED=")
	if err != nil || c.Limits.Steps != 9 || c.MaxQueued != 4 || !cmp.Equal(c.Unknown, []string{"NIGHTJAR_MAX_STEP", "redis_url"}) {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestAMistakeIsNamedAndNotQuoted(t *testing.T) {
	for dotenv, want := range map[string]string{
		"A=1\nOPENAI_API_KEY='hunter2":              ".env, line 2",
		"hunter2-on-its-own\nA=1":                   ".env, line 1",
		"OPENAI_API_KEY=\"hunter2\nOPENAI_MODEL=\"": "OPENAI_API_KEY: it runs over more than one line",
		"OPENAI_API_KEY=hunter2":                    "OPENAI_MODEL",
		"OPENAI_MODEL=m":                            "OPENAI_API_KEY",
		"TELEGRAM_BOT_TOKEN=hunter2":                "TELEGRAM_BOT_TOKEN",
		"TELEGRAM_ALLOWED_USERS=@hunter2":           "TELEGRAM_ALLOWED_USERS",
		"TELEGRAM_ALLOWED_USERS=,":                  "TELEGRAM_ALLOWED_USERS",
		"NIGHTJAR_PUBLIC_URL=hunter2.example":       "NIGHTJAR_PUBLIC_URL",
		"MINIO_ENDPOINT=minio:9000/hunter2":         "MINIO_ENDPOINT",
		"MINIO_ENDPOINT=minio:9000":                 "MINIO_SECRET_KEY",
		"NIGHTJAR_METRICS_ADDR=9090":                "NIGHTJAR_METRICS_ADDR",
		"NIGHTJAR_LOG_FORMAT=hunter2":               "NIGHTJAR_LOG_FORMAT",
		"NIGHTJAR_MAX_STEPS=0":                      "NIGHTJAR_MAX_STEPS",
		"NIGHTJAR_MAX_UNPACKED=1,5GB":               "NIGHTJAR_MAX_UNPACKED",
		"NIGHTJAR_TEMPERATURE=0,7":                  "NIGHTJAR_TEMPERATURE",
		"NIGHTJAR_ARTIFACT_RETENTION=-1d":           "NIGHTJAR_ARTIFACT_RETENTION",
		"NIGHTJAR_SESSION_RETENTION=30d":            "NIGHTJAR_SESSION_RETENTION",
		"NIGHTJAR_SYSTEM_PROMPT_FILE=absent":        "NIGHTJAR_SYSTEM_PROMPT_FILE",
	} {
		if _, err := load(t, dotenv); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want an error that names %s", dotenv, err, want)
		}
	}
}

func TestTheExampleListsEverySettingWithItsDefault(t *testing.T) {
	example, err := readText("../../.env.example")
	if err != nil {
		t.Fatal(err)
	}
	want, _ := load(t, "")
	got, err := load(t, regexp.MustCompile(`(?m)^#([A-Z_]+=)`).ReplaceAllString(example, "$1"))
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	s := &source{asked: map[string]bool{}}
	s.config()
	for name := range s.asked {
		if !strings.Contains(example, name+"=") {
			t.Errorf(".env.example lacks %s", name)
		}
	}
}

func TestAToolThatReachesOutsideIsAskedAboutUnlessARuleSaysOtherwise(t *testing.T) {
	c, err := load(t, "NIGHTJAR_TOOL_POLICY=k8s__*=allow,k8s__delete*=deny,write_file=ask")
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range []struct {
		name    string
		outside bool
		want    Rule
	}{
		{"brand_new", true, Ask}, {"brand_new", false, Allow}, {"k8s__get", true, Allow}, {"k8s__delete_pod", true, Deny}, {"write_file", false, Ask},
	} {
		equal(t, c.Policy.Rule(agent.Tool{Name: tool.name, Outside: tool.outside}), tool.want)
	}
}

// mute is a model that sends nothing until its reply is whole.
type mute time.Duration

func (mute) Name() string { return "mute" }

func (m mute) Stream(ctx context.Context, _ agent.Request, _ func(string)) (agent.Reply, error) {
	select {
	case <-time.After(time.Duration(m)):
		return agent.Reply{Text: "done"}, nil
	case <-ctx.Done():
		return agent.Reply{}, ctx.Err()
	}
}

func TestTheDefaultsWaitForASlowLocalModel(t *testing.T) {
	c, err := load(t, "")
	if err != nil {
		t.Fatal(err)
	}
	const reading, writing = 6000 / 50 * time.Second, 900 / 15 * time.Second // tokens over tokens a second
	synctest.Test(t, func(t *testing.T) {
		ending := func(silence time.Duration) agent.Outcome {
			loop := agent.Loop{Models: agent.Models{Default: mute(silence)}, Limits: c.Limits}
			ctx, cancel := loop.WithRunLimit(t.Context(), agent.Run{})
			defer cancel()
			outcome, _ := loop.Run(ctx, agent.Session{}, &agent.Run{}, func(agent.Run, agent.Step) error { return nil })
			return outcome
		}
		if slow := ending(reading + writing); slow.Answer != "done" {
			t.Errorf("a slow model ended in %v", slow.Failure)
		}
		if dead := ending(time.Hour); !strings.Contains(dead.Failure.Cause, "NIGHTJAR_MODEL_TIMEOUT") {
			t.Errorf("the failure names no setting: %v", dead.Failure)
		}
	})
}
