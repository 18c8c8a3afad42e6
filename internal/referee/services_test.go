package referee_test

import (
	"slices"
	"testing"

	"pear/internal/environment"
	. "pear/internal/referee" //nolint:revive // The tables read better so.
	"pear/internal/workspace"
)

func TestServices(t *testing.T) {
	withheld := environment.Gap{Kind: environment.Withheld, Name: "SEARCH_URL", Message: "SEARCH_URL is withheld", Fix: "Set environment.up."}
	red, green := tests{fail("search", "AssertionError")}, tests{pass("search")}
	lacking := func(need environment.Need) func(Experiment, *Result) {
		return func(_ Experiment, r *Result) {
			r.Gaps = []environment.Gap{withheld}
			for _, test := range r.Report.Failing() {
				r.Wants = append(r.Wants, Want{ID: test.ID, Name: test.Name, Path: test.File, Need: need, Gaps: r.Gaps})
			}
		}
	}
	unmigrated := func(trees ...workspace.Tree) func(Experiment, *Result) {
		return func(x Experiment, r *Result) {
			if slices.Contains(trees, x.Version.Code) {
				r.Gaps = []environment.Gap{{Kind: environment.Unmigrated, Message: "`migrate` failed"}}
			}
		}
	}
	declined := func(x Experiment, r *Result) {
		if x.Action == RunTests {
			r.Gaps = []environment.Gap{{Kind: environment.Declined, Message: "Pear does not run the migrations"}}
		}
	}
	withMigration := []string{"cart.py", "migrations/2_notes.py"}
	judgeAll(t, []verdictCase{
		{"a pass on a database that no migration built", world{base: red, head: green, answer: declined}, Unproven, "does not run the migrations"},
		{"a failure there, beside a new migration", world{changed: withMigration, base: green, head: red, answer: declined}, Undecided, "has not run"},
		{"a failure there, with none", world{base: green, head: red, answer: declined}, Rejected, "fails now"},
		{"an address that no test needs", world{base: green, head: green, answer: lacking(environment.Likely)}, Unproven, "SEARCH_URL is withheld"},
		{"one that an old test needs", world{base: red, head: red, answer: lacking(environment.Likely)}, Undecided, "environment.up"},
		{"one that an excused test needs", world{claim: Claim{Failing: Excused}, base: red, head: red, answer: lacking(environment.Likely)}, Unproven, "for want of"},
		{"one that the change comes to need", world{base: green, head: red, answer: lacking(environment.Certain)}, Undecided, "for want of"},
		{"a regression that only names one", world{base: green, head: red, answer: lacking(environment.Likely)}, Rejected, "search"},
		{"migrations that the change breaks", world{base: red, head: green, answer: unmigrated("head")}, Rejected, "Mend the migrations"},
		{"migrations that never ran", world{base: red, head: green, answer: unmigrated("base", "head")}, Unproven, "at the base too"},
		{"migrations that the change mends", world{base: red, head: green, answer: unmigrated("base")}, Verified, ""},
	})
}
