package mask_test

import (
	"slices"
	"testing"
)

func TestANameMarksTheValueBesideIt(t *testing.T) {
	expectHidden(t, masker,
		"password,‹madeup›", "password,‹madeup›\nuser,ann\nhost,db", "user,ann\npassword,‹madeup›\nretries,3",
		"name,value\nDB_HOST,db\nDB_PASSWORD,‹madeup›\nDB_NAME,shop\nworkers,4\nAPI_TOKEN,‹madeup›\nzone,eu",
		"name,value\r\nDB_PASSWORD,‹user›\r\n\r\nworkers,4\r\n\r\nsmtp.password,\"‹made, up›\"\r\nzone,eu\r\n",
		"name,value\nDB_PASSWORD,‹made›,‹up›\nworkers,4", "name,value\nDB_PASSWORD,\nworkers,4", "name,value\nAUTH_METHOD,password\nworkers,four",
		"env;key;Current value;note\nprod;password;‹madeup›;rotate soon\nprod;workers;4;",
		"time,name,value\n2025-03-01 10:00:05,workers,4\n2025-03-01 10:00:06,password,‹madeup›\n2025-03-01 10:00:07,zone,eu",
		"setting\tprod\tstaging\nAPI key\t‹madeup›\t‹other›\nworkers\t4\t2",
		"| Setting | Value |\n|---|---|\n| **Password** | ‹madeup› |\n| Workers | 4 |",
		"| Host | db |\n| Password for the VPN | ‹made up› |\n| Workers | 4 |",
		"DB_PASSWORD,‹madeup›\nDB_HOST,db\nAPI_SECRET,‹other›", "prod,DB_PASSWORD,‹madeup›\nprod,DB_HOST,db",
		"key,value\npassword,‹madeup›\nworkers,4", "workers,4\npassword,‹madeup›\nzone,eu",
		"password,[secret:1a2b3c4d]\nworkers,4", "secret,‹m4de-up›\nworkers,4", "配置项,值\n数据库密码,‹madeup›\n线程数,4",
	)
}

func TestANameInYAMLMarksTheValueBelowIt(t *testing.T) {
	expectHidden(t, masker,
		"env:\n- name: DB_HOST\n  value: db\n- name: DB_PASSWORD\n  value: ‹madeup›\n- name: MODE\n  value: fast",
		"  - name: \"DB_PASSWORD\"\r\n    value: '‹made up›'\r\n", "- key: client_secret\n  value: \"‹madeup›\"",
		"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n      name: db\n- name: MODE\n  value: fast",
	)
}

func TestAFormOrAnOddCellHidesNoSecretOfADrawnTable(t *testing.T) {
	expectHidden(t, masker,
		"| Host: | db |\n|---|---|\n| Password: | ‹madeup› |", "| 主机： | db |\n|---|---|\n| 密码： | ‹madeup› |",
		"| Host | db | Port | 55 |\n|---|---|---|---|\n| User | ann | Password | ‹m4deup› |",
		"| Host | User | Password |\n|---|---|---|\n| \" | \" | ‹madeup› |",
		"| Host | User | Password |\n|---|---|---|\n| a \\| b | ‹ann› | ‹madeup› |",
	)
}

func TestALineThatMayBeAHeadingOrAPairIsTakenForBoth(t *testing.T) {
	expectHidden(t, masker,
		"password,‹nickname›\n‹madeup›,ann\n‹other›,bob",
		"password,user,nickname\n‹madeup›,ann,annie",
		"name,value\nworkers,4\n\nuser,password\nann,‹madeup›",
		"name,value\nworkers,4\n\npassword,user\n‹madeup›,ann",
		"name,value\nworkers,4\nuser,password,note\nann,‹madeup›,new",
		"id,value,note\n1,4,x\n\npassword,‹nick›,born\n‹madeup›,ann,1990",
		"name,value\nworkers,4\n\nnick,password,born\nann,‹madeup›,1990",
	)
}

func TestATableOfOneColumnIsMasked(t *testing.T) {
	expectHidden(t, masker,
		"password\n‹madeup›\n‹made up words›\n\n‹other›\n", "\ufeff\"API key\"\r\n\"‹madeup›\"\r\n", "密码\n‹madeup›",
		"Password for the VPN\n‹madeup›\n‹made up›", "Admin password\n‹madeup›\n‹made up›\n‹other›",
		"shop=# select password from users;\n password\n----------\n ‹made up›\n ‹other›\n(2 rows)\nbye",
		"is one of these weak?\npassword\n‹madeup›\n‹other›\n\nthanks",
		"token\n‹madeup›\n2025-03-01 10:00:05 INFO served\nnext",
	)
}

func TestAPhraseMarksItsColumn(t *testing.T) {
	expectHidden(t, masker,
		"User,Password for the VPN,Floor\nann,‹madeup›,2\nbob,‹other›,3",
		"User, Password for the VPN\nann, ‹madeup›", "Staff,\nnick,the API key used in production\nann,‹madeup›",
		"Who;What is your password?;Ann's password;password_old;Wi-Fi password 2025\nann;‹a›;‹b›;‹c›;‹d›",
		"user,Password last changed,Token count,password_expires_at,API key owner\nann,yesterday,123456,tomorrow,somebody",
		"姓名,密码用于登录,密码修改时间\n张三,‹madeup›,昨天",
	)
}

