package page_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/view/page"
	"github.com/submitqueue/submit-queue/internal/view/report/reporttest"
	"github.com/submitqueue/submit-queue/internal/view/stats"
)

// spilling lists what reaches past the window or is clipped by its card, with everything unfolded.
const spilling = `(() => {
  document.querySelectorAll("details").forEach(d => d.open = true);
  const root = document.documentElement;
  return [root, ...document.querySelectorAll(".card")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText.slice(0, 40));
})()`

// faint lists the text whose contrast is under WCAG's 4.5 to 1.
const faint = `(() => {
  const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const light = colours => {
    for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  return [...document.querySelectorAll("body *")].filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeValue?.trim())).filter(e => {
    const ratio = light([getComputedStyle(e).color]) / light(behind(e));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map(e => e.outerHTML.slice(0, 60));
})()`

const (
	shown   = `[...document.querySelectorAll("ol.rows > li")].filter(e => e.checkVisibility())`
	numbers = `[...document.querySelectorAll(".pull")].filter(e => e.checkVisibility()).map(e => e.querySelector(".number").textContent)`
	focused = `document.activeElement.textContent`
)

func TestInChromium(t *testing.T) {
	b, dir := launch(t), t.TempDir()
	troubled := reporttest.Troubled(6)
	troubled.Bases = append(troubled.Bases, reporttest.Empty().Bases...)
	fresh, old := reporttest.Empty(), reporttest.Empty()
	fresh.Now, old.Now = time.Now(), time.Now().AddDate(0, 0, -5)
	reports := map[string]page.Page{
		"busy":     pageOf(reporttest.Busy(7), month("")),
		"empty":    pageOf(fresh, stats.Facts{}),
		"old":      pageOf(old, stats.Facts{}),
		"500":      pageOf(reporttest.Busy(500), stats.Facts{}),
		"troubled": pageOf(troubled, month(reporttest.Hostile)),
	}
	for name, r := range reports {
		if err := r.Write(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	// An image has no way to tell the browser not to ask for this.
	if err := os.WriteFile(filepath.Join(dir, "favicon.ico"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	run := func(title, name string, width int, scheme string, check func()) {
		t.Run(title, func(t *testing.T) {
			b.t = t
			url := server.URL + "/" + name
			b.visit(url, width, scheme)
			check()
			var fetched []string
			for _, event := range b.seen("Network.requestWillBeSent") {
				var sent struct{ Request struct{ URL string } }
				if json.Unmarshal(event, &sent) != nil || !strings.HasPrefix(sent.Request.URL, "data:") && sent.Request.URL != server.URL+"/favicon.ico" {
					fetched = append(fetched, sent.Request.URL)
				}
			}
			if len(fetched) != 1 || fetched[0] != url {
				t.Errorf("it fetched %q", fetched)
			}
			// Whatever the page's policy had to block shows in the log.
			if errors := append(b.seen("Runtime.exceptionThrown"), b.seen("Log.entryAdded")...); len(errors) > 0 {
				t.Errorf("the console has %s", errors)
			}
		})
	}

	for name := range reports {
		for _, look := range []struct {
			width              int
			scheme, background string
		}{{1280, "light", "rgb(245, 246, 248)"}, {1280, "dark", "rgb(14, 17, 22)"}, {320, "light", "rgb(245, 246, 248)"}} {
			title := fmt.Sprintf("%s-%s-%d", name, look.scheme, look.width)
			run(title, name+"/", look.width, look.scheme, func() {
				b.photograph(title)
				b.expect(`getComputedStyle(document.body).backgroundColor`, look.background)
				b.expect(faint, "")
				b.expect(spilling, "")
			})
		}
	}
	run("an empty queue says so", "empty/", 1280, "light", func() {
		b.expect(`["Nothing is queued", "No trial is running", "Nothing to chart"].map(s => document.body.innerText.includes(s))`, "true,true,true")
	})
	const health = `[...document.querySelectorAll(".lane .pill")].map(e => e.className + ": " + e.textContent)`
	run("a new page is green", "empty/", 1280, "light", func() { b.expect(health, "pill idle: idle") })
	run("an old page is not", "old/", 1280, "light", func() { b.expect(health, "pill: was idle") })
	run("text stays text", "troubled/", 1280, "light", func() {
		b.expect(`[window.owned, document.images.length, document.scripts.length]`, ",0,1")
		b.expect(`[...document.links].filter(a => !a.protocol.startsWith("http"))`, "")
		b.expect(`document.querySelector("ol .title bdi").textContent.startsWith("</title></script><script>")`, "true")
		b.expect(`/[\u202e\u001b]/.test(document.body.textContent)`, "false")
	})
	run("search", "500/", 1280, "light", func() {
		search := func(words string) { b.press(append([]string{"Escape"}, strings.Split(words, "")...)...) }
		b.press("/")
		search("#900")
		b.expect(numbers, "#900")
		b.expect(`document.querySelector("[role=status]").textContent`, "1 match")
		search("#40")
		b.expect(numbers, "")
		search("CONFLICTS go.mod")
		b.expect(numbers, "#397")
		search("trial 143 bob")
		b.expect(numbers, "#403")
		search("")
		b.expect(shown+".length", "10")
	})
	run("keyboard", "500/", 1280, "light", func() {
		b.press("Tab", "Tab", "Tab")
		b.expect(focused, "#401 Stream large exports")
		b.expect(`getComputedStyle(document.activeElement).outlineStyle`, "solid")
		b.press("Tab", "Enter")
		b.expect(`document.activeElement.parentElement.innerText.includes("bob agreed to merge")`, "true")
		b.press(strings.Fields(strings.Repeat("Tab ", 19))...)
		b.expect(focused, "Show all 500")
		b.press("Enter")
		b.expect(shown+".length", "500")
		b.expect(focused, "#411 Upgrade the YAML parser")
	})
	run("badge", "busy/badge.svg", 320, "light", func() {
		b.photograph("badge")
		b.expect(`document.documentElement.getAttribute("aria-label")`, "merge queue: 7 queued")
	})
}
