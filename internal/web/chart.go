package web

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pear/internal/agent"
	"pear/internal/text"
)

// chart is a bar chart, laid out in percent so that it stretches while its text does not.
type chart struct {
	Title  string
	Legend []series
	Ticks  []tick
	Bars   []bar
}

// series is one kind of thing that bars are stacked from.
type series struct{ Name, Class string }

type tick struct {
	Y     length
	Label string
}

type bar struct {
	X, Width, Middle length
	Label, Tip       string
	Parts            []part
}

type part struct {
	Y, Height length
	Class     string
}

// length is a share of a chart's width or height.
type length float64

func (l length) String() string { return fmt.Sprintf("%.2f%%", 100*float64(l)) }

// column is the data of one bar: a value for each series.
type column struct {
	label, name string
	values      []float64
}

// newChart stacks columns, or returns nil if they hold nothing.
func newChart(title string, all []series, columns []column, format func(float64) string) *chart {
	var tallest float64
	for _, c := range columns {
		var sum float64
		for _, value := range c.values {
			sum += value
		}
		tallest = max(tallest, sum)
	}
	if tallest == 0 {
		return nil
	}
	top := roundUp(tallest)
	c := &chart{Title: title, Ticks: []tick{{0, format(top)}, {0.5, format(top / 2)}, {1, "0"}}}
	for i, s := range all {
		if slices.ContainsFunc(columns, func(c column) bool { return c.values[i] > 0 }) {
			c.Legend = append(c.Legend, s)
		}
	}
	const fewestSlots, mostLabels = 6, 12
	slot := 1 / length(max(len(columns), fewestSlots))
	for i, column := range columns {
		b := bar{X: slot * (length(i) + 0.18), Width: slot * 0.64, Middle: slot * (length(i) + 0.5)}
		if i%(1+(len(columns)-1)/mostLabels) == 0 {
			b.Label = column.label
		}
		tip, y := []string{column.name}, length(1)
		for j, value := range column.values {
			if value > 0 {
				y -= length(value / top)
				b.Parts = append(b.Parts, part{y, length(value / top), all[j].Class})
				tip = append(tip, all[j].Name+": "+format(value))
			}
		}
		b.Tip = strings.Join(tip, "\n")
		c.Bars = append(c.Bars, b)
	}
	return c
}

// roundUp returns a round number at or above a positive value, whose half is round too.
func roundUp(value float64) float64 {
	unit := 2 * math.Pow(10, math.Floor(math.Log10(value/2)))
	return unit * math.Ceil(value/unit)
}

// drawn leaves out the charts that have nothing to show.
func drawn(charts ...*chart) []*chart {
	return slices.DeleteFunc(charts, func(c *chart) bool { return c == nil })
}

// wholeNumber labels a chart of counts, which has no halves.
func wholeNumber(n float64) string {
	if n != math.Trunc(n) {
		return ""
	}
	return text.Number(n)
}

func tokenSeries() []series {
	return []series{{"Input", "busy"}, {"Output", "red"}, {"Cache write", "warn"}, {"Cache read", "plain"}}
}

func tokenValues(u agent.Usage) []float64 {
	return []float64{float64(u.Input), float64(u.Output), float64(u.CacheWrite), float64(u.CacheRead)}
}
