package actions

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Answer is a prediction. Its order makes min an "and" and max an "or".
type Answer int

// The answers.
const (
	No Answer = iota
	Maybe
	Yes
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// value is what an expression gives: nil, a bool, a float64, a string, what fromJSON makes of those, or an unknown.
type value any

// unknown is a value that only the run itself will know, though it may be certain to be true or false.
type unknown struct{ truth Answer }

var (
	anything  = unknown{Maybe}
	something = unknown{Yes} // not empty, zero or false
)

func isUnknown(v value) bool {
	_, is := v.(unknown)
	return is
}

func truth(v value) Answer {
	switch v := v.(type) {
	case unknown:
		return v.truth
	case bool:
		return answer(v)
	case float64:
		return answer(v != 0)
	case string:
		return answer(v != "")
	}
	return answer(v != nil)
}

func asText(v value) string {
	if v == nil {
		return ""
	}
	return fmt.Sprint(v)
}

// equal follows Actions: texts ignore letter case, and values of two types are compared as numbers.
func equal(a, b value) bool {
	x, isText := a.(string)
	if y, bothText := b.(string); isText && bothText {
		return strings.EqualFold(x, y)
	}
	return asNumber(a) == asNumber(b)
}

func asNumber(v value) float64 {
	switch {
	case truth(v) == No:
		return 0
	case v == true:
		return 1
	}
	if n, err := strconv.ParseFloat(asText(v), 64); err == nil {
		return n
	}
	return math.NaN()
}
