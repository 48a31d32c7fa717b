package quote

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nightjar/internal/logs/ascii"
)

// vocabulary is a set of words in lower case.
type vocabulary map[string]bool

func vocabularyOf(list string) vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsSeq(list) {
		v[word] = true
	}
	return v
}

func (v vocabulary) has(word string) bool { return v[word] }

func (v vocabulary) hasAny(words []string) bool { return slices.ContainsFunc(words, v.has) }

func (v vocabulary) hasAll(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !v[word] })
}

var (
	// eventWords tell "wrong password" from "User password".
	eventWords = vocabularyOf(`no not check using wrong bad invalid incorrect missing expired empty unexpected failed
		accepted rejected denied cannot could unable`)
	// sentenceWords tell a phrase from a name.
	sentenceWords = vocabularyOf(`a an the my your for with and or is enter`)
	// linkWords go on about a secret and still mean it: "Token for the build server".
	linkWords = vocabularyOf(`for of to in on at from per used value text string`)
	// factWords make a name that of a fact about a password: "Password age".
	factWords = vocabularyOf(`age last change changed changes set reset expires expiry expiration updated created date time days
		length strength policy required enabled status state type method count attempts retries id file path url auth authentication
		login field prompt algorithm`)
	// vagueWords name a secret only where a value is plainly given. "PASS" and "pwd" are lines of many logs.
	vagueWords = vocabularyOf(`pass pwd auth sig signature authorization`)
	// commonNames are what columns and settings are often called.
	commonNames = vocabularyOf(`id name user username login account email mail e phone first last full display owner role group
		url uri site website host hostname server address ip port database db service system app application environment env region
		time date timestamp created updated expires at level status type source message note notes comment description title
		key setting parameter variable property option field item value timeout
		用户 用户名 账号 帐号 姓名 名称 邮箱 地址 主机 端口 备注 说明 时间 配置项 参数 值`)

	chineseFact = regexp.MustCompile(`错误|失败|成功|过期|时间|日期|次数|长度|强度|策略|修改|重置|不`)
	// call matches the start of "checkPassword(user)".
	call = regexp.MustCompile(`^[^(]*\w\(`)
	// settingName matches DB_HOST and db.pool.size.
	settingName = regexp.MustCompile(`^(?:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[a-z]+(?:\.[a-z_-]+)+)$`)
)

func wordsOf(text []byte) []string {
	return strings.FieldsFunc(strings.ToLower(string(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func isCommonName(text []byte) bool {
	return commonNames.hasAll(wordsOf(text)) && !bytes.ContainsAny(text, "!@#$%^&*+=?")
}

// isKnownName reports whether a cell is much likelier to name something than to be a secret.
func isKnownName(text []byte) bool { return isCommonName(text) || settingName.Match(text) }

// withoutRemark makes "Password" of "Password (plain)". It returns nil for what is too long, or is code.
func withoutRemark(text []byte) []byte {
	const maxBytes = 120
	if remark := bytes.IndexAny(text, "(["); remark >= 0 {
		if isCutCall := call.Match(text) && !bytes.ContainsAny(text, ")]"); isCutCall {
			return nil
		}
		text = text[:remark]
	}
	if len(text) > maxBytes || bytes.ContainsAny(text, ",;|\t=)[]{}<>\"") || ascii.Contains(text, ": ") {
		return nil
	}
	return text
}

// secretNamedBy returns the secret that a cell names, if any, and whether it takes a phrase to do so.
func secretNamedBy(mask Masker, cell []byte) (name string, isPhrase bool) {
	const maxNameWords = 4
	text := withoutRemark(cell)
	if !mask.MayNameSecret(text) {
		return "", false
	}
	spoken := strings.Fields(strings.ToLower(string(text)))
	if eventWords.hasAny(spoken) {
		return "", false
	}
	isName := len(spoken) <= maxNameWords && !sentenceWords.hasAny(spoken) && !ascii.Contains(text, "'")
	if isName && mask.NamesSecret(string(cell)) {
		return string(cell), false
	}
	if hasItsValue := bytes.ContainsAny(text, ":："); hasItsValue {
		return "", false
	}
	return secretInPhrase(mask, text), true
}

// secretInPhrase returns the "api key" of "The API key for billing", and nothing for "API key owner".
func secretInPhrase(mask Masker, text []byte) string {
	words := wordsOf(text)
	for i, word := range words {
		if name := chineseSecretIn(mask, word); name != "" {
			return name
		}
		name, rest := strings.Join(words[max(i-1, 0):i+1], " "), words[i+1:]
		if vagueWords[word] || !mask.NamesSecret(name) {
			continue
		}
		isPassword := word == "password" || word == "passphrase"
		if len(rest) == 0 || linkWords[rest[0]] || isPassword && !factWords.hasAny(rest) {
			return name
		}
	}
	return ""
}

// chineseSecretIn returns the secret that a run of Chinese names before its end: the 密码 of 密码用于登录.
func chineseSecretIn(mask Masker, run string) string {
	const nameBytes = len("密码")
	if utf8.RuneCountInString(run) == len(run) || chineseFact.MatchString(run) {
		return ""
	}
	for end, r := range run {
		if name := run[max(end-nameBytes, 0):end]; r >= utf8.RuneSelf && mask.NamesSecret(name) {
			return name
		}
	}
	return ""
}
