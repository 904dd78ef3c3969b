package decide

import (
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// This file writes the one comment that is edited in place, and the notes that its marker keeps.

// putComment brings the status comment up to date. It is nothing if the comment says that already.
func (s *State) putComment(
	v queue.Verdict, words string, notes ...func(*stored.Notes),
) (put []queue.Effect, exists bool) {
	n := v.Pull.Number
	old, exists := s.inputs[n].Gate.OwnComment(stored.StatusComment)
	marker := old.Marker
	if marker.Kind, marker.Head, marker.Branch, marker.Trunk = stored.StatusComment, "", "", ""; v.State == queue.Merged {
		marker.Head, marker.Branch, marker.Tidy = v.Pull.Head, v.Pull.Base, s.tidyNote(v, marker.Tidy)
		if v.Pull.Trunk() != v.Pull.Base {
			marker.Trunk = v.Pull.Trunk()
		}
	} else {
		marker.Tidy = ""
	}
	closedSince := !s.inputs[n].Gate.LastEvent(queue.WasClosed, "").At.Before(queue.Latest(old.At, old.Edited)) ||
		old.Marker.Tidy == stored.TidyDone && s.landsCopies() // which is noted after the closing
	if v.State == queue.Merged || v.Pull.State != queue.PullOpen {
		marker.Outgrew = time.Time{}
	} else if old.Marker.Outgrown(v.Pull) && !closedSince {
		marker.Outgrew = s.Now
	}
	added := s.inputs[n].Gate.LastEvent(queue.Labeled, v.Label).At
	if v.Label.In(v.Pull.Labels) && v.State != queue.Unconsented && marker.Lapsed.Equal(added) {
		marker.Noted = time.Time{} // the label stays after all, so whoever takes it off now means a stop
	}
	marker.Backoff, marker.Shared = stored.Backoff{}, ""
	if backoff := s.backoff(v.Pull); backoff.Count > 0 && (old.Marker.Shared == v.Pull.Head || s.sharesHead(v.Pull)) {
		marker.Backoff, marker.Shared = backoff, v.Pull.Head
	}
	for _, note := range notes {
		note(&marker.Notes)
	}
	if said := strings.TrimSpace(old.Body); saysAlready(said, marker.On(words)) ||
		saysAlready(said, marker.On(mentionsIn(said)+words)) {
		return nil, true
	}
	// These are worth no write of their own.
	marker.Stall = s.stallNote(v, marker.Stall)
	marker.Queued = v.State.InQueue() || v.State == queue.SetAside || v.State == queue.Ejected || onlyWaits(v)
	if exists {
		return []queue.Effect{queue.EditComment{Pull: n, ID: old.ID, Body: marker.On(words)}}, true
	}
	notice, due := s.notices()[n]
	if !due {
		return []queue.Effect{queue.PostComment{Pull: n, Body: marker.On(words)}}, false
	}
	marker.Notice = notice.Notice
	return []queue.Effect{queue.PostComment{Pull: n, Body: marker.On(wording.Mentions(notice.to) + words)},
		did(queue.DidNotify, n, notice.Cause)}, false
}

// saysAlready reports whether a comment needs no edit. It may quote in full a reason that a status had to cut short.
func saysAlready(said, words string) bool {
	before, after, cut := strings.Cut(words, "…`")
	return said == words || cut && strings.HasPrefix(said, before) && strings.HasSuffix(said, "`"+after)
}

// sharesHead reports whether another open pull request has the same head, as one fix for two bases does.
func (f *Facts) sharesHead(pr queue.PullRequest) bool {
	for _, other := range f.Repo.Pulls {
		if other.Head == pr.Head && other.Number != pr.Number && other.State == queue.PullOpen {
			return true
		}
	}
	return false
}

// mentionsIn gives those with which a comment's text opens. They stay until there is another reason to edit it.
func mentionsIn(body string) string {
	_, words, _ := strings.Cut(body, "\n")
	mentions, _, _ := strings.Cut(words, "**")
	if !strings.HasPrefix(mentions, "@") {
		return ""
	}
	return mentions
}

// putNote writes a note, and with it what there is to say.
func (s *State) putNote(v queue.Verdict, note func(*stored.Notes)) []queue.Effect {
	put, _ := s.putComment(v, wording.Comment(s.Repo.URL, s.view(), v), note)
	return put
}

// putMerged is the last word on one that has landed. Once said, only its notes change.
func (s *State) putMerged(v queue.Verdict) []queue.Effect {
	words := wording.Comment(s.Repo.URL, queue.BaseQueue{}, v)
	if old, _ := s.inputs[v.Pull.Number].Gate.OwnComment(stored.StatusComment); old.Marker.Head == v.Pull.Head {
		_, words, _ = strings.Cut(strings.TrimSpace(old.Body), "\n")
	}
	put, _ := s.putComment(v, words)
	return put
}

// recordStops notes a /cancel under auto-queue, so that it holds even if its comment is deleted. A time that is too
// late would undo a /merge that has come since.
func (s *State) recordStops(step *Step) {
	for _, v := range s.unlandedVerdicts() {
		in := s.inputs[v.Pull.Number].Gate
		comment, _ := in.OwnComment(stored.StatusComment)
		if stopped := in.Stopped(); v.OptedOut && stopped.After(comment.Marker.Stopped) && !s.foundOff[v.Pull.Number] {
			step.spend(Informing, 1, s.putNote(v, func(notes *stored.Notes) { notes.Stopped = stopped })...)
		}
	}
}
