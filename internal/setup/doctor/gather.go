package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Options say what to examine: a checkout, a repository or both.
type Options struct {
	Checkout *Checkout      // nil to read the default branch
	Client   *github.Client // nil to examine the checkout alone
	InAction bool
	Config   string            // a local file, read in place of the repository's
	Base     queue.Branch      // empty for every base
	Inputs   map[string]string // workflows, checks and after-merge; they win over those of the queue's step
	// CheckTemplate judges a commit-message.
	CheckTemplate func(string) error
}

// maxBases bounds the requests: each base takes about seven.
const maxBases = 10

// Gather reads the facts. Where the token may not read on, it keeps those that it has, since they may show why.
func Gather(ctx context.Context, o Options) (*Facts, error) {
	f := &Facts{ConfigName: config.Path, Identity: GitHubToken}
	err := f.gather(ctx, o)
	if queue.Refused(err, http.StatusForbidden) && f.Remote != nil {
		f.Refusal, err = err, nil
	}
	return f, err
}

func (f *Facts) gather(ctx context.Context, o Options) (err error) {
	if o.Client != nil {
		settings, err := o.Client.Settings(ctx)
		if err != nil {
			return err
		}
		f.Repository, f.DefaultBranch = o.Client.Repository(), settings.DefaultBranch
		f.Remote = &Remote{Settings: settings, Enterprise: o.Client.Enterprise()}
		if f.Remote.Granted, err = o.Client.Granted(); err != nil {
			return err
		}
	}
	if err := f.readFiles(ctx, o); err != nil {
		return err
	}
	var view github.Overview
	if o.Client != nil {
		if view, err = o.Client.Overview(ctx, config.Path, stored.BranchPrefix); err != nil {
			return err
		}
	}
	if o.Checkout != nil {
		view.Config = o.Checkout.Config
	}
	f.Config, f.ConfigFault = f.readConfig(o, view.Config)
	if o.Client == nil || f.Config == nil { // a fault in the config is a finding
		return nil
	}
	if err := f.readRemote(ctx, o, view.Viewer); err != nil {
		return err
	}
	return f.readBases(ctx, o, view)
}

// readFiles reads the workflows, and finds the queue among them.
func (f *Facts) readFiles(ctx context.Context, o Options) (err error) {
	var base Base
	if o.Checkout != nil {
		f.Source, f.DefaultBranch = "this checkout", cmp.Or(f.DefaultBranch, o.Checkout.DefaultBranch)
		base.Files, err = o.Checkout.Files()
	} else {
		f.Source = fmt.Sprintf("the branch %s of %s", f.DefaultBranch, f.Repository)
		base.texts, err = readWorkflows(ctx, o.Client, f.DefaultBranch)
		base.Files = actions.Parse(base.texts)
	}
	if err != nil {
		return err
	}
	if steps := base.Files.QueueSteps(); len(steps) > 0 {
		f.Runner, f.Identity = &steps[0], identityOf(&steps[0])
	}
	base.Branch = cmp.Or(o.Base, queue.Branch(f.input("base")), f.DefaultBranch)
	f.Bases = []Base{base}
	return nil
}

// input is what the queue's step gives, where that is plain text.
func (f *Facts) input(name string) string {
	if f.Runner == nil {
		return ""
	}
	return f.Runner.Literal(name)
}

func (f *Facts) readConfig(o Options, data []byte) (*config.File, error) {
	var err error
	if local := o.Config; local != "" || f.input("config") != "" {
		if local == "" && o.Checkout != nil {
			local = o.Checkout.path(f.input("config"))
		}
		f.ConfigName = cmp.Or(o.Config, f.input("config"))
		if data, err = os.ReadFile(cmp.Or(local, f.ConfigName)); err != nil {
			return nil, err
		}
	}
	file, err := config.Parse(f.ConfigName, data)
	if err == nil && o.CheckTemplate != nil {
		err = file.CheckTemplates(o.CheckTemplate)
	}
	if err != nil {
		return nil, err
	}
	for _, key := range config.InputKeys {
		if err := file.Override(key, cmp.Or(o.Inputs[key], f.input(key))); err != nil {
			f.ConfigName = "the input " + key
			return nil, err
		}
	}
	return file, nil
}

func readWorkflows(ctx context.Context, c *github.Client, branch queue.Branch) (map[string][]byte, error) {
	texts, err := c.Folder(ctx, branch, actions.Folder)
	maps.DeleteFunc(texts, func(name string, _ []byte) bool { return !actions.IsFile(name) })
	return texts, err
}

