package sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// dateOrder says how to read a date such as 01/02/2024.
type dateOrder int

const (
	dayFirst dateOrder = iota
	monthFirst
)

func layouts(order dateOrder) []string {
	dates := []string{"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006"}
	if order == dayFirst {
		dates = append(dates, "2/1/2006", "2/1/06", "2-1-2006")
	} else {
		dates = append(dates, "1/2/2006", "1/2/06", "1-2-2006")
	}
	all := []string{time.RFC3339, "Mon Jan 2 15:04:05 2006 -0700", "Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 GMT", time.ANSIC, "Mon Jan 2 15:04:05 UTC 2006", "20060102T150405Z0700"}
	for _, date := range dates {
		for _, clock := range []string{"T15:04:05", "T15:04", " 15:04:05", " 15:04", ", 15:04:05", ", 15:04", " 3:04:05 PM", " 3:04 PM", ", 3:04:05 PM", ", 3:04 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT", " -0700 MST"} {
				all = append(all, date+clock+zone)
			}
		}
	}
	return all
}

// timeParser tries the layout that worked last before the others.
type timeParser struct{ layouts []string }

func (p *timeParser) parse(cell string) (time.Time, bool) {
	if t, ok := unixTime(cell); ok || len(cell) > 50 || !strings.ContainsAny(cell, ":T") || !strings.ContainsAny(cell, "0123456789") {
		return t, ok
	}
	cell = strings.ToUpper(cell)
	for i, layout := range p.layouts {
		if t, err := time.Parse(layout, cell); err == nil {
			copy(p.layouts[1:i+1], p.layouts[:i])
			p.layouts[0] = layout
			return t, true
		}
	}
	return time.Time{}, false
}

// unixTime reads seconds or milliseconds since 1970, between 2001 and 2096.
func unixTime(cell string) (time.Time, bool) {
	n, err := strconv.ParseFloat(cell, 64)
	if n >= 1e12 {
		n /= 1000
	}
	// A spreadsheet's 1.76E+09 has lost the digits that matter.
	if err != nil || strings.ContainsAny(cell, "eEnN") || n < 1e9 || n > 4e9 {
		return time.Time{}, false
	}
	return time.UnixMilli(int64(n * 1000)), true
}

func isTime(cell string) bool {
	for _, order := range []dateOrder{dayFirst, monthFirst} {
		if _, ok := (&timeParser{layouts(order)}).parse(cell); ok {
			return true
		}
	}
	return false
}

// parseColumn reads the times of a column. Whether the day or the month comes first is decided for
// the whole column, never guessed.
func parseColumn(rows []row, column int) ([]time.Time, error) {
	byDay, stopDay := parseAll(rows, column, dayFirst)
	byMonth, stopMonth := parseAll(rows, column, monthFirst)
	switch stop := max(stopDay, stopMonth); {
	case stop < len(rows):
		return nil, fmt.Errorf("line %d: %.60q in column %d is not a date with a time of day, such as 2025-11-22T15:54:17Z",
			rows[stop].line, rows[stop].cell(column), column+1)
	case stopMonth < stop:
		return byDay, nil
	case stopDay < stop || slices.EqualFunc(byDay, byMonth, time.Time.Equal):
		return byMonth, nil
	}
	i := 0
	for byDay[i].Equal(byMonth[i]) {
		i++
	}
	return nil, fmt.Errorf("line %d: %q could have the day or the month first; write dates as 2025-11-22", rows[i].line, rows[i].cell(column))
}

// parseAll stops at the first row that it cannot read, and says which that is.
func parseAll(rows []row, column int, order dateOrder) ([]time.Time, int) {
	parser := timeParser{layouts(order)}
	times := make([]time.Time, len(rows))
	for i, r := range rows {
		var ok bool
		if times[i], ok = parser.parse(r.cell(column)); !ok {
			return nil, i
		}
	}
	return times, len(rows)
}
