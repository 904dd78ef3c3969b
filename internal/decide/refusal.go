package decide

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file says what follows from GitHub's refusal to land a trial that has passed. A refusal that may pass in a
// moment is slept through. After any other the trial is kept and tried again, so that CI need not run twice.
// GitHub gives all refusals one status, so only its words tell them apart.

// notMergeable is the answer while GitHub works out whether a pull request can merge, and to some merges that work.
const notMergeable = "Pull Request is not mergeable"

var (
	passingFault  = regexp.MustCompile(`(?i)` + notMergeable + `|base branch was modified`)
	awaitedStatus = regexp.MustCompile(`(?i)required status checks? (".*" )?((is|are) |have not succeeded: \d+ )` +
		`(expected|pending|in progress|queued)`)
	// otherRule matches what no new status would cure.
	otherRule = regexp.MustCompile(`(?i)\b(must|cannot|failing|errored|not set by|not allowed|not authorized|` +
		`approving review|waiting on)\b`)
	quoted   = regexp.MustCompile(`"[^"]*"`)
	baseRule = regexp.MustCompile(`(?i)protected ref|\slocked\b|not authorized|not accessible|merge method|` +
		`not allowed on this repository|merge queue|must not contain merge commits`)
	// aboutCommit matches the refusals of a push that one member's commits can cause. So can a missing signature.
	aboutCommit = regexp.MustCompile(`(?i)commit message|email address`)
)

// unquoted leaves out the names of checks, which can be anything.
func unquoted(words string) string { return quoted.ReplaceAllString(words, "") }

// aboutBase reports whether every pull request would meet a refusal.
func aboutBase(b stored.Backoff) bool { return baseRule.MatchString(unquoted(b.Note)) }

// sleeps are the waits between the tries of one push or one merge.
var sleeps = []time.Duration{
	time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second, 15 * time.Second, 20 * time.Second,
}

const (
	// statusCounts is how old a status must be for GitHub to have counted it for certain.
	statusCounts = 5 * time.Minute
	// A refused landing is tried again after these waits. The longest is more than any run stays for.
	firstRetry, longestRetry = 2 * time.Minute, time.Hour
	// sharedRefusals is how many refusals that one member may have caused the whole batch waits out.
	sharedRefusals = 2
)

// refusal is GitHub's answer to one try of a landing.
type refusal struct {
	Words   string
	At      time.Time
	Slept   int            // how often this push or merge has been slept on
	Earlier stored.Backoff // what this trial's landing met in an earlier cycle
	Signals []queue.Signal // on the commit that the rules look at
}

// sleep is how long to wait before the next try, or 0 if waiting a moment will not help.
func (r refusal) sleep() time.Duration {
	known := strings.TrimSuffix(r.Earlier.Note, "…")
	lasted := known != "" && strings.HasPrefix(strings.TrimSpace(r.Words), strings.TrimSpace(known))
	fresh := slices.ContainsFunc(r.Signals, func(s queue.Signal) bool { return r.At.Sub(s.At) < statusCounts })
	late := fresh && awaitedStatus.MatchString(r.Words) && !otherRule.MatchString(unquoted(r.Words))
	passing := late || passingFault.MatchString(r.Words) || queue.WorkflowTimeout(r.Words)
	if r.Slept < len(sleeps) && (!lasted && passing || late && r.awaitsNewStatus()) {
		return sleeps[r.Slept]
	}
	return 0
}

// awaitsNewStatus reports whether GitHub may wait for one that has turned green since the earlier refusal. The queue's
// own does so anew for each try, so the same words do not show that waiting is useless.
func (r refusal) awaitsNewStatus() bool {
	named := quoted.FindAllString(r.Words, -1)
	return slices.ContainsFunc(r.Signals, func(s queue.Signal) bool {
		names := func(name string) bool { return strings.EqualFold(name, `"`+s.Name+`"`) }
		return s.Outcome == queue.OutcomeSuccess && s.At.After(r.Earlier.At) &&
			(len(named) == 0 || slices.ContainsFunc(named, names))
	})
}

