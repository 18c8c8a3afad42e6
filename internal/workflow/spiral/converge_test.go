package spiral

import (
	"encoding/xml"
	"math"
	"strings"
	"testing"

	"pear/internal/testrun"
)

func passesOf(values ...float64) (passes []Pass) {
	for i, value := range values {
		passes = append(passes, Pass{Number: i + 1, Values: Values{"x": value}})
	}
	return passes
}

func TestConvergence(t *testing.T) {
	percent := Quantity{Name: "x", Tolerance: 1, Relative: true, Min: -1000, Max: 1000}
	metres := Quantity{Name: "x", Unit: "m", Tolerance: 0.1, Min: -1000, Max: 1000}
	for _, c := range []struct {
		q      Quantity
		values []float64
		want   string
	}{
		{percent, []float64{100, 101}, ""},
		{percent, []float64{-100, -99.5}, ""},
		{percent, []float64{0, 0}, ""},
		{metres, []float64{1, 1.1}, ""},
		{metres, []float64{0, -0.05}, ""},
		{percent, []float64{100}, "convergence needs the numbers of two passes"},
		{percent, []float64{100, 100, 101.01}, "the change in x (1.01%) is not within 1%"},
		{percent, []float64{1, -1}, "the change in x (200%) is not within 1%"},
		{percent, []float64{0, 1e-12}, "the change in x (from zero) is not within 1%"},
		{metres, []float64{1, 1.25}, "the change in x (0.25 m) is not within 0.1 m"},
		{metres, []float64{2000, 2000}, "x is outside its bounds, -1000 to 1000"},
	} {
		s := Spiral{Passes: passesOf(c.values...), scope: Scope{Quantities: []Quantity{c.q}}}
		if got := strings.Join(s.objections(), "; "); got != c.want {
			t.Errorf("%v: got %q, want %q", c.values, got, c.want)
		}
	}
	if percent.converged(Values{"y": 0}, Values{"x": 0}) {
		t.Error("a quantity that the last pass lacked has converged")
	}
}

func TestPlotStaysInItsFrame(t *testing.T) {
	const meaning = `</text><script>&`
	for _, values := range [][]float64{{}, {0}, {0, 0}, {5, 5}, {3, 1, 2}, {-math.MaxFloat64, math.MaxFloat64}, {1e-320, 0}, {1, 2, 3, 4, 5, 6, 7, 8, 9}} {
		for _, q := range []Quantity{{Tolerance: 1, Relative: true}, {Tolerance: 1e300}, {}} {
			q.Name, q.Meaning = "x", meaning
			var svg struct {
				Texts  []string `xml:"g>text"`
				Points []struct {
					Y float64 `xml:"cy,attr"`
				} `xml:"g>circle"`
			}
			drawn := plot([]Quantity{q}, passesOf(values...))
			if err := xml.Unmarshal([]byte(drawn), &svg); err != nil || len(svg.Points) != len(values) || svg.Texts[0] != "x: "+meaning {
				t.Fatalf("%v: %v\n%s", values, err, drawn)
			}
			for _, point := range svg.Points {
				if !(point.Y > frameTop && point.Y < frameTop+frameHeight) {
					t.Errorf("%v, %+v: a point is at height %v", values, q, point.Y)
				}
			}
		}
	}
}

func TestDisputeNamesWholeTests(t *testing.T) {
	for _, c := range []struct {
		dispute, test string
		want          bool
	}{
		{"TestDrain is wrong", "TestDrain", true},
		{"TestDrainFast is wrong", "TestDrain", false},
		{"`TestDrain` is wrong", "TestDrain/half_full", true},
		{"test_mass contradicts table 2", "TestTank::test_mass[a::b-1.5]", true},
		{"test_mass_flow contradicts table 2", "TestTank::test_mass", false},
		{`"flows at 2 m/s" is wrong`, "tank > flows at 2 m/s", true},
		{"anything at all.", "[1]", false},
	} {
		if got := mentions(c.dispute, testrun.Test{Name: c.test}); got != c.want {
			t.Errorf("%q names %q: %v, want %v", c.dispute, c.test, got, c.want)
		}
	}
}
