package eval

import (
	"pear/internal/agent"
	"pear/internal/testrun"
	"pear/internal/text"
)

// Outcome is how a trial ended.
type Outcome string

// The outcomes. Only the first two say anything about the agent.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Errored  Outcome = "error"    // the environment was at fault
	Untested Outcome = "untested" // the eval has no test that Pear can run
)

// Result is what came of one trial.
type Result struct {
	Name        string  `json:"name"`
	Trial       int     `json:"trial"` // counted from 1
	Outcome     Outcome `json:"outcome"`
	Passed      bool    `json:"passed"`
	ClaimedDone bool    `json:"claimed_done"`           // the build ended as done
	StartsGreen bool    `json:"starts_green,omitempty"` // the hidden tests pass before any work
	Reason      string  `json:"reason,omitempty"`       // why it did not pass
	Stopped     string  `json:"stopped,omitempty"`      // why planning or the build did not end as done

	Iterations  int     `json:"iterations"`   // agent steps, the planner's included
	ElapsedSecs float64 `json:"elapsed_secs"` // of planning and building, without the scoring
	Tests       struct {
		Public Tally `json:"public"` // the tests in the agent's tree, its own included
		Hidden Tally `json:"hidden"`
	} `json:"tests"`
	Usage            agent.Usage   `json:"usage"`
	UsageByIteration []agent.Usage `json:"usage_by_iteration"`
	PlanningUsage    agent.Usage   `json:"planning_usage"` // the planner's share of Usage
	FinalProgress    string        `json:"final_progress"` // the plan as the build left it
	Dir              string        `json:"dir,omitempty"`  // the trial's repository, if it was kept
}

// Scored reports whether the trial counts towards the pass rate.
func (r Result) Scored() bool { return r.Outcome == Passed || r.Outcome == Failed }

// Tally counts a report's tests.
type Tally struct {
	Passed int    `json:"passed"`
	Failed int    `json:"failed"`
	Total  int    `json:"total"` // with those skipped
	Cases  []Case `json:"cases"`
}

// Case is one test of a Tally.
type Case struct {
	Name   string         `json:"name"`
	Status testrun.Status `json:"status"`
	Output string         `json:"output,omitempty"`
}

func tally(report testrun.Report) Tally {
	t := Tally{Passed: report.Count(testrun.Passed), Failed: report.Count(testrun.Failed), Total: len(report.Tests), Cases: []Case{}}
	for _, test := range report.Tests {
		t.Cases = append(t.Cases, Case{text.Clean(test.Name), test.Status, text.Clip(test.Output, 500)})
	}
	return t
}
