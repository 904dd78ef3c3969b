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