func TestAHeadingMayHoldATimeOfDay(t *testing.T) {
	expectHidden(t, masker,
		"nick,password,Logins until 10:00:05\nann,‹madeup›,3",
		"Saved 2025-03-01 10:00:05 UTC,nick,Password\n1,ann,‹madeup›",
		"user,password,09:00:00,10:00:00\nann,‹madeup›,1,2",
		"2025-03-01 10:00:05,user,password\n,ann,‹madeup›",
		"2025-03-01 10:00:05 INFO dump follows\nnick,Password (as of 10:00:05)\nann,‹madeup›",
	)
}

func TestTalkOfSecretsMarksNothing(t *testing.T) {
	expectHidden(t, masker,
		"2025-03-01 10:00:05,ann,password,accepted\n2025-03-01 10:00:06,bob,publickey,denied",
		"time,level,message\n2025-03-01 10:00:05,INFO,reset password\n2025-03-01 10:00:06,INFO,served",
		"id,message,host\n1,Sent the password for ann,web\n2,Served a page,web",
		"level,message\nINFO,Sent the password for ann\nINFO,Served a page",
		"id,method,result\n1,password,accepted\n2,publickey,denied",
		"method | count(*)\npassword | 12345\npublickey | 30", "method,logins\npassword,12\npublickey,30",
		"Starting, reading the password from a file\nListening, port 80",
		"Reading the password from a file, please wait\n2025-03-01 10:00:05,123 INFO served\nready, port 80",
		"=== RUN TestA\nPASS\ncoverage.out", "ca.crt\ntoken\nnamespace", "Creating secret\nservice web is up\ndone",
		"goroutine 1 [running]:\nmain.checkPassword(...)\n\t/src/a.go:12\nmain.checkToken(0x1, 0x2c0000)\nmain.serve(0x1, 0x2)",
		"CREATE TABLE users (\n  password,\n  street TEXT,\n  city TEXT\n);", "char *password;\nint port;",
		"it checks each\nsignature, which takes long", "it asks once\nfor a password in the\nterminal",
		"[\n  \"password\"\n]", "Password:\nSorry, try again.", "密码错误，请重试\n好的，谢谢",
	)
}

func TestATableAsATerminalShowsItIsMasked(t *testing.T) {
	expectHidden(t, masker,
		"┌────┬──────────┐\n│ id │ password │\n├────┼──────────┤\n│ 1  │ ‹madeup›   │\n├────┼──────────┤\n│ 2  │ ‹other›    │\n└────┴──────────┘",
		"│ user     │ ann    │\n│ password │ ‹madeup› │",
		"Key         Value\n---         -----\nlease_id    db/creds\npassword    ‹madeup›\nusername    ann",
		"DB_PASSWORD    ‹madeup›\nDB_HOST        db",
		"USER    PASSWORD    ROLE\nann     ‹made up›     admin\n        ‹other›       guest\nbob                 guest\n$ ls\na.txt   b.txt   c.txt",
		"id  name  password\n--  ----  --------\n1   ann   ‹madeup›\n\nx   y     z",
		"INFO  Loading secret\nINFO  Listening", "    password   string\n    port       int", "PASS    shop/cart", "token     12",
	)
}

func TestATraceOrATestRunThatPassesThroughASecretsCodeStaysWhole(t *testing.T) {
	expectHidden(t, masker,
		"java.lang.IllegalStateException: boom\n\tat shop.Auth.checkPassword(Auth.java:12)\n\tat shop.Auth.login(Auth.java:40)\n\tat shop.Web.post(Web.java:7)",
		"\tat shop.Jwt.parseToken(Unknown Source)\n\tat shop.Web.post(Web.java:7)",
		"    conn = connect(host, user, password, db)\n  File \"b.py\", line 9, in connect\n    return Connection(a, b, c, d)",
		"    token, secret, n = triple\n  File \"b.py\", line 9, in check_password\n    return a, b, c\n  File \"c.py\", line 2, in run",
		"   at Shop.Login(String user, String password, Boolean keep)\n   at Shop.Post(Request request, Context context, Int32 n)",
		"#1 /a.php(12): login('a', 'password', 'c')\n#2 /b.php(3): run('x', 'y', 'z')",
		"a.c:4:5: error: 'x' undeclared\n    4 |     return checkPassword(x);\n      |     ^\n    9 |     int z = y;",
		"user,password,\"Role(a, b)\"\nann,‹madeup›,a", "INSERT INTO users(name, password, role) VALUES\n(1, ‹madeup›, 2)",
		"Variables to keep:\n\tPATH\n\tXAUTHORIZATION\n\tXAUTHORITY\n\tHOSTNAME",
		"ok  \tshop/token\t0.01s\nFAIL\tshop/cart\t0.2s", "?   \texample.com/shop/password\t[no test files]\nFAIL\texample.com/shop/cart\t0.2s",
		"\tuser\tpassword\n0\tann\t‹madeup›", "\tpassword\n\t‹madeup›", "host,user/password\ndb,‹ann/madeup›", "prod/db/password,‹madeup›",
	)
}

func FuzzATextIsMadeWholeFromItsMaskedFormAndWhatWasHidden(f *testing.F) {
	f.Add("name,value\nDB_PASSWORD,madeup\n\npassword\n---\n madeup\r\nuser,\"Password for the VPN\",Until 10:00:05\nann,\"made\nup\",3")
	f.Add("| 密码用于登录 | count |\n| token | 12 |\n#Fields: time password\n10:00:05 madeup")
	f.Fuzz(func(t *testing.T, text string) {
		whole, hidden := masker.Split(text)
		for _, h := range slices.Backward(hidden) {
			whole = whole[:h.At] + h.Value + whole[h.At+len(h.Placeholder):]
		}
		if whole != text {
			t.Errorf("%q came back as %q", text, whole)
		}
	})
}
