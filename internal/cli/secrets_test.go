//go:build unix

package cli

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// traces gathers what a run could leak into: its output, its files, and git's arguments and config.
type traces struct {
	scratch, shims string
	text           strings.Builder
}

func newTraces(t *testing.T) *traces {
	tr := &traces{scratch: t.TempDir(), shims: t.TempDir()}
	// Git's environment may hold the token, but never a key.
	shim := fmt.Sprintf("#!/bin/sh\n{ echo git \"$@\"; cat \"$GIT_DIR/config\"; env | grep -v GIT_CONFIG_VALUE; } >>%q\nexec %q \"$@\"\n",
		filepath.Join(tr.scratch, "git.log"), sure(exec.LookPath("git")))
	if err := os.WriteFile(filepath.Join(tr.shims, "git"), []byte(shim), 0o700); err != nil {
		t.Fatal(err)
	}
	return tr
}

func (tr *traces) all(t *testing.T) string {
	err := filepath.WalkDir(tr.scratch, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tr.text.Write(sure(os.ReadFile(path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tr.text.String()
}

func TestSecretsLeaveNoTrace(t *testing.T) {
	hub := queued(t, sandboxtest.Files{config.Path: "checks: ci"}, sandboxtest.Files{"a": "a"})
	appKey := sure(rsa.GenerateKey(rand.Reader, 2048))
	hub.Must("owner", "POST /_sandbox/app", `{"public_key": %q}`,
		pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: sure(x509.MarshalPKIXPublicKey(&appKey.PublicKey))}))
	appPEM := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey)}))
	signingPEM := string(pem.EncodeToMemory(sure(ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed([]byte(strings.Repeat("k", 32))), ""))))

	// Whatever the run presents as a credential is a secret: the App's assertions and the tokens that they buy.
	var presented sync.Map
	upstream := httputil.NewSingleHostReverseProxy(sure(url.Parse(hub.URLs().Server)))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, credential, ok := strings.Cut(r.Header.Get("Authorization"), " "); ok {
			presented.Store(credential, true)
		}
		upstream.ServeHTTP(w, r)
	}))
	defer front.Close()

	tr := newTraces(t)
	run := func(wantExit int, inputs ...string) {
		t.Helper()
		cmd := program(t, hub, tr.scratch, "action")
		cmd.Env = append(cmd.Env, "PATH="+tr.shims+":"+os.Getenv("PATH"), "GITHUB_ACTIONS=true", "INPUT_WAIT=0",
			"GITHUB_SERVER_URL="+front.URL, "GITHUB_API_URL="+strings.Replace(hub.URLs().API, hub.URLs().Server, front.URL, 1),
			"GITHUB_OUTPUT="+filepath.Join(tr.scratch, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(tr.scratch, "summary"),
			"INPUT_APP-ID=1", "INPUT_PRIVATE-KEY="+appPEM, "INPUT_SIGNING-KEY="+signingPEM)
		cmd.Env = append(cmd.Env, inputs...)
		out, _ := cmd.CombinedOutput()
		if tr.text.Write(out); cmd.ProcessState.ExitCode() != wantExit {
			t.Fatalf("%v:\n%s", cmd.ProcessState, out)
		}
	}
	run(exitUsage, "INPUT_PRIVATE-KEY="+appPEM[:len(appPEM)/2])
	run(exitUsage, "INPUT_SIGNING-KEY="+signingPEM[:len(signingPEM)/2])
	if err := hub.AddFault(sandbox.Fault{Effect: sandbox.BadCredentials, Kind: sandbox.KindGraphQL, Times: 2}); err != nil {
		t.Fatal(err)
	}
	run(exitFailed)
	run(exitOK)
	tip := hub.Must("owner", "GET git/ref/heads/submit-queue/main/1", "").Get("object.sha")
	hub.Must("owner", "POST statuses/"+tip, `{"context": "ci", "state": "success"}`)
	run(exitOK)

	all := tr.all(t) + hub.Must("owner", "GET issues/1/comments", "").Body + hub.MustGit(hub.Dir, "owner", "log", "--all")
	if !strings.Contains(all, "landed #1") || !strings.Contains(all, "git push") && !strings.Contains(all, " push ") {
		t.Fatalf("the traces miss the landing:\n%s", all)
	}
	secrets := []string{strings.Split(appPEM, "\n")[2], strings.Split(signingPEM, "\n")[2]}
	for credential := range presented.Range {
		secrets = append(secrets, credential.(string))
		if basic, err := base64.StdEncoding.DecodeString(credential.(string)); err == nil && strings.Contains(string(basic), ":") {
			secrets = append(secrets, strings.SplitN(string(basic), ":", 2)[1])
		}
	}
	if len(secrets) < 5 {
		t.Fatalf("only %d secrets were seen", len(secrets))
	}
	for _, secret := range secrets {
		if strings.Contains(all, secret) {
			t.Errorf("%.12s… leaked", secret)
		}
	}
}

func TestNothingFromAPullRequestIsExecuted(t *testing.T) {
	scratch := t.TempDir()
	ran := filepath.Join(scratch, "ran")
	script := "#!/bin/sh\ntouch " + ran + "\n"
	settings := fmt.Sprintf("[merge \"x\"]\ndriver = touch %[1]s\n[filter \"x\"]\nclean = touch %[1]s\nsmudge = touch %[1]s\n"+
		"[diff \"x\"]\ntextconv = touch %[1]s\n[core]\nhooksPath = %s\n", ran, scratch)
	// The runner's own config defines what the pull request names, and has hooks.
	for name, text := range map[string]string{".gitconfig": settings, "pre-push": script, "reference-transaction": script} {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	const attributes = "* merge=x filter=x diff=x\n"
	hub := queued(t, sandboxtest.Files{config.Path: "checks: ci", ".gitattributes": attributes, "both": "1\n2\n3\n4\n5\n"},
		sandboxtest.Files{"both": "one\n2\n3\n4\n5\n", "config": settings, ".gitconfig": settings, "hooks/pre-push": script, "sub/.gitattributes": attributes})
	if _, err := hub.Push(sandbox.Push{Branch: "main", Files: map[string]*string{"both": new("1\n2\n3\n4\nfive\n")}}); err != nil {
		t.Fatal(err)
	}
	if out, err := program(t, hub, scratch, "run", "--once").CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	merged := hub.MustGit(hub.Dir, "owner", "cat-file", "blob", "submit-queue/main/1:both")
	if _, err := os.Stat(ran); err == nil || strings.TrimSpace(merged) != "one\n2\n3\n4\nfive" {
		t.Errorf("something ran (%v), or the merge gave %q", err, merged)
	}
}
