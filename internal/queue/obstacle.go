package queue

// ObstacleKind names what keeps an eligible pull request out of trials.
type ObstacleKind string

// The obstacles.
const (
	ConflictsWithBase  ObstacleKind = "conflict"
	ConflictsWithMates ObstacleKind = "batch-conflict"
	ChangesNothing     ObstacleKind = "empty"
	BreaksConfig       ObstacleKind = "config"
	CannotBuild        ObstacleKind = "unbuildable" // such as unrelated histories, or a commit that will not rebase
	ContainsUnlanded   ObstacleKind = "stacked"
	Reverted           ObstacleKind = "reverted" // it would bring back what was undone after its consent
	PushRefused        ObstacleKind = "push-refused"
	LandingRefused     ObstacleKind = "landing-refused"
	Unvouched          ObstacleKind = "unvouched" // it fails alone, and nothing shows that the base is sound
	AddsSkippedJob     ObstacleKind = "adds-skipped-job"
	StopsCI            ObstacleKind = "stops-ci" // with it, a required workflow cannot start or report

	// These are faults of the repository's set-up.
	SkipsJob  ObstacleKind = "skipped-job" // a job's condition is false on trials
	MissesJob ObstacleKind = "missed-job"  // CI's own detection of changes skipped a job that the pull request had run
	NoForm    ObstacleKind = "no-form"     // no form of trial would show CI the whole change
)

// OfSetup reports whether the cause lies in the repository's set-up, and not in the pull request.
func (k ObstacleKind) OfSetup() bool { return k == SkipsJob || k == MissesJob || k == NoForm }

// Obstacle is a reason to set a pull request aside.
type Obstacle struct {
	Kind   ObstacleKind
	Pull   Number
	Files  []string // that conflict
	With   []Number // the batch-mates, or the pull requests that it contains
	Detail string   // git's, GitHub's or the config parser's own words
	Jobs   []SkippedJob
	Part   Part // that failed, was missed or cannot start
}
