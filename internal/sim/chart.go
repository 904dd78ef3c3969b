package sim

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// Bar is one figure in a chart.
type Bar struct {
	Panel, Label string
	Value        float64
	Ours         bool
}

// Chart is a grid of small bar charts, one for each panel, each on its own scale from zero.
type Chart struct {
	Title, Note string
	Bars        []Bar
	// Cut, if set, ends a panel's scale at this many times its smallest value. Longer bars end in an arrow.
	Cut float64
}

const (
	chartColumns = 3
	panelWidth   = 290
	labelWidth   = 92
	barWidth     = 140
	rowHeight    = 19
	margin       = 20
)

// SVG draws the chart. It has a background of its own, so that it reads on dark pages too.
func (c Chart) SVG() string {
	var panels [][]Bar
	rows := 0
	for _, bar := range c.Bars {
		i := slices.IndexFunc(panels, func(panel []Bar) bool { return panel[0].Panel == bar.Panel })
		if i < 0 {
			i, panels = len(panels), append(panels, nil)
		}
		panels[i] = append(panels[i], bar)
		rows = max(rows, len(panels[i]))
	}
	const top = 84
	panelHeight := rows*rowHeight + 40
	width := 2*margin + max(2, min(len(panels), chartColumns))*panelWidth
	height := top + (len(panels)+chartColumns-1)/chartColumns*panelHeight - 12

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"`+
		` role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">`+"\n", width, height)
	fmt.Fprintf(&svg, "<title>%s</title>\n", html.EscapeString(c.Title))
	fmt.Fprintf(&svg, `<rect width="%d" height="%d" fill="#fff"/>`+"\n", width, height)
	text(&svg, margin, 30, `font-size="17" font-weight="bold"`, c.Title)
	text(&svg, margin, 50, `fill="#59636e"`, c.Note)
	for i, panel := range panels {
		c.panel(&svg, margin+i%chartColumns*panelWidth, top+i/chartColumns*panelHeight, panel)
	}
	return svg.String() + "</svg>\n"
}

func (c Chart) panel(svg *strings.Builder, x, y int, bars []Bar) {
	least, scale := math.Inf(1), 1e-9
	for _, bar := range bars {
		least, scale = min(least, bar.Value), max(scale, bar.Value)
	}
	if c.Cut > 0 && least > 0 {
		scale = min(scale, c.Cut*least)
	}
	text(svg, x, y, `font-size="13" font-weight="bold"`, bars[0].Panel)
	for i, bar := range bars {
		colour, weight := "#afb8c1", "normal"
		if bar.Ours {
			colour, weight = "#0969da", "bold"
		}
		left, top, length, point := x+labelWidth, y+8+i*rowHeight, int(barWidth*min(1, bar.Value/scale)+0.5), 0
		if bar.Value > scale {
			point = 8
		}
		fmt.Fprintf(svg, `<path d="M%d %dh%dl%d 7l%d 7H%d z" fill="%s"/>`+"\n",
			left, top, length, point, -point, left, colour)
		text(svg, left-6, top+11, `text-anchor="end" font-weight="`+weight+`"`, bar.Label)
		text(svg, left+length+point+5, top+11, `font-weight="`+weight+`"`, Figure(bar.Value))
	}
}

func text(svg *strings.Builder, x, y int, attributes, words string) {
	fmt.Fprintf(svg, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(words))
}

// Figure writes a measurement with about three significant digits.
func Figure(v float64) string {
	switch {
	case v >= 100:
		return fmt.Sprintf("%.0f", v)
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}
