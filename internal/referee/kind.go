package referee

// Kind is what a claim says of its change. A workflow picks one, and kinds says what that demands.
type Kind string

// The kinds of a test author's claim. New tests may fail, and so may those that
// it had leave to change. Everything must still load.
const (
	Tests      Kind = "tests"       // for a feature: a test fails, be it a new one or the user's own
	TestsFirst Kind = "tests-first" // a new or changed test fails
	Correction Kind = "correction"  // of a disputed test: it fails, as any test in a changed file then may
	Coverage   Kind = "coverage"    // tests for code that may work already: a new or changed one runs
	TestUpdate Kind = "test-update" // tests follow a change that no test can show, and need not load until it is made
	Scaffold   Kind = "scaffold"    // stubs, or tests of which nothing more is demanded
)

// The kinds of a claim about code.
const (
	Feature     Kind = "feature"     // a test that failed without the change passes now, and runs the changed code
	Unit        Kind = "unit"        // a part of a feature whose tests were written beforehand; those that it turns must run it
	Direct      Kind = "direct"      // a change with no test author, so unproven will do
	Refactoring Kind = "refactoring" // a change that should alter no behaviour, or that no test can show
	Checkpoint  Kind = "checkpoint"  // the task asks only that all is well, so a good run of every test shows it
	Harmless    Kind = "harmless"    // the change breaks nothing
	Accepted    Kind = "accepted"    // a task's tests and code, judged again on a tree that has moved
	Whole       Kind = "whole"       // finished work, judged with every suite
	Unrun       Kind = "unrun"       // nothing is run, so at best it is unproven
)

// Review is the kind of a reviewer's claim, which is that a change is wrong. See review.go.
const Review Kind = "review"

// demands is what a kind of claim must achieve, beside breaking nothing.
type demands struct {
	authors bool // it is a test author's claim
	needs   need // of a test author

	revised  bool // any test that fails in a file with an approved change counts as red
	mayBreak bool // tests with an approved change need not load

	withTests bool // the change holds the author's work too, so that even the tests that prove it may have an approved edit

	change bool // something other than Pear's documents changes
	proof  bool // a test shows the change
	reach  bool // the tests that show it run one of its functions

	// everything runs every suite, and not only those that the change touches.
	// It also runs the base's tests without what the change added to them.
	everything bool
	nothing    bool // no test or command runs
	review     bool // only a reviewer's tests run
}

// need is the least that a test author's step must achieve.
type need int

const (
	noTest     need = iota
	newTest         // a new or changed test ran
	failure         // a test fails, and no new one passes without the work
	newFailure      // as failure, and a test that failed before will not do
)

var kinds = map[Kind]demands{
	Tests:      {authors: true, needs: failure},
	TestsFirst: {authors: true, needs: newFailure},
	Correction: {authors: true, needs: newFailure, revised: true},
	Coverage:   {authors: true, needs: newTest},
	TestUpdate: {authors: true, mayBreak: true},
	Scaffold:   {authors: true},

	Feature:     {change: true, proof: true, reach: true},
	Unit:        {change: true, reach: true},
	Direct:      {change: true},
	Refactoring: {change: true},
	Checkpoint:  {change: true, everything: true},
	Harmless:    {},
	Accepted:    {withTests: true},
	Whole:       {everything: true},
	Unrun:       {nothing: true},

	Review: {review: true},
}

// Authors reports whether the kind is one of a test author's.
func (k Kind) Authors() bool { return kinds[k].authors }

// Failing says what becomes of the tests and commands that failed at the base.
type Failing string

// The rules. Under each, a test of Claim.MustPass has to pass.
const (
	MustMend  Failing = ""            // they must pass
	MayFail   Failing = "may-fail"    // they may go on failing for now, and in another way, as they near passing
	Excused   Failing = "excused"     // they may go on failing for good; one that fails in another way is a doubt
	AllOrNone Failing = "all-or-none" // they may, unless the change makes one of those tests pass
)

// Tolerating returns the rule for --allow-failing, or for its absence.
func Tolerating(allowed bool) Failing {
	if allowed {
		return Excused
	}
	return MustMend
}
