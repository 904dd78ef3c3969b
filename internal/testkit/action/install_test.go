package action

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

const platform = runtime.GOOS + "/" + runtime.GOARCH

// project is the Action's scripts around a program that only prints its version, which builds in a moment.
type project struct {
	t         *testing.T
	dir       string
	releases  string // a server for dist/
	downloads atomic.Int32
}

func newProject(t *testing.T) *project {
	need(t, "bash", "curl")
	p := &project{t: t, dir: t.TempDir()}
	for _, script := range []string{"install.sh", "lib.sh", "release.sh"} {
		p.write(".github/action/"+script, read(t, root, ".github/action", script))
	}
	module, _, _ := strings.Cut(read(t, root, "go.mod"), "\n")
	p.write("go.mod", module+"\n\ngo 1.21\n")
	p.write("go.sum", "")
	p.write("main.go", "package main\nimport \""+strings.Fields(module)[1]+"/internal/cli\"\nfunc main() { cli.Main() }\n")
	p.write("internal/cli/cli.go", "package cli\nvar version string\nfunc Main() { print(version) }\n")
	files := http.StripPrefix("/v1.2.3/", http.FileServer(http.Dir(filepath.Join(p.dir, "dist"))))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path, first := strings.CutPrefix(r.URL.Path, "/releases"); first { // GitHub redirects to its storage
			p.downloads.Add(1)
			http.Redirect(w, r, path, http.StatusFound)
			return
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.releases = server.URL + "/releases"
	return p
}

func releasedProject(t *testing.T) *project {
	p := newProject(t)
	if out, err := p.release("prepare", "v1.2.3"); err != nil {
		t.Fatal(out)
	}
	return p
}

func (p *project) write(path, text string) { write(p.t, filepath.Join(p.dir, path), text) }

func (p *project) release(mode, version string) (string, error) {
	return bash(nil, filepath.Join(p.dir, ".github/action/release.sh"), mode, version, platform)
}

// install returns what the installed binary prints, or the script's log if it fails.
func (p *project) install() (string, error) {
	temp := p.t.TempDir()
	output := filepath.Join(temp, "output")
	log, err := bash([]string{"RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + output, "SUBMIT_QUEUE_RELEASES=" + p.releases},
		filepath.Join(p.dir, ".github/action/install.sh"))
	if err != nil {
		if left := must(filepath.Glob(filepath.Join(temp, "*", "*")))(p.t); len(left) > 0 {
			p.t.Errorf("a failed install left %v", left)
		}
		return log, err
	}
	binary := strings.TrimPrefix(strings.TrimSpace(read(p.t, output)), "binary=")
	version, err := exec.Command(binary).CombinedOutput()
	return string(version), err
}

func (p *project) installs(version string, downloads int32) {
	p.t.Helper()
	if got, err := p.install(); err != nil || !strings.HasPrefix(got, version) || p.downloads.Load() != downloads {
		p.t.Errorf("got %q (%v) after %d downloads, want %s after %d", got, err, p.downloads.Load(), version, downloads)
	}
}

func TestWithoutAReleaseItBuildsFromSource(t *testing.T) { newProject(t).installs("source-", 0) }

func TestAtAReleaseItDownloads(t *testing.T) {
	p := releasedProject(t)
	p.installs("v1.2.3", 1)
	// None of these reaches the binary.
	p.write("README.md", "new")
	p.write("internal/cli/cli_test.go", "package cli")
	p.write("internal/cli/testdata/golden", "new")
	p.installs("v1.2.3", 2)
}

func TestACommitAfterAReleaseRunsItsOwnSource(t *testing.T) {
	for path, text := range map[string]string{
		"internal/cli/cli.go":    "package cli\nvar version string\nfunc Main() { println(version) }\n",
		"internal/cli/page.html": "embedded",
		"extra.go":               "package main\n",
		"go.sum":                 "\n",
	} {
		t.Run(path, func(t *testing.T) {
			p := releasedProject(t)
			p.write(path, text)
			p.installs("source-", 0)
		})
	}
}

func TestAChangedDownloadIsRefused(t *testing.T) {
	p := releasedProject(t)
	p.write("dist/submit-queue_"+runtime.GOOS+"_"+runtime.GOARCH, "#!/bin/sh\necho changed\n")
	log, err := p.install()
	if err == nil {
		t.Fatalf("it ran the download, which printed %q", log)
	}
	contains(t, log, "::error::Refusing", "SHA-256")
}

func TestAMissingDownloadIsBuiltInstead(t *testing.T) {
	p := releasedProject(t)
	check(t, os.RemoveAll(filepath.Join(p.dir, "dist")))
	p.installs("source-", 1)
}

func TestAReleaseIsVerifiedByRebuildingIt(t *testing.T) {
	elsewhere := newProject(t)
	elsewhere.write(".github/action/release.txt", read(t, releasedProject(t).dir, ".github/action/release.txt"))
	if out, err := elsewhere.release("verify", "v1.2.3"); err != nil {
		t.Errorf("the same source in another folder:\n%s", out)
	}
	refused := func(version, want string) {
		out, err := elsewhere.release("verify", version)
		if contains(t, out, want); err == nil {
			t.Errorf("it verified, despite saying %q", want)
		}
	}
	refused("v1.2.4", "is not for v1.2.4")
	refused("1.2.3", "usage:")
	elsewhere.write("extra.go", "package main\n")
	refused("v1.2.3", "does not build the binaries")
}
