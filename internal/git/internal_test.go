package git

import "testing"

func TestCheckVersion(t *testing.T) {
	for text, ok := range map[string]bool{
		"git version 2.38.0\n": true, "git version 2.39.5 (Apple Git-154)": true, "git version 2.47.1.windows.2": true,
		"git version 3.0.0": true, "git version 2.37.7": false, "git version 1.99.0": false, "hub": false,
	} {
		if err := checkVersion(text); (err == nil) != ok {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestARejectionIsAFaultOnlyByItsOpeningWords(t *testing.T) {
	for reason, refused := range map[string]bool{
		"refusing to allow a GitHub App to create or update workflow `.github/workflows/timeout.yml`": true,
		"protected branch hook declined": true, "failed to update ref": false, "Internal Server Error": false,
	} {
		report := readReport(output{stdout: "!\tabc:refs/heads/q\t[remote rejected] (" + reason + ")\n"})
		if got := report.rejection([]update{{name: "refs/heads/q"}}); (got != nil) != refused || refused && got.Reason != reason {
			t.Errorf("%s: got %v", reason, got)
		}
	}
}
