package calendar

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/submitqueue/submit-queue/internal/testkit/suite"
)

// changes are days on which the clocks of a zone do something hard.
var changes = [][2]string{
	{"UTC", "2027-03-01"}, {"Asia/Kathmandu", "1986-01-01"},
	{"Europe/Berlin", "2027-03-28"}, {"Europe/Berlin", "2027-10-31"}, {"Europe/Berlin", "2028-12-31"},
	{"Europe/Berlin", "2040-12-31"}, {"Europe/Dublin", "2045-10-29"},
	{"America/New_York", "2027-03-14"}, {"America/New_York", "2050-11-06"},
	{"America/Sao_Paulo", "2018-11-04"}, {"America/Sao_Paulo", "2018-02-18"}, // at midnight
	{"America/Havana", "2023-11-05"}, {"America/St_Johns", "2010-11-07"}, // midnight comes twice
	{"Australia/Lord_Howe", "2027-04-04"}, {"Australia/Lord_Howe", "2027-10-03"}, // by half an hour
	{"Antarctica/Troll", "2027-10-31"},                                   // by two hours
	{"Pacific/Apia", "2011-12-30"}, {"Pacific/Kiritimati", "1994-12-31"}, // by a day
}

// reading is what a clock shows in one minute.
type reading struct {
	at            time.Time
	shown         int // minutes since 1970, as if in UTC
	weekday, time int // from Sunday; in minutes
}

const minutesPerDay = 24 * 60

// readClocks looks at the clocks in every minute from four days before a change until well after the last freeze.
func readClocks(zone *time.Location, change time.Time) (all []reading) {
	for at := change.Add(-4 * day); at.Before(change.Add(19 * day)); at = at.Add(time.Minute) {
		local := at.In(zone)
		_, offset := local.Zone()
		shown := (int(at.Unix()) + offset) / 60
		all = append(all, reading{local, shown, int(local.Weekday()), local.Hour()*60 + local.Minute()})
	}
	return all
}

// drawTime favours the small hours, in which clocks change.
func drawTime(t *rapid.T) int {
	return rapid.OneOf(rapid.IntRange(0, 16), rapid.IntRange(0, 95)).Draw(t, "quarter") * 15
}

// drawWindows gives their text, and marks the minutes that are in none.
func drawWindows(t *rapid.T, clocks []reading) (text string, outside []bool) {
	count := rapid.IntRange(0, 3).Draw(t, "windows")
	outside = slices.Repeat([]bool{count > 0}, len(clocks))
	for range count {
		on, opens := rapid.IntRange(0, 6).Draw(t, "weekday"), drawTime(t)
		closes := (opens + max(drawTime(t), 15)) % minutesPerDay
		kitchen := func(minutes int) string { return time.Unix(int64(minutes)*60, 0).UTC().Format(time.Kitchen) }
		text += fmt.Sprintf("%s %s-%s;", time.Weekday(on), kitchen(opens), kitchen(closes))
		for i, r := range clocks {
			sameDay := r.weekday == on && r.time >= opens && (r.time < closes || closes < opens)
			if sameDay || closes < opens && r.weekday == (on+1)%7 && r.time < closes {
				outside[i] = false
			}
		}
	}
	return text, outside
}

// drawFreezes gives their text, and marks the minutes from the first that a clock shows in one to the last.
func drawFreezes(t *rapid.T, clocks []reading, change time.Time) (texts []string, frozen []bool) {
	frozen = make([]bool, len(clocks))
	drawEnd := func(wholeDay int) (string, int) {
		date := change.AddDate(0, 0, rapid.IntRange(-2, 2).Draw(t, "day"))
		if rapid.Bool().Draw(t, "whole day") {
			return date.Format(time.DateOnly), int(date.Unix()/60) + wholeDay
		}
		date = date.Add(time.Duration(drawTime(t)) * time.Minute)
		return date.Format(time.DateTime), int(date.Unix() / 60)
	}
	for range rapid.IntRange(0, 3).Draw(t, "freezes") {
		fromText, from := drawEnd(0)
		toText, to := drawEnd(minutesPerDay)
		texts = append(texts, fromText+"|"+toText+"|frozen")
		last := len(clocks) - 1
		for clocks[last].shown >= to {
			last--
		}
		for i := slices.IndexFunc(clocks, func(r reading) bool { return r.shown >= from }); i <= last; i++ {
			frozen[i] = true
		}
	}
	return texts, frozen
}

func TestClosedAtAgreesWithWatchingTheClocks(t *testing.T) {
	suite.SkipUnlessWhole(t)
	for _, c := range changes {
		change := must(time.Parse(time.DateOnly, c[1]))
		clocks := readClocks(must(time.LoadLocation(c[0])), change)
		t.Run(c[0]+" "+c[1], rapid.MakeCheck(func(t *rapid.T) {
			windows, outside := drawWindows(t, clocks)
			freezes, frozen := drawFreezes(t, clocks, change)
			calendar := build(c[0], windows, freezes...)
			var nextOpen, nextClosed time.Time
			for i, r := range slices.Backward(clocks) {
				closed := outside[i] || frozen[i]
				if !closed {
					nextOpen = r.at
				} else {
					nextClosed = r.at
				}
				// Everything happens on a quarter of an hour, or a minute past it in St John's.
				if i > 7*minutesPerDay || (i+1)%15 > 2 {
					continue
				}
				now := r.at.UTC().Add(time.Duration(i%2*59) * time.Second)
				got, gotClosed := calendar.ClosedAt(now)
				if gotClosed != closed || got.Frozen != frozen[i] || closed && !got.Until.Equal(nextOpen) {
					t.Fatalf("%q with %q at %v: got %s, want %s", windows, freezes, r.at,
						describe(got, gotClosed), describe(Closure{frozen[i], "frozen", nextOpen}, closed))
				}
				want := nextClosed
				if want.Sub(now) > week {
					want = time.Time{}
				}
				if got := calendar.NextClosed(now); !closed && !got.Equal(want) {
					t.Fatalf("%q with %q at %v: it closes at %v, want %v", windows, freezes, r.at, got, want)
				}
			}
		}))
	}
}
