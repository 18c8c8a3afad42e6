package eval

import (
	"fmt"
	"math"
	"slices"

	"pear/internal/fault"
)

// significance is the p-value below which a difference is taken for real.
const significance = 0.05

// Comparison sets two batches side by side, on the evals that both scored.
type Comparison struct {
	A Side `json:"a"`
	B Side `json:"b"`
	// Difference is B's pass rate less A's, with each eval weighted as the test weights it.
	Difference float64 `json:"difference"`
	// PValue is the chance of a difference this large if both set-ups were alike.
	PValue      float64  `json:"p_value"`
	Significant bool     `json:"significant"` // the difference is beyond noise
	Verdict     string   `json:"verdict"`     // the same, as a sentence
	LeftOut     []string `json:"left_out"`    // evals that only one scored, or that changed in between
}

// Side is one batch of a Comparison. Both sides' summaries list the same evals, in the same order.
type Side struct {
	ID      string  `json:"id"`
	Label   string  `json:"label,omitempty"`
	Setup   Setup   `json:"setup"`
	Summary Summary `json:"summary"`
}

// Compare says whether two batches' pass rates differ by more than noise.
func Compare(a, b Batch) (Comparison, error) {
	c := Comparison{LeftOut: []string{}}
	scored := map[string]int{}
	all := slices.Concat(a.Summary.Evals, b.Summary.Evals)
	for _, e := range all {
		if e.Scored() > 0 && a.Evals[e.Name] == b.Evals[e.Name] {
			scored[e.Name]++
		}
	}
	for _, e := range all {
		if scored[e.Name] < 2 && !slices.Contains(c.LeftOut, e.Name) {
			c.LeftOut = append(c.LeftOut, e.Name)
		}
	}
	side := func(batch Batch) Side {
		shared := slices.DeleteFunc(slices.Clone(batch.Results), func(r Result) bool { return scored[r.Name] < 2 })
		return Side{batch.ID, batch.Label, batch.Setup, Summarize(shared)}
	}
	if c.A, c.B = side(a), side(b); len(c.A.Summary.Evals) == 0 {
		return c, fault.New(fault.Input, "batches %s and %s scored no eval in common", a.ID, b.ID).Hint("Run both batches on the same evals, and do not edit the evals in between.")
	}
	c.Difference, c.PValue = exactTest(c.A.Summary.Evals, c.B.Summary.Evals)
	c.Significant = c.PValue < significance
	c.Verdict = c.verdict()
	return c, nil
}

func (c Comparison) verdict() string {
	better, points := "B", 100*math.Abs(c.Difference)
	if c.Difference < 0 {
		better = "A"
	}
	switch {
	case c.Significant:
		return fmt.Sprintf("%s is better by %.1f points, which is beyond noise (p = %.2g).", better, points, c.PValue)
	case points < 0.05:
		return "A and B pass equally often; any difference is within noise."
	}
	return fmt.Sprintf("%s leads by %.1f points, which is within noise (p = %.2g). More trials may tell them apart.", better, points, c.PValue)
}

// exactTest asks how often B would get a share of the passes this uneven, were
// each eval's passes dealt at random among its trials. Easy and hard evals so
// add no noise. With one eval this is Fisher's test; with one trial, McNemar's.
func exactTest(a, b []Standing) (difference, p float64) {
	chances, observed, weights := []float64{1}, 0, 0.0 // chances[n]: B gets n passes in all
	for i := range a {
		trials := a[i].Scored() + b[i].Scored()
		weight := ratio(a[i].Scored()*b[i].Scored(), trials)
		difference, weights = difference+weight*(b[i].PassRate-a[i].PassRate), weights+weight
		chances = convolve(chances, hypergeometric(trials, a[i].Passed+b[i].Passed, b[i].Scored()))
		observed += b[i].Passed
	}
	return difference / weights, min(1, 2*sum(chances[:observed+1]), 2*sum(chances[observed:]))
}

// hypergeometric returns the chance of each number of passes among some trials drawn from all.
func hypergeometric(trials, passes, drawn int) []float64 {
	chances := make([]float64, min(passes, drawn)+1)
	for n := max(0, drawn-(trials-passes)); n < len(chances); n++ {
		chances[n] = math.Exp(logChoose(passes, n) + logChoose(trials-passes, drawn-n) - logChoose(trials, drawn))
	}
	return chances
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1))
	return value
}

func convolve(a, b []float64) []float64 {
	c := make([]float64, len(a)+len(b)-1)
	for i, x := range a {
		for j, y := range b {
			c[i+j] += x * y
		}
	}
	return c
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
