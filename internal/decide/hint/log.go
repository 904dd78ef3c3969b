package hint

import (
	"regexp"
	"slices"
	"strings"
)

// These bound the work on text that anyone's code can write.
const (
	maxBytes     = 256 << 10 // of one text, from its end
	maxLines     = 1000      // that may tell of the failure, from the end
	maxLineBytes = 1000
)

var (
	stamp  = regexp.MustCompile(`^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)
	escape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))`)
	// harmless matches what test runners and build tools say of things that went well.
	harmless = regexp.MustCompile(`^\s*(ok\s|\?\s|PASS\b|--- (PASS|SKIP)|=== |[✓✔√∅]|go: (downloading|finding)|` +
		`(Compiling|Checking|Downloading|Downloaded|Installing|Running|Fresh) |\[ *(OK|RUN|INFO) *\]|\+ |` +
		`make(\[\d+\])?: (Entering|Leaving)|go (test|vet|build) |##\[(warning|notice|debug)\])|` +
		`\.\.\. (ok|ignored)$|\s(PASSED|SKIPPED)\b|\s[.s]+\s+\[ *\d+%\]$|\scoverage: \d`)
	goVerdict = regexp.MustCompile(`^(ok|FAIL)\s+(\S+)\s+(\d|\(cached\)|\[)`)
	goPlace   = regexp.MustCompile(`^\s+([\w.-]+\.go:\d)`)
)

const (
	runnerError = "##[error]"
	stepStart   = "##[group]Run "
	groupEnd    = "##[endgroup]"
)

// plainLines splits the end of a text, and takes out times and colours.
func plainLines(text string) (lines []string) {
	for line := range strings.Lines(text[max(0, len(text)-maxBytes):]) {
		line = strings.TrimRight(line[:min(len(line), maxLineBytes)], "\r\n")
		lines = append(lines, escape.ReplaceAllString(stamp.ReplaceAllString(line, ""), ""))
	}
	return lines
}

// failedStep keeps the output of the step with the runner's last error. Before it stands what passed, and after it the
// clean-up. A step opens with a group that repeats its script.
func failedStep(lines []string) []string {
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, runnerError) {
			lines = lines[:i+1]
			break
		}
	}
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, stepStart) {
			return lines[i+1+slices.Index(lines[i:], groupEnd):]
		}
	}
	return lines
}

// complaints keeps the lines that may tell of a failure. Go's tests name a file without its folder, and say only
// afterwards which package it was in and whether that passed.
func complaints(lines []string) (kept []string) {
	start, verbose := 0, -1 // in kept: where this package's output starts, and its first test's under -v
	for _, line := range lines {
		if verbose < 0 && strings.HasPrefix(line, "=== RUN") {
			verbose = len(kept)
		}
		if verdict := goVerdict.FindStringSubmatch(line); verdict != nil {
			if verdict[1] == "ok" && verbose >= 0 {
				kept = kept[:verbose]
			}
			for i := start; i < len(kept); i++ {
				if at := goPlace.FindStringSubmatchIndex(kept[i]); at != nil {
					kept[i] = verdict[2] + "/" + kept[i][at[2]:]
				}
			}
			start, verbose = len(kept), -1
		}
		if strings.TrimSpace(line) != "" && !harmless.MatchString(line) {
			kept = append(kept, line)
		}
	}
	return kept[max(0, len(kept)-maxLines):]
}
