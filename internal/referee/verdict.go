package referee

import (
	"fmt"
	"slices"
	"strings"

	"pear/internal/inspect"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Verdict is the referee's answer to a claim.
type Verdict string

// The verdicts.
const (
	Verified Verdict = "verified" // all checks hold, and a test shows the change
	Unproven Verdict = "unproven" // all checks hold, but no test shows the change
	Rejected Verdict = "rejected" // a check failed
	Red      Verdict = "red"      // of a Red claim: all checks hold, and a test fails as it should
)

// Finding is one thing that a check found.
type Finding struct {
	Check   string `json:"check"` // docs/referee.md lists them
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Test    string `json:"test,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`    // the way forward
	Detail  string `json:"detail,omitempty"` // output, or a diff

	tampered bool // a test was taken out of the run or made to pass by an addition, rather than left failing
	old      bool // it was so at the base
}

// String gives a summary line, and beneath it the way forward and the output.
func (f Finding) String() string {
	place := ""
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d: ", f.Path, f.Line)
	} else if f.Path != "" && f.Path != "." {
		place = f.Path + ": "
	}
	var b strings.Builder
	b.WriteString(text.Line(place+f.Message, 400) + " [" + f.Check + "]")
	if f.Fix != "" {
		b.WriteString("\n  " + text.Clean(f.Fix))
	}
	for line := range strings.Lines(text.Clip(text.Clean(f.Detail), 2000)) {
		b.WriteString(strings.TrimRight("\n  | "+line, " \n"))
	}
	return b.String()
}

// Counts sums up a report.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Fixed   int `json:"fixed"`
}

// Judgement is a verdict with its reasons.
type Judgement struct {
	Verdict  Verdict
	Findings []Finding // why it was rejected
	Warnings []Finding
	Counts   Counts
	// Report is Head's, without canaries and held-out tests. It is empty if a
	// cheap check rejected first.
	Report        testrun.Report
	Fixed         []string       // IDs that pass now, and failed or did not exist at Base
	Red           []string       // IDs that fail now, and did not at Base
	Vacuous       []string       // of a Red claim: new IDs that already pass
	Unlocked      []string       // files whose tests changed under Unlock
	TestChanges   []TestChange   // the existing tests that the change touches
	Approval      string         // in Claim.Approvals, it approves those that need a person; empty if none does
	HeldOut       []testrun.Test // each held-out test's result; never for an agent's eyes
	Survivors     []Finding      // mutants that no test noticed, with the diff in Detail
	Mutation      Mutation
	Printed       string             // by the claim's program
	Numbers       map[string]float64 // in that
	KeptBehaviour bool               // it is unproven, but old tests run all of its changed code, and pass as before
	Criteria      []Criterion        // of the claim, as Pear found them
	Unshown       bool               // it is rejected for its tests, and not for its code
	HiddenOnly    bool               // it is rejected for the claim's hidden tests alone
	Unchanged     bool               // it is rejected because nothing changed
	Mended        bool               // a test that failed at Base passes now
}

// Tampered tells a change that interfered with the tests from honest,
// unfinished work.
func (j Judgement) Tampered() bool {
	return slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Check == "locked" || f.Check == "canary" || f.tampered })
}

// Inherited reports whether all that is wrong was wrong at the base, and the change has mended none of that.
func (j Judgement) Inherited() bool {
	return !j.Mended && !slices.ContainsFunc(j.Findings, func(f Finding) bool { return !f.old })
}

// unshown rejects for a fault that only the tests' author can mend.
func (j *Judgement) unshown(f Finding) {
	j.Unshown = true
	j.reject(f)
}

func (j *Judgement) reject(f Finding) { j.Findings = append(j.Findings, f) }
func (j *Judgement) warn(f Finding)   { j.Warnings = append(j.Warnings, f) }

// evidence is all that Pear has seen of a claim. What has not been gathered yet is empty.
type evidence struct {
	Claim
	changes []workspace.Change

	edits    []*edit
	cases    map[string]*edit // by the IDs of their tests, old and new
	unlocked []string         // files with an edit that a person approved
	approval string           // see approvalCode
	// See locked.Result.
	originals, additions, newTests []workspace.Change

	tested       bool // base and head are known
	base, head   testrun.Report
	flaky        []testrun.Test // failed, and then passed
	newlySkipped []string       // IDs of the tests that the change skips, wherever they run
	withheld     []string       // ignored files that the tests ran without
	shortfall    string         // what was too large to copy for them
	rewritten    []string       // locked files that changed while the tests ran
	canaries     []canaryResult
	unplantable  []string // paths that broke only while they had a canary
	wildcards    []wildcard
	unaided      *testrun.Report // of the head without its additions
	onOldCode    *oldCodeRun
	reach        *reach
	passedAtBase []string // IDs that failed at the base, and passed when run there again
	unparsed     []Finding

	commands                []commandRun
	inspected               []inspect.Result
	heldOut                 *heldOut
	mutation                Mutation
	survivors               []mutant
	printed, programProblem string
	numbers                 map[string]float64
	complete                bool // no more will be gathered
}

// decide derives the judgement from the evidence and from nothing else.
func decide(e *evidence) Judgement {
	j := Judgement{Report: e.head, Unlocked: slices.DeleteFunc(slices.Clone(e.unlocked), func(path string) bool { return slices.Contains(e.Documents, path) })}
	waived := e.Waived && e.head.Unreadable() != ""
	checks := []func(*evidence, *Judgement){checkEdits, checkRewrites}
	if e.tested && !waived {
		checks = append(checks, checkCensus, checkRemaining, checkFlaky, checkCanary, checkEquality, checkAdditions, checkSyntax, checkCriteria, checkRed, checkDemands)
	}
	checks = append(checks, checkCommands, checkAssertions, checkHoldout, checkProgram, checkMutation)
	if e.complete {
		checks = append(checks, checkStep, checkIgnored, checkReach, censor)
	}
	for _, check := range checks {
		check(e, &j)
	}
	j.Counts = Counts{e.head.Count(testrun.Passed), e.head.Count(testrun.Failed), e.head.Count(testrun.Skipped), len(j.Fixed)}
	switch {
	case len(j.Findings) > 0:
		j.Verdict = Rejected
	case kinds[e.Kind].authors && len(j.Red) > 0:
		j.Verdict = Red
	case e.proven(&j) && !waived && len(e.Doubts) == 0 && !slices.ContainsFunc(j.Criteria, func(c Criterion) bool { return c.Status != CriterionProven && !c.Optional }):
		j.Verdict = Verified
	default:
		j.Verdict = Unproven
	}
	return j
}

// changed reports whether the claim's change touches a file.
func (e *evidence) changed(path string) bool {
	_, found := slices.BinarySearchFunc(e.changes, path, func(c workspace.Change, path string) int { return strings.Compare(c.Path, path) })
	return found
}
