package main

import (
	"cmp"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
)

const (
	chartWidth, chartMargin = 760, 16
	headerHeight            = 56
	titleHeight             = 28
	barHeight, barPitch     = 16, 20
	barsBegin, longestBar   = 190, 470
	ourColour, peerColour   = "#1f6feb", "#8c959f"
)

// saveChart draws a group of bars for each charted figure. With no peer it leaves the file as it is.
func saveChart(path string, results []result) error {
	var groups []figure
	for _, r := range results {
		for _, f := range r.Figures {
			if _, hasPeer := f.lead(); f.Charted && hasPeer {
				groups = append(groups, f)
			}
		}
	}
	if len(groups) == 0 {
		return nil
	}
	fmt.Fprintln(os.Stderr, "A chart is in", path)
	return os.WriteFile(path, []byte(drawChart(groups)), 0o644)
}

// canvas is filled from the top down.
type canvas struct {
	strings.Builder
	top int
}

func drawChart(groups []figure) string {
	c := canvas{top: headerHeight}
	c.text(chartMargin, 28, "normal", "Medians, with OCI emulated. Shorter is better unless a title says otherwise. Each group has its own scale.")
	for _, f := range groups {
		c.group(f)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>Troupe and its peer</title>
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, chartWidth, c.top, c.String())
}

func (c *canvas) group(f figure) {
	title := f.Name
	if f.MoreIsBetter {
		title += " (longer is better)"
	}
	c.text(chartMargin, c.top, "bold", title)
	all := slices.Concat([]series{{Who: cmp.Or(f.Who, "Troupe"), Samples: f.Samples}}, f.Others)
	var largest float64
	for _, each := range all {
		largest = max(largest, median(each.Samples))
	}
	for index, each := range all {
		colour := peerColour
		if strings.HasPrefix(each.Who, "Troupe") {
			colour = ourColour
		}
		c.bar(c.top+8+index*barPitch, each.Who, colour, median(each.Samples)/cmp.Or(largest, 1), f.show(median(each.Samples)))
	}
	c.top += titleHeight + len(all)*barPitch
}

func (c *canvas) text(x, baseline int, weight, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" font-weight="%s">%s</text>`+"\n", x, baseline, weight, html.EscapeString(text))
}

func (c *canvas) bar(top int, who, colour string, share float64, value string) {
	length, baseline := max(1, int(share*longestBar)), top+barHeight-3
	c.text(chartMargin, baseline, "normal", who)
	fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", barsBegin, top, length, barHeight, colour)
	c.text(barsBegin+length+6, baseline, "normal", value)
}
