package main

import (
	"fmt"
	"html"
	"os"
	"strings"
)

const (
	chartWidth, chartMargin = 720, 16
	headerHeight            = 56
	pairHeight, barHeight   = 66, 16
	barsBegin, longestBar   = 72, 520
	ourColour, peerColour   = "#1f6feb", "#8c959f"
)

// saveChart draws a pair of bars for each charted figure. With no peer it leaves the file as it is.
func saveChart(path string, results []result) error {
	var pairs []figure
	for _, r := range results {
		for _, f := range r.Figures {
			if f.Charted && f.hasPeer() {
				pairs = append(pairs, f)
			}
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	fmt.Fprintln(os.Stderr, "The chart is in", path)
	return os.WriteFile(path, []byte(drawChart(pairs)), 0o644)
}

type canvas struct{ strings.Builder }

func drawChart(pairs []figure) string {
	var c canvas
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>Troupe and the peer</title>
<rect width="100%%" height="100%%" fill="#fff"/>
`, chartWidth, headerHeight+len(pairs)*pairHeight)
	c.text(chartMargin, 28, "normal", "Medians, against an emulated OCI. Shorter is better, and each pair has its own scale.")
	for index, f := range pairs {
		top, ours, theirs := headerHeight+index*pairHeight, f.median(), median(f.PeerSamples)
		c.text(chartMargin, top, "bold", f.Name)
		c.bar(top+8, "Troupe", ourColour, ours/max(ours, theirs), f.show(ours))
		c.bar(top+12+barHeight, "Peer", peerColour, theirs/max(ours, theirs), f.show(theirs))
	}
	return c.String() + "</svg>\n"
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
