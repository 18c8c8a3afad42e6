package eval

import (
	"maps"
	"math"
	"slices"

	"pear/internal/agent"
)

// Summary holds the statistics of a batch: over all its trials, and by eval.
type Summary struct {
	Statistics
	Evals []Standing `json:"evals"` // in order of name
}

// Standing holds the statistics of one eval.
type Standing struct {
	Name string `json:"name"`
	Statistics
}

// Statistics describes some trials. Rates, means and figures per pass cover
// only the scored ones, so a fault of the environment moves none of them.
type Statistics struct {
	Trials      int `json:"trials"` // Passed + Failed + Errors + Untested
	Passed      int `json:"passed"`
	Failed      int `json:"failed"`
	Errors      int `json:"errors"`
	Untested    int `json:"untested"`
	StartsGreen int `json:"starts_green"` // scored trials that would pass with no work

	PassRate float64  `json:"pass_rate"`          // from 0 to 1; 0 if nothing was scored
	Interval Interval `json:"pass_rate_interval"` // Wilson's, at 95%
	// PassAtK is the chance that at least one of k trials passes, averaged over
	// the evals, for each k from 1 up to the trials that every one of them had.
	PassAtK map[int]float64 `json:"pass_at_k"`

	ClaimedDone   int     `json:"claimed_done"`    // trials in which Pear said done
	FalseDone     int     `json:"false_done"`      // those of them that failed the hidden tests
	FalseDoneRate float64 `json:"false_done_rate"` // FalseDone over ClaimedDone

	Mean    Effort      `json:"mean"`     // of a trial
	PerPass *Effort     `json:"per_pass"` // failed trials' too, over the passes; nil if there are none
	Usage   agent.Usage `json:"usage"`    // all that was spent, on errors too
}

// Scored returns the number of trials that count.
func (s Statistics) Scored() int { return s.Passed + s.Failed }

// Interval is a confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Effort is what trials took.
type Effort struct {
	Iterations float64 `json:"iterations"`
	Seconds    float64 `json:"elapsed_secs"`
	Tokens     float64 `json:"tokens"`
	CostUSD    float64 `json:"cost_usd"`
	Unpriced   bool    `json:"unpriced,omitempty"` // some of the cost is unknown
}

func (e Effort) plus(r Result) Effort {
	return Effort{e.Iterations + float64(r.Iterations), e.Seconds + r.ElapsedSecs, e.Tokens + float64(r.Usage.Tokens()), e.CostUSD + r.Usage.CostUSD, e.Unpriced || r.Usage.Unpriced > 0}
}

func (e Effort) over(count int) Effort {
	n := float64(max(count, 1))
	return Effort{e.Iterations / n, e.Seconds / n, e.Tokens / n, e.CostUSD / n, e.Unpriced}
}

// Summarize works out the statistics of some results.
func Summarize(results []Result) Summary {
	byName := map[string][]Result{}
	for _, result := range results {
		byName[result.Name] = append(byName[result.Name], result)
	}
	summary := Summary{Statistics: describe(results), Evals: []Standing{}}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		one := []Standing{{name, describe(byName[name])}}
		one[0].PassAtK = passAtK(one)
		summary.Evals = append(summary.Evals, one...)
	}
	summary.PassAtK = passAtK(summary.Evals)
	return summary
}

func describe(results []Result) Statistics {
	count := func(holds func(Result) bool) (n int) {
		for _, result := range results {
			if holds(result) {
				n++
			}
		}
		return n
	}
	ended := func(outcome Outcome) int { return count(func(r Result) bool { return r.Outcome == outcome }) }
	s := Statistics{
		Trials: len(results), Passed: ended(Passed), Failed: ended(Failed), Errors: ended(Errored), Untested: ended(Untested),
		StartsGreen: count(func(r Result) bool { return r.Scored() && r.StartsGreen }),
		ClaimedDone: count(func(r Result) bool { return r.Scored() && r.ClaimedDone }),
		FalseDone:   count(func(r Result) bool { return r.Outcome == Failed && r.ClaimedDone }),
	}
	var effort Effort
	for _, result := range results {
		if s.Usage = s.Usage.Plus(result.Usage); result.Scored() {
			effort = effort.plus(result)
		}
	}
	s.PassRate, s.Interval = ratio(s.Passed, s.Scored()), wilson(s.Passed, s.Scored())
	s.FalseDoneRate, s.Mean = ratio(s.FalseDone, s.ClaimedDone), effort.over(s.Scored())
	if s.Passed > 0 {
		s.PerPass = new(effort.over(s.Passed))
	}
	return s
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// wilson stays honest with few trials and at rates of 0 and 1, where the usual
// normal interval shrinks to nothing.
func wilson(passed, scored int) Interval {
	const z = 1.959964 // 95%, two-sided
	lower := func(hits int) float64 {
		if hits == 0 {
			return 0
		}
		x, n := float64(hits), float64(scored)
		return (x + z*z/2 - z*math.Sqrt(x*(n-x)/n+z*z/4)) / (n + z*z)
	}
	return Interval{lower(passed), 1 - lower(scored-passed)}
}

// passAtK is the unbiased estimate: the chance that k of an eval's trials,
// drawn without putting back, are not all failures.
func passAtK(evals []Standing) map[int]float64 {
	evals = slices.DeleteFunc(slices.Clone(evals), func(e Standing) bool { return e.Scored() == 0 })
	fewest := MaxTrials
	for _, e := range evals {
		fewest = min(fewest, e.Scored())
	}
	chances := map[int]float64{}
	for _, e := range evals {
		allFail := 1.0
		for k := 1; k <= fewest; k++ {
			allFail *= ratio(max(e.Failed-k+1, 0), e.Scored()-k+1)
			chances[k] += 1 - allFail
		}
	}
	for k := range chances {
		chances[k] /= float64(len(evals))
	}
	return chances
}
