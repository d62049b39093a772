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
	return cmp.Or(compareRoughly(v.Factor, w.Factor), compareRoughly(v.Constant, w.Constant)), true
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

// apply works out "v operator w". Several unknowns count as one, named after them all.
func (v Value) apply(operator string, w Value) Value {
	result := Value{Unknown: v.Unknown + w.Unknown, Timed: v.Timed || w.Timed}
	switch operator {
	case "**":
		result.Constant = math.Pow(v.Constant, w.Constant)
	case "/":
		if w.Unknown != "" || w.Constant == 0 {
			return v.apply("*", Value{Factor: 1 / cmp.Or(w.Factor, 1), Unknown: "/" + w.Unknown})
		}
		return v.apply("*", Value{Constant: 1 / w.Constant})
	case "*":
		result.Constant, result.Factor = v.Constant*w.Constant, v.Factor*w.Constant+w.Factor*v.Constant+v.Factor*w.Factor
	default:
		if operator == "-" {
			w.Constant, w.Factor = -w.Constant, -w.Factor
		}
		result.Constant, result.Factor, result.Unknown = v.Constant+w.Constant, v.Factor+w.Factor, cmp.Or(v.Unknown, w.Unknown)
		if v.Unknown != "" && w.Unknown != "" && v.Unknown != w.Unknown {
			result.Unknown = v.Unknown + " " + operator + " " + w.Unknown
		}
	}
	return result
}

// units holds the milliseconds in each unit of time.
var units = map[string]float64{
	"ns": 1e-6, "nanos": 1e-6, "nanosecond": 1e-6, "us": 1e-3, "micros": 1e-3, "microsecond": 1e-3,
	"ms": 1, "msec": 1, "millis": 1, "millisecond": 1, "sec": 1e3, "second": 1e3, "mins": 60e3, "minute": 60e3, "hour": 3600e3,
}

// Unit returns the milliseconds in the unit of time that a word names.
func Unit(word string) (float64, bool) {
	word = strings.ToLower(word)
	unit := cmp.Or(units[word], units[strings.TrimSuffix(word, "s")])
	return unit, unit > 0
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
	for _, operators := range [][]string{{"+", "-"}, {"*", "/"}, {"**"}} {
		parts := Split(tokens, operators...)
		if len(parts) == 0 {
			return Value{}, false
		}
		if i := len(tokens) - len(parts[len(parts)-1]) - 1; i >= 0 {
			left, okLeft := c.Evaluate(tokens[:i])
			right, okRight := c.Evaluate(tokens[i+1:])
			isNegative := i == 0 && tokens[0].Is("-")
			return left.apply(tokens[i].Text, right), tokens[i].Is(operators...) && (okLeft || isNegative) && okRight
		}
	}
	return c.operand(tokens)
}

func (c Constants) greatest(branches [][]Token) (best Value, found bool) {
	for _, branch := range branches {
		if v, ok := c.Evaluate(branch); ok && v.Unknown == "" && (!found || v.Constant > best.Constant) {
			best, found = v, true
		}
	}
	return best, found
}

// operand reads a literal, a name with its selectors and calls, or an expression in brackets.
func (c Constants) operand(tokens []Token) (Value, bool) {
	n := len(tokens)
	first, last := tokens[0], tokens[n-1]
	unit, isUnit := Unit(last.Text)
	switch {
	case n == 3 && first.Is("time") && isUnit:
		return Value{Constant: unit, Timed: true}, true
	case first.Kind == Word:
		return c.named(tokens)
	case n == 1:
		return Literal(first.Text)
	case first.Is("(") && GroupEnd(tokens, 0) == n-1:
		return c.Evaluate(tokens[1 : n-1])
	}
	// Scala and Kotlin write 5.seconds, and Scala also "5 seconds".
	if tokens[n-2].Is(".") {
		n--
	}
	v, ok := c.Evaluate(tokens[:n-1])
	if isUnit {
		return v.In(unit), ok
	}
	return v, ok && last.Is("toString", "ceil", "floor", "to_f", "to_i")
}

func (c Constants) named(tokens []Token) (Value, bool) {
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Is("(", "[") {
			i = GroupEnd(tokens, i)
		} else if !tokens[i].Is(".") && !tokens[i-1].Is(".") {
			return Value{}, false
		}
	}
	name := tokens[len(tokens)-1].Text
	if bracket := slices.IndexFunc(tokens, Token.opens); bracket > 0 {
		if v, ok := c.conversion(tokens, bracket); ok {
			return v, true
		}
	} else if v, ok := c(name); ok {
		return v, true
	} else if v, ok := spelledOut(name); ok {
		return v, true
	}
	return Value{Factor: 1, Unknown: Join(tokens)}, true
}

// casts are the calls that leave an amount as it is.
var casts = []string{
	"int", "int32", "int64", "uint", "uint32", "uint64", "float", "float64", "str",
	"Duration", "duration", "valueOf", "toString", "timedelta", "of", "Span", "Number",
}

// unitMaker finds the unit in a name such as ofMillis, FromSeconds or from_secs_f64.
var unitMaker = regexp.MustCompile(`^(?i:of|from_?)([A-Za-z]+)(?:_f\d+)?$`)

// conversion reads a call that only gives its argument a type or a unit, such
// as Duration.ofSeconds(5), timedelta(seconds=5) or SECONDS.toMillis(5).
func (c Constants) conversion(tokens []Token, bracket int) (Value, bool) {
	call, end := callAt(tokens, bracket), GroupEnd(tokens, bracket)
	args := Split(tokens[bracket+1:end], ",")
	if len(args) == 0 || end+1 < len(tokens) && !strings.HasPrefix(Join(tokens[end+1:]), ".to") {
		return Value{}, false
	}
	label, amount := cutLabel(args[0])
	v, ok := c.Evaluate(amount)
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
	i := max(0, strings.LastIndexByte(name, '_'))
	unit, ok := Unit(strings.TrimPrefix(name[i:], "_"))
	return Value{Constant: numerals[name[:i]]}.In(unit), ok && numerals[name[:i]] > 0 || strings.EqualFold(name, "zero")
}
