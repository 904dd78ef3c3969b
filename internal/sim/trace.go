package sim

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The limits of a trace, and of any workload.
const (
	MaxTraceBytes = 16 << 20
	MaxPulls      = 100_000
	MaxSpan       = 30 * 365 * 24 * time.Hour
)

const exampleTime = "2025-11-22T15:54:17Z"

type row struct {
	line  int
	cells []string
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// ReadTrace reads arrival times from a CSV file, and returns them in order, counted from the first.
// The column is a name from the header or a number from 1; if it is empty, one column must hold times.
func ReadTrace(r io.Reader, column string) ([]time.Duration, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxTraceBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxTraceBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB; keep only the column of times", MaxTraceBytes>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return nil, err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("not a text file; save it as CSV in UTF-8")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	rows, start, err := table(text)
	if err != nil {
		return nil, err
	}
	var header row
	if start > 0 {
		header = rows[start-1]
	}
	index, err := chooseColumn(header, rows[start], column)
	if err != nil {
		return nil, err
	}
	// A header names its column in words. Anything else there is a first time that could not be read.
	if name := header.cell(index); name != "" && name[0] >= '0' && name[0] <= '9' {
		start--
	}
	return arrivals(rows[start:], index)
}

// table splits the text at the separator that yields a time soonest, and says which row that is in.
func table(text string) (rows []row, start int, err error) {
	err = errors.New("no times found; expected a column of times such as " + exampleTime)
	for _, separator := range ",|;\t" { // a later one wins a tie
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		found, broken := readRows(reader)
		i := slices.IndexFunc(found[:min(len(found), 100)], func(r row) bool {
			return (rows == nil || r.line <= rows[start].line) && slices.ContainsFunc(r.cells, isTime)
		})
		if i >= 0 {
			rows, start, err = found, i, broken
		} else if rows == nil && broken != nil && separator == ',' {
			err = broken
		}
	}
	return rows, start, err
}

func readRows(reader *csv.Reader) ([]row, error) {
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		line, _ := reader.FieldPos(0)
		for i := range cells {
			cells[i] = strings.Join(strings.Fields(cells[i]), " ")
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			rows = append(rows, row{line, cells})
		}
		if len(rows) > MaxPulls+100 {
			return rows, fmt.Errorf("line %d: more than the limit of %d times", line, MaxPulls)
		}
	}
}

func chooseColumn(header, first row, column string) (int, error) {
	if column != "" {
		named := func(name string) bool { return strings.EqualFold(name, column) }
		if i := slices.IndexFunc(header.cells, named); i >= 0 {
			return i, nil
		}
		if n, err := strconv.Atoi(column); err == nil && n >= 1 && n <= max(len(header.cells), len(first.cells)) {
			return n - 1, nil
		}
		return 0, fmt.Errorf("no column %q; give a name from the header or a number from 1 to %d",
			column, len(first.cells))
	}
	var dates, numbers []int
	for i, cell := range first.cells {
		if _, ok := unixTime(cell); ok {
			numbers = append(numbers, i)
		} else if isTime(cell) {
			dates = append(dates, i)
		}
	}
	// A long number beside a real date is an id.
	if len(dates) == 0 {
		dates = numbers
	}
	if len(dates) == 1 {
		return dates[0], nil
	}
	var names []string
	for _, i := range dates {
		names = append(names, fmt.Sprintf("%d (%.40q)", i+1, cmp.Or(header.cell(i), first.cell(i))))
	}
	return 0, fmt.Errorf("line %d: columns %s all hold times; choose one with --trace-column",
		first.line, strings.Join(names, ", "))
}

func arrivals(rows []row, column int) ([]time.Duration, error) {
	times, err := parseColumn(rows, column)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(times, time.Time.Compare)
	switch n := len(times); {
	case n < 2:
		return nil, errors.New("fewer than two times; a trace needs one for each pull request")
	case n > MaxPulls:
		return nil, fmt.Errorf("more than the limit of %d times", MaxPulls)
	case times[n-1].Sub(times[0]) > MaxSpan:
		return nil, fmt.Errorf("the times run from %s to %s, over the limit of 30 years",
			times[0].Format(time.DateOnly), times[n-1].Format(time.DateOnly))
	}
	return queue.Map(times, func(t time.Time) time.Duration { return t.Sub(times[0]) }), nil
}
