package command

import (
	"strings"
	"testing"
)

func expectAll(t *testing.T, table map[string][]string) {
	t.Helper()
	for want, bodies := range table {
		for _, body := range bodies {
			if got := parsed(body); got != want {
				t.Errorf("%.80q gave %q, want %q", body, got, want)
			}
		}
	}
}

func TestAStopIsReadHoweverItIsSpelt(t *testing.T) {
	expectAll(t, map[string][]string{
		"hold": {
			"/hold, the docs are missing", "/hold:", "/Hold.", "/hold?", "/hold...", "/hold—docs",
			"/hold- docs", "/hold(docs)",
			"**/hold**", "_/hold_", "<b>/hold</b>", "(/hold)", `\/hold`, "/ hold", "/hodl", "/on-hold", "/hold on",
			"/do-not-merge", "/don't merge", "/do not merge", "/hold for `<!--` in templates",
			"/hold cancellation is broken", "/hold-for-docs", "/hold_until_monday", "/hold.Docs are missing",
			"/hold.waiting for docs", "/hold/cc @alice",
			"／ｈｏｌｄ", "\u200b/ho\u00adld\u2060", "\u3000/hold", "/hold，文档", "/hold文档", "⚠️ /hold", ":warning: /hold",
		},
		"cancel": {
			"/cancel!", "/CANCEL;", "/cancle", "/canel", "/cancelled", "/stop", "/dequeue", "/unmerge", "/merge cancel",
			"/merge, cancel!", "/merge-cancel", "/merge-", "/retry cancel", "/merge <!-- or --> cancel", "/cancel hold",
			"bors r-.", "bors: cancel!", "bors, r−", "bors r–", "bors merge-", "bors r+ cancel", "@bors r-",
			"**bors r-**", "/cancel-for-now",
		},
		"lgtm cancel": {"/lgtm cancel.", "/lgtm: Cancel", "/lgtm cancle", "/remove-lgtm,", "/remove lgtm",
			"/unlgtm"},
		"approve cancel": {"/approve cancel!", "/approve no-issue cancel", "/remove-approve.",
			"/remove_approve", "/unapprove"},
		// Either may be meant, so it holds, and is told how to lift a hold.
		"hold; hold cancel?": {"/hold cancel the release first", "/hold cancel, it is fixed",
			"/hold, cancel", "/hold cancel?"},
	})
}

func TestAStopIsReadWhereverItIsMeant(t *testing.T) {
	expectAll(t, map[string][]string{
		"hold": {
			"- /hold", "1. /hold", "- [x] /hold", "- a\n    - /hold", "- a\n  /hold", "## /hold", "a\n\t/hold",
			"@ann please /hold", "Looks good. /hold for the docs", "> Ready?\n/hold",
			"<img src=\"a.png\">\n/hold", "<details>\n\nlog\n\n</details>\n/hold", "<!-- a --> /hold", "<p>/hold</p>",
			"Drop `<!--` first.\n/hold",
			"Wait for v1.2. /hold", "LGTM, /hold until Monday", "I think we should /hold this", "Docs: /hold",
			"LGTM,/hold", "Wait./hold", "Not yet (/hold)", "Slow. >5s now, so /hold", "See [a](b \"c\") /hold",
			"[a](b)\n/hold", "[a](b)\n\n/hold", "[![a](b)](c) /hold", "See `a` /hold", "See https://a.example /hold",
			strings.Repeat("[", 9000) + "\n/hold\n/merge",
			strings.Repeat(">", 9000) + "\n\n/hold\n/merge",
			strings.Repeat("- ", 40) + "/hold",
			"/merge\n" + strings.Repeat("a", maxBody) + "\n/hold",
		},
		"lgtm but /hold; hold": {"/lgtm but /hold"},
		"approve /hold; hold":  {"/approve /hold"},
		"kind bug /hold; hold": {"/kind bug /hold"},
		"lgtm?; hold":          {"/lgtm/hold"},
		"cancel":               {"This breaks main.go! /cancel", "oops /cancel", "oops, bors r-"},
		"lgtm cancel":          {"On second thoughts /lgtm cancel"},
	})
}

func TestWhatOnlyLooksLikeAStop(t *testing.T) {
	expectAll(t, map[string][]string{"": {
		"/hold/file.go", "/hold.go", "/cancel?id=3", "/cancellation", "/holder", "/cancel-build", "/hold2", "/holdé",
		"./hold", "~/hold", "//hold the lock", "/* hold the lock */", "/clean", "/told", "/test cancel",
		"hold", "bors rocks", "Why did bors cancel it?", "Both start / stop work", "POST /cancel fails",
		"The /stop route", "See /hold/file.go", "See /hold.go", "See a/hold", "See ../hold", "/hold/cc/main.go",
		"/hold-music/a.mp3", "See https://example.com/hold", "See https://example.com/a,/hold", "C:/hold",
		"You can /hold cancel", "`we /hold it`", "> we /hold it", "a <!-- we /hold it -->", "a <code>b /hold</code>",
		"[we /hold it](b)", "[a](/hold)", "[a](b \"we /hold it\")", "![a](b \"we /hold it\") c", "[a]: /hold",
		"Use /hold for that", "Stop it, e.g. /hold", "\"/hold\"", "~~/hold~~", "[/hold](https://example.com)",
		"> /hold", "- > /hold", "> Wait. /hold", "<blockquote>\n/hold\n</blockquote>",
		"`/hold`", "`Wait. /hold`", "a `\n/hold\n`", "```\n/hold\n```", "    /hold", "- ```\n  /hold\n  ```",
		"<pre>\n/hold\n</pre>",
		"<!--\n/hold\n-->", "<!-- /hold -->", "a <!--\n/hold\n-->",
		strings.Repeat(">", 9000) + "\n\n```\n/hold\n```",
	}})
}

func TestAGrantIsCarriedOutOnlyIfItLeavesNoDoubt(t *testing.T) {
	expectAll(t, map[string][]string{
		"merge":             {"/merge!", "/merge.", "/merge please", "/merge 🚀", "/merge\u200b", "bors r+!"},
		"lgtm":              {"/lgtm, thanks", "/LGTM. Thank you!", "/lgtm no-issue"},
		"approve":           {"/approve!"},
		"hold cancel":       {"/hold cancel.", "/Hold Cancel, thanks", "/unhold!", "/remove-hold"},
		"release-note-none": {"/release-note-none", "/Release-Note-None."},
		"merge?": {
			"/merge?", "/merge...", "/merge, once CI is green", "/merge: 1a2b3c4", "**/merge**", "／merge",
			"\u200b/merge",
			"Done. /merge", "bors r+?",
		},
		"lgtm?":            {"/lgtm, but fix the typo", "/lgtm👎"},
		"approve?":         {"/approve, I think"},
		"hold cancel?":     {"/unhold?", "/unhold, when it passes", "- /hold cancel", "/hold-cancel", "／hold cancel"},
		"merge after 3 pm": {"/merge after 3 pm"}, // which is no commit id
		"":                 {"/merge.go", "/merge-queue", "/kind: bug", "> Ready?\n**/merge**"},
	})
}
