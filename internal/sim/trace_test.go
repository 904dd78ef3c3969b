package sim

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestATraceIsReadAsPeopleSaveIt(t *testing.T) {
	const plain = "pr,merged_at\n1,2025-11-22T15:00:00Z\n2,2025-11-22T16:30:00Z\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"plain":               plain,
		"BOM and CRLF":        "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-16":              utf16,
		"semicolons":          "merged;size\n22.11.2025 15:00;1,5\n22.11.2025 16:30;2,5\n",
		"tabs":                "a\t\t2025-11-22 15:00:00\nb\t\t2025-11-22 16:30:00",
		"no header, reversed": "2025-11-22 16:30\n\n2025-11-22 15:00\n",
		"title and quotes":    "Merges, 2025\n\n\"title\", \"when\"\n\"a, \"\"b\"\"\", \"Nov 22, 2025 3:00 pm\"\n,\n\"c\nd\", \"Nov 22, 2025 4:30 pm\"\n",
		"git log, two zones":  "2025-11-22 16:00:00 +0100\n2025-11-22 11:30:00 -0500\n",
		"git's default":       "Sat Nov 22 15:00:00 2025 +0000\nSat Nov 22 16:30:00 2025 +0000\n",
		"month first":         "11/22/2025 3:00:00 PM\n11/22/2025 4:30:00 PM\n",
		"day first":           "22/11/2025 15:00\n22/11/2025 16:30\n",
		"mail":                "Sat, 22 Nov 2025 16:00:00 +0100\nSat, 22 Nov 2025 16:30:00 GMT\n",
		"twelve hours, zones": "22-Oct-25, 4:00 pm+01:00\n2025/10/22 4:30:00.000 PM UTC\n",
		"one row settles it":  "12/31/2025 23:00\n1/1/2026 0:30\n",
		"seconds":             "7,1763823600\n8,1763829000\n",
		"milliseconds":        "1763823600000\n1763829000000\n",
		"a long id":           "id,at\n2763823600,2025-11-22T15:00:00.000Z\n2763823601,2025-11-22T16:30:00.000Z\n",
	} {
		if got, err := ReadTrace(strings.NewReader(text), ""); err != nil || !slices.Equal(got, []time.Duration{0, 90 * time.Minute}) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestAColumnIsChosenByNameOrNumber(t *testing.T) {
	const text = "created,merged\n2025-11-22 10:00,2025-11-22 15:00\n2025-11-22 10:01,2025-11-22 16:00\n"
	for column, want := range map[string]time.Duration{"Merged": time.Hour, "1": time.Minute} {
		if got, err := ReadTrace(strings.NewReader(text), column); err != nil || got[1] != want {
			t.Errorf("%s: %v, %v", column, got, err)
		}
	}
	for column, want := range map[string]string{"": `line 2: columns 1 ("created"), 2 ("merged") all hold times`, "closed": `no column "closed"`} {
		if _, err := ReadTrace(strings.NewReader(text), column); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", column, err)
		}
	}
}

func TestABadTraceNamesTheLineAndTheCause(t *testing.T) {
	const good = "2025-11-22 15:00\n"
	for text, want := range map[string]string{
		"":                                 "no times found",
		"day\n2025-11-22\n2025-11-23\n":    "no times found",
		"PK\x03\x04\x00\x00":               "not a text file",
		good:                               "fewer than two times",
		good + good + "soon\n":             `line 3: "soon" in column 1 is not a date`,
		"2025-13-45 15:00\n" + good + good: `line 1: "2025-13-45 15:00"`,
		"1," + good + "2,\n3," + good:      `line 2: "" in column 2`,
		good + "\"" + good + good:          "line 2",
		good + "1925-11-22 15:00\n":        "over the limit of 30 years",
		"1/2/2025 15:00\n1/3/2025 15:00\n": `line 1: "1/2/2025 15:00" could have the day or the month first`,
		strings.Repeat(good, MaxPulls+1):   "more than the limit of 100000 times",
		strings.Repeat(" ", 16<<20+1):      "larger than the limit of 16 MiB",
	} {
		if _, err := ReadTrace(strings.NewReader(text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func BenchmarkReadTrace(b *testing.B) {
	for _, rows := range []int{1000, 10_000} {
		var text strings.Builder
		text.WriteString("number,merged_at\n")
		for i := range rows {
			fmt.Fprintf(&text, "%d,%s\n", i+1, time.Unix(int64(1_700_000_000+600*i), 0).UTC().Format(time.RFC3339))
		}
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if times, err := ReadTrace(strings.NewReader(text.String()), ""); err != nil || len(times) != rows {
					b.Fatal(len(times), err)
				}
			}
		})
	}
}
