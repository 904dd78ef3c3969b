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
)

// Obstacle is a reason to set a pull request aside, at no cost in CI.
type Obstacle struct {
	Kind   ObstacleKind
	Pull   Number
	Files  []string // that conflict
	With   []Number // the batch-mates, or the pull requests that it contains
	Detail string   // git's, GitHub's or the config parser's own words
}
