package cli

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func runSimulate(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(append([]string{"simulate"}, args...))
	root.SetOut(&out)
	root.SetErr(t.Output())
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestSimulateComparesPolicies(t *testing.T) {
	chart := filepath.Join(t.TempDir(), "chart.svg")
	out, err := runSimulate(t, "--workload", "Quiet", "--seeds", "1", "--json", "--svg", chart)
	var rows []map[string]any
	if err != nil || json.Unmarshal([]byte(out), &rows) != nil || len(rows) != 7 {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, key := range []string{"mean_wait", "p95_wait", "p999_wait", "ci_per_merge", "wrongly_ejected", "wait_to_eject"} {
		if _, ok := rows[5][key].(float64); !ok || rows[5]["workload"] != "quiet" || rows[5]["policy"] != "planner" {
			t.Errorf("no %s in %v", key, rows[5])
		}
	}
	var svg struct {
		Bars []struct{} `xml:"path"`
	}
	if data, err := os.ReadFile(chart); err != nil || xml.Unmarshal(data, &svg) != nil || len(svg.Bars) != 7 {
		t.Errorf("want a chart of seven bars: %v\n%s", err, data)
	}
	if again, _ := runSimulate(t, "--workload", "quiet", "--seeds", "1", "--json"); again != out {
		t.Errorf("the same seed gave\n%s", again)
	}
}

func TestSimulateSizesAQueueFromATrace(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "merges.csv")
	if err := os.WriteFile(trace, []byte("at\n2025-11-22 15:00\n2025-11-22 15:30\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := runSimulate(t, "--trace", trace, "--ci-time", "100m", "--bad", "0", "--flaky", "0%", "--slots", "1,2", "--seeds", "200")
	// With one slot the second waits for the first, and with two it does not.
	if want := `(?s)2 pull requests in .* planner +1 +1[23]\d .* planner +2 +(9\d\.\d|10\d) `; err != nil || !regexp.MustCompile(want).MatchString(out) {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestSimulateNamesWhatIsWrong(t *testing.T) {
	for args, want := range map[string]string{
		"--workload bussy":         `there is no "bussy"; choose from quiet, frugal, busy`,
		"--seeds 0":                "--seeds must be from 1",
		"--rate NaN":               "--rate must be from",
		"--rate 1 --bad 5":         "written as 5% or 0.05",
		"--rate 1 --slots 0":       "--slots must be from 1",
		"--rate 1 --ci-time 1s":    "--ci-time must be from 1m",
		"--rate 1 --trace a.csv":   "not both",
		"--trace missing.csv":      "missing.csv",
		"--flaky 2%":               "say how busy the queue is",
		"--svg .":                  "is a folder",
		"--rate 0.01 --pulls 9000": "raise --rate or lower --pulls",
		"--svg missing/a.svg":      "there is no folder",
	} {
		if _, err := runSimulate(t, strings.Fields(args)...); exitCode(err) != exitUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
}
