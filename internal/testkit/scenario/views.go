package scenario

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func init() {
	define("drain-logged", "WORKFLOW FILE", func(c *Call) {
		args := c.Args(2, 2)
		c.Check(c.Drain(func() error {
			for {
				c.mustRun()
				failed := false
				for _, t := range c.Running() {
					if !c.Sound(t.Tip) {
						c.Advance(actors.Moment)
						c.Check(c.ReportRuns(t.Tip, actors.Check(args[0]), actors.Object{"conclusion": actors.Failure, "log": c.TS.ReadFile(args[1])}))
						failed = true
					}
				}
				if !failed || len(c.Running()) > 0 {
					return nil
				}
			}
		}, ""))
	})
	define("keep", "VARIABLE PATH", func(c *Call) {
		args := c.Args(2, 2)
		var root any
		c.Check(json.Unmarshal([]byte(c.TS.ReadFile("stdout")), &root))
		c.TS.Setenv(args[0], string(must(json.Marshal(pick(root, strings.Split(args[1], "."))))))
	})
	define("json", "FILE PATH...", func(c *Call) {
		args := c.Args(2, many)
		var root any
		c.Check(json.Unmarshal([]byte(c.TS.ReadFile(args[0])), &root))
		for _, path := range args[1:] {
			c.Print("%s %s", path, must(json.Marshal(pick(root, strings.Split(path, ".")))))
		}
	})
}

// pick follows keys and indexes into decoded JSON. A star goes into every item of a list.
func pick(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	if object, ok := value.(map[string]any); ok {
		return pick(object[path[0]], path[1:])
	}
	list, _ := value.([]any)
	if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(list) {
		return pick(list[i], path[1:])
	}
	if path[0] != "*" || list == nil {
		return nil
	}
	all := []any{}
	for _, item := range list {
		all = append(all, pick(item, path[1:]))
	}
	return all
}