// sleepOn has the cycle wait before it tries again, if that may help. n is the member that was being merged, if any.
func (f *Facts) sleepOn(r refusal, id queue.TrialID, n queue.Number, err error) (sleeps bool) {
	pause := r.sleep()
	if pause == 0 {
		return false
	}
	if r.Slept == 0 {
		f.log(queue.LogEntry{Kind: queue.WillRetry, Detail: err.Error()})
	}
	sleep := queue.Sleep{For: pause, Trial: id, Pull: n}
	delete(f.tried, keyOf(sleep)) // another push may have slept as long
	f.addFollowUp(sleep)
	return true
}

// mergeRefusal is the last refusal of a member's merge since a trial started, if there was one.
func (f *Facts) mergeRefusal(pr queue.PullRequest, since time.Time) stored.Backoff {
	if backoff := f.backoff(pr); backoff.Kind == queue.LandingRefused && !backoff.At.Before(since) {
		return backoff
	}
	return stored.Backoff{}
}

// refuseMerge starts a member's wait. Its status holds that, so that it applies to every trial that has the member.
func (f *Facts) refuseMerge(n queue.Number, started time.Time, words string, at time.Time) {
	pr := *f.Repo.Pulls[n]
	earlier := f.mergeRefusal(pr, time.Time{})
	backoff := earlier.Again(queue.LandingRefused, strings.TrimSpace(words), at, firstRetry, longestRetry)
	if earlier.Count > 0 && earlier.At.Before(started) { // each try now costs a run of CI
		backoff.Count = max(backoff.Count, sharedRefusals+1)
		backoff.Until = at.Add(queue.Doubled(firstWait, backoff.Count-sharedRefusals-1, longestWait))
	}
	f.backoffs[n] = backoff
	f.addFollowUp(Judge(f).storeBackoff(n))
}

// storeBackoff writes the backoff that this cycle has given a pull request, ahead of all that goes by it.
func (s *State) storeBackoff(n queue.Number) queue.SetStatus {
	return queue.SetStatus{Commit: s.Verdict(n).Pull.Head, Status: s.headStatus(*s.Verdict(n)), Optional: true}
}

// remembered reports whether the next run will know of a pull request's backoff. Without that it would never grow.
func (f *Facts) remembered(pr queue.PullRequest) bool {
	return f.storedBackoff(pr).At.Unix() == f.backoff(pr).At.Unix()
}

// holdRefusedLandings keeps the passed trials that GitHub would not land, and sets aside the members that wait for
// them. The rest of the queue goes on.
func (s *State) holdRefusedLandings() {
	waiting := map[queue.Number]queue.Obstacle{}
	for _, b := range s.Branches {
		if b.Flaw == nil && s.Served {
			s.holdRefusedPush(b, waiting)
			s.holdRefusedMerge(b, waiting)
		}
	}
	for _, v := range s.Verdicts {
		if v.State != queue.Waiting {
			continue
		}
		if backoff := s.mergeRefusal(v.Pull, time.Time{}); backoff.Holds(s.Now, v.Admitted) {
			waiting[v.Pull.Number] = backoff.Obstacle(v.Pull.Number)
		}
	}
	for _, b := range s.Branches {
		if _, held := s.held[b.id]; len(s.held) > 0 && !held && b.Flaw == nil {
			s.keepBehindRefused(b, waiting)
		}
	}
	for n, obstacle := range waiting {
		setAside(s.Verdict(n), obstacle)
	}
}

// holdRefusedPush is for a fast-forward, whose refusal names no member. If it goes on, and one member's commits may be
// the cause, each is tested alone.
func (s *State) holdRefusedPush(b *TrialBranch, waiting map[queue.Number]queue.Obstacle) {
	marker := b.marker()
	if marker.State != stored.Refused {
		return
	}
	t, backoff := s.judgeTrial(b), marker.Backoff
	members := t.Pending()
	if !t.Landable || !s.holdsAll(backoff, members) {
		return
	}
	s.held[t.ID] = backoff
	unsigned := s.Run.Signs && t.Method == queue.Merge && strings.Contains(backoff.Note, "signatures")
	apart := len(members) > 1 && backoff.Count > sharedRefusals && (unsigned || aboutCommit.MatchString(backoff.Note))
	for i, n := range members {
		if !apart {
			waiting[n] = backoff.Obstacle(n)
		} else if i > 0 {
			s.apart = append(s.apart, queue.Conflict{Pull: n, With: members[:i]})
		}
	}
}

