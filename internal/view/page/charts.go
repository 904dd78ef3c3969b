package page

import (
	"slices"
	"strconv"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/stats"
)

// chart is a bar chart. It is drawn with boxes and not SVG, so that its text keeps its size on a phone.
type chart struct {
	Title, Top  string // Top is the value of the highest bar
	First, Last string // the labels at the ends of the axis
	Bars        []bar
}

type bar struct {
	Label, Value string
	Percent      int
}

func charts(h stats.History) []chart {
	dates := queue.Map(h.Days, func(day stats.Day) string {
		date, _ := time.Parse(time.DateOnly, day.Date) // package stats wrote it
		return date.Format("Jan 2")
	})
	daily := func(title string, value func(stats.Day) float64, show func(float64) string) chart {
		return newChart(title, dates, queue.Map(h.Days, value), show)
	}
	return []chart{
		daily("Merges per day", func(d stats.Day) float64 { return float64(d.Merges) }, figure),
		daily("Median time to merge", func(d stats.Day) float64 { return float64(d.MedianWaitSeconds) },
			func(s float64) string { return seconds(int(s)) }),
		batchSizes(h.Landings),
		daily("CI runs per merge", func(d stats.Day) float64 { return d.RunsPerMerge }, figure),
	}
}

// batchSizes counts landings by size, with the rare large ones in the last bar.
func batchSizes(landings []stats.Landing) chart {
	const fewest, most = 8, 32
	values := make([]float64, fewest)
	for _, l := range landings {
		size := min(len(l.Merges), most)
		values = append(values, make([]float64, max(0, size-len(values)))...)
		values[size-1]++
	}
	labels := make([]string, len(values))
	for i := range labels {
		labels[i] = "batch of " + strconv.Itoa(i+1)
	}
	if len(labels) == most {
		labels[most-1] += " or more"
	}
	return newChart("Landings by batch size", labels, values, figure)
}

func newChart(title string, labels []string, values []float64, show func(float64) string) chart {
	c, top := chart{Title: title}, slices.Max(append([]float64{0}, values...))
	if top == 0 {
		return c
	}
	c.Top, c.First, c.Last = show(top), labels[0], labels[len(labels)-1]
	for i, v := range values {
		b := bar{Label: labels[i]}
		if v > 0 {
			b.Value, b.Percent = show(v), max(2, int(100*v/top))
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}

// figure and seconds show zero as a dash, since it means that there was nothing to measure.
func figure(v float64) string {
	if v == 0 {
		return "-"
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func seconds(s int) string {
	if s == 0 {
		return "-"
	}
	return report.Span(time.Duration(s) * time.Second)
}
