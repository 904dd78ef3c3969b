package scenario

import (
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func init() {
	define("tamper", "tree|parent REV", tamper)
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

// tamper has a writer replace each trial's tip with a copy that differs in its tree, or in its last parent.
func tamper(c *Call) {
	args := c.Args(2, 2)
	other, trials := c.Git.Commit(c.Rev(args[1])), c.Trials()
	c.Expect(len(trials) > 0, "there is a trial")
	for _, t := range trials {
		forged := *c.Git.Commit(t.Tip)
		switch args[0] {
		case "tree":
			forged.Tree = other.Tree
		case "parent":
			forged.Parents = append(slices.Clone(forged.Parents[:len(forged.Parents)-1]), other.SHA)
		default:
			c.Check(c.usage())
		}
		must(c.Push(sandbox.Push{User: actors.Author, Branch: t.Branch, From: must(c.Git.WriteCommit(forged))}))
	}
}
