// Package eval measures agents on problems with hidden tests. Each trial is an
// ordinary pear build in a fresh repository, and only the hidden tests score it.
//
//	Find ─▶ Runner.Run ─▶ trial: prepare ─▶ (plan) ─▶ build ─▶ score ─▶ Result
//	            ╰─▶ Batch, stored ─▶ Summary, Compare, Merge
package eval

import (
	"crypto/sha256"
	"fmt"

	"pear/internal/approval"
	"pear/internal/config"
	"pear/internal/text"
)

// Eval is one problem.
type Eval struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	Language string `json:"language"`

	task     string // the description; empty if there is a plan
	plan     string
	settings settings
	unlock   approval.Set // as the settings list them

	start     files // the project as the agent finds it, with its public tests
	hidden    files // laid over the agent's work to score it
	reference files // laid over start, it passes; may be empty

	dir     string        // where it was read from; empty if it is built in
	keys    text.Redactor // of the environment that its tests get
	secrets []string      // the folders that hold its hidden tests and reference
}

// settings is eval.toml.
type settings struct {
	PlanFirst bool     `toml:"plan_first"`
	Setup     string   `toml:"setup"`
	Unlock    []string `toml:"unlock"`
	Tests     struct {
		Suites []config.Suite `toml:"suite"`
	} `toml:"tests"`
}

// digest changes with anything that could change a trial's outcome.
func (e *Eval) digest() string {
	return digest(e.task, e.plan, e.settings, e.start, e.hidden, e.reference)
}

func digest(values ...any) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%#v", values) // Maps print in the order of their keys.
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
