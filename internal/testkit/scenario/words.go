package scenario

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// Number reads a PR argument: the name of its branch, or a number.
func (c *Call) Number(word string) int {
	if number, known := c.pulls[word]; known {
		return number
	}
	number, err := strconv.Atoi(word)
	if err != nil {
		c.Fail("no pull request is called %q", word)
	}
	return number
}

// Name is what the script calls a pull request.
func (c *Call) Name(number int) string {
	for name, n := range c.pulls {
		if n == number {
			return name
		}
	}
	return strconv.Itoa(number)
}

// Rev reads a REV argument: a branch, a pull request's name, a SHA, "trial" or "exact" with or without ":PR", then any
// number of "^".
func (c *Call) Rev(word string) string {
	if child, ok := strings.CutSuffix(word, "^"); ok {
		parents := c.Git.Commit(c.Rev(child)).Parents
		if len(parents) == 0 {
			c.Fail("%s has no parent", child)
		}
		return parents[0]
	}
	sha := cmp.Or(c.Tip(word), c.Head(c.pulls[word]))
	if kind, pull, _ := strings.Cut(word, ":"); kind == "trial" || kind == "exact" {
		for _, t := range c.trialsWith(c.Trials(), pull) {
			sha = map[string]string{"trial": t.Tip, "exact": t.Exact}[kind]
		}
	}
	if sha = cmp.Or(sha, word); c.Git.Commit(sha) == nil {
		c.Fail("no commit is called %q", word)
	}
	return sha
}

// trialsWith keeps the trials that name a pull request, or all for "".
func (c *Call) trialsWith(trials []fixture.Trial, pull string) []fixture.Trial {
	return slices.DeleteFunc(trials, func(t fixture.Trial) bool { return pull != "" && !slices.Contains(t.Pulls, c.Number(pull)) })
}

var escapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\\`, `\`)

// Text reads a TEXT argument: text with backslash escapes, or file:NAME for one of the script's files.
func (c *Call) Text(word string) string {
	if name, ok := strings.CutPrefix(word, "file:"); ok {
		return string(must(os.ReadFile(c.TS.MkAbs(name))))
	}
	return escapes.Replace(word)
}

func isFile(word string) bool { return strings.Contains(word, "=") || strings.HasPrefix(word, "rm:") }

// Files reads FILE arguments: PATH=TEXT, rm:PATH, or a PATH that holds its own name. It is nil for none.
func (c *Call) Files(words []string) actors.Files {
	if len(words) == 0 {
		return nil
	}
	files := actors.Files{}
	for _, word := range words {
		if path, ok := strings.CutPrefix(word, "rm:"); ok {
			files[path] = nil
		} else if path, text, ok := strings.Cut(word, "="); ok {
			files[path] = new(strings.TrimSuffix(c.Text(text), "\n") + "\n")
		} else {
			files[word] = new(word + "\n")
		}
	}
	return files
}

// As declares the flag that says who acts.
func (c *Call) As(user string) *string { return c.Flags.String("as", user, "") }
