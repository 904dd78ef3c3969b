package git

import (
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// pushReport is what git push --porcelain said.
type pushReport struct {
	stderr   string
	outcomes map[string]outcome // by ref
	rejected map[string]string  // the remote's reason
}

func readReport(out output) pushReport {
	r := pushReport{out.stderr, map[string]outcome{}, map[string]string{}}
	for line := range strings.Lines(out.stdout) {
		fields := strings.SplitN(strings.TrimRight(line, "\r\n"), "\t", 3)
		if len(fields) < 3 {
			continue
		}
		_, ref, _ := strings.Cut(fields[1], ":")
		switch flag := fields[0]; {
		case flag == "=":
			r.outcomes[ref] = alreadyThere
		case flag != "" && flag != "!":
			r.outcomes[ref] = pushed
		case fields[2] == "[rejected] (stale info)": // the lease did not hold
			r.outcomes[ref] = elsewhere
		}
		if reason, ok := strings.CutPrefix(fields[2], "[remote rejected]"); ok {
			r.rejected[ref] = strings.TrimSuffix(strings.TrimPrefix(reason, " ("), ")")
		}
	}
	return r
}

// forbidden is the rejection of a token that may not push at all.
func (r pushReport) forbidden() *queue.PushRejected {
	if !strings.Contains(r.stderr, "returned error: 403") {
		return nil
	}
	return r.quote("HTTP 403")
}

// Only the opening words count: a rejection goes on to name files and branches, which can be called anything.
var remoteFault = regexp.MustCompile(`(?i)^(fail|cannot lock ref|incorrect old value|` +
	`reference (already exists|does not exist)|internal server error|unpacker error|missing necessary objects|` +
	`timed out|timeout)`)

// rejection is the first one that is a decision of the remote's, rather than a fault of its own.
func (r pushReport) rejection(updates []update) *queue.PushRejected {
	for _, u := range updates {
		reason, rejected := r.rejected[u.ref()]
		if strings.HasPrefix(reason, "atomic ") { // another ref of the transaction has the reason
			continue
		}
		fault := remoteFault.MatchString(reason)
		// A branch named submit-queue blocks every name below it, and git reports that as a failure to lock.
		if rejected && (!fault || containsAny(r.stderr+reason, "exists; cannot create", "directory file conflict")) {
			return r.quote(reason)
		}
	}
	return nil
}

// quote gathers the remote's lines, and then git's one-line summary of them.
func (r pushReport) quote(summary string) *queue.PushRejected {
	var words []string
	for line := range strings.Lines(r.stderr) {
		if text, ok := strings.CutPrefix(line, "remote:"); ok {
			text = strings.TrimPrefix(strings.TrimSpace(text), "error: ")
			if text != "" && !slices.Contains(words, text) {
				words = append(words, text)
			}
		}
	}
	return &queue.PushRejected{Reason: strings.Join(append(words, summary), "\n")}
}

// lackedObjects reports whether git could not pack what it meant to send.
func (r pushReport) lackedObjects() bool {
	return containsAny(r.stderr,
		"bad tree object", "unable to read", "error: could not read", "missing blob", "bad object")
}

// unanswered reports whether the remote may have made the updates without our hearing of it.
func (r pushReport) unanswered() bool {
	return len(r.rejected) == 0 && !r.lackedObjects() && !containsAny(r.stderr, "unable to access", unauthorized)
}
