package stored

import (
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// BranchPrefix opens the name of every branch that the queue makes.
const BranchPrefix = "submit-queue/"

// BranchName is the branch of one trial.
func BranchName(base queue.Branch, id queue.TrialID) queue.Branch {
	return queue.Branch(BranchPrefix + string(base) + "/" + strconv.Itoa(int(id)))
}

// ParseBranchName is the inverse of BranchName.
func ParseBranchName(branch queue.Branch) (base queue.Branch, id queue.TrialID, ok bool) {
	rest, ours := strings.CutPrefix(string(branch), BranchPrefix)
	slash := strings.LastIndexByte(rest, '/')
	if !ours || slash < 1 {
		return "", 0, false
	}
	n, ok := positive(rest[slash+1:])
	if !ok {
		return "", 0, false
	}
	return queue.Branch(rest[:slash]), queue.TrialID(n), true
}

// ExactPrefix opens the names of the refs that hold what one-commit trials will land. They start no CI.
const ExactPrefix = "refs/" + BranchPrefix

// exactSuffix keeps such a ref from standing in for the branch: given a short name, git tries refs/NAME first.
const exactSuffix = "/exact"

// ExactRef is that ref of one trial.
func ExactRef(base queue.Branch, id queue.TrialID) queue.Ref {
	return queue.Ref("refs/" + BranchName(base, id) + exactSuffix)
}

// ParseExactRef is the inverse of ExactRef.
func ParseExactRef(ref queue.Ref) (base queue.Branch, id queue.TrialID, ok bool) {
	name, exact := strings.CutSuffix(strings.TrimPrefix(string(ref), "refs/"), exactSuffix)
	base, id, ok = ParseBranchName(queue.Branch(name))
	return base, id, ok && exact
}

// OwedPrefix opens the names of the refs that keep a landed trial until its after-merge workflows have started.
// They are no branches, so whoever tidies branches up leaves them alone.
const OwedPrefix = "refs/submit-queue-owed/"

// OwedRef is that ref of one trial.
func OwedRef(base queue.Branch, id queue.TrialID) queue.Ref {
	return queue.Ref(OwedPrefix + strings.TrimPrefix(string(BranchName(base, id)), BranchPrefix))
}

// OwedBranch is the branch of the trial that such a ref keeps.
func OwedBranch(ref queue.Ref) queue.Branch {
	return queue.Branch(BranchPrefix + strings.TrimPrefix(string(ref), OwedPrefix))
}

// positive reads a number in its one spelling, so that two names never mean one trial.
// It stops at 31 bits, which leaves room to count on from a number that someone else chose.
func positive(text string) (int, bool) {
	n, err := strconv.ParseInt(text, 10, 32)
	return int(n), err == nil && n > 0 && strconv.FormatInt(n, 10) == text
}
