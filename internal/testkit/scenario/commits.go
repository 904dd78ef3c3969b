package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

const openUsage = "[-as USER] [-fork OWNER] [-base BRANCH] [-from REV] [-draft] [-title TEXT] [-body TEXT] NAME... [FILE...]"

func init() {
	define("config", "LINE...", func(c *Call) {
		text := c.configText(c.Text(strings.Join(c.Args(1, many), "\n")) + "\n")
		must(c.Push(sandbox.Push{Branch: actors.Base, Message: "Configure the queue", Files: actors.Files{configPath: text}}))
	})
	define("push", "[-as USER] [-fork OWNER] [-from REV] [-m TEXT] [-delete] BRANCH [FILE...]", push)
	define("open", openUsage, func(c *Call) { open(c) })
	define("ready", openUsage, func(c *Call) {
		for _, number := range open(c) {
			c.Check(c.Approve(actors.Reviewer, number))
			c.Check(c.AddLabel(actors.Reviewer, number, fixture.Label))
		}
	})
	define("sha", "VARIABLE REV", func(c *Call) {
		args := c.Args(2, 2)
		c.TS.Setenv(args[0], c.Rev(args[1]))
	})
}

func push(c *Call) {
	user, fork, remove := c.As(""), c.Flags.String("fork", "", ""), c.Flags.Bool("delete", false, "")
	from, message := c.Flags.String("from", "", ""), c.Flags.String("m", "", "")
	args := c.Args(1, many)
	if *from != "" {
		*from = c.Rev(*from)
	}
	must(c.Push(sandbox.Push{
		User: cmp.Or(*user, *fork, actors.Author), Fork: *fork, Branch: args[0], From: *from,
		Files: c.Files(args[1:]), Message: c.Text(*message), Delete: *remove,
	}))
}

func open(c *Call) (numbers []int) {
	var p actors.Proposal
	for name, field := range map[string]*string{"as": &p.User, "fork": &p.Fork, "base": &p.Base, "from": &p.From, "title": &p.Title, "body": &p.Body} {
		c.Flags.StringVar(field, name, "", "")
	}
	c.Flags.BoolVar(&p.Draft, "draft", false, "")
	args := c.Args(1, many)
	if p.Title, p.Body = c.Text(p.Title), c.Text(p.Body); p.From != "" {
		p.From = c.Rev(p.From)
	}
	files := c.Files(slices.DeleteFunc(slices.Clone(args), func(word string) bool { return !isFile(word) }))
	for _, name := range slices.DeleteFunc(args, isFile) {
		if p.Branch, p.Files = name, files; files == nil && (p.Fork != "" || c.Tip(name) == "") {
			p.Files = c.Files([]string{name})
		}
		c.pulls[name] = must(c.Open(p))
		numbers = append(numbers, c.pulls[name])
	}
	return numbers
}
