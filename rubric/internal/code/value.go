package code

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Value is Constant + Factor × Unknown. That is enough to tell that x/5
// exceeds x/10, or start+60 start+5, without knowing x or start.
type Value struct {
	Constant, Factor float64
	Unknown          string
	// further is the sum of the factors of the unknowns after the first.
	further float64
	// Timed is set if the source gave a unit. Constant is then in milliseconds.
	Timed bool
}

// Compare orders two values, if they have the same unknown or v adds a term to
// w. It takes unknowns to be positive.
func (v Value) Compare(w Value) (order int, ok bool) {
	switch {
	case w.Unknown != "" && strings.HasPrefix(v.Unknown, w.Unknown+" + "):
		return +1, true
	case w.Unknown != "" && strings.HasPrefix(v.Unknown, w.Unknown+" - "):
		return -1, true
	case v.Unknown != w.Unknown:
		return 0, false
	}
	return cmp.Or(compareRoughly(v.Factor, w.Factor), compareRoughly(v.further, w.further), compareRoughly(v.Constant, w.Constant)), true
}

func compareRoughly(a, b float64) int {
	if math.Abs(a-b) <= 1e-9*math.Abs(a) {
		return 0
	}
	return cmp.Compare(a, b)
}

// In returns v as a duration, given the milliseconds in its unit.
func (v Value) In(unit float64) Value {
	if !v.Timed {
		v.Constant, v.Factor, v.Timed = v.Constant*unit, v.Factor*unit, true
	}
	return v
}

func (v Value) plus(w Value, sign float64) Value {
	sum := Value{Constant: v.Constant + sign*w.Constant, Factor: v.Factor + sign*w.Factor, Unknown: cmp.Or(v.Unknown, w.Unknown), Timed: v.Timed || w.Timed}
	if v.Unknown != "" && w.Unknown != "" && v.Unknown != w.Unknown {
		operator := " + "
		if sign*w.Factor < 0 {
			operator = " - "
		}
		sum.Factor, sum.Unknown = v.Factor, v.Unknown+operator+w.Unknown
		sum.further = sign * w.Factor
	}
	sum.further += v.further + sign*w.further
	return sum
}

func (v Value) times(w Value) Value {
	product := Value{Constant: v.Constant * w.Constant, Factor: v.Factor*w.Constant + w.Factor*v.Constant, Unknown: v.Unknown + w.Unknown, Timed: v.Timed || w.Timed}
	product.Factor += v.Factor * w.Factor
	return product
}

func (v Value) inverse() Value {
	if v.Unknown != "" || v.Constant == 0 {
		return Value{Factor: 1 / cmp.Or(v.Factor, 1), Unknown: "/" + v.Unknown}
	}
	return Value{Constant: 1 / v.Constant}
}

// Unit returns the milliseconds in the unit of time that a word names.
func Unit(word string) (float64, bool) {
	switch strings.ToLower(word) {
	case "ns", "nanos", "nanosecond", "nanoseconds":
		return 1e-6, true
	case "us", "micros", "microsecond", "microseconds":
		return 1e-3, true
	case "ms", "msec", "millis", "millisecond", "milliseconds":
		return 1, true
	case "sec", "secs", "second", "seconds":
		return 1e3, true
	case "mins", "minute", "minutes":
		return 60e3, true
	case "hour", "hours":
		return 3600e3, true
	}
	return 0, false
}

var (
	digitGroups = strings.NewReplacer("_", "", "'", "")
	typeSuffix  = regexp.MustCompile(`(?i)([uif](8|16|32|64|size)|[ulfdn]+)$`)
)

// Literal reads a number or a duration as text has it: "20_000L", "600ms",
// "2 minutes".
func Literal(text string) (Value, bool) {
	if text == "" || !isDigit(text[0]) {
		return Value{}, false
	}
	text = digitGroups.Replace(text)
	if n, err := strconv.ParseFloat(typeSuffix.ReplaceAllString(text, ""), 64); err == nil {
		return Value{Constant: n}, true
	}
	if d, err := time.ParseDuration(strings.Replace(text, " ", "", 1)); err == nil {
		return Value{Constant: float64(d) / float64(time.Millisecond), Timed: true}, true
	}
	number, word, _ := strings.Cut(text, " ")
	n, err := strconv.ParseFloat(number, 64)
	unit, ok := Unit(word)
	return Value{Constant: n}.In(unit), ok && err == nil
}

// Constants gives the values of names.
type Constants func(name string) (Value, bool)

// maxExpression is the most tokens in an expression that is worked out.
const maxExpression = 48

// Evaluate works out an arithmetic expression. Of the branches of a conditional
// it takes the greatest.
func (c Constants) Evaluate(tokens []Token) (Value, bool) {
	if len(tokens) == 0 || len(tokens) > maxExpression {
		return Value{}, false
	}
	if parts := Split(tokens, "?", ":", "??"); len(parts) > 1 {
		return c.greatest(parts[1:])
	}
	if parts := Split(tokens, "if", "else"); len(parts) == 3 {
		return c.greatest([][]Token{parts[0], parts[2]})
	}
	e := evaluator{c, tokens}
	v, ok := e.sum()
	return v, ok && len(e.rest) == 0
}

func (c Constants) greatest(branches [][]Token) (best Value, found bool) {
	for _, branch := range branches {
		if v, ok := c.Evaluate(branch); ok && v.Unknown == "" && (!found || v.Constant > best.Constant) {
			best, found = v, true
		}
	}
	return best, found
}

type evaluator struct {
	constants Constants
	rest      []Token
}

