package evidence

import (
	"slices"
	"strings"

	"nightjar/agent"
)

var (
	// logTalk matches what follows a count of something in a log.
	logTalk = lazyRegexp(`(?i)^\W*(?:\w+ ){0,2}(?:errors?|warnings?|requests?|events?|lines?|failures?|failed|timeouts?|logins?|exceptions?)\b|^ ?[次条个笔行]\p{Han}{0,4}(?:错误|失败|请求|日志|超时|告警)`)
	// ofLog and ofPicture match the words with which a sentence says where its figures are from.
	ofLog     = lazyRegexp(`(?i)\bthe (?:logs?|files?)\b|日志|文件`)
	ofPicture = lazyRegexp(`(?i)\b(?:picture|photo|image|screenshot|graph|chart|dashboard|panel)s?\b|图|照片|面板`)
)

// subjectOf says which figures are about files. In a run that neither has one nor names one,
// those are only the counts of what logs hold.
func subjectOf(scope agent.Scope, text string, mentions []mention) func(stated) bool {
	hasPicture, readsFiles := false, false
	for _, step := range scope.Steps {
		isPicture := step.Attachment != nil && step.Attachment.Picture()
		hasPicture = hasPicture || isPicture
		readsFiles = readsFiles || step.Attachment != nil && !isPicture || step.Result != nil && !step.Result.Seen.Empty()
	}
	if hasPicture {
		return besidePicture(scope.Session, text, mentions, readsFiles)
	}
	isAboutFiles := readsFiles || len(mentions) > 0 || namesAFile(scope.Session, text)
	return func(s stated) bool {
		return isAboutFiles || len(scope.Session.Seen) > 0 && s.kind == number && logTalk().MatchString(s.after(text))
	}
}

// besidePicture goes by each sentence, since no tool reads a picture and any figure may be from it.
// One is about files if it cites or names one, and does not speak of the picture.
func besidePicture(session agent.Session, text string, mentions []mention, readsFiles bool) func(stated) bool {
	verdicts := map[sentence]bool{}
	return func(s stated) bool {
		if _, isJudged := verdicts[s.sentence]; !isJudged {
			words := text[s.sentence.start:s.sentence.end]
			cites := mentionFrom(mentions, s.sentence.start) < mentionFrom(mentions, s.sentence.end)
			isOfFiles := cites || namesAFile(session, words) || readsFiles && ofLog().MatchString(words)
			verdicts[s.sentence] = isOfFiles && !ofPicture().MatchString(words)
		}
		return verdicts[s.sentence]
	}
}

func namesAFile(session agent.Session, text string) bool {
	return slices.ContainsFunc(session.Attachments, func(a agent.Attachment) bool { return !a.Picture() && strings.Contains(text, a.Name) })
}
