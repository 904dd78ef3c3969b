package queue

import "regexp"

// harmless admits nothing that GitHub or git would act on in a commit message, such as a mention or a closing phrase.
var harmless = regexp.MustCompile(`^[\w.][\w./+-]{0,79}$`)

// Harmless leaves out a name that would not be safe in every text.
func (h Hint) Harmless() *Hint {
	if !harmless.MatchString(h.Path) {
		h.Path = ""
	}
	if !harmless.MatchString(h.Filter) {
		h.Filter = ""
	}
	return &h
}

// Annotation is what a check run says of a failure in one file.
type Annotation struct{ Path, Message string }

// ReadFailure gives the Failure of a trial. What cannot be read is left out.
type ReadFailure struct {
	question
	Trial TrialID
	Jobs  []FailedJob
	Heads []SHA
}

// FailedJob is a check run. Only one of Actions has a log.
type FailedJob struct {
	ID     int64
	HasLog bool
}

// Failure is what a hint is made from.
type Failure struct {
	Annotations []Annotation
	Logs        map[int64]string // the end of each, by job
	Footprints  map[SHA]Footprint
}

// ReadFootprints gives a map[SHA]Footprint. It leaves out a head that is missing, has landed or is unrelated.
type ReadFootprints struct {
	question
	Heads []SHA
}

// Footprint is what git says of a head, without reading any file.
type Footprint struct {
	Behind   int // how many commits the base's first-parent line has gained since the head forked or last merged it
	Paths    []string
	Unlisted bool // there are too many paths to list
}

// ReadHeadRuns gives a map[SHA][]Signal with the workflow runs on some heads, without their jobs.
type ReadHeadRuns struct {
	question
	Heads []SHA
}
