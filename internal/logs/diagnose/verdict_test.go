package diagnose_test

import (
	"fmt"
	"testing"

	"nightjar/internal/logs/diagnose"
)

func TestWhatProvesNoFailureIsUnclearAndStillShown(t *testing.T) {
	for words, log := range map[string]*file{
		"is deprecated": busy("app.log").every(second, "09:20:00", "09:25:00", "WARN option tare is deprecated"),
		"Server closed": busy("app.log").at("10:00:01", "INFO shutting down").at("10:00:02", "ERROR http: Server closed"),
		"duplicate key": busy("app.log").every(second, "09:00:00", "10:00:00", "INFO weighed parcel %d").
			every(25*second, "09:45:00", "10:00:00", "ERROR duplicate key %d"),
		"could not connect": named("backup.log").at("09:00:00", "backup begins").at("09:00:05", "dump could not connect to the server"),
	} {
		f := examine(t, log)
		equal(t, f.Verdict, diagnose.Unclear)
		inOrder(t, digest(f), "if anything failed", words, "why:")
	}
}

func TestARiseAboveEverydayErrorsIsDatedByTheRise(t *testing.T) {
	const text = "ERROR card of parcel %d was declined"
	f := examine(t, busy("app.log").every(30*second, "09:00:00", "09:49:30", text).
		at("09:49:50", "INFO deployed version 2").every(second, "09:50:00", "09:54:59", text))
	equal(t, f.Onset.Time, clock("09:50:00"))
	inOrder(t, digest(f), "deployed version 2", "a change just before", "300× error", "(and 100 before it rose)")
}

// unlike returns a message that shares no pattern with that of another number.
func unlike(n int) string {
	word := fmt.Sprintf("%c%c%c", 'g'+n%20, 'g'+n/20%20, 'g'+n/400%20)
	return fmt.Sprintf("ERROR %[1]sa %[1]sb %[1]sc", word)
}

func TestErrorsOfThousandsOfKindsAreNotEveryday(t *testing.T) {
	log := busy("app.log")
	for n := range 4500 {
		log.at("09:30:00", unlike(n))
	}
	equal(t, examine(t, log).Verdict, diagnose.Unclear)
	leads(t, examine(t, log.every(second, "09:50:00", "09:51:00", "FATAL no space left on device")), "no space left")
}

func TestFailuresInChineseAreFound(t *testing.T) {
	log := named("app.log").every(second, "09:00:00", "10:00:00", "包裹 %d 处理完成").
		every(second, "09:10:00", "09:15:00", "检查完毕，无异常，失败数：0")
	equal(t, examine(t, log).Verdict, diagnose.NoFailure)
	leads(t, examine(t, log.every(second, "09:40:00", "09:45:00", "连接数据库失败")), "连接数据库失败")
}

func TestAMaskedValueIsGivenWhole(t *testing.T) {
	f := examine(t, busy("app.log").every(second, "09:40:00", "09:45:00", "ERROR no entry for [ip:1a2b3c4d] today").
		every(20*second, "09:40:00", "09:45:00", "ERROR no entry for [ip:9f8e7d6c] today"))
	inOrder(t, digest(f), "commonest for: [ip:1a2b3c4d] ×301")
}
