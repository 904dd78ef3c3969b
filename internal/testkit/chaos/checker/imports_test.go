package checker

import (
	"os/exec"
	"strings"
	"testing"
)

func TestSharesNoCodeWithTheQueue(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps").Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(out)) {
		if _, ours, found := strings.Cut(path, "/submit-queue/internal/"); found && ours != "testkit/chaos/checker" && !strings.HasPrefix(ours, "sandbox") {
			t.Errorf("the checker depends on %s", ours)
		}
	}
}
