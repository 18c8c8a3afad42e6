package referee

import (
	"slices"
	"time"

	"pear/internal/approval"
	"pear/internal/config"
	"pear/internal/environment"
	"pear/internal/environment/packages"
	"pear/internal/inspect"
	"pear/internal/referee/faults"
	"pear/internal/referee/locked"
	"pear/internal/referee/removed"
	"pear/internal/referee/rewrite"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Evidence is all that Pear has seen of a claim, in the order that it was asked for.
type Evidence []Trial

// With adds the result of an experiment.
func (e Evidence) With(x Experiment, result Result) Evidence {
	return append(e, Trial{Experiment: x.withoutBulk(), Result: result})
}

// Trial is an experiment with its result.
type Trial struct {
	Experiment Experiment `json:"experiment"`
	Result     Result     `json:"result"`
}

// Record is all that a verdict follows from: Decide gives the same one again.
type Record struct {
	Claim    Claim    `json:"claim"`
	Evidence Evidence `json:"evidence"`
}

// Discreet returns the record without what the held-out tests printed, on which no verdict depends.
func (r Record) Discreet() Record {
	r.Evidence = slices.Clone(r.Evidence)
	for i, trial := range r.Evidence {
		if trial.Experiment.HeldOut != "" {
			r.Evidence[i].Result.Report = withoutOutput(trial.Result.Report)
		}
	}
	return r
}

func withoutOutput(report testrun.Report) testrun.Report {
	report.Tests, report.Runs = slices.Clone(report.Tests), slices.Clone(report.Runs)
	for i := range report.Tests {
		report.Tests[i].Output = ""
	}
	for i := range report.Runs {
		run := &report.Runs[i]
		run.Output, run.Breaks = "", slices.Clone(run.Breaks)
		for k := range run.Breaks {
			run.Breaks[k].Output = ""
		}
	}
	return report
}

// Result is what an experiment found. Each action fills only some of the fields.
type Result struct {
	Took      time.Duration `json:"took_ns,omitempty"`
	Reused    bool          `json:"reused,omitempty"`      // it is an earlier result
	OutOfTime bool          `json:"out_of_time,omitempty"` // its budget was spent, so it shows nothing

	Report   testrun.Report `json:"report,omitzero"` // without the canaries
	Canaries []Canary       `json:"canaries,omitempty"`
	// Reached lists, by the number of each probe that fired, the places from which it did. See probe.Read.
	Reached   map[int][]string `json:"reached,omitempty"`
	Functions *Functions       `json:"functions,omitempty"`
	Probed    []string         `json:"probed,omitempty"`    // the files that had probes
	Written   []string         `json:"written,omitempty"`   // see Experiment.Writes
	Withheld  []string         `json:"withheld,omitempty"`  // ignored files that would change how tests run
	Shortfall string           `json:"shortfall,omitempty"` // says what was too large to copy
	// Recorded says that the run had probes in every function, or for FindRecord, that there is a record.
	Recorded bool     `json:"recorded,omitempty"`
	Unsure   []string `json:"unsure,omitempty"` // test files that are known to go otherwise beside those probes
	// Partial says that only tests in Files ran, and that the report has LeftOut others from a record.
	Partial bool `json:"partial,omitempty"`
	LeftOut int  `json:"left_out,omitempty"`
	// Failures are the installs that could not be done, or the generators that failed before a run of the tests.
	Failures []packages.Failure `json:"failures,omitempty"`
	// Gaps are what the checkout lacked when the project's code ran.
	Gaps  []environment.Gap `json:"gaps,omitempty"`
	Wants []Want            `json:"wants,omitempty"`
	// Servers ran from the user's tree meanwhile, on ports that the project names.
	Servers []environment.Server `json:"servers,omitempty"`

	Problem string `json:"problem,omitempty"` // how a command or the program failed, if it did
	Output  string `json:"output,omitempty"`  // what it printed; for a mutant, its diff
	// Steps are those of a project's test command that failed, where Pear can tell them apart.
	Steps []string `json:"steps,omitempty"`

	Reading   *Reading          `json:"reading,omitempty"`
	Files     []string          `json:"files,omitempty"`
	All       bool              `json:"all,omitempty"`   // anything may be affected
	Specs     []string          `json:"specs,omitempty"` // the files of browser tests
	IDs       []string          `json:"ids,omitempty"`
	Cases     []Cases           `json:"cases,omitempty"` // for each of the reading's edits
	Suites    []config.Suite    `json:"suites,omitempty"`
	Unparsed  map[string]string `json:"unparsed,omitempty"` // the error, by path
	Patches   []faults.Patch    `json:"patches,omitempty"`
	Plan      *faults.Plan      `json:"plan,omitempty"`
	Rewrites  []rewrite.Test    `json:"rewrites,omitempty"` // for each target
	Mutants   []faults.Fault    `json:"mutants,omitempty"`
	Removed   []removed.Code    `json:"removed,omitempty"`
	Generated []Generated       `json:"generated,omitempty"`
	// Restored are the files that a generator left as they were before the work. Written then has those that are like neither version.
	Restored   []string         `json:"restored,omitempty"`
	Assertions []inspect.Result `json:"assertions,omitempty"`
}

// Reading is what can be said of a change without running anything.
type Reading struct {
	Files []workspace.Change `json:"files"` // in path order
	// SinceStart lists the paths that differ from the claim's start, or from its base if it has none.
	SinceStart []string `json:"since_start,omitempty"`

	Edits []Edit `json:"edits,omitempty"`
	// See locked.Result.
	Originals []workspace.Change `json:"originals,omitempty"`
	Additions []workspace.Change `json:"additions,omitempty"`
	Tests     []workspace.Change `json:"tests,omitempty"`

	Base Layout `json:"base"`
	Head Layout `json:"head"`
	// Undeclared are modules that the agents or the user have installed, and that the head's tests do not get.
	Undeclared []string `json:"undeclared,omitempty"`
	// TestFiles are those of the head that hold tests, by their names.
	TestFiles []string `json:"test_files,omitempty"`
	// LikeliestTest is the first of those, or else some file that lies where tests do.
	LikeliestTest string `json:"likeliest_test,omitempty"`
	// Unmatched are the claim's approvals that name no file of the base or the head.
	Unmatched approval.Set `json:"unmatched,omitempty"`

	SelectAfter time.Duration `json:"select_after_ns,omitempty"` // as tests.select_after
	Mark        string        `json:"mark"`                      // is in the name of all that Pear plants
	HasHoldout  bool          `json:"has_holdout,omitempty"`
}

// Layout is how a tree is tested.
type Layout struct {
	Suites []config.Suite  `json:"suites,omitempty"`
	Checks []testrun.Check `json:"checks,omitempty"`
	// Installs says that its packages are not the user's.
	Installs bool `json:"installs,omitempty"`
}

// Edit is what the change does to one existing test, or to a file that tests rely on.
type Edit struct {
	locked.Edit
	FullName string `json:"full_name,omitempty"`
	Doctest  bool   `json:"doctest,omitempty"`
	OneTest  bool   `json:"one_test,omitempty"`
}

// Cases are the IDs of the reported tests that an edited test gives, at the base and the head.
type Cases struct {
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
}

// Canary is a set of tests that were planted to fail, with their results.
type Canary struct {
	testrun.Canary
	Tests []testrun.Test `json:"tests,omitempty"`
}

// Functions are those that a change added or altered. In a claim of Coverage, they are all of the project's.
type Functions struct {
	List   []Function `json:"list,omitempty"`   // a probe's number is its function's index plus one
	Unread bool       `json:"unread,omitempty"` // some of the code could not be read for functions
}

// Function is one of Functions.
type Function struct {
	Name  string `json:"name,omitempty"`
	Path  string `json:"path"`
	First int    `json:"first"` // its lines
	Last  int    `json:"last"`
	End   int    `json:"end"`             // the offset at which its body ends
	Added bool   `json:"added,omitempty"` // no changed file had a function of its name
}
