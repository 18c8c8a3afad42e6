package spiral

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"pear/internal/text"
)

// The measures of the plot, in pixels.
const (
	plotWidth   = 760
	panelHeight = 230
	frameLeft   = 40
	frameWidth  = plotWidth - 2*frameLeft
	frameTop    = 44
	frameHeight = 150
)

// maxLabels is how many passes have room for their values beside their points.
const maxLabels = 7

// plot draws a panel for each quantity: its value by pass, and the band of its tolerance around the last.
func plot(quantities []Quantity, passes []Pass) string {
	var b strings.Builder
	height := panelHeight * len(quantities)
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13" fill="#1f2328">`+"\n", plotWidth, height)
	b.WriteString("<title>Convergence by pass</title>\n" + `<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	for i, q := range quantities {
		fmt.Fprintf(&b, `<g transform="translate(0 %d)">`+"\n", i*panelHeight)
		panel(&b, q, passes)
		b.WriteString("</g>\n")
	}
	return b.String() + "</svg>\n"
}

func panel(b *strings.Builder, q Quantity, passes []Pass) {
	label := func(x, y float64, style, words string) {
		fmt.Fprintf(b, `<text x="%.1f" y="%.1f" %s>%s</text>`+"\n", x, y, style, html.EscapeString(words))
	}
	label(frameLeft, frameTop-14, `font-weight="bold"`, text.Line(strings.TrimSuffix(q.Name+": "+q.Meaning, ": "), 56))
	fmt.Fprintf(b, `<rect x="%d" y="%d" width="%d" height="%d" fill="none" stroke="#d0d7de"/>`+"\n", frameLeft, frameTop, frameWidth, frameHeight)
	// A quantity that a person added on the way has no value in the earlier passes.
	passes = slices.DeleteFunc(slices.Clone(passes), func(p Pass) bool { _, has := p.Values[q.Name]; return !has })
	if len(passes) == 0 {
		return
	}
	values := make([]float64, len(passes))
	for i, pass := range passes {
		values[i] = pass.Values[q.Name]
	}
	y, bandTop, bandBottom := scale(q, values)
	fmt.Fprintf(b, `<rect x="%d" y="%.1f" width="%d" height="%.1f" fill="#2da44e" opacity="0.2"/>`+"\n", frameLeft, bandTop-1, frameWidth, bandBottom-bandTop+2)
	label(frameLeft+frameWidth, frameTop-14, `text-anchor="end" fill="#1a7f37"`, "band: last value ± "+text.Line(q.describeTolerance(), 16))

	var line []string
	var before Values
	for i, pass := range passes {
		x := frameLeft + frameWidth*(float64(i)+0.5)/float64(len(passes))
		line = append(line, fmt.Sprintf("%.1f,%.1f", x, y[i]))
		fmt.Fprintf(b, `<circle cx="%.1f" cy="%.1f" r="4" fill="#0969da"/>`+"\n", x, y[i])
		tick := fmt.Sprint(pass.Number)
		if len(passes) <= maxLabels {
			offset := -11.0
			if i+1 < len(y) && y[i+1] < y[i]-20 {
				offset = 20 // The line climbs through the place above.
			}
			label(x, y[i]+offset, `text-anchor="middle"`, text.Line(q.describeValue(pass.Values), 20))
			tick = "pass " + tick
			if before != nil {
				label(x, frameTop+frameHeight+32, `text-anchor="middle" font-size="11" fill="#59636e"`, "change "+text.Line(q.describeChange(before, pass.Values), 14))
			}
		} else if i == 0 || i == len(passes)-1 {
			label(x, y[i]-11, `text-anchor="middle"`, text.Number(values[i]))
		}
		label(x, frameTop+frameHeight+17, `text-anchor="middle" fill="#59636e"`, tick)
		before = pass.Values
	}
	fmt.Fprintf(b, `<polyline points="%s" fill="none" stroke="#0969da" stroke-width="2"/>`+"\n", strings.Join(line, " "))
}

// scale returns the heights in the frame of some values, and of the edges of the band around the last.
func scale(q Quantity, values []float64) (y []float64, bandTop, bandBottom float64) {
	const margin = 30 // for the labels
	// In units of the largest magnitude, no difference can overflow.
	unit := max(math.Abs(slices.Min(values)), math.Abs(slices.Max(values)), q.Tolerance, math.SmallestNonzeroFloat64)
	last, band := values[len(values)-1]/unit, q.Tolerance/unit
	if q.Relative {
		band = math.Abs(last) * (q.Tolerance / 100)
	}
	low, high := min(slices.Min(values)/unit, last-band), max(slices.Max(values)/unit, last+band)
	height := func(value float64) float64 {
		if high == low {
			return frameTop + frameHeight/2
		}
		return frameTop + margin + (frameHeight-2*margin)*((high-value)/(high-low))
	}
	for _, value := range values {
		y = append(y, height(value/unit))
	}
	return y, height(last + band), height(last - band)
}
