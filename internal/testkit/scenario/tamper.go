package scenario

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func init() {
	define("tamper", "tree|parent|second-parent REV | message PATTERN TEXT", tamper)
	define("commit", "VARIABLE REV TEXT PARENT...", func(c *Call) {
		args := c.Args(4, many)
		made := *c.Git.Commit(c.Rev(args[1]))
		made.Message, made.Parents = os.Expand(c.Text(args[2]), c.TS.Getenv), nil
		for _, parent := range args[3:] {
			made.Parents = append(made.Parents, c.Rev(parent))
		}
		c.TS.Setenv(args[0], must(c.Git.WriteCommit(made)))
	})
	define("delete-trials", "", func(c *Call) {
		c.Args(0, 0)
		c.Expect(len(c.Trials()) > 0, "there is a trial")
		for _, t := range c.Trials() {
			must(c.Push(sandbox.Push{User: actors.Author, Branch: t.Branch, Delete: true}))
		}
	})
	define("repeat", "N COMMAND...", func(c *Call) {
		args := c.Args(2, many)
		for i := range must(strconv.Atoi(args[0])) {
			words := slices.Clone(args[2:])
			for j := range words {
				words[j] = strings.ReplaceAll(words[j], "%d", strconv.Itoa(i+1))
			}
			c.Check(c.aside(func() error { return c.call(&Call{TS: c.TS, args: words, out: c.out}, args[1]) }))
		}
	})
}

// tamper has a writer replace each trial's tip with a copy that differs in one way.
func tamper(c *Call) {
	args, trials := append(c.Args(2, 3), ""), c.Trials()
	c.Expect(len(trials) > 0, "there is a trial")
	for _, t := range trials {
		forged := *c.Git.Commit(t.Tip)
		switch args[0] {
		case "tree":
			forged.Tree = c.Git.Commit(c.Rev(args[1])).Tree
		case "parent":
			forged.Parents = append(slices.Clone(forged.Parents[:len(forged.Parents)-1]), c.Rev(args[1]))
		case "second-parent":
			forged.Parents = append(slices.Clone(forged.Parents), c.Rev(args[1]))
		case "message":
			pattern := must(regexp.Compile(args[1]))
			c.Expect(pattern.MatchString(forged.Message), "the message of %s matches %s", t.Branch, pattern)
			forged.Message = pattern.ReplaceAllString(forged.Message, c.Text(args[2]))
		default:
			c.Check(c.usage())
		}
		must(c.Push(sandbox.Push{User: actors.Author, Branch: t.Branch, From: must(c.Git.WriteCommit(forged))}))
	}
}
