package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

func variable(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv(name) == "" {
		t.Skipf("%s is not set", name)
	}
	return os.Getenv(name)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// recorded returns the GraphQL or the REST exchanges of the record, and fails if there are none.
func recorded(t *testing.T, graphQL bool) (all []sandbox.Exchange) {
	t.Helper()
	dir := os.Getenv(sandbox.RecordVariable)
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.jsonl")))(t) {
		for line := range strings.Lines(string(must(os.ReadFile(path))(t))) {
			var e sandbox.Exchange
			if !strings.HasSuffix(line, "\n") {
				continue // its sandbox was killed in mid-line
			}
			if err := json.Unmarshal([]byte(line), &e); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			if (e.GraphQL != nil) == graphQL {
				all = append(all, e)
			}
		}
	}
	if len(all) == 0 {
		t.Fatalf("nothing is recorded in %q: run the other tests first, with %s set to the same folder", dir, sandbox.RecordVariable)
	}
	t.Logf("%d recorded exchanges", len(all))
	return all
}
