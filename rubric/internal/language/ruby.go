package language

import "github.com/whackamole/whackamole/rubric/internal/code"

const (
	// unfinished is a line whose statement goes on, or ends its own block.
	unfinished = `(\bend|[(,{&|]|\band|\bor)$`
	// afterCall is what may follow arguments that have no brackets.
	afterCall = `( ?\b(?:if|unless|while|until)\b[^:].*|\{\}?(?:\..*)?)?$`
)

func init() { register(ruby) }

var ruby = Language{
	Files:       code.AnyOf(`\.(rb|rake|ru)$`, `(^|/)Rakefile$`),
	TestFiles:   code.AnyOf(`_(spec|test)\.rb$`, `(^|/)(test|spec)_[^/]*\.rb$`),
	RunnerFiles: code.AnyOf(`(^|/)Rakefile$`),
	Syntax: code.Syntax{
		Comment: "#", Regexps: true, NameMarks: true, BareCalls: true,
		Lines: []code.Rewrite{
			code.Replace(`(^|[,({ ]):(\w+)=> ?`, `$1$2:`),
			code.Replace(`\bdo(\|[^|]*\|)?$`, `{`),
			code.Replace(`\{\|[^|]*\|`, `{`),
			code.Replace(`&\.|::`, `.`),
			code.Replace(`([;{])sleep ([\w.]+)`, `${1}sleep($2)`),
			code.Replace(`^end\b`, `}`),
			code.Replace(`^next\b`, `continue`),
			code.Replace(`^it ?\{((?:is_expected|expect)\b.*)\}$`, `$1`), // an example with no name is its check
			code.Replace(`^xit ?\{.*\}$`, `skip`),
			code.Replace(`^(?:.*=)?begin$`, `try{`),
			code.Replace(`^rescue\b(.*)`, `}catch($1){`),
			code.Replace(`^ensure$`, `}finally{`),
			code.Replace(`^else$`, `}else{`),
			code.Replace(`^(if|while)\b(.*)`, `$1($2){`).Unless(unfinished),
			code.Replace(`^elsif\b(.*)`, `}else if($1){`),
			code.Replace(`^unless\b(.*)`, `if(!($1)){`).Unless(unfinished),
			code.Replace(`^until\b(.*)`, `while(!($1)){`).Unless(unfinished),
			code.Replace(`^(?:\w+=)?(?:case|class|module|def)\b.*`, `$0{`).Unless(unfinished, `^def.*\)=`),
			code.Replace(`^loop ?\{`, `while(true){`),
			code.Replace(`^(\w+)\.times ?\{`, `for(_=0;_<$1;_++){`),
			code.Replace(`^(.*)\.each\w* ?\{$`, `for(_ of $1){`),
		},
		Statements: []code.Rewrite{
			// Calls get their brackets.
			code.Replace(`^return (skip|omit)\b`, `$1`),
			code.Replace(`^((?:assert|refute|sleep|skip|pending|flunk)\w*|describe|context)( |[\[:!@%-])(.*?)`+afterCall, `$1($2$3)$4`).Unless(`^\w+ (if|unless|while|until)\b`),
			code.Replace(`^((?:\w+\.)*[a-z_]\w*) ([\w"].*?)`+afterCall, `$1($2)$3`).Unless(`^(def|class|module|return|else|for|case|when|raise|if|while|unless|until)\b`, `^[\w.]+ (if|unless|while|until|and|or|rescue)\b`),
			code.Replace(`^(assert\w*|refute\w*|skip|pending|flunk|it|specify) ?(\{.*| (?:if|unless)\b.*|$)`, `$1()$2`),
			code.Replace(`^((?:\w+=)?(?:\w+\.)*\w+)\{`, `$1(){`).Unless(`^(try|else|finally|expect)\{`),
			code.Replace(`\{((?:assert|refute|sleep)\w*) ([^{}]*)\}$`, `{$1($2)}`),
			code.Replace(`^[a-z]\w*_\w+$`, `$0()`),
			// RSpec's and Minitest's matchers become chains.
			code.Replace(`\.should_receive\(`, `.should.receive(`),
			code.Replace(`\.expects\(`, `.should.receive(`),
			code.Replace(`\.should=~\[`, `.should match_array[`),
			code.Replace(`^(.*)\.should_not\b`, `expect($1).not_to`),
			code.Replace(`^(.*)\.should ?(==|[<>]=?)`, `expect($1).to be $2`),
			code.Replace(`^(.*)\.should([ (])`, `expect($1).to$2`),
			code.Replace(`^is_expected\b`, `expect(subject)`),
			code.Replace(`^expect ?\{(.*)\}\.`, `expect({$1}).`),
			code.Replace(`\.(?:not_to|to_not)\b`, `.not.to`),
			code.Replace(`\.to\((.*)\)$`, `.to $1`),
			code.Replace(`\.to be ?==`, `.to eq `),
			code.Replace(`\.to be ?>(=?)(.*)`, `.to.be.greater($2)`),
			code.Replace(`\.to be ?<(=?)(.*)`, `.to.be.less($2)`),
			code.Replace(`\.to be_within\((.*)\)\.of\b(.*)`, `.to.be.closeTo($2,$1)`),
			code.Replace(`\.to (?:match_array|contain_exactly)\b`, `.to have.members`),
			code.Replace(`\.to match(\(?\[)`, `.to eq$1`),
			code.Replace(`\.to be_within_\w+`, `.to be.closeTo`),
			code.Replace(`\.to have\((\w+)\)\.\w+`, `.to.have.length($1)`),
			code.Replace(`\.(?:once|twice|exactly\((\w+)\)\.times)\b`, `.times($1)`),
			code.Replace(`[._]at_least\(`, `.atLeast(`),
			code.Replace(`\.at_least_once\b`, `.atLeast(1)`),
			code.Replace(`\.must_be ?:([<>]=?),(.*)`, `.must.be(it$1$2)`),
			code.Replace(`\.to eql?\b`, `.to equal`),
			code.Replace(`\.to be_in\b`, `.to be.oneOf`),
			code.Replace(`\.(to [\w.]+|must_\w+|wont_\w+)( |[\[:@%-])(.*?)`+afterCall, `.$1($2$3)$4`).Unless(`\.to \w+ (if|unless)\b`),
			code.Replace(`\.to (\w)`, `.to.$1`),
			code.Replace(`\.must_(\w+)`, `.must.$1`),
			code.Replace(`\.wont_(\w+)`, `.not.must.$1`),
			code.Replace(`^assert_operator\((.*), ?:([<>]=?),`, `assert($1$2`),
			code.Replace(`^assert_in_(delta|epsilon)\(`, `assert.InDelta(t,`),
			code.Replace(`\bassert_equal\(`, `assertEqual(`),
			code.Replace(`\bassert_raises?\(`, `assertRaises(`),
			code.Replace(`\.(sort|round|floor|ordered)([^\w(]|$)`, `.$1()$2`),
			code.Replace(`\.to_set\b`, `.toSet`),
			code.Replace(`^(?:refute|assert_not)\(`, `assertFalse(`),
			code.Replace(`^refute_`, `assert_not_`),
			// A condition at the end moves to the front.
			code.Replace(`^(.*?[^.]) ?\b(if|while)\b(.+)`, `$2($3)$1`).Unless(`^(if|else|while)\b`, `\{\}?$`, `^before\b`),
			code.Replace(`^(.*?[^.]) ?\bunless\b(.+)`, `if(!($2))$1`).Unless(`\{\}?$`, `^before\b`),
			code.Replace(`^(.*?[^.]) ?\buntil\b(.+)`, `while(!($2))$1`).Unless(`\{\}?$`),
		},
	},
	Seconds: code.AnyOf(`^`),

	Function:  code.AnyOf(`^def (?:self\.)?(\w+)`),
	Test:      code.AnyOf(`^def test_`, `^[xf]?(it|specify|scenario|example|test|should)\(.*\)\{`),
	Suite:     code.AnyOf(`^(RSpec\.)?[xf]?(describe|context|feature|shared_examples\w*|sub_test_case)\b.*\{`, `^(class|module) \w`),
	Assertion: assertion.Or(`^\}\.(not\.)?to\.`, `^(it_behaves_like|include_examples)\(`),
	Failure:   failure.Or(`^flunk\(`),
	Swallow:   code.AnyOf(`\brescue nil$`, `\bsuppress\(`),
	Skip: skip.Or(
		`^(skip|pending|pend|omit)(_\w+)?(\(|$| ")`, `^(RSpec\.)?x(it|specify|scenario|example|describe|context|feature)\b`,
		`^(RSpec\.)?(it|specify|scenario|describe|context|feature)\(.*[,:](skip|pending|quarantine|broken|buggy|unstable|if:|unless:)`, `[({](skip|pending)(_\w+)?( "|\(|\})`),
	Rerun:   rerun.Or(`^retry$`, `^(RSpec\.)?(it|specify|scenario|describe|context|feature)\(.*[,:](retry|flaky)\b`, `\brun_with_retry\b`, `\bMinitest\.Retry\.use\b`, `\bdefault_retry_count=`),
	Timeout: code.AnyOf(`^Capybara\.default_max_wait_time=`, `^(Capybara\.)?using_wait_time\(`),
}
