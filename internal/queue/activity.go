package queue

// Activity is an entry of the repository's activity log. After a deletion, After is all zeros.
type Activity struct {
	Branch Branch
	Push
}

// WasMerged is a timeline event that only reports read.
const WasMerged EventKind = "merged"
