package redact_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/whackamole/whackamole/internal/redact"
)

func TestSecretsAndAddressesAreRemoved(t *testing.T) {
	filler := strings.Repeat("a1B2", 9) // joined at run time, so that no scanner takes this file for a leak
	for in, want := range map[string]string{
		"401 with ghp_" + filler + " set":                             "401 with REDACTED set",
		"GH_ghs_" + filler:                                            "GH_REDACTED",
		"key AKIA" + strings.Repeat("Q", 16):                          "key REDACTED",
		"eyJ" + filler + "." + filler + "." + filler + " bad":         "REDACTED bad",
		"dial postgres://app:p@ss@db/shop":                            "dial postgres://REDACTED@db/shop",
		"Authorization: Bearer " + filler:                             "Authorization: Bearer REDACTED",
		`{"api_key": "swordfish"}`:                                    `{"api_key": "REDACTED"}`,
		"DB_PASSWORD=swordfish failed":                                "DB_PASSWORD=REDACTED failed",
		"TestAuth/Authorization:_Bearer_" + filler:                    "TestAuth/Authorization:_Bearer_REDACTED",
		"- name: DB_PASSWORD\n  value: swordfish":                     "- name: DB_PASSWORD\n  value: REDACTED",
		"password: hunter22":                                          "password: REDACTED",
		"GET /blob?sig=" + filler + "&x=1":                            "GET /blob?sig=REDACTED&x=1",
		"mail to <größe+x@mail.example.com>.":                         "mail to <REDACTED>.",
		"a -----BEGIN RSA PRIVATE" + " KEY-----\nMII\nMII":            "a REDACTED",
		`{\"password\":\"open sesame\"}`:                              `{\"password\":\"REDACTED\"}`,
		"{&quot;secret&quot;:&quot;abcdef&quot;}":                     "{&quot;secret&quot;:&quot;REDACTED&quot;}",
		`got\nghp\_` + filler:                                         `got\nREDACTED`,
		"Authorization: Basic dXNlcjpwYXNz":                           "Authorization: Basic REDACTED",
		"app:s3cret@tcp(db:3306)/shop":                                "app:REDACTED@tcp(db:3306)/shop",
		"amqp://app:ab/cd@mq/shop":                                    "amqp://REDACTED@mq/shop",
		"curl -s -u ci:swordfish https://x":                           "curl -s -u ci:REDACTED https://x",
		"http --auth ci:swordfish x":                                  "http --auth ci:REDACTED x",
		"sqlplus -s scott/swordfish@db":                               "sqlplus -s scott/REDACTED@db",
		"STRIPE_KEY=" + filler:                                        "STRIPE_KEY=REDACTED",
		"MAIL_KEY: " + strings.Repeat("a1", 16):                       "MAIL_KEY: REDACTED",
		"Incorrect API key provided: " + filler:                       "Incorrect API key provided: REDACTED",
		`invalid token "` + filler + `"`:                              `invalid token "REDACTED"`,
		"Authorization: " + filler:                                    "Authorization: REDACTED",
		"MYSQL_PASS=swordfish DB_PW=swordfish":                        "MYSQL_PASS=REDACTED DB_PW=REDACTED",
		`{"pass":"hunter22"}`:                                         `{"pass":"REDACTED"}`,
		"map[password:swordfish user:a]":                              "map[password:REDACTED user:a]",
		"CREATE USER a IDENTIFIED BY 'swordfish'":                     "CREATE USER a IDENTIFIED BY 'REDACTED'",
		`setPassword("swordfish")`:                                    `setPassword("REDACTED")`,
		"auth=('ci', 'swordfish')":                                    "auth=('ci', 'REDACTED')",
		"to=amqp%3A%2F%2Fapp%3Aswordfish%40mq":                        "to=amqp%3A%2F%2Fapp%3AREDACTED%40mq",
		`amqp:\/\/app:swordfish@mq`:                                   `amqp:\/\/app:REDACTED@mq`,
		"a%26password%3Dswordfish%26b":                                "a%26password%3DREDACTED%26b",
		"api.telegram.org/bot12:" + filler + "/send":                  "api.telegram.org/botREDACTED/send",
		"login --password hunter22 -v":                                "login --password REDACTED -v",
		"curl -s \\\n\t-u ci:swordfish":                               "curl -s \\\n\t-u ci:REDACTED",
		"docker login \\\r\n  -u ci -p swordfish":                     "docker login \\\r\n  -u ci -p REDACTED",
		"login --password \\\n  hunter22":                             "login --password \\\n  REDACTED",
		"API_TOKEN=swordfish make":                                    "API_TOKEN=REDACTED make",
		"**Password:** `hunter22`":                                    "**Password:** `REDACTED`",
		"<password>swordfish</password>":                              "<password>REDACTED</password>",
		"Cookie: a=b; sessionid=" + filler:                            "Cookie: a=b; sessionid=REDACTED",
		"aws_secret_access_key = wJalrXUtnFeMI/KbPxRfiCY":             "aws_secret_access_key = REDACTED",
		"-----BEGIN PRIVATE" + " KEY----- " + filler + " is not read": "REDACTED is not read",
		"{User:a Password:swordfish Host:x}":                          "{User:a Password:REDACTED Host:x}",
		"password: swordfish":                                         "password: REDACTED",
		"wrong password hunter22 for bob":                             "wrong password REDACTED for bob",
		"DB_PASSWORD=ab&c;d(e)f make":                                 "DB_PASSWORD=REDACTED make",
		"mysql -uroot -phunter22 shop":                                "mysql -uroot -pREDACTED shop",
		"sshpass -p swordfish ssh -p 22 db":                           "sshpass -p REDACTED ssh -p 22 db",
		"/usr/bin/sshpass -p 'open sesame' ssh db":                    "/usr/bin/sshpass -p 'REDACTED' ssh db",
		`docker login -u ci -p "a b" hub`:                             `docker login -u ci -p "REDACTED" hub`,
		"redis-cli -p 6379 -a swordfish ping":                         "redis-cli -p 6379 -a REDACTED ping",
		"sqlcmd -U sa -P swordfish":                                   "sqlcmd -U sa -P REDACTED",
		"mariadb -pswordfish shop":                                    "mariadb -pREDACTED shop",
		"token " + filler + " rejected":                               "token REDACTED rejected",
		"https://" + filler + "@git/shop":                             "https://REDACTED@git/shop",
	} {
		var r redact.Redactor
		assert.Equal(t, want, r.Text(in))
		assert.False(t, r.Clean(in), in)
		assert.True(t, r.Clean(want), want)
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, s := range []string{
		"fix: token: expired tokens are refreshed", "secret = cfg.Secret", "if token == nil {", "bump vite@5.1.0",
		`sshpass -p "$PW" ssh -p 22 db`, "sshpass -e ssh -p 22 db", "docker run -p 80:80 mongo", "mysql -p shop", "go test -tags mysql -parallel 4",
		"- name: DB_PASSWORD\n  valueFrom:", "TestAuth/Authorization:_Bearer_without_token",
		"logo@2x.png", "git@github.com:acme/shop", "58d6f05c1b0e4a7d9f3e2a6b8c4d1e0f7a9b3c5d",
		"task-runner-does-not-stop-when-asked", "http://localhost:8080/@fs/a", "the bearer authentication",
		"Unexpected token: 'export'", "PWD=/home/runner/work", "password=${DB_PASSWORD}", "token: ${{ secrets.GH_TOKEN }}",
		"token = base64.encode(raw)", "connect(password=None)", "sk-learn-pipeline-integration", "max_token: 100000",
		"docker://alpine:3@sha256:58d6f05c", "postgres://app:***@db", "the --token argument is ignored", "--password-stdin",
		`got [key:"key/0" version:1]`, "in SecurePassword::ClassMethods#has_digest", "&password=[FILTERED]",
		"key: ErrInvalidX509KeyPairName", "cache key 58d6f05c1b0e4a7d9f3e2a6b8c4d1e0f7a9b3c5d", "pass=1234567 fail=0", "key=3f2b8c1e-9a7d-4e6f-b5c4-1d2e3f4a5b6c",
		"auth: TestS3V4SignerSHA256", "auth: pkg/v1beta1/K8sV1Api/x509.go", "restored from key: node-cache-Linux-x64-npm-58d6f05c1b0e4a7d9f3e2a6b8c4d1e0f",
		"password: required", "the password is sha256-hashed", "dial(user, password=None)",
	} {
		assert.Equal(t, s, redact.Redactor{}.Text(s))
	}
}

func TestListedIdentifiers(t *testing.T) {
	r := redact.New([]string{"Globex Corp", "cus_12", "Globex", " ", ".*"})
	assert.Equal(t, "REDACTED, REDACTED/a.go, newREDACTED() and REDACTED", r.Text("GLOBEX CORP, globex-corp/a.go, newGlobexCorp() and cus_12"))
	assert.Equal(t, []string{"no plan for ", " found"}, r.Split("no plan for Globex found"))
}

func FuzzText(f *testing.F) {
	f.Add("password=abcd1 a@example.com Globex", "globex")
	f.Fuzz(func(t *testing.T, s, identifier string) {
		rest := s
		for _, part := range redact.New([]string{identifier}).Split(s) {
			var found bool
			_, rest, found = strings.Cut(rest, part)
			assert.True(t, found, "the parts stand in the text, in order")
		}
	})
}
