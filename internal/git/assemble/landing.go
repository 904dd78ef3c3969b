package assemble

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// maxLandedHeads is how many of the newest squashed or rebased heads are fetched, to see whether a pull
// request shares some of their commits. An older one counts only if the pull request holds all of it.
const maxLandedHeads = 500

// landing is a commit on the line that is said to have brought a head's change. A squash or a rebase does not
// bring the head's commits. The queue marks its own with a trailer; GitHub's are known by their subject or author.
type landing struct {
	commit *node
	head   queue.SHA
}

// squashSubject is how GitHub's button ends the subject of a squash.
var squashSubject = regexp.MustCompile(`\(#(\d+)\)\s*$`)

// read notes what a commit with one parent says of where it came from.
func (g *graph) read(ctx context.Context, n *node) error {
	if n.author != "" || len(n.parents) != 1 {
		return nil
	}
	commit, err := g.repo.ReadCommit(ctx, n.sha)
	if err != nil {
		return err
	}
	title, _, _ := strings.Cut(commit.Message, "\n")
	n.author, n.subject = commit.Author, title
	_, n.landed, n.marked = stored.LandedPull(commit.Message)
	if m := squashSubject.FindStringSubmatch(title); m != nil && !n.marked {
		number, _ := strconv.Atoi(m[1])
		n.squashOf = queue.Number(number)
	}
	return nil
}

// listRefs gives the refs of all pull requests and trials, as the remote last listed them.
func (g *graph) listRefs(ctx context.Context) (_ *git.Listing, err error) {
	if g.refs == nil {
		g.refs, err = g.repo.ListRefs(ctx, string(queue.Branch(stored.BranchPrefix).Ref()), stored.ExactPrefix,
			stored.OwedPrefix)
	}
	return g.refs, err
}

// span gives the oldest and the newest place at which the ancestry of an edge meets the line.
func (g *graph) span(edge []*node) (oldest, newest int) {
	oldest = len(g.line)
	_, met := walk(edge, g.onLine)
	for _, n := range met {
		oldest, newest = min(oldest, n.entry), max(newest, n.entry)
	}
	return oldest, newest
}

// landings lists those after a place on the line, newest first. It fetches no commit.
func (g *graph) landings(ctx context.Context, after int) ([]landing, error) {
	var found []landing
	for _, n := range slices.Backward(g.line[after:]) {
		if err := g.read(ctx, n); err != nil {
			return nil, err
		}
		if n.squashOf != 0 {
			refs, err := g.listRefs(ctx)
			if err != nil {
				return nil, err
			}
			n.landed, n.squashOf = refs.Pulls[n.squashOf], 0
		}
		if n.landed != "" {
			found = append(found, landing{n, n.landed})
		}
	}
	return found, nil
}

// loadLandings fetches, all at once, the landed heads that any of these heads could share commits with.
func (g *graph) loadLandings(ctx context.Context, heads []queue.SHA) ([]landing, error) {
	var starts []*node
	for _, head := range heads {
		if n := g.nodes[head]; n != nil && !held(n) {
			starts = append(starts, n)
		}
	}
	_, edge := walk(starts, held)
	oldest, _ := g.span(edge)
	landings, err := g.landings(ctx, oldest)
	if err != nil {
		return nil, err
	}
	var wanted []queue.SHA
	for _, l := range landings[:min(len(landings), maxLandedHeads)] {
		if !g.gone[l.head] {
			wanted = append(wanted, l.head)
		}
	}
	listed := g.refs
	if err := g.load(ctx, wanted); err != nil {
		return nil, err
	}
	g.refs = listed // the line has not grown
	for _, head := range wanted {
		g.gone[head] = g.nodes[head] == nil
	}
	return landings, nil
}

// overlap is a landing, and those of its commits that another head holds too.
type overlap struct {
	landing
	commits   []*node
	rewritten bool // the landed head has them under other ids, and perhaps with other changes
}

// overlaps lists, newest first, the landings that copied some of a head's commits.
func (g *graph) overlaps(ctx context.Context, head queue.SHA, lacked []*node) ([]overlap, error) {
	landings, err := g.loadLandings(ctx, []queue.SHA{head})
	return g.sharing(landings, lacked), err
}

// mergedLinks lists the links that GitHub has squashed or rebased, with the commits that a head holds of them.
func (g *graph) mergedLinks(ctx context.Context, links []queue.Link, lacked []*node) ([]overlap, error) {
	var landings []landing
	for _, link := range links {
		if n := g.nodes[link.MergedAs]; n != nil && g.onLine(n) && len(n.parents) == 1 && !n.marked {
			landings = append(landings, landing{n, link.Heads[0]})
		}
	}
	listed := g.refs
	err := g.load(ctx, queue.Map(landings, func(l landing) queue.SHA { return l.head }))
	g.refs = listed // the line has not grown
	return g.sharing(landings, lacked), err
}

// sharing keeps the landings whose loaded heads hold some of these commits.
func (g *graph) sharing(landings []landing, lacked []*node) (found []overlap) {
	ours := make(map[*node]bool, len(lacked))
	for _, n := range lacked {
		ours[n] = true
	}
	for i, l := range landings {
		landed := g.nodes[l.head]
		if landed == nil || i >= maxLandedHeads && !ours[landed] {
			continue
		}
		theirs, _ := walk([]*node{landed}, held)
		if shared := slices.DeleteFunc(theirs, func(n *node) bool { return !ours[n] }); len(shared) > 0 {
			found = append(found, overlap{landing: l, commits: shared})
		}
	}
	return found
}
