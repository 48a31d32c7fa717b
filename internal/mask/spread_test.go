package mask_test

import (
	"strings"
	"testing"
)

func TestAColumnsNameMarksItsCellsWhateverTheOtherNames(t *testing.T) {
	expectHidden(t, masker,
		"User name,Password,Sign-in URL\nann,‹made up›,https://a.example",
		",user,password\n0,ann,‹madeup›\n1,bob,‹:<odd\\›",
		"user, password\nann, ‹madeup›\nbob, \"‹made, up›\"",
		"Date/Time;Größe (MB);a=b;2024;Password (plain)\r\n2025-03-01 10:00:05;1,5;x;y;‹madeup›\r\n",
		"Access key ID\tSecret access key\nA1\t‹madeup›",
		"用户名,登录密码\n张三,‹madeup›", "用户名，密码\n张三，‹madeup›",
		"user,password\rann,‹madeup›\r",
		"why, oh why?\nuser,password\nann,‹madeup›\n\nbob,‹other›\nthanks\nand more\nand more\nbye, now",
		"Accounts,,\nExported today,,\nid,password,note\n1,‹madeup›,null\n2,NULL,\n3,,",
		"| user | **password** |\n|---|---|\n| ann | ‹madeup› |",
		" id | api_key\n----+--------\n  1 | ‹madeup›\n(1 row)",
		"User,Password [plain],Password/PIN,Passwords,password_plain,Password age\nann,‹a›,‹b›,‹c›,‹d›,12",
		"User,\"Initial\nPassword\",URL\nann,‹madeup›,https://a.example",
	)
}

func TestAnOddRowDoesNotEndTheMaskingOfAColumn(t *testing.T) {
	expectHidden(t, masker,
		"user,password\nann,‹password›\nbob,‹my secret›\neve,‹madeup›\nuser,password\nivy,‹other›",
		"id,note,password\n1,\"never closed,‹madeup›\n2,b,‹other›\n",
		"id,note,password\n1,\"two\nlines\",‹madeup›\n",
		"note,password,user\na,‹b›,‹madeup›,ann\nstray\nlines\nhere\nc,‹other›,bob",
	)
	two := masker.Document("user,password\nann,made-up\n\nid,name,token\n1,bob,made-up-too\n")
	if strings.Contains(two, "made-up") {
		t.Errorf("a second table shows: %s", two)
	}
}

func TestADirectiveMarksTheColumnsBelowIt(t *testing.T) {
	expectHidden(t, masker,
		"#fields\tts\tuser\tpassword\tcommand\n#types\ttime\tstring\tstring\tstring\n1740823205.1\tann\t‹made up›\tRETR\n1740823206.1\tbob\t-\tLIST",
		"#Fields: time cs(Cookie) sc-status\n10:00:05 ‹sid=madeup;+a=b› 200\n10:00:06\t‹sid=madeup›\t200\n#Fields: time cs-uri-query\n10:00:07 a=b",
	)
}

func TestALogGoesOnAfterATableThatItPrinted(t *testing.T) {
	expectHidden(t, masker,
		"2025-03-01 10:00:05,001 ERROR bad import\nuser,password\nann,‹madeup›\n2025-03-01 10:00:06,004 INFO served\nbob,‹other›",
		"starting\nuser,password\nann,‹madeup›\n"+`{"level":"info","msg":"served"}`,
		"Accounts\ntime,level,password\n2025-03-01 10:00:05,INFO ,‹madeup›\n2025-03-01 10:00:05 UTC, error ,‹other›",
	)
}

func TestTheQuickLookMissesNoSecretColumn(t *testing.T) {
	for _, name := range []string{"Password 2", "API key", "clientSecret", "STRIPE_KEY", "Passwords", "password_plain", "Token (old)", "登录密码"} {
		if !masker.NamesSecret(name) || !masker.MayNameSecret([]byte("user,"+name+",note\r\n")) {
			t.Errorf("%q is missed", name)
		}
	}
	if line := "Compiling a module, 完成 | step 4"; masker.MayNameSecret([]byte(line)) {
		t.Errorf("%q is not ruled out", line)
	}
}

func TestTextWithCommasIsNoTable(t *testing.T) {
	expectHidden(t, masker,
		"2025-03-01 10:00:05,123 WARN reset password\n2025-03-01 10:00:06,004 INFO served",
		"Login failed, wrong password\nRetrying, attempt 2",
		"def login(user, password):\n    return check(user, other)",
		"the query\nSELECT id, password, name\nFROM users\nWHERE id IN (1, 2)",
		"id,user,method\n1,ann,password\n2,bob,publickey",
	)
}

func TestAValueThatARuntimeSplitIsHiddenInEachPiece(t *testing.T) {
	const at, end = "2025-03-01T10:00:05.1Z ", `","stream":"stdout","time":"2025-03-01T10:00:05Z"}` + "\n"
	expectHidden(t, masker,
		at+"stdout P login password=‹made›\n"+at+"stderr F other\n"+at+"stdout F ‹up› done\n"+at+"stdout F up again\n",
		at+"stdout P login pass\n"+at+"stdout P word\n"+at+"stdout F =‹madeup› done",
		`{"log":"{\"token\":\"‹made›`+end+`{"log":"‹up›\"}\n`+end,
	)
}

func TestChineseKeysMarkTheirValues(t *testing.T) {
	expectHidden(t, masker,
		"用户登录 密码=‹madeup›，结果=成功", "数据库密码：‹made4up›。", "密钥: ‹madeup› 已加载", `{"密码":"‹made up›"}`, "初始密码为‹madeup›",
		"口令是“‹芝麻开门›”", "password：‹made4up›，user：bob",
		"密码错误，请重试", "密码：不能为空", "密码=******", "令牌已过期: 3",
	)
}

func TestATestsVerdictIsNoSecret(t *testing.T) {
	expectHidden(t, masker,
		"--- PASS: TestRounding/eur (0.00s)", "    --- PASS: TestA/b_1 (0.00s)", "PASS: check-headers1",
		"USER: bob PASS: ‹made4up›", "  PASS: ‹made4up›", "PASS=‹madeup›",
	)
}
