package mask_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"nightjar/internal/mask"
)

var masker = mask.New("own-made-up/credential").Masker([]byte("made-up key"))

// expectHidden checks that exactly what stands between ‹ and › is hidden.
func expectHidden(t *testing.T, m *mask.Masker, lines ...string) {
	t.Helper()
	for _, marked := range lines {
		line := strings.NewReplacer("‹", "", "›", "").Replace(marked)
		masked, hidden := m.Split(line)
		got := masked
		for _, h := range hidden {
			got = strings.Replace(got, h.Placeholder, "‹"+h.Value+"›", 1)
		}
		if got != marked {
			t.Errorf("\n got %s\nwant %s", got, marked)
		}
		if again := m.Text(masked); again != masked {
			t.Errorf("masked twice, %s became %s", masked, again)
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	fake := strings.Repeat("Fake0", 8)
	expectHidden(t, masker,
		`postgres://app:‹made-up›@db:5432/shop`, `redis://:‹made@up›@cache`, `redis://:‹made/up›@cache`, `amqp://a:‹12345›@mq, mail bob@example.com`,
		`"url":"https:\/\/app:‹madeup›@host\/x"`, `app:‹madeup›@tcp(db:3306)/shop`, `curl -u admin:‹madeup› https://host`,
		`password=‹madeup› user=bob`, `DB_PASSWORD = ‹madeup›`, `  password: ‹madeup›`, "password: ‹madeup›\r", `login password: ‹made4up› failed`,
		`GET /x?api_key=‹madeup1›&page=2`, `Server=db;Pwd=‹a;b&c›;Timeout=5`, `(password=‹madeup›).`, `password=[‹madeup›]`, `password=‹1234›`,
		`{"clientSecret":"‹made \"up\"›","n":1}`, `{\"password\":\"‹madeup›\"}`, `{'token': '‹madeup›'}`, `:password=>"‹madeup›"`,
		`"x-api-key":["‹madeup›"]`, `password="‹cut off›`, `<password>‹made up›</password>`, `mysql --password ‹madeup› -h db`,
		`ALTER USER a PASSWORD '‹madeup›'`, `next=%2Flogin%3Fpassword%3D‹madeup›`, `DB_PASS=‹madeup›`, `refresh token: ‹m4d3-up-t0k3n›`,
		`aws_secret_access_key=‹`+fake+`/+›`, `?sv=1&sig=‹`+fake+`%3D›`, `AccountKey=‹`+fake+`==›;EndpointSuffix=x`,
		`Authorization: Bearer ‹made.up-1›`, `"authorization":"Basic ‹bWFkZTp1cA==›"`, `Authorization: Token ‹madeup1›`, `sent Bearer ‹`+fake+`›.`,
		`password: ‹madeup›, user: bob`, `password: ‹madeup› host=db`, `VENDOR_KEY=‹`+fake+`›`,
		`Cookie: ‹sid=madeup; theme=dark›`, `jwt ‹eyJhbGciOiJub25lIn0.eyJzdWIiOiJmYWtlIn0.ZmFrZQ›.`, `id ‹AKIAFAKEFAKEFAKEFAKE› used`,
		`‹ghp_`+fake+`› ‹sk-`+fake+`› ‹xoxb-`+fake+`› ‹AIza`+fake+`› ‹sk_live_`+fake+`›`, `x\n‹glpat-`+fake+`›`,
		`/bot123456:‹AA`+fake+`›/getMe`, `https://hooks.slack.com/services/‹T0/B0/`+fake+`›`,
		`"k":"-----BEGIN PRIVATE KEY-----‹\n`+fake+`\nZmFrZQ==\n›-----END PRIVATE KEY-----\n"`,
		`got ‹own-made-up/credential› and ‹own-made-up%2Fcredential›`, `a 10.0.0.1 bob@example.com secret=‹madeup›`,
	)
}

func TestSecretsAreHiddenAsProgramsPrintThem(t *testing.T) {
	fake := strings.Repeat("Fake0", 8)
	expectHidden(t, masker,
		`mysql -h db -uroot -p‹madeup› shop`, `sshpass -p ‹madeup› ssh a`, `redis-cli -h cache -a ‹madeup› ping`, `["--password","‹madeup›"]`,
		`CREATE USER a IDENTIFIED BY '‹madeup›';`, `jdbc:oracle:thin:app/‹madeup›@db`, `https://‹`+fake+`›@host/repo`, `url=postgres%3A%2F%2Fapp%3A‹madeup›%40db`,
		`/maps?key=‹`+fake+`›&code=‹`+fake+`›`, `API key: ‹`+fake+`›`, `using token ‹`+fake+`› for bob`, `password1=‹madeup›&password_confirmation=‹madeup›`,
		`{'password': b'‹madeup›'}`, `password: Some("‹madeup›")`, `(b'x-api-key', b'‹made4up›')`, `password -> ‹made4up›`,
		`{"name":"DB_PASSWORD","value":"‹madeup›"}`, `{Name:DB_PASSWORD,Value:‹madeup›,From:nil}`, `<add key="Password" value="‹madeup›"/>`,
		`{"key":"password","value":{"stringValue":"‹madeup›"}}`, `<Data Name='Password'>‹madeup›</Data>`, `<Data Name="Password">‹madeup›</Data>`,
		`<wsse:Password Type="x">‹madeup›</wsse:Password>`, `a,"{""password"":""‹madeup›""}"`, `{\x22password\x22:\x22‹madeup›\x22}`,
		`{\u0022token\u0022:\u0022‹madeup›\u0022}`, `password\u003d‹madeup›`, `%7B%22password%22%3A%22‹madeup›%22%7D`, `\u001b[36mpassword\u001b[0m=‹madeup›\n`,
	)
}

func TestOrdinaryTextStays(t *testing.T) {
	expectHidden(t, masker,
		`INSERT INTO users ("password", "last_login")`, "wrong password, retry2", "mysql -u root -p shop", "mysql failed: mkdir -pv x", "GET /a?key=name&code=404",
		`password="" user="bob"`, `token->next_in_list`,
		"Failed password for root from 10.0.0.1 port 22 ssh2", "token expired", "tokens=512 max_token=4096 token_count=12345678",
		"invalid token: expired", "cannot refresh token: connection refused", "bad password: too short", "Unexpected token: '}'",
		"password= user=bob", `"password":"" "token":null`, "password=*** secret=${SECRET} password=<*> password=[FILTERED]",
		"(using password: YES)", "sudo: bob : PWD=/home/bob ; USER=root", "OLDPWD=/tmp bypass=enabled pass: 12 auth=publickey",
		"token=Handle{1f2e3d4 x} token=com.example.Proxy@1f2e3d", "token = readToken(r)", "password = request.password", "Token::parse failed",
		"wrong password: [auth.log:12]", "cache_key=0123456789abcdef0123",
		"Bearer authentication failed", "Basic information follows", "Authorization: failed for bob", "cookie: not found", "--password --verbose",
		"http://host:8080/users/bob@example.com", "http://host:8080, mail bob@example.com", "ssh://git@host:22/repo", "docker run -u 1000:1000",
		"request 123e4567-e89b-12d3-a456-426614174000 task-runner-0123456789abcdef sk-learn-model-serving-worker npm_config_user_agent",
		strings.Repeat("0123456789abcdef", 4), "integrity sha384-"+strings.Repeat("Fake0123", 8), "/Users/Alice/Library/Caches/Example/build/output",
		"AbstractSingletonProxyFactoryBean", "-----BEGIN RSA PRIVATE KEY-----", "password=[secret:1a2b… [9 bytes cut]", "password=[secret:<*>]",
	)
}

func TestEachLineOfAPrivateKeyIsHiddenOnItsOwn(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for range 200 {
		data := make([]byte, 54)
		_, _ = random.Read(data)
		body := base64.StdEncoding.EncodeToString(data)
		pem, ssh, tail := "‹"+body[:64]+"›", "‹"+body[:70]+"›", "‹Fa"+body[:20]+"==›"
		expectHidden(t, masker, pem, ssh+"\r", "    "+pem, tail, "‹"+body[:56]+"›", "12:00:00 DEBUG "+pem, `{"log":"`+pem+`\n"}`, `"`+pem+`\n",`)
	}
}

func TestAddressesAreHiddenOnRequest(t *testing.T) {
	expectHidden(t, masker.WithAddresses(),
		"from ‹10.0.0.1›:22 to /‹192.0.2.7›. and ‹10.0.0.2›.443", "to=<‹bob+x@mail.example.com›>, password=‹madeup›",
		"[‹2001:db8::1›]:80 addr:‹fe80::1›%eth0 ‹::ffff:10.0.0.1› ‹1:2:3:4:5:6:7:8›:80",
		"12:30:45.123 v1.2.3.4 1.3.6.1.4.1.9 300.1.1.1 Face::add aa:bb:cc:dd:ee:01 Proxy@1f2e3d pkg@1.2.3",
	)
	got := strings.Fields(masker.WithAddresses().Text("10.0.0.1 Bob@example.com bob@example.com"))
	if !strings.HasPrefix(got[0], "[ip:") || !strings.HasPrefix(got[1], "[email:") || got[1] != got[2] {
		t.Errorf("got %q", got)
	}
}

func TestAPlaceholderFollowsTheValueAndTheKey(t *testing.T) {
	name := func(m *mask.Masker, line string) string { return mask.Placeholder.FindString(m.Text(line)) }
	first, other := name(masker, "password=madeup"), mask.New().Masker([]byte("another key"))
	if first == "" || first != name(masker, "db://a:madeup@host") || first == name(masker, "password=madeup2") || first == name(other, "password=madeup") {
		t.Errorf("%q does not depend on the value and the key alone", first)
	}
	if masker.Fingerprint() == other.Fingerprint() || masker.Fingerprint() == masker.WithAddresses().Fingerprint() {
		t.Error("different maskers have one fingerprint")
	}
}

func TestAnyTextKeepsItsLinesAndCanBePutBack(t *testing.T) {
	pieces := []string{
		"password", "token", "Cookie", "Authorization", "Bearer", "=", ": ", ":", " ", " ", `"`, `\`, "'", "[", "]", "&", "@", "://", "\n", "\r\n",
		"made4up", "word", "é", "10.0.0.1", "::1", "bob@example.com", "AKIAFAKEFAKEFAKEFAKE", "own-made-up/credential", "[secret:0123abcd]",
	}
	random, m := rand.New(rand.NewPCG(1, 2)), masker.WithAddresses()
	for range 5000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		masked, hidden := m.Split(text)
		back, done := "", 0
		for _, h := range hidden {
			back, done = back+masked[done:h.At]+h.Value, h.At+len(h.Placeholder)
		}
		if back+masked[done:] != text || strings.Count(masked, "\n") != strings.Count(text, "\n") || m.Text(masked) != masked {
			t.Fatalf("%q became %q, then %q, hiding %v", text, masked, m.Text(masked), hidden)
		}
	}
}

// repeated holds the pieces that would make a careless rule read a line again for each.
var repeated = []string{"a", "token=a(", "cookie: a ", "a://b:", "Bearer:", "password=${", "Authorization:", "token=[", "1.", "eyJ", "[secret:1a2b3c4d],"}

func TestTheEndOfALongLineIsReached(t *testing.T) {
	lines := []string{strings.Repeat("filler ", 300_000)}
	for _, piece := range repeated {
		lines = append(lines, strings.Repeat(piece, 500))
	}
	for _, line := range lines {
		if strings.Contains(masker.Text(line+`" password=made4up`), "made4up") {
			t.Errorf("after %.20q… the secret shows", line)
		}
	}
}

// The rate must not fall as the line grows.
func BenchmarkALongLine(b *testing.B) {
	for _, piece := range repeated {
		for _, size := range []int{20_000, 2_000_000} {
			line, m := bytes.Repeat([]byte(piece), size/len(piece)), masker.WithAddresses()
			b.Run(fmt.Sprint(piece, size), func(b *testing.B) {
				b.SetBytes(int64(len(line)))
				for b.Loop() {
					m.Bytes(line)
				}
			})
		}
	}
}

func TestAFieldsNameMarksItsValue(t *testing.T) {
	for name, secret := range map[string]bool{"password": true, "db.password": true, "API key": true, "User Password": true, "user": false, "": false} {
		hidden := masker.FieldSecrets(name, []byte(`made "up" and long enough`))
		whole := len(hidden) == 1 && hidden[0].Start == 0 && hidden[0].End == 25
		if masker.NamesSecret(name) != secret || whole != secret {
			t.Errorf("%q: names a secret is %v, and it hides %v", name, masker.NamesSecret(name), hidden)
		}
	}
}