func (e *evaluator) take(symbol string) bool {
	if len(e.rest) == 0 || !e.rest[0].Is(symbol) {
		return false
	}
	e.rest = e.rest[1:]
	return true
}

func (e *evaluator) sum() (Value, bool) {
	v, ok := e.product()
	for ok {
		sign := 1.0
		if e.take("-") {
			sign = -1
		} else if !e.take("+") {
			break
		}
		var w Value
		w, ok = e.product()
		v = v.plus(w, sign)
	}
	return v, ok
}

func (e *evaluator) product() (Value, bool) {
	v, ok := e.power()
	for ok {
		divide := e.take("/")
		if !divide && !e.take("*") {
			break
		}
		var w Value
		if w, ok = e.power(); divide {
			w = w.inverse()
		}
		v = v.times(w)
	}
	return v, ok
}

func (e *evaluator) power() (Value, bool) {
	v, ok := e.factor()
	if !ok || !e.take("**") {
		return v, ok
	}
	w, ok := e.factor()
	return Value{Constant: math.Pow(v.Constant, w.Constant)}, ok && v.Unknown == "" && w.Unknown == ""
}

func (e *evaluator) factor() (v Value, ok bool) {
	if e.take("-") {
		v, ok = e.factor()
		return Value{}.plus(v, -1), ok
	}
	if len(e.rest) == 0 {
		return v, false
	}
	switch first := e.rest[0]; {
	case first.Kind == Word:
		return e.chain(), true
	case first.Is("("):
		end := GroupEnd(e.rest, 0)
		v, ok = e.constants.Evaluate(e.rest[1:end])
		e.rest = e.rest[min(end+1, len(e.rest)):]
	default:
		v, ok = Literal(first.Text)
		e.rest = e.rest[1:]
	}
	// Scala and Kotlin write 5.seconds, and Scala also "5 seconds".
	if e.take("."); len(e.rest) > 0 && e.rest[0].Kind == Word {
		if unit, isUnit := Unit(e.rest[0].Text); isUnit {
			v, e.rest = v.In(unit), e.rest[1:]
		} else if e.rest[0].Is("toString", "ceil", "floor", "to_f", "to_i") {
			e.rest = e.rest[1:]
		}
	}
	return v, ok
}

// casts are the calls that leave an amount as it is.
var casts = []string{
	"int", "int32", "int64", "uint", "uint32", "uint64", "float", "float64", "str",
	"Duration", "duration", "valueOf", "toString", "timedelta", "of", "Span", "Number",
}

// chain reads a name with its selectors, calls and subscripts.
func (e *evaluator) chain() Value {
	end, bracket := 1, 0
	for end < len(e.rest) {
		if e.rest[end].Is(".") && end+1 < len(e.rest) {
			end += 2
			continue
		}
		if !e.rest[end].Is("(", "[") {
			break
		}
		bracket = cmp.Or(bracket, end)
		end = min(GroupEnd(e.rest, end)+1, len(e.rest))
	}
	tokens := e.rest[:end]
	e.rest = e.rest[end:]
	if bracket > 0 {
		if v, ok := e.conversion(tokens, bracket); ok {
			return v
		}
	} else if unit, ok := Unit(tokens[end-1].Text); ok && end == 3 && tokens[0].Is("time") {
		return Value{Constant: unit, Timed: true}
	} else if v, ok := e.constants(tokens[end-1].Text); ok {
		return v
	} else if v, ok := spelledOut(tokens[end-1].Text); ok {
		return v
	}
	return Value{Factor: 1, Unknown: Join(tokens)}
}

// unitMaker finds the unit in a name such as ofMillis, FromSeconds or from_secs_f64.
var unitMaker = regexp.MustCompile(`^(?i:of|from_?)([A-Za-z]+)(?:_f\d+)?$`)

// conversion reads a call that only gives its argument a type or a unit, such
// as Duration.ofSeconds(5), timedelta(seconds=5) or SECONDS.toMillis(5).
func (e *evaluator) conversion(tokens []Token, bracket int) (Value, bool) {
	call, end := callAt(tokens, bracket), GroupEnd(tokens, bracket)
	if end+1 < len(tokens) && !strings.HasPrefix(Join(tokens[end+1:]), ".to") {
		return Value{}, false
	}
	args := Split(tokens[bracket+1:end], ",")
	if len(args) == 0 {
		return Value{}, false
	}
	label, amount := cutLabel(args[0])
	v, ok := e.constants.Evaluate(amount)
	last := args[len(args)-1]
	isCast := slices.Contains(casts, call.Name)
	words := []string{call.Receiver, unitMaker.ReplaceAllString(call.Name, "$1")}
	if isCast {
		words = append(words, label, last[len(last)-1].Text)
	}
	for _, word := range words {
		if unit, isUnit := Unit(word); isUnit && !strings.EqualFold(call.Name, "sleep") {
			return v.In(unit), ok
		}
	}
	return v, ok && isCast && len(args) == 1
}

var numerals = map[string]float64{"ONE": 1, "TWO": 2, "THREE": 3, "FIVE": 5, "TEN": 10, "THIRTY": 30, "ONE_HUNDRED": 100, "TWO_HUNDRED": 200, "FIVE_HUNDRED": 500}

// spelledOut reads a constant whose name is its value, such as FIVE_SECONDS.
func spelledOut(name string) (Value, bool) {
	i := strings.LastIndexByte(name, '_')
	if i < 0 || numerals[name[:i]] == 0 {
		return Value{}, false
	}
	unit, ok := Unit(name[i+1:])
	return Value{Constant: numerals[name[:i]]}.In(unit), ok
}
