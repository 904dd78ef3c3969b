package sim

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Most times are a date, a time of day and a zone, in any mix of these layouts.
var (
	timeParts = regexp.MustCompile(`^(.+?)(?:T|,? )(\d+:[\d:.,]+(?: [AP]M)?)(.*)$`)
	anyOrder  = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06", "2 Jan 2006", "2 January 2006",
		"2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006",
	}
	dayFirst   = slices.Concat(anyOrder, []string{"2/1/2006", "2/1/06", "2-1-2006"})
	monthFirst = slices.Concat(anyOrder, []string{"1/2/2006", "1/2/06", "1-2-2006"})
	clocks     = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"}
	zones      = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT", " -0700 MST"}
)

// wholeLayouts are those of git, mail, HTTP and date(1), and of ISO 8601 with and without punctuation.
var wholeLayouts = []string{
	time.RFC3339, "Mon Jan 2 15:04:05 2006 -0700", "Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 GMT",
	time.ANSIC, "Mon Jan 2 15:04:05 UTC 2006", "20060102T150405Z0700",
}

// parseTime reads a date with a time of day. The layouts for the date are dayFirst or monthFirst.
func parseTime(cell string, dates []string) (time.Time, bool) {
	if t, ok := unixTime(cell); ok || len(cell) > 50 {
		return t, ok
	}
	cell = strings.ToUpper(cell)
	t, layout := parseAny(cell, wholeLayouts)
	if layout != "" {
		return t, true
	}
	parts := timeParts.FindStringSubmatch(cell)
	if parts == nil {
		return t, false
	}
	_, date := parseAny(parts[1], dates)
	_, clock := parseAny(parts[2], clocks)
	_, zone := parseAny(parts[3], zones)
	t, err := time.Parse(date+" "+clock+zone, parts[1]+" "+parts[2]+parts[3])
	return t, err == nil
}

// parseAny reads text in the first layout that fits, and returns that layout. It is empty if none does.
func parseAny(text string, layouts []string) (time.Time, string) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, layout
		}
	}
	return time.Time{}, ""
}

// unixTime reads seconds or milliseconds since 1970, between 2001 and 2096.
func unixTime(cell string) (time.Time, bool) {
	n, err := strconv.ParseFloat(cell, 64)
	if n >= 1e12 {
		n /= 1000
	}
	// A spreadsheet's 1.76E+09 has lost the digits that matter.
	return time.UnixMilli(int64(n * 1000)), err == nil && !strings.ContainsAny(cell, "eE") && n >= 1e9 && n <= 4e9
}

func isTime(cell string) bool {
	_, byDay := parseTime(cell, dayFirst)
	_, byMonth := parseTime(cell, monthFirst)
	return byDay || byMonth
}

// parseColumn reads the times of a column. Whether the day or the month comes first is decided for
// the whole column, never guessed.
func parseColumn(rows []row, column int) ([]time.Time, error) {
	times, other := parseAll(rows, column, dayFirst), parseAll(rows, column, monthFirst)
	if len(other) > len(times) {
		times, other = other, times
	}
	if len(times) < len(rows) {
		r := rows[len(times)]
		return nil, fmt.Errorf("line %d: %.60q in column %d is not a date with a time of day, such as %s",
			r.line, r.cell(column), column+1, exampleTime)
	}
	for i, r := range rows {
		if len(other) == len(rows) && !times[i].Equal(other[i]) {
			return nil, fmt.Errorf("line %d: %q could have the day or the month first; write dates as 2025-11-22",
				r.line, r.cell(column))
		}
	}
	return times, nil
}

// parseAll stops at the first row that it cannot read.
func parseAll(rows []row, column int, dates []string) (times []time.Time) {
	for _, r := range rows {
		t, ok := parseTime(r.cell(column), dates)
		if !ok {
			break
		}
		times = append(times, t)
	}
	return times
}
