package graph

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// busyWorld has something of every type in the schema.
func busyWorld(t *testing.T) *forge.World {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	check(exec.Command("git", "init", "-q", "--bare", "-b", "main", dir).Run())
	store, err := gitstore.Open(dir)
	check(err)
	t.Cleanup(store.Close)
	w := forge.New(store, "owner", "repo", time.Time{})
	owner, bot := w.Token("owner"), w.User("app[bot]")
	push := func(branch, old, parent, name string) string {
		sha, err := w.Commit(owner.User, parent, name, map[string]*string{".github/workflows/ci.yml": new("on: push\njobs: {a: {}}"), name: &name})
		check(err)
		w.Push(owner, w.Main, []forge.Update{{Ref: forge.Heads + branch, Old: old, New: sha}}, false)
		return sha
	}
	base := push("main", gitstore.Zero, "", "file")
	push("other", gitstore.Zero, base, "other")
	head := push("one", gitstore.Zero, base, "one")
	p, err := w.OpenPull(owner.User, "One", "", "one", "other", true)
	check(err)
	head = push("one", head, base, "again")
	check(w.Retarget(bot, p, "main"))
	check(w.AddStatus(bot, &forge.Status{SHA: head, State: "success", Context: "x"}))
	for _, run := range w.Runs {
		check(w.ReportRun(run, forge.Report{Jobs: []forge.Job{{Name: "a", Steps: []forge.Step{{Name: "Test"}}}}}))
	}
	issue, err := w.OpenIssue(bot, "Two", "", nil)
	check(err)
	for _, i := range []*forge.Issue{p, issue} {
		_, err = w.AddComment(bot, i, "Hello")
		check(err)
		check(w.SetLabels(bot, i, []string{"y"}, true))
		check(w.SetLabels(bot, i, []string{"x"}, true))
		check(w.Edit(bot, i, new("Renamed"), new("Edited")))
		check(w.SetState(bot, i, "closed", ""))
		check(w.SetState(bot, i, "open", ""))
	}
	for _, on := range []bool{true, false, true} {
		check(w.Link(bot, p, issue, on))
		w.Assign(bot, p, owner.User, on)
		w.RequestReview(bot, p, w.User("bob"), on)
		w.SetDraft(bot, p, !on)
	}
	w.RequestTeam(bot, p, &forge.Team{ID: 7, Slug: "dba"}, true)
	review, err := w.AddReview(bot, p, "APPROVE", "", "")
	check(err)
	w.StartThread(review, "one", "Why?")
	check(w.Dismiss(bot, review, "Outdated."))
	w.Milestones, w.Protection["main"] = []*forge.Milestone{{Title: "v1", State: "open"}}, &forge.Protection{EnforceAdmins: true}
	for _, i := range []*forge.Issue{p, issue} {
		w.SetMilestone(bot, i, w.Milestones[0])
		w.SetMilestone(bot, i, nil)
	}
	_, err = w.Merge(owner, p, forge.MergeRequest{})
	check(err)
	push("two", gitstore.Zero, w.Tip("other"), "two")
	for _, pair := range [][2]string{{"other", "main"}, {"two", "other"}} {
		_, err = w.OpenPull(owner.User, "Stacked", "", pair[0], pair[1], false)
		check(err)
	}
	_, err = w.CreateStack(bot, []int{3, 4})
	check(err)
	rules := &forge.Ruleset{Name: "All", Target: "branch", Enforcement: "active"}
	rules.Rules = []forge.Rule{{Type: "deletion"}}
	rules.Conditions.RefName.Include = []string{"~ALL"}
	check(w.SaveRuleset(bot, rules))
	return w
}

func TestEveryFieldResolves(t *testing.T) {
	w := busyWorld(t)
	r := &run{World: w, op: &Operation{schema: Schema()}, token: w.Token("owner")}
	samples := args{
		"owner": "owner", "qualifiedName": "main", "refPrefix": "refs/heads/", "expression": "main:file", "path": "file", "headRef": "one", "number": 1,
	}
	visits := map[string]int{}
	queue := []*object{r.query(), signature(&gitstore.Commit{Signature: "BEGIN SSH SIGNATURE"})}
	for kind := range strings.FieldsSeq(`AutomaticBaseChangeSucceeded AutomaticBaseChangeFailed BaseRefDeleted
		BaseRefForcePushed HeadRefDeleted HeadRefRestored AutoMergeEnabled AutoSquashEnabled AutoRebaseEnabled
		AutoMergeDisabled AddedToStack RemovedFromStack`) {
		queue = append(queue, r.item(&forge.Item{Type: kind + "Event", Stack: w.Stacks[0]}))
	}
	queue = append(queue, r.stack(w.Stacks[0]), r.autoMergeRequest(&forge.AutoMerge{By: r.token}))
	for ; len(queue) > 0; queue = queue[1:] {
		o := queue[0]
		if o == nil || visits[o.kind] > 30 {
			continue
		}
		visits[o.kind]++
		for _, f := range Schema().Types[o.kind].Fields {
			samples["name"] = map[bool]string{true: "repo", false: "x"}[o.kind == "Query"]
			switch value := o.resolve(f.Name, samples).(type) {
			case *Problem:
				if value == unresolved && f.Name[0] != '_' {
					t.Fatalf("%s.%s has no resolver", o.kind, f.Name)
				}
			case *object:
				queue = append(queue, value)
			case []*object:
				queue = append(queue, value...)
			}
		}
	}
	for _, f := range Schema().Mutation.Fields {
		visits[f.Type.Name()]++ // the payloads are one object under several names
	}
	for name, def := range Schema().Types {
		if def.Kind == ast.Object && !def.BuiltIn && def != Schema().Mutation && visits[name] == 0 {
			t.Errorf("no %s was reached", name)
		}
	}
}