func (f *Facts) readRemote(ctx context.Context, o Options, viewer queue.Login) (err error) {
	c, r := o.Client, f.Remote
	held := OtherToken
	if viewer.Is(queue.ActionsBot) {
		held = GitHubToken
	} else if viewer.Bot() || r.Granted != nil {
		held = App
	}
	if f.Runner == nil && (o.InAction || held != OtherToken) {
		f.Identity = held
	}
	// Outside an Action, a person's token is most likely that of whoever sets the queue up.
	r.AsQueue = held == f.Identity && (held != OtherToken || o.InAction) || held == App && f.Identity == OtherToken
	if r.States, err = c.WorkflowStates(ctx); err != nil {
		return err
	}
	if r.Private && f.Identity != GitHubToken {
		if r.FreePlan, err = c.FreePlan(ctx, f.DefaultBranch); err != nil {
			return err
		}
	}
	if r.Branches, err = c.BranchNames(ctx); err != nil {
		return err
	}
	r.SeenOnPulls, err = seenOnPulls(ctx, c)
	return err
}

func (f *Facts) readBases(ctx context.Context, o Options, view github.Overview) (err error) {
	if o.Base == "" && f.input("base") == "" {
		for _, branch := range slices.Backward(f.Remote.Branches) { // of release branches, the newest sort last
			if branch != f.DefaultBranch && f.Config.Serves(branch) {
				f.Bases = append(f.Bases, Base{Branch: branch})
			}
		}
		f.Bases, f.Unread = f.Bases[:min(len(f.Bases), maxBases)], max(0, len(f.Bases)-maxBases)
	}
	for i := range f.Bases {
		if err := f.Bases[i].read(ctx, o.Client, view); err != nil {
			return err
		}
	}
	return nil
}

func (b *Base) read(ctx context.Context, c *github.Client, view github.Overview) error {
	base, err := c.Base(ctx, b.Branch, "")
	if err != nil {
		return err
	} else if len(base.Line) == 0 {
		return fmt.Errorf("%s has no branch %s", c.Repository(), b.Branch)
	}
	if b.Branch != view.DefaultBranch {
		if b.texts, err = readWorkflows(ctx, c, b.Branch); err != nil {
			return err
		}
	}
	if b.texts != nil {
		b.Files, err = actions.Read(b.texts, func(paths []string) (map[string][]byte, error) {
			texts, _, err := c.Texts(ctx, base.Line[0].SHA, paths)
			return texts, err
		})
		if err != nil {
			return err
		}
	}
	if b.Protections, err = c.Protections(ctx, b.Branch); err != nil {
		return err
	}
	if b.TrialRules, err = c.Rulesets(ctx, stored.BranchName(b.Branch, 1)); err != nil {
		return err
	}
	b.SeenOnPush, err = seenOnPush(ctx, c, base, slices.Collect(maps.Values(view.Branches)))
	return err
}

// copyEnding ends the description of a status that the queue copied, which does not show where that check runs.
const copyEnding = "; copied by submit-queue"

// ReadSeen looks where checks have reported.
func ReadSeen(ctx context.Context, c *github.Client, branch queue.Branch) (seen Seen, err error) {
	base, err := c.Base(ctx, branch, "")
	if err == nil {
		seen.OnPush, err = seenOnPush(ctx, c, base, nil)
	}
	if err == nil {
		seen.OnPulls, err = seenOnPulls(ctx, c)
	}
	return seen, err
}

func seenOnPulls(ctx context.Context, c *github.Client) ([]string, error) {
	heads, err := c.RecentHeads(ctx)
	if err != nil {
		return nil, err
	}
	return seenOn(ctx, c, heads)
}

func seenOnPush(ctx context.Context, c *github.Client, base github.Base, trials []queue.Commit) ([]string, error) {
	newest := slices.Concat(base.Line[:min(len(base.Line), 5)], trials)
	return seenOn(ctx, c, queue.Map(newest[:min(len(newest), 20)], func(c queue.Commit) queue.SHA { return c.SHA }))
}

// seenOn names the statuses and check runs on some commits.
func seenOn(ctx context.Context, c *github.Client, commits []queue.SHA) ([]string, error) {
	signals, err := c.Signals(ctx, commits)
	all := slices.Concat(slices.Collect(maps.Values(signals))...)
	return checks.Seen(slices.DeleteFunc(all, func(s queue.Signal) bool {
		return s.Source == queue.FromWorkflow || stored.OwnContext(s.Name) || strings.HasSuffix(s.Text, copyEnding)
	})), err
}
