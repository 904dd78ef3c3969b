package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func init() {
	defineListing("trials", "[-all]", trials)
	defineListing("log", "[REV]", func(c *Call) {
		for commit := c.Git.Commit(c.Rev(append(c.Args(0, 1), actors.Base)[0])); commit != nil; commit = c.Git.Commit(cmp.Or(commit.Parents...)) {
			c.Print("%s", commit.Subject())
		}
	})
	defineListing("message", "[REV]", func(c *Call) { c.Print("%s", c.Git.Commit(c.Rev(append(c.Args(0, 1), actors.Base)[0])).Message) })
	defineListing("show", "REV PATH", func(c *Call) {
		args := c.Args(2, 2)
		text, found := c.Read(c.Rev(args[0]), args[1])
		c.Expect(found, "%s has %s", args[0], args[1])
		c.Print("%s", strings.TrimSuffix(text, "\n"))
	})
	defineListing("comments", "PR", func(c *Call) {
		for _, comment := range must(c.Comments(c.Number(c.Args(1, 1)[0]))) {
			if actors.IsQueue(comment.User.Login) {
				c.Print("--- comment by %s\n%s", comment.User.Login, comment.Body)
			}
		}
	})
	defineListing("statuses", "REV", func(c *Call) {
		for _, s := range must(c.Statuses(c.Rev(c.Args(1, 1)[0]))) {
			c.Print("%s %s: %s <%s>", s.Context, s.State, s.Description, s.URL)
		}
	})
	defineListing("runs", "", func(c *Call) {
		c.Args(0, 0)
		for _, r := range c.Runs() {
			c.Print("%s %s %s %s %s", path.Base(r.Path), r.Event, r.Branch, cmp.Or(r.Conclusion, r.Status), r.SHA)
		}
	})
	defineListing("dispatches", "", dispatches)
	defineListing("changed", "REV", func(c *Call) {
		commit := c.Git.Commit(c.Rev(c.Args(1, 1)[0]))
		var paths []string
		for _, change := range c.Git.Touched(cmp.Or(commit.Parents...), commit.SHA, "") {
			paths = append(paths, change.Path)
		}
		c.Print("parents=%d %s", len(commit.Parents), strings.Join(paths, " "))
	})
	defineListing("refs", "", func(c *Call) {
		c.Args(0, 0)
		refs, _ := c.Git.Refs()
		for _, name := range slices.Sorted(maps.Keys(refs)) {
			if strings.Contains(name, "/submit-queue") {
				c.Print("%s %s", name, refs[name])
			}
		}
	})
	defineListing("requests", "[-writes]", func(c *Call) {
		writes := c.Flags.Bool("writes", false, "")
		c.Args(0, 0)
		for _, r := range c.LastRequests() {
			if r.Write || !*writes {
				c.Print("%s %d", describe(r), r.Status)
			}
		}
	})
	defineListing("events", "[KIND...]", events)
}

// defineListing adds a command whose output, even if empty, replaces the last.
func defineListing(name, usage string, list func(*Call)) {
	define(name, usage, func(c *Call) {
		c.Print("")
		list(c)
	})
}

func trials(c *Call) {
	all := c.Flags.Bool("all", false, "")
	c.Args(0, 0)
	for _, t := range c.History() {
		if t.Deleted && !*all {
			continue
		}
		var outcomes, names []string
		for _, check := range c.Required {
			outcomes = append(outcomes, string(cmp.Or(c.Outcome(t.Tip, check), actors.Pending)))
		}
		for _, number := range t.Pulls {
			names = append(names, c.Name(number))
		}
		c.Print("%s %s [%s]", t.Branch, strings.Join(outcomes, ","), strings.Join(names, " "))
	}
}

func dispatches(c *Call) {
	c.Args(0, 0)
	for _, r := range c.Runs() {
		line := path.Base(r.Path) + " " + r.Branch
		for _, name := range slices.Sorted(maps.Keys(r.Inputs)) {
			line += fmt.Sprintf(" %s=%v", name, r.Inputs[name])
		}
		if r.Event == "workflow_dispatch" {
			c.Print("%s", line)
		}
	}
}

func events(c *Call) {
	kinds := c.Args(0, many)
	for _, e := range c.Events(0) {
		if !actors.IsQueue(e.Actor) || len(kinds) > 0 && !slices.Contains(kinds, e.Kind) {
			continue
		}
		subject := strings.TrimPrefix(e.Ref, "refs/heads/")
		if e.Number != 0 {
			subject = c.Name(e.Number)
		}
		c.Print("%s", strings.Join(strings.Fields(strings.Join([]string{e.Kind, subject, e.Name, e.State}, " ")), " "))
	}
}
