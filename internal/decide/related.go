package decide

import (
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/depend"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file decides what is read of the pull requests that others are stacked on, or depend on.

// related is what a cycle has read for that. An entry is made when it is asked for, so that nothing is asked twice.
type related struct {
	branches map[queue.Branch]queue.BranchUse
	logs     map[queue.Branch][]queue.Push
	foreign  map[queue.PullRef]*queue.PullRequest // nil for one that cannot be read
	pulls    map[queue.Number]bool                // true if GitHub has no such pull request
	aside    map[queue.Number]bool                // those of pulls that are no link, and whose own chains do not matter
	guessed  map[queue.Number]bool                // those that were read in case they are links
	people   map[queue.Login]bool
	relayed  map[queue.Number][]queue.Command
	left     int // of the pull requests that descriptions may have it read
}

// Related is the next thing to read. A cycle in which nothing is stacked or depends on anything reads none of it.
type Related struct {
	Branches, Logs []queue.Branch
	People         queue.People
	Pulls          []queue.Number
	Foreign        map[string][]queue.Number // by repository
}

// maxRepositories is how many others one description may name, since each takes a request.
const maxRepositories = 5

// NextRelated follows the chains as far as they are known, and reports whether there is more to read.
func (r *Repo) NextRelated(run *Run, trials []*TrialBranch) (next Related, more bool) {
	if r.onlyBase = run.Base; r.related.branches == nil {
		most := share(run.spare(Starting, r.Quota).Points*pullsPerPoint, queue.MaxChain, 10*queue.MaxChain)
		r.related = related{branches: map[queue.Branch]queue.BranchUse{}, logs: map[queue.Branch][]queue.Push{},
			foreign: map[queue.PullRef]*queue.PullRequest{}, pulls: map[queue.Number]bool{}, aside: map[queue.Number]bool{},
			guessed: map[queue.Number]bool{}, people: map[queue.Login]bool{}, left: most}
	}
	var wanted depend.Wanted
	known, inTrials := r.known(), membersOf(trials)
	concerned := queue.Filter(r.byNumber(), func(pr *queue.PullRequest) bool {
		return inTrials[pr.Number] || r.concerns(run, pr)
	})
	for _, pr := range concerned {
		for _, link := range known.ChainOf(pr, &wanted).Links {
			if r.related.guessed[link.Pull] {
				delete(r.related.aside, link.Pull)
			}
		}
	}
	for _, pr := range concerned {
		for _, ref := range r.declaredBy(pr) {
			r.carrier(pr, ref, &wanted)
		}
	}
	links := queue.Filter(queue.Unique(wanted.Pulls), r.unasked)
	for _, pr := range concerned {
		wanted.Pulls = append(wanted.Pulls, r.above(pr)...)
	}
	next.Branches, next.Logs = r.withLikelyBelow(wanted.Branches), queue.Unique(wanted.Logs)
	next.People = r.askAbout(run, wanted.People)
	if len(next.Branches)+len(next.Logs)+len(wanted.People) > 0 {
		return next, true
	}
	declared, foreign := r.declaredUnread(concerned)
	next.Pulls, next.Foreign = queue.Filter(queue.Unique(append(wanted.Pulls, declared...)), r.unasked), foreign
	if len(links) > 0 && len(r.related.pulls) > 0 {
		next.Pulls = r.withLikelyLinks(next.Pulls, slices.Min(links))
	}
	if more = len(next.Pulls)+len(foreign) > 0; !more {
		r.FollowChains()
	}
	return next, more
}

// NextLate is what the chains have come to need since the cycle's read: a branch's activity log once its link has merged,
// or the rights of a link's author once GitHub's stack no longer vouches for it. Without them the chain is taken to
// have broken, and those above lose their consent.
func (f *Facts) NextLate() (next Related, more bool) {
	wanted := f.lateWants()
	next = Related{Logs: queue.Unique(wanted.Logs), People: f.Repo.askAbout(f.Run, wanted.People)}
	return next, len(wanted.Logs)+len(wanted.People) > 0
}

func (f *Facts) lateWants() (wanted depend.Wanted) {
	known := f.Repo.known()
	for _, pr := range f.Repo.byNumber() {
		if pr.State == queue.PullOpen && f.Repo.concerns(f.Run, pr) {
			known.ChainOf(pr, &wanted)
		}
	}
	return wanted
}

// askAbout gives as many of the links' authors as may be looked up. None is wanted again.
func (r *Repo) askAbout(run *Run, authors []queue.Login) queue.People {
	for _, who := range authors {
		r.related.people[who.Key()] = true
	}
	return run.ration(r.Quota, queue.People{Others: authors})
}

func membersOf(trials []*TrialBranch) map[queue.Number]bool {
	var all []queue.Number
	for _, b := range trials {
		all = append(all, numbers(b.record.Members)...)
	}
	return setOf(all)
}

func (r *Repo) byNumber() []*queue.PullRequest {
	return queue.Map(slices.Sorted(maps.Keys(r.Pulls)), func(n queue.Number) *queue.PullRequest { return r.Pulls[n] })
}

func (r *Repo) unasked(n queue.Number) bool {
	_, asked := r.related.pulls[n]
	return !asked && r.Pulls[n] == nil
}

func (r *Repo) serves(base queue.Branch) bool {
	return base == r.DefaultBranch || base == r.onlyBase || r.Config.Serves(base)
}

func (r *Repo) known() depend.Known {
	bots := r.trustedBots()
	trusted := func(who queue.Login) (trusted, known bool) {
		writes, known := r.Writers[who.Key()]
		return writes || who.In(bots), known || who == "" || who.Bot() || r.related.people[who.Key()]
	}
	byQueue := func(pr *queue.PullRequest, e queue.Event) bool { return stored.Retargeted(pr, e, r.Self) }
	marked := func(c queue.Comment) bool {
		_, has := stored.ReadCommentMarker(c.Body)
		return has
	}
	return depend.Known{ByQueue: byQueue, Marked: marked, Served: r.serves, Trusted: trusted,
		Branches: r.related.branches, Logs: r.related.logs, Pulls: r.Pulls}
}

// concerns reports whether anyone has brought a pull request to the queue. One that was only read in passing has not.
func (r *Repo) concerns(run *Run, pr *queue.PullRequest) bool {
	if pr.State != queue.PullOpen {
		_, followed := r.related.pulls[pr.Number]
		return followed && !r.related.aside[pr.Number] || stored.MarkerOf(*pr).State == queue.Waiting ||
			len(command.In(*pr, false)) > 0
	}
	approved := r.autoQueues() && slices.ContainsFunc(pr.Reviews, func(r queue.Review) bool { return r.Approves })
	return r.labelled(pr) || approved || pr.AutoMerge || stored.MarkerOf(*pr).Pull != 0 ||
		slices.Contains(run.ExtraPulls, pr.Number) || len(command.In(*pr, false)) > 0
}

func (r *Repo) labelled(pr *queue.PullRequest) bool {
	return slices.ContainsFunc(r.queueLabels(), func(l queue.Label) bool { return l.In(pr.Labels) })
}

// relays lists the comments that say which /merge stack has queued an open pull request.
func (r *Repo) relays(pr *queue.PullRequest) (all []command.OwnComment) {
	if pr.State != queue.PullOpen {
		return nil
	}
	for _, c := range pr.Comments {
		mayBeOwn := c.Author.Is(r.Self) || c.Author.Bot() || c.Associated
		if m, _ := stored.ReadCommentMarker(c.Body); m.Kind == stored.RelayComment && mayBeOwn {
			all = append(all, command.OwnComment{Comment: c, Marker: m})
		}
	}
	return all
}

// above lists the pull requests that those point to.
func (r *Repo) above(pr *queue.PullRequest) []queue.Number {
	const most = 5
	all := queue.Map(r.relays(pr), func(c command.OwnComment) queue.Number { return c.Marker.Above })
	return queue.Unique(all[max(0, len(all)-most):])
}

// withLikelyLinks fills a query with the pull requests that were opened just before a link. One that has landed shows
// only by its timeline what it stood on, so a long chain would otherwise take two queries for each.
func (r *Repo) withLikelyLinks(pulls []queue.Number, lowest queue.Number) []queue.Number {
	for n := lowest - 1; n > 0 && n > lowest-pullsPerPoint && len(pulls) < pullsPerPoint; n-- {
		if r.unasked(n) && !slices.Contains(pulls, n) {
			pulls, r.related.guessed[n], r.related.aside[n] = append(pulls, n), true, true
		}
	}
	return pulls
}

// withLikelyBelow adds to some branches those that the outlines show below them, so that one query reads a whole chain.
func (r *Repo) withLikelyBelow(branches []queue.Branch) []queue.Branch {
	if len(branches) == 0 {
		return nil
	}
	bases := map[queue.Branch]queue.Branch{}
	for _, pr := range slices.Concat(r.Recent.Pulls, r.Open.Pulls) {
		if !pr.Fork {
			bases[pr.HeadBranch] = pr.Base
		}
	}
	for _, pr := range queue.Filter(r.byNumber(), func(pr *queue.PullRequest) bool { return !pr.Fork }) {
		if bases[pr.HeadBranch] = pr.Base; r.serves(pr.Base) {
			bases[pr.HeadBranch] = lastRetarget(*pr).From
		}
	}
	branches = queue.Unique(branches)
	listed := setOf(branches)
	for i := 0; i < len(branches); i++ {
		below := bases[branches[i]]
		if _, read := r.related.branches[below]; below != "" && !read && !listed[below] && !r.serves(below) {
			branches, listed[below] = append(branches, below), true
		}
	}
	return branches
}

// declaredUnread lists what descriptions depend on. Anyone can write one, so those that are queued come first, and then
// those that ask for least. One that was itself read only for that holds its dependents back whatever it depends on.
func (r *Repo) declaredUnread(concerned []*queue.PullRequest) (own []queue.Number, foreign map[string][]queue.Number) {
	named := func(pr *queue.PullRequest) []command.Reference { return command.ReadFields(pr.Body).DependsOn }
	concerned = queue.Filter(concerned, func(pr *queue.PullRequest) bool {
		return pr.State == queue.PullOpen && !r.related.aside[pr.Number] && !tooMany(named(pr), r.URL)
	})
	rank := func(pr *queue.PullRequest) int { return rankOf(r.labelled(pr))*2*queue.MaxChain + len(named(pr)) }
	slices.SortStableFunc(concerned, func(a, b *queue.PullRequest) int { return rank(a) - rank(b) })
	foreign = map[string][]queue.Number{}
	for _, pr := range concerned {
		for _, reference := range named(pr) {
			ref, sameServer := reference.On(r.URL)
			ref = r.carrier(pr, ref, &depend.Wanted{})
			switch _, asked := r.related.foreign[ref]; {
			case !sameServer, r.related.left <= 0:
			case ref.Repository == "" && r.unasked(ref.Number):
				own, r.related.left, r.related.aside[ref.Number] = append(own, ref.Number), r.related.left-1, true
			case ref.Repository != "" && !asked && (r.labelled(pr) || len(foreign) < maxRepositories):
				r.related.foreign[ref], r.related.left = nil, r.related.left-1
				foreign[ref.Repository] = append(foreign[ref.Repository], ref.Number)
			}
		}
	}
	return own, foreign
}

// declaredBy lists what an open pull request's description depends on.
func (r *Repo) declaredBy(pr *queue.PullRequest) []queue.PullRef {
	if pr == nil || pr.State != queue.PullOpen {
		return nil
	}
	return queue.Map(command.ReadFields(pr.Body).DependsOn, func(reference command.Reference) queue.PullRef {
		ref, _ := reference.On(r.URL)
		return ref
	})
}

// carrier is the pull request with which a dependency of another reaches a base that has a queue.
func (r *Repo) carrier(of *queue.PullRequest, ref queue.PullRef, wanted *depend.Wanted) queue.PullRef {
	if other := r.Pulls[ref.Number]; ref.Repository == "" && other != nil && other.State == queue.PullMerged {
		ref.Number = r.known().Carrier(other, of, wanted)
	}
	return ref
}

// tooMany reports whether a description names more than the queue reads.
func tooMany(named []command.Reference, repoURL string) bool {
	repositories := map[string]bool{"": true}
	for _, reference := range named {
		ref, _ := reference.On(repoURL)
		repositories[ref.Repository] = true
	}
	return len(named) > queue.MaxChain || len(repositories) > maxRepositories+1
}

// TakeBranches takes what GitHub says of branches.
func (r *Repo) TakeBranches(uses map[queue.Branch]queue.BranchUse) {
	maps.Copy(r.related.branches, uses)
}

// TakeLog takes the pushes to one.
func (r *Repo) TakeLog(branch queue.Branch, pushes []queue.Push) { r.related.logs[branch] = pushes }

// TakeForeign takes the pull requests of another repository.
func (r *Repo) TakeForeign(repository string, pulls map[queue.Number]queue.PullRequest) {
	for n, pr := range pulls {
		r.related.foreign[queue.PullRef{Repository: repository, Number: n}] = &pr
	}
}

// TakeRelated takes those of this one that were asked for.
func (r *Repo) TakeRelated(asked []queue.Number, found queue.Reading) {
	maps.Copy(r.Pulls, found.Pulls)
	for _, n := range asked {
		r.related.pulls[n] = found.Pulls[n] == nil && found.Unreadable[n] == nil
	}
}
