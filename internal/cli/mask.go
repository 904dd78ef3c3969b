package cli

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/submitqueue/submit-queue/internal/github"
)

// mask has a runner hide a secret in the job's logs. A runner obeys commands on both streams, and stdout may be JSON.
func mask(secret string) {
	if inAction() {
		githubactions.New(githubactions.WithWriter(os.Stderr)).AddMask(secret)
	}
}

// maskToken hides a token that the runner has never seen.
func maskToken(token string) {
	mask(token)
	mask(gitCredentials(token))
}

// gitCredentials is a token as git sends it.
func gitCredentials(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

// maskKey hides the lines of a key that was stored on one. A runner matches only the lines that it was given.
func maskKey(key string) {
	given := strings.Fields(key)
	for line := range strings.Lines(github.PEM(key)) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, "-----") &&
			!slices.Contains(given, line) {
			mask(line)
		}
	}
}
