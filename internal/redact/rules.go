package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A rule finds one kind of secret: its last group, or else its whole match.
type rule struct {
	// hints are in lower case. A text with none of them is not searched, so each of
	// secretRules needs one.
	hints   []string
	pattern func() *regexp.Regexp
	// spare tells a match that is no secret, given the text after it. It may be nil.
	spare func(found, after string) bool
}

func newRule(hints, pattern string, spare func(found, after string) bool) rule {
	return rule{strings.Fields(hints), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), spare}
}

// issuedTokens are credentials that their issuers made recognisable.
var issuedTokens = []struct{ prefixes, rest string }{
	{"ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ gsk_ shpat_ shpss_ dop_v1_ rubygems_ sbp_ bkua_ xai- pul-", `[A-Za-z0-9]{20,}`},
	{"github_pat_ lin_api_ lin_oauth_ whsec_ glsa_", `(?:\\?\w){16,}`},
	{"sk_live_ sk_test_ rk_live_ rk_test_", `[A-Za-z0-9]{10,}`},
	{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", `[\w-]{10,}`},
	{"glpat- glrt- gldt- glptt- tskey- dckr_pat_ GOCSPX- ya29. hvs. hvb. AIza PMAK- nvapi- AGE-SECRET-KEY-", `(?:\\?[\w-]){16,}`},
	{"sk- pypi- ATATT sntrys_ glc_", `(?:\\?[\w+=-]){20,}`},
	{"AKIA ASIA", `[A-Z0-9]{16}`},
	{"SG.", `[\w-]{16,}\.[\w-]{16,}`},
	{"eyJ", `[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`}, // a JSON Web Token
}

func issuedTokenRule() rule {
	var hints, forms []string
	for _, token := range issuedTokens {
		prefixes := strings.ReplaceAll(regexp.QuoteMeta(token.prefixes), "_", `\\?_`) // as Markdown escapes it
		forms = append(forms, "(?:"+strings.ReplaceAll(prefixes, " ", "|")+")"+token.rest)
		hints = append(hints, strings.ToLower(token.prefixes))
	}
	const start = `(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2})`
	return newRule(strings.Join(hints, " ")+` \_`, start+"("+strings.Join(forms, "|")+")", isHyphenated)
}

const (
	passwordHints = "passw passphrase passcode pwd _pass _pw"
	passwordName  = `(?:passw(?:or)?d|passphrase|pwd|passcode|(?:db|user|admin|root|smtp|mail|redis|mysql|pg|ldap|proxy)\\?_(?:pass|pw))`
	keyHints      = `secret token credential _key -key \key apikey accesskey privatekey accountkey signingkey encryptionkey masterkey licensekey`
	keyName       = `(?:secret|token|credentials?|(?:api|access|private|account|secret|signing|encryption|master|license)\\?[_-]?key(?:_base)?)`
	anyHints      = passwordHints + " " + keyHints
	anyName       = `(?:` + passwordName + `|` + keyName + `)`

	quote   = "(?:\\\\*[\"'`]|&quot;|&#3[49];)" // also as JSON and HTML escape it
	assigns = quote + `?\]?(?:\*\*)? *(?::=|=>|[:=])(?:\*\*)? *`
	bare    = "[^\\s\"'`&,;()<>\\[\\]{}|\\\\]" // a character of a value with no quotes
)

// passwordFlags are the short flags by which well-known tools take a password.
var passwordFlags = []struct{ hints, upToValue string }{
	{"sshpass", `sshpass(?: +-\w+)*? +-p *`}, // a later -p is ssh's port
	{"login", `(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf) login` + arguments + `-p[ =]*`},
	{"mongo cqlsh", `(?:mongo(?:sh|dump|restore|export|import)?|cqlsh)` + arguments + `-p *`},
	{"mysql mariadb 7z rar", `(?:mysql\w*|mariadb[\w-]*|7z[az]?|(?:un)?rar)` + arguments + `-p`},
	{"-cli", `(?:redis|valkey)-cli` + arguments + `(?:-a|--pass) +`},
	{"sqlcmd bcp mosquitto_ ipmitool zip", `(?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|(?:un)?zip)` + arguments + `-P *`},
	{"ldap", `ldap(?:search|add|modify|delete|whoami|passwd)` + arguments + `-w *`},
	{"smbclient", `smbclient` + arguments + `-U *[^\s%]+%`},
	{"keytool jarsigner", `(?:keytool|jarsigner)` + arguments + `-(?:store|key)pass +`},
	{"openssl", `openssl` + arguments + `(?:-k +|-pass\w* +pass:)`},
}

const (
	gap       = `(?: |\\\r?\n\t*)+` // a command may go on after a backslash
	arguments = `(?:` + gap + `[^\s|;&]+)*?` + gap
)

func passwordFlagRules() (rules []rule) {
	isGoFlag := func(s, _ string) bool { return s == "arallel" } // go test -tags mysql -parallel 4
	for _, flag := range passwordFlags {
		start := `(?:^|[^\w./-]|bin/|\\n)` + flag.upToValue
		rules = append(rules,
			newRule(flag.hints, start+"([^\\s\"'`\\\\$-][^\\s\"'`\\\\]*)", isGoFlag),
			newRule(flag.hints, start+`'([^'\n]+)'`, nil),
			newRule(flag.hints, start+`\\*"([^"\n]*[^"\n\\])\\*"`, nil))
	}
	return rules
}

var secretRules = append(passwordFlagRules(), []rule{
	newRule("-----begin", `(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?-----END [A-Z ]*-----`, nil),
	// A key that was cut short ends where other text begins.
	newRule("-----begin", `(?m)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\+[nr])+(?:[\w+/=]{16,}|[\w+/=]+(?:$|…)|(?:Proc-Type|DEK-Info): \S+))*`, nil),
	issuedTokenRule(),
	newRule("hooks", `(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})`, nil),
	newRule("webhookb2 telegram", `(?:webhook\.office\.com/webhookb2/|api\.telegram\.org/bot)([\w@:-]{16,}(?:/IncomingWebhook/[\w/-]+)?)`, nil),
	newRule("@", `://([^\s/:@"]*:(?:[^\s/"]+|\d*[^\s\d/?#@"][^\s@"]*))@`, isImageTag),
	newRule(`%3a%2f%2f :\/\/`, `(?i)(?:%3A%2F%2F|:\\/\\/)[\w.-]*(?::|%3A)([^\s/"@]+?)(?:@|%40)`, nil), // a URL in a URL, or in JSON
	newRule("%3d", `(?i)`+anyName+`%3D([\w.~-]{4,})`, nil),
	newRule("://", `\bhttps?://([\w-]{20,})@`, isWord),
	newRule("@tcp( @unix(", `[\w-]:([^\s:]+)@(?:tcp|unix)\(`, nil), // MySQL's DSN
	newRule("curl", `\bcurl\b(?:\\\r?\n|.)*?`+gap+`(?:-u|--user)[ =]?`+quote+`?[^\s:]*:(`+bare+`+)`, nil),
	newRule("--auth --cred --login", `--(?:auth|cred(?:s|entials)?|login)[ =]`+quote+`?[\w.@-]+:(`+bare+`+)`, isCode),
	newRule("sqlplus jdbc:oracle", `(?:sqlplus`+arguments+`|jdbc:oracle:\w+:)\w+/([^\s@]+)@`, nil),
	newRule("authorization", `(?i)\bauthorization`+assigns+`\[?`+quote+`?(?:bearer|basic|token) +([\w.~+/=-]{8,})`, isProse),
	newRule("bearer", `(?i)\bbearer +([\w.~+/=-]{8,})`, isWord),
	newRule("authorization", `(?i)authorization:_+(?:bearer|basic|token)_([\w.~+=-]{8,})`, isWord), // as go test names a subtest
	newRule("cookie", `(?i)\bcookie`+assigns+`.*?(?:sess|sid|auth)[\w.-]*=([\w%.~+/=-]{12,})`, nil),
	newRule("sig= signature= key=", `(?i)[?&;](?:sig|signature|x-(?:amz|goog)-signature|key)=([\w%.~+/=-]{12,})`, isWord),
	newRule(passwordHints, `(?i)`+passwordName+assigns+quote+"([^\\s\"'`\\\\][^\n\"'`]{2,79}?)"+quote, isPath),
	newRule(passwordHints, `(?i)`+passwordName+`=([^\s"'`+"`"+`&,;()=\\]{4,})`, isPath),
	newRule(passwordHints, `(?i)`+passwordName+`(?:`+assigns+`| (?:is |was )?`+quote+`)(`+bare+`{6,})`, isWord),
	newRule(passwordHints, `(?i)(?:^|[\s_`+"`"+`])`+passwordName+"=([^\\s\"'`\\\\]{3,}[^\\s\"'`\\\\,;)])", isCode), // a shell's value ends at a space
	newRule(passwordHints, `Password:(`+bare+`{4,})`, isCode),                                                      // as Go prints a struct
	newRule(passwordHints, `(?im)`+passwordName+`: +(`+bare+`{6,})(?:$|`+quote+`)`, isRemark),
	newRule(passwordHints, `(?i)\bpassword (?:is |was )?([a-z]`+bare+`{5,})`, isWordOrScheme),
	newRule(passwordHints, `(?i)map\[[^\]\n]*`+passwordName+`:(`+bare+`{4,})`, isCode), // as Go prints a map
	newRule(passwordHints, `(?i)set`+passwordName+`\(`+quote+"([^\\s\"'`\\\\]{4,})", nil),
	newRule(passwordHints+" identified", `(?:PASSWORD|IDENTIFIED BY) '([^'\n]+)'`, nil),
	newRule(`pass= pass" pass' pass\`, `(?i)\bpass(?:=|`+quote+`: *`+quote+`)(`+bare+`{6,})`, isWordOrNumber),
	newRule("auth=(", `auth=\(`+quote+`[^\s,]+, *`+quote+`(`+bare+`+)`, nil),
	// Where the name says less, the value must say more.
	newRule("key token secret auth jwt signature= code=", `(?i)(?:key|token|secret|auth|authorization|jwt|signature|[?&]code)(?: provided| is| was)?(?:`+assigns+`|[ (])b?`+quote+`?([A-Za-z0-9+/][\w+/=-]{15,})`, isNoKey),
	newRule("key signature=", `(?:[A-Z]_KEY|(?i:api key(?: provided)?|-key|Signature))(?:`+assigns+`| )`+quote+`?([0-9a-f]{32,})\b`, nil),
	newRule(keyHints, `(?i)\b`+keyName+` (?:is |was )?([\w+/=-]{20,})`, isWord),
	// After a parser's "unexpected token:" a quoted word is no secret, so that form needs a longer name.
	newRule(keyHints, `(?i)(?:\S`+keyName+assigns+`|`+keyName+quote+`? *(?::=|=>|=) *|secret: *)`+quote+"([^\\s\"'`]{4,}?)"+quote, nil),
	newRule(keyHints, `(?:(?:SECRET|TOKEN|CREDENTIALS|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)|(?i:[?&_]`+keyName+`))=(`+bare+`{6,})`, isCode),
	newRule(keyHints, `(?i)`+keyName+assigns+quote+`?(`+bare+`{6,})`, isWordOrNumber),
	newRule(anyHints, `(?i)--[\w-]*`+anyName+gap+quote+`?(`+bare+`{6,})`, isWord),
	newRule(anyHints, `(?i)name: *`+quote+`?[\w.-]*`+anyName+quote+`?\s+value: *`+quote+`?(`+bare+`{4,})`, isCode), // a container's environment
	newRule(anyHints, `(?i)<\w*`+anyName+`>([^\s<]{4,})</`, nil),
}...)

var addressRule = newRule("@ %40", `[\pL\pN][\pL\pN._%+-]*(?:\[bot\])?(?:@|%40)(?:[\pL\pN-]+\.)+\pL{2,}`, isNoAddress)

// placeholder matches what stands for a secret, and what was already removed.
var placeholder = regexp.MustCompile(`(?:^|:)(?:` + Mark + `\W*|\$\{?[A-Z_]+\}?|\$?\{.*|\$\(?|<.*|\[[A-Z]+\]|%[svq]|[\\*x•]+|(?i:none|null|nil|true|false|undefined))$`)

// isWord spares prose and code, as in "token: expired" or "secret = cfg.Secret".
func isWord(s, after string) bool {
	s = strings.TrimRight(s, ".!?:")
	unusual := func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("+=!@#%", r) }
	return isCode(s, after) || !strings.ContainsFunc(s, unusual) && !isRandom(s)
}

func isWordOrNumber(s, after string) bool {
	return isWord(s, after) || len(s) < 12 && strings.Trim(s, "0123456789.:") == ""
}

var (
	remark = regexp.MustCompile(`(?i)^[a-z]*(?:ed|ing|ion|able|invalid|incorrect|mismatch|unknown|password)\W*$`)
	scheme = regexp.MustCompile(`(?i)sha-?\d|md5|argon2|pbkdf2|base\d\d|utf-?\d|oauth2`)
)

// isRemark spares "password: required".
func isRemark(s, after string) bool { return remark.MatchString(s) || isCode(s, after) }

func isWordOrScheme(s, after string) bool { return isWord(s, after) || scheme.MatchString(s) }

// isRandom tells letters that change case too often to be words.
func isRandom(s string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		if unicode.IsUpper(rune(s[i])) && unicode.IsLower(rune(s[i-1])) {
			changes++
		}
	}
	return changes >= 3 && changes*5 >= len(s)
}

