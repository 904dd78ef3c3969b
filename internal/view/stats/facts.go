package stats

import (
	"context"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// maxTrials bounds the dearest read of a report: the checks of a trial cost a third of a point.
const maxTrials = 300

// Options say whose history to read, and how its queue judges.
type Options struct {
	Base     queue.Branch
	Tip      queue.SHA
	Settings config.Settings
	Checks   checks.Options
}

// Facts are what GitHub remembers of a base.
type Facts struct {
	config.Settings
	Rules                   queue.Rules // read only if a figure turns on them
	Now, Since, TrialsSince time.Time
	Names                   []queue.Branch          // its name, and then those that it had before
	Line                    []queue.Commit          // where it has stood, and their first parents; the tip first
	Moved                   map[queue.SHA]time.Time // when it first arrived at a commit
	Trials                  []queue.Trial           // newest first; two may share a number
	Trees                   map[queue.SHA]queue.SHA // of their tips
	Pulls                   map[queue.Number]github.Sketch
}

// Read works out the history of each base. They share one reading of the activity log, and maxTrials.
func Read(ctx context.Context, client *github.Client, now time.Time, bases []Options) (map[queue.Branch]History, error) {
	created, more, err := client.Creations(ctx, Start(now))
	if err != nil || len(bases) == 0 {
		return nil, err
	}
	all := make([]Facts, len(bases))
	for i, o := range bases {
		all[i] = Facts{Settings: o.Settings, Now: now, Since: Start(now), Names: []queue.Branch{o.Base},
			Moved: map[queue.SHA]time.Time{}, Trees: map[queue.SHA]queue.SHA{}}
		if err := all[i].readLine(ctx, client, o); err != nil {
			return nil, err
		}
	}
	for _, other := range otherBases(all, created) {
		if err := readRename(ctx, client, other, all, created); err != nil {
			return nil, err
		}
	}
	branches, trialsSince := trialBranches(all, created, more)
	histories := map[queue.Branch]History{}
	for i, f := range all {
		f.TrialsSince = trialsSince
		// A rebase through the API shows only in its trial.
		if f.Landing == queue.API && f.Method == queue.Rebase && trialsSince.After(f.Since) {
			f.Since = trialsSince
		}
		if err := f.readTrials(ctx, client, bases[i].Checks, branches[i]); err != nil {
			return nil, err
		}
		if err := f.readPulls(ctx, client); err != nil {
			return nil, err
		}
		histories[bases[i].Base] = Derive(f)
	}
	return histories, nil
}

// trialBranches deals the newest trial branches out to the bases, and says from when on that is all of them.
func trialBranches(all []Facts, created []github.Move, more bool) (branches [][]github.Move, since time.Time) {
	switch {
	case !more:
		since = Start(all[0].Now)
	case len(created) > 0:
		since = created[len(created)-1].At
	default:
		since = all[0].Now
	}
	branches, count := make([][]github.Move, len(all)), 0
	for _, move := range created {
		base, _, _ := stored.ParseBranchName(branchOf(move))
		i := slices.IndexFunc(all, func(f Facts) bool { return slices.Contains(f.Names, base) })
		if i < 0 {
			continue
		}
		if count++; count > maxTrials {
			return branches, move.At.Add(time.Second)
		}
		branches[i] = append(branches[i], move)
	}
	return branches, since
}

func (f *Facts) readLine(ctx context.Context, client *github.Client, o Options) error {
	// A commit is dated when its trial starts, which can be the day before it lands.
	commits, more, err := client.Ancestors(ctx, o.Tip, f.Since.Add(-longestLanding))
	if err != nil {
		return err
	}
	if more && len(commits) > 0 && commits[len(commits)-1].At.After(f.Since) {
		f.Since = commits[len(commits)-1].At
	}
	moves, _, err := client.Moves(ctx, o.Base, f.Since.Add(-longestLanding))
	f.addMoves(moves)
	f.Line = line(commits, o.Tip, moves)
	return err
}

func (f *Facts) addMoves(moves []github.Move) {
	for _, move := range moves {
		if at, ok := f.Moved[move.After]; !ok || move.At.Before(at) {
			f.Moved[move.After] = move.At
		}
	}
}

// line follows first parents, since anyone can write the commits that pull requests bring. It starts again wherever
// the base has stood: a fast-forward to a branch that had merged the base puts the base's own past on the side.
func line(commits []queue.Commit, tip queue.SHA, moves []github.Move) (line []queue.Commit) {
	left := map[queue.SHA]queue.Commit{}
	for _, commit := range commits {
		left[commit.SHA] = commit
	}
	for _, start := range append([]github.Move{{After: tip}}, moves...) {
		for commit, ok := left[start.After]; ok; commit, ok = left[commit.Parents[0]] {
			delete(left, commit.SHA)
			if line = append(line, commit); len(commit.Parents) == 0 {
				break
			}
		}
	}
	return line
}

func (f *Facts) readTrials(ctx context.Context, client *github.Client, o checks.Options, branches []github.Move) error {
	var tips, unknown []queue.SHA
	for _, made := range branches {
		tips = append(tips, made.After)
	}
	commits, err := client.Commits(ctx, tips)
	if err != nil {
		return err
	}
	// The oldest comes first, since a deleted branch that someone restores is no new trial.
	for _, made := range slices.Backward(branches) {
		record, err := stored.ParseRecord(commits[made.After].Message)
		if _, seen := f.Trees[made.After]; seen || err != nil || stored.BranchName(record.Base, record.ID) != branchOf(made) {
			continue
		}
		// The base moves only to a tip that passed. One that it merely went through may have failed.
		f.Trials = append(f.Trials, queue.Trial{Record: record, Tip: made.After, State: queue.Passed})
		if f.Trees[made.After] = commits[made.After].Tree; !f.stoodAt(made.After) {
			unknown = append(unknown, made.After)
		}
	}
	slices.Reverse(f.Trials)
	signals, err := client.Signals(ctx, unknown)
	for i := range f.Trials {
		if t := &f.Trials[i]; !f.stoodAt(t.Tip) {
			own := checks.OnBranch(signals[t.Tip], stored.BranchName(t.Base, t.ID))
			judged := f.judge(o, *t, own)
			t.State, t.Finished, t.Results = judged.State, judged.Finished, judged.Results
			if stored.ReadTrialMarker(own).State == stored.Cancelled {
				t.State = queue.Cancelled
			}
		}
	}
	return err
}

// judge goes by the checks that are required today. A trial that was merged through the API cannot have lacked any,
// so those that it lacks have been added since.
func (f Facts) judge(o checks.Options, t queue.Trial, signals []queue.Signal) checks.Judgement {
	judged := checks.Judge(o, signals, t.Started, f.Now, f.Timeout)
	merged := func(c queue.Commit) bool { return len(t.Members) > 0 && c.Tree == t.Members[len(t.Members)-1].Tree }
	if !slices.ContainsFunc(f.Line, merged) {
		return judged
	}
	o.Required = nil
	for _, r := range judged.Results {
		if r.Outcome != queue.OutcomeMissing {
			o.Required = append(o.Required, r.Requirement)
		}
	}
	return checks.Judge(o, signals, t.Started, f.Now, f.Timeout)
}

// readPulls reads the pull requests that may have landed.
func (f *Facts) readPulls(ctx context.Context, client *github.Client) (err error) {
	var numbers []queue.Number
	trees := map[queue.SHA]bool{}
	for _, commit := range f.Line {
		if n, _, ok := stored.LandedPull(commit.Message); ok {
			numbers = append(numbers, n)
		}
		trees[commit.Tree] = true
	}
	for _, t := range f.Trials {
		for _, m := range t.Members {
			if trees[m.Tree] {
				numbers = append(numbers, m.Pull)
			}
		}
	}
	slices.Sort(numbers)
	f.Pulls, err = client.Sketches(ctx, slices.Compact(numbers), len(f.BlockMilestones) > 0)
	if err != nil || !f.needsRules() {
		return err
	}
	base, err := client.Base(ctx, f.Names[0], "")
	if err == nil {
		f.Rules, err = client.Rules(ctx, f.Names[0], base.Rules)
	}
	return err
}
