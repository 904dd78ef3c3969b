package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Position is a place in the file, counted from 1. It is zero where there is none to name.
type Position struct{ Line, Column int }

// Problem is one fault in a config.
type Problem struct {
	Position
	Cause string
}

// Error lists every fault in a config, in file order.
type Error struct {
	Name     string // the file; empty for an Action input or a flag
	Problems []Problem
}

// shownProblems keeps the message short enough for a comment.
const shownProblems = 20

// Error prints one problem a line, as a compiler does.
func (e *Error) Error() string {
	var lines []string
	for _, p := range e.Problems[:min(len(e.Problems), shownProblems)] {
		switch {
		case p.Line > 0:
			lines = append(lines, fmt.Sprintf("%s:%d:%d: %s", e.Name, p.Line, p.Column, p.Cause))
		case e.Name != "":
			lines = append(lines, e.Name+": "+p.Cause)
		default:
			lines = append(lines, p.Cause)
		}
	}
	if more := len(e.Problems) - shownProblems; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// report returns the problems as an *Error, or nil without any. A value that several aliases share is reported once.
func report(name string, problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Cause, b.Cause))
	})
	return &Error{Name: name, Problems: slices.Compact(problems)}
}

// quote shows the user's text on one line, cut to a readable length.
func quote[T ~string](text T) string {
	const longest = 80
	if short := fmt.Sprintf("%.*s", longest, text); len(short) < len(text) {
		return strconv.Quote(short + "...")
	}
	return strconv.Quote(string(text))
}
