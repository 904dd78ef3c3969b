package cli

import "testing"

func TestParseRemote(t *testing.T) {
	for remote, want := range map[string]string{
		"https://github.com/acme/widgets.git":           "https://github.com acme/widgets",
		"https://me:secret@github.com/acme/widgets/":    "https://github.com acme/widgets",
		"git@github.com:acme/widgets.git":               "https://github.com acme/widgets",
		"ssh://git@ssh.github.com:443/acme/widgets.git": "https://github.com acme/widgets",
		"ssh://git@git.example:2222/acme/widgets":       "https://git.example acme/widgets",
		"https://git.example:8443/acme/widgets":         "https://git.example:8443 acme/widgets",
		"https://git.example/group/sub/widgets":         "",
		"/srv/widgets.git":                              "",
		"../acme/widgets":                               "",
		"file:///acme/widgets":                          "",
	} {
		got := ""
		if server, repository, ok := parseRemote(remote); ok {
			got = server.String() + " " + repository
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", remote, got, want)
		}
	}
}
