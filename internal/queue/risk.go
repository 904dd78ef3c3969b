package queue

// Signs are what marks a change as risky before any trial. They move the planner's belief, and never decide blame.
type Signs uint8

// The signs. Trials' memos store their bits, so a new one goes at the end.
const (
	OwnRunRed     Signs = 1 << iota // a check that trials run too has failed on its head
	OwnRunMissing                   // its head has no result of such a check, though pull requests get it
	FarBehind                       // the base has moved far since it forked
	Large
	EjectedBefore
	// SignCount is how many there are.
	SignCount = iota
)

// Hint is where a failure points. It moves the planner's belief, and never decides blame.
type Hint struct {
	Pulls []Number // the members that it points at, which may be none
	// Path is the file or the folder that the failure names and they change. It is safe in any text, and may be empty.
	Path string
	// Filter is the failed workflow or check, if they are pointed at only for matching its path filter. It is safe too.
	Filter string
}

// Scopes is a set of a base's required workflows and checks, one to a bit.
type Scopes uint64
