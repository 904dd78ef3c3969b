package scenario

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func init() {
	define("required", "CHECK[=FOLDER]...", func(c *Call) {
		c.Required, c.Folders = nil, map[actors.Check]string{}
		for _, word := range c.Args(1, many) {
			check, folder, _ := strings.Cut(word, "=")
			c.Required, c.Folders[actors.Check(check)] = append(c.Required, actors.Check(check)), folder
		}
	})
	define("selective", "", func(c *Call) {
		c.Args(0, 0)
		c.Selective = true
	})
	define("ci", "[-on REV | -with PR] [OUTCOME [CHECK...]]", ci)
	define("jobs", "[-on REV | -with PR] [-log TEXT] [-annotate PATH] "+
		"WORKFLOW OUTCOME JOB=OUTCOME[,STEP=OUTCOME...]...", jobs)
	define("status", "[-as USER] REV CONTEXT STATE", func(c *Call) {
		user := c.As(actors.Owner)
		args := c.Args(3, 3)
		status := actors.Object{"context": args[1], "state": args[2]}
		c.Check(c.Call(*user, http.MethodPost, "statuses/"+c.Rev(args[0]), status, nil))
		c.Advance(actors.Moment)
	})
	define("audit-reuse", "", func(c *Call) {
		c.Args(0, 0)
		c.Reuse = true
	})
	define("audit", "commits|trees|off", func(c *Call) {
		landing, known := map[string]actors.Landing{"commits": actors.Commits, "trees": actors.Trees, "off": actors.Anywhere}[c.Args(1, 1)[0]]
		if c.Landing = landing; !known {
			c.Check(c.usage())
		}
	})
}

func checks(words []string) (all []actors.Check) {
	for _, word := range words {
		all = append(all, actors.Check(word))
	}
	return all
}

// targets declares the flags that say where CI reports. The function that it returns lists the commits, once they are parsed.
func targets(c *Call) func() []string {
	on, with := c.Flags.String("on", "", ""), c.Flags.String("with", "", "")
	return func() (shas []string) {
		if *on != "" {
			return []string{c.Rev(*on)}
		}
		for _, t := range c.trialsWith(c.Running(), *with) {
			shas = append(shas, t.Tip)
		}
		if len(shas) == 0 {
			c.Fail("no such trial is running")
		}
		return shas
	}
}

func ci(c *Call) {
	commits := targets(c)
	args := c.Args(0, many)
	for _, sha := range commits() {
		if len(args) < 2 {
			c.Check(c.Finish(sha, actors.Outcome(cmp.Or(args...))))
			continue
		}
		for _, check := range checks(args[1:]) {
			c.Check(c.Report(sha, check, actors.Outcome(args[0])))
		}
	}
}

func progress(outcome string) actors.Object {
	if actors.Outcome(outcome) == actors.Pending {
		return actors.Object{"status": "in_progress"}
	}
	return actors.Object{"conclusion": outcome}
}

func jobs(c *Call) {
	commits := targets(c)
	log, annotated := c.Flags.String("log", "", ""), c.Flags.String("annotate", "", "")
	args := c.Args(3, many)
	var list []actors.Object
	for _, word := range args[2:] {
		var parts []actors.Object
		for part := range strings.SplitSeq(word, ",") {
			name, outcome, _ := strings.Cut(part, "=")
			parts = append(parts, progress(outcome))
			parts[len(parts)-1]["name"] = name
		}
		if len(parts) > 1 {
			parts[0]["steps"] = parts[1:]
		}
		if parts[0]["conclusion"] == "failure" {
			parts[0]["log"] = c.Text(*log)
			if *annotated != "" {
				parts[0]["annotations"] = []actors.Object{{"path": *annotated, "annotation_level": "failure"}}
			}
		}
		list = append(list, parts[0])
	}
	report := progress(args[1])
	report["jobs"] = list
	for _, sha := range commits() {
		c.Check(c.ReportRuns(sha, actors.Check(args[0]), report))
	}
}
