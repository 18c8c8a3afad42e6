package referee

import (
	"encoding/json"
	"path"
	"slices"
	"time"

	"pear/internal/approval"
	"pear/internal/config"
	"pear/internal/referee/faults"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Action is what an experiment does.
type Action string

// These run the project's code.
const (
	RunTests   Action = "tests"
	RunCommand Action = "command"
	RunProgram Action = "program"  // of the claim
	Install    Action = "install"  // the packages of Version
	Regenerate Action = "generate" // Files, with Command
	FindGaps   Action = "gaps"     // in the checkout of Version, once its database is built
)

// These only read.
const (
	Read           Action = "read"       // the change
	Search         Action = "search"     // Files for Pattern
	Locate         Action = "locate"     // which of Before and After are the cases of each edit
	FindAffected   Action = "affected"   // what in Suite a change to Files can affect
	FindReached    Action = "reached"    // which of Before the base's record says that Version can affect
	FindRecord     Action = "record"     // of which tests of Suite reach which functions
	FindSpecs      Action = "specs"      // of browser suites, and those that Files touch or Names name
	FindSuites     Action = "suites"     // of Version
	FindSkips      Action = "skips"      // which of After the change itself skips
	Parse          Action = "parse"      // the changed source files
	FindWildcards  Action = "wildcards"  // new equality that cannot say no
	FindFaults     Action = "faults"     // to plant for Targets
	FindRewrites   Action = "rewrites"   // the checks that the edits of Targets replaced
	FindMutants    Action = "mutants"    // in the changed lines of Files
	FindRemoved    Action = "removed"    // code that something still uses
	FindGenerated  Action = "generated"  // changed files that a command writes
	ListHeldOut    Action = "held-out"   // the files and suites of the held-out tests
	TestAssertions Action = "assertions" // of the claim
)

// Experiment is one thing to find out about a claim. Each action uses only some of the fields.
type Experiment struct {
	Action Action `json:"action"`
	Why    string `json:"why"`             // in words for a person
	Fault  string `json:"fault,omitempty"` // what Patches do, in words
	Try    int    `json:"try,omitempty"`   // how often the same was done before

	Version Version        `json:"version,omitzero"`
	Patches []faults.Patch `json:"patches,omitempty"` // made in it
	// Batch holds Patches among the faults that may be asked for next, so that one build can serve them all.
	Batch   [][]faults.Patch `json:"batch,omitempty"`
	HeldOut HeldOut          `json:"held_out,omitempty"`
	// OwnCodeOnly leaves out the code that git ignores.
	OwnCodeOnly bool `json:"own_code_only,omitempty"`

	Suite config.Suite `json:"suite,omitzero"`
	Files []string     `json:"files,omitempty"` // for tests, nil is all
	Names []string     `json:"names,omitempty"`
	// Selected says that Files come from a report, and replace any that the suite's command names.
	Selected bool          `json:"selected,omitempty"`
	Command  testrun.Check `json:"command,omitzero"`

	Canaries Canaries `json:"canaries,omitzero"`
	Probes   Probes   `json:"probes,omitempty"`
	Sources  []string `json:"sources,omitempty"` // to watch for skips and lenient equality, where the runner allows
	Writes   bool     `json:"writes,omitempty"`  // say which of the tree's files the run changed

	// Record asks for probes in every function, where the suite can have a record of reach.
	Record bool `json:"record,omitempty"`
	// Affected runs only the tests that can go otherwise than a record says, and takes the rest from it.
	Affected bool `json:"affected,omitempty"`

	Reuse   Reuse         `json:"reuse,omitempty"`
	Timeout time.Duration `json:"timeout_ns,omitempty"` // if less than the usual
	Budget  Budget        `json:"budget,omitempty"`

	AndFailing bool `json:"and_failing,omitempty"` // also find the specs that failed when they last ran

	Unlock  approval.Set    `json:"unlock,omitempty"`
	Pattern string          `json:"pattern,omitempty"`
	Targets []faults.Target `json:"targets,omitempty"`
	Before  []testrun.Test  `json:"before,omitempty"` // tests of the base
	After   []testrun.Test  `json:"after,omitempty"`  // and of the head
}

// key is the same for two experiments of one claim that would find out the same.
func (x Experiment) key() string {
	x.Why, x.Fault, x.Timeout = "", "", 0
	encoded, _ := json.Marshal(x.withoutBulk()) // Plain data always has a JSON form.
	return string(encoded)
}

// withoutBulk leaves out the fields that are large, and follow from earlier evidence.
func (x Experiment) withoutBulk() Experiment {
	x.Targets, x.Before, x.After, x.Batch = nil, nil, nil, nil
	return x
}

// Version is a version of the project to run.
type Version struct {
	Code     workspace.Tree `json:"code"`
	Tests    TestsOf        `json:"tests,omitempty"`
	FromHead []string       `json:"from_head,omitempty"` // files to take from the claim's head
}

// TestsOf says whose tests a version has, if not its own.
type TestsOf string

// The choices. Each names one of the lists of a Reading.
const (
	BaseTests   TestsOf = "base"         // over the head's code: Originals
	NoAdditions TestsOf = "no-additions" // the same, but unlocked files stay: Additions
	HeadTests   TestsOf = "head"         // over the base's code: Tests
)

// HeldOut says whether the held-out tests are laid over a version.
type HeldOut string

// The ways to lay them.
const (
	Beside HeldOut = "beside" // the other tests
	Alone  HeldOut = "alone"  // without the other test files of their Go packages
)

// Canaries says where to plant tests that must fail.
type Canaries struct {
	Files []string `json:"files"` // the nearest to the change first
	Near  int      `json:"near"`  // how many of them are near it at all
}

// Probes says which code notes the tests that run it.
type Probes string

// The choices.
const (
	InFunctions  Probes = "functions"  // those of Result.Functions
	InStatements Probes = "statements" // those in which FindFaults may plant for the same suite and Targets
)

// Reuse says which earlier result may stand for an experiment. Each takes those before it too.
type Reuse int

// The choices.
const (
	Never       Reuse = iota
	OwnFailures       // a pass, or a failure that this process saw
	AnyFailures       // a recent failure that any saw
	CarriedOver       // a report that a step completed from the last one, for the tests that it could not affect
)

// Budget names the time that some experiments share.
type Budget string

// The budgets.
const (
	Comparing Budget = "comparing" // edited tests
	Mutating  Budget = "mutating"
)

// Covers reports whether a change to a path concerns a suite.
func Covers(suite config.Suite, path string) bool {
	if len(suite.Paths) == 0 {
		return testrun.Within(suite.Dir, path)
	}
	return inPaths(suite, path)
}

// inPaths reports whether a suite's paths, which are written as approvals are, name a file.
func inPaths(suite config.Suite, path string) bool {
	return slices.ContainsFunc(suite.Paths, func(glob string) bool { return approval.Approval{Files: glob}.Covers(path) })
}

// Describe names a suite in a sentence.
func Describe(suite config.Suite) string {
	if dir := path.Clean(suite.Dir); dir != "." {
		return "the " + suite.Runner + " tests in " + dir
	}
	return "the " + suite.Runner + " tests"
}