// isNoKey spares all but what mixes small letters, capitals and digits as no name does.
func isNoKey(s, after string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		before, r := rune(s[i-1]), rune(s[i])
		if unicode.IsDigit(before) != unicode.IsDigit(r) || unicode.IsLower(before) && unicode.IsUpper(r) {
			changes++
		}
	}
	mixed := slices.ContainsFunc(strings.Split(s, "-"), func(part string) bool { // a cache's key joins names and a hash
		return strings.ContainsFunc(part, unicode.IsUpper) && strings.ContainsFunc(part, unicode.IsLower) && strings.ContainsFunc(part, unicode.IsDigit)
	})
	isName := testName.MatchString(s) || strings.Contains(s, "/") && extension.MatchString(after)
	return !mixed || changes*4 < len(s) || isName || isCode(s, after)
}

var (
	testName  = regexp.MustCompile(`^Test[A-Z_]`)
	extension = regexp.MustCompile(`^\.[a-z]{1,5}\b`)
)

var selector = regexp.MustCompile(`^[A-Za-z_]+(?:\.[A-Za-z_]+)+$`)

// isCode spares a call, an index, a field, a path and what follows "::".
func isCode(s, after string) bool {
	return strings.IndexAny(after, "([") == 0 || strings.HasPrefix(s, ":") || selector.MatchString(s) || isPath(s, after)
}

var path = regexp.MustCompile(`^(?:[~.]?(?:/[\w.-]*[a-z]{2}[\w.-]*){2}|/(?:tmp|app|work|src)$|[A-Z]:(?:\\|$))`)

func isPath(s, _ string) bool { return path.MatchString(s) && !isRandom(s) }

func isProse(s, _ string) bool {
	return slices.Contains([]string{"authentication", "authorization", "required", "credentials"}, strings.TrimRight(s, "."))
}

// isHyphenated spares a name such as sk-learn-pipeline-integration.
func isHyphenated(s, _ string) bool {
	return strings.Count(s, "-") > 2 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz-") == ""
}

func isImageTag(_, after string) bool { return strings.HasPrefix(after, "@sha256:") }

// isNoAddress spares what only looks like an e-mail address.
func isNoAddress(s, _ string) bool {
	return strings.HasPrefix(s, "git@") || slices.ContainsFunc(
		[]string{".png", ".jpg", ".svg", ".webp", ".patch", ".service", ".js", ".ts"},
		func(ending string) bool { return strings.HasSuffix(s, ending) })
}