// holdRefusedMerge is for a landing through the API. The members behind the refused one wait with it for a few minutes,
// and then go on without it, unless they would only be refused too.
func (s *State) holdRefusedMerge(b *TrialBranch, waiting map[queue.Number]queue.Obstacle) {
	members, _ := s.unlanded(b.record)
	if len(members) == 0 || s.Verdict(members[0].Pull) == nil {
		return
	}
	first := s.Verdict(members[0].Pull)
	backoff := s.mergeRefusal(first.Pull, time.Time{})
	if !backoff.Holds(s.Now, first.Admitted) {
		return
	}
	if t := s.judgeTrial(b); !t.Landable || t.State != queue.Passed {
		return
	}
	s.held[b.id] = backoff
	shared := aboutBase(backoff) || holdsThoseBehind(backoff) && s.remembered(first.Pull)
	for _, n := range numbers(members[1:]) {
		if shared && backoff.Holds(s.Now, s.Verdict(n).Admitted) {
			obstacle := backoff.Obstacle(n)
			obstacle.With = []queue.Number{first.Pull.Number}
			waiting[n] = obstacle
		}
	}
}

// holdsAll reports whether a wait is still on, and none of the members has been queued anew, as by /retry.
func (s *State) holdsAll(backoff stored.Backoff, members []queue.Number) bool {
	return !slices.ContainsFunc(members, func(n queue.Number) bool {
		return !backoff.Holds(s.Now, s.Verdict(n).Admitted)
	})
}

// holdsThoseBehind reports whether what was tested behind a refused landing waits with it. It does for a few minutes,
// and for longer if it would only be refused too.
func holdsThoseBehind(backoff stored.Backoff) bool {
	return backoff.Count <= sharedRefusals || aboutBase(backoff)
}

// keepBehindRefused lets the CI of a trial go on that is stacked on a refused one, and keeps its pass.
func (s *State) keepBehindRefused(b *TrialBranch, waiting map[queue.Number]queue.Obstacle) {
	t := s.judgeTrial(b)
	if !t.Landable {
		return
	}
	members := t.Pending()
	for _, stem := range s.Branches {
		backoff, held := s.held[stem.id]
		restsOnStem := slices.ContainsFunc(t.Members, func(m queue.Member) bool { return m.Commit == stem.Lands() })
		_, firstWaits := waiting[members[0]]
		if !held || !restsOnStem || !firstWaits || !holdsThoseBehind(backoff) || !s.holdsAll(backoff, members) {
			continue
		}
		s.kept[t.ID] = true
		for _, n := range members {
			if _, waits := waiting[n]; !waits && t.State == queue.Passed {
				obstacle := backoff.Obstacle(n)
				obstacle.With = members[:1]
				waiting[n] = obstacle
			}
		}
		return
	}
}

// retryRefused says when what GitHub refused is due again, since no event will start a run for it.
func (s *State) retryRefused(step *Step) {
	for _, b := range s.Branches {
		if _, held := s.held[b.id]; held && b.marker().State == stored.Refused {
			step.dueAt(b.marker().Backoff.Until)
		}
	}
	for _, v := range s.Verdicts {
		backoff := s.backoff(v.Pull)
		timedOut := v.State == queue.SetAside && backoff.Kind == queue.PushRefused && queue.WorkflowTimeout(backoff.Note)
		if timedOut && backoff.Holds(s.Now, v.Admitted) && s.remembered(v.Pull) {
			step.dueAt(backoff.Until)
		}
	}
	for _, v := range queue.Filter(s.Verdicts, landingRefused) {
		if backoff := s.mergeRefusal(v.Pull, time.Time{}); backoff.Holds(s.Now, v.Admitted) && s.remembered(v.Pull) {
			step.dueAt(backoff.Until)
			if _, justNow := s.backoffs[v.Pull.Number]; justNow { // it may have changed, which would free the others
				step.wakeAt(s.Now)
			}
		}
	}
}
