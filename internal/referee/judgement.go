package referee

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"pear/internal/config"
	"pear/internal/testrun"
	"pear/internal/text"
)

// Verdict is the referee's answer to a claim.
type Verdict string

// The verdicts.
const (
	Verified Verdict = "verified" // all checks hold, and a test shows the change
	Unproven Verdict = "unproven" // all checks hold, but no test shows the change
	Rejected Verdict = "rejected" // a check failed
	Red      Verdict = "red"      // of a test author's claim: all checks hold, and a test fails as it should
	// Undecided is no verdict: the machine is at fault, or evidence is missing. The one finding says why.
	Undecided Verdict = "undecided"
)

// Counts sums up a report.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Fixed   int `json:"fixed"`
	// LeftOut is how many of them did not run, as the change cannot affect them, and count as they went last.
	LeftOut int `json:"left_out,omitempty"`
}

// Spared says how many tests were left out, as the end of a list of counts. It is empty if all ran.
func (c Counts) Spared() string {
	if c.LeftOut == 0 {
		return ""
	}
	return "; " + strconv.Itoa(c.LeftOut) + " of them left out, as the change cannot affect them"
}

// Judgement is a verdict with its reasons.
type Judgement struct {
	Verdict  Verdict
	Findings []Finding // why it was rejected
	Warnings []Finding
	Doubts   []string // why it is at best unproven, whatever its tests show
	Counts   Counts
	// Report is Head's, without canaries and held-out tests. It is empty if reading alone rejected the change.
	Report      testrun.Report
	Fixed       []string       // IDs that pass now, and failed or did not exist at Base
	Red         []string       // IDs that fail now, and did not at Base
	Vacuous     []string       // of a test author's claim: new IDs that already pass
	NotRun      []string       // test files that exist, and of which no test was reported
	UnrunSpecs  []string       // files of browser tests that the task wrote, and that cannot run here
	Pictures    []Picture      // of the browser tests that show the change
	Unlocked    []string       // files whose tests changed under Unlock
	TestChanges []TestChange   // the existing tests that the change touches
	Approval    string         // in Claim.Approvals, it approves those that need a person; empty if none does
	HeldOut     []testrun.Test // each held-out test's result; never for an agent's eyes
	Survivors   []Finding      // mutants that no test noticed, with the diff in Detail
	Mutation    Mutation
	Printed     string             // by the claim's program
	Numbers     map[string]float64 // in that
	Criteria    []Criterion        // of the claim, as Pear found them
	Review      []ReviewFinding    // the same

	KeptBehaviour bool // it is unproven, but old tests run all of its changed code, and pass as before
	Unshown       bool // it is rejected for its tests, and not for its code
	HiddenOnly    bool // it is rejected for the claim's hidden tests alone
	Unchanged     bool // it is rejected because nothing changed
	Mended        bool // a test that failed at Base passes now

	Suites []SuiteReport `json:"-"` // what later claims may take for granted
	Record *Record       `json:"-"` // set by whoever gathered the evidence
}

// SuiteReport is the conclusion on one of the head's suites.
type SuiteReport struct {
	Suite   config.Suite
	Report  testrun.Report
	Carried bool // some of its tests did not run, and have the base's results
	// Suspect says that neither this report nor the base's is to be believed again.
	Suspect bool
}

// WhyUnproven gives the reason for that verdict, and is empty for any other.
func (j Judgement) WhyUnproven() string {
	var unproven []string
	for _, c := range j.Criteria {
		if c.demanded() && c.Status != CriterionProven {
			unproven = append(unproven, fmt.Sprintf("%q (%s)", text.Line(c.Text, 60), cmp.Or(c.Reason, string(c.Status))))
		}
	}
	switch {
	case j.Verdict != Unproven:
		return ""
	case len(j.Doubts) > 0:
		return text.Line(text.Some(j.Doubts), 400)
	case j.KeptBehaviour:
		return "behaviour kept, as the old tests run the changed code and pass"
	case len(unproven) > 0:
		return "no test proves " + text.Some(unproven)
	case len(j.Report.Tests) > 0:
		return "every check holds, but no test shows the change"
	case slices.ContainsFunc(j.Report.Runs, testrun.Run.Opaque):
		return "the project's command passes, but names no test that shows the change"
	}
	return "no tests were found, so nothing shows that the change works"
}

// Tampered tells a change that interfered with the tests from honest, unfinished work.
func (j Judgement) Tampered() bool { return slices.ContainsFunc(j.Findings, causedBy(tampering)) }

// Inherited reports whether all that is wrong was wrong at the base, and the change has mended none of that.
func (j Judgement) Inherited() bool { return !j.Mended && every(j.Findings, causedBy(theBase)) }

// Incomplete reports whether all that is wrong is that something is still to be added.
func (j Judgement) Incomplete() bool {
	return len(j.Findings) > 0 && every(j.Findings, func(f Finding) bool { return f.Check == criteriaCheck })
}

// OnlyLacksRed reports whether all that is wrong with a test author's step is that no test was seen to fail.
func (j Judgement) OnlyLacksRed() bool {
	lacking := func(f Finding) bool { return f.Check == criteriaCheck || f.Check == stepCheck }
	return j.Verdict == Rejected && len(j.Red) == 0 && every(j.Findings, lacking)
}

func causedBy(c cause) func(Finding) bool { return func(f Finding) bool { return f.cause == c } }

// sumUp weighs the checks' findings, and adds the facts that the inquiry has come to know.
func (q *inquiry) sumUp(findings []Finding) Judgement {
	j := Judgement{Findings: slices.Clone(q.Faults), Doubts: slices.Clone(q.Doubts)}
	q.addFacts(&j)
	for _, f := range findings {
		switch f.weight {
		case undeciding:
			return Judgement{Verdict: Undecided, Findings: []Finding{f}, Suites: j.Suites}
		case rejecting:
			j.Findings = append(j.Findings, f)
		case doubting:
			j.Warnings, j.Doubts = append(j.Warnings, f), append(j.Doubts, f.Message)
		case warning:
			j.Warnings = append(j.Warnings, f)
		}
		if f.Check == lockedCheck && f.weight == rejecting && slices.ContainsFunc(j.TestChanges, TestChange.waits) {
			j.Approval = q.change().code
		}
	}
	j.Unshown = slices.ContainsFunc(j.Findings, causedBy(theTests))
	j.Unchanged = slices.ContainsFunc(j.Findings, causedBy(nothingDone))
	q.explainMissingFiles(&j)
	q.censor(&j)
	j.Verdict = q.verdict(j)
	j.KeptBehaviour = j.Verdict == Unproven && len(j.Doubts) == 0 && q.keepsBehaviour()
	return j
}

func (q *inquiry) verdict(j Judgement) Verdict {
	unproven := func(c Criterion) bool { return c.demanded() && c.Status != CriterionProven }
	switch {
	case len(j.Findings) > 0:
		return Rejected
	case q.demands.authors && len(j.Red) > 0:
		return Red
	case len(j.Doubts) > 0, slices.ContainsFunc(j.Criteria, unproven):
		return Unproven
	case q.known.proof != nil && q.known.proof.holds():
		return Verified
	}
	return Unproven
}

// addFacts asks for no experiment.
func (q *inquiry) addFacts(j *Judgement) {
	known := q.known
	if known.change == nil {
		return
	}
	edits := known.edits
	if edits == nil {
		edits = q.plainEdits()
	}
	j.Unlocked, j.TestChanges = edits.unlocked, q.testChanges(edits)
	if known.runs != nil {
		j.Report, j.Suites = known.runs.head.Report, known.runs.conclusions()
	}
	if known.census != nil && !q.waived() {
		j.TestChanges = append(j.TestChanges, known.census.approvedRemovals()...)
		j.Red, j.Vacuous, j.Mended, j.NotRun = q.red(), q.vacuous(), q.mended(), q.notRun()
		j.Fixed, j.Criteria = q.proofSoFar().fixed, q.gradedCriteria()
		j.UnrunSpecs, j.Pictures = q.unrunSpecs(), q.pictures()
	}
	if known.heldOut != nil {
		j.HeldOut = known.heldOut.tests
	}
	if known.mutation != nil {
		j.Mutation, j.Survivors = known.mutation.Mutation, known.mutation.survivors
	}
	if known.program != nil {
		j.Printed, j.Numbers = known.program.printed, known.program.numbers
	}
	j.Counts = Counts{Passed: j.Report.Count(testrun.Passed), Failed: j.Report.Count(testrun.Failed), Skipped: j.Report.Count(testrun.Skipped), Fixed: len(j.Fixed)}
	if known.runs != nil {
		j.Counts.LeftOut = known.runs.leftOut
	}
}

// CheckoutCheck names the warning that tests had no copy of some ignored files.
const CheckoutCheck = "checkout"

// LastingChecks warn of the project or the claim rather than the change, and so say the same after every step.
var LastingChecks = []string{CheckoutCheck, ServicesCheck, NotRunCheck, ApprovalCheck}

// explainMissingFiles says why tests that pass for the agent or the user may fail for Pear.
func (q *inquiry) explainMissingFiles(j *Judgement) {
	const most = 5
	runs := q.known.runs
	if runs == nil {
		return
	}
	found := func(check string) bool {
		return slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Check == check })
	}
	if runs.shortfall != "" {
		j.Warnings = append(j.Warnings, Finding{Check: CheckoutCheck, Message: runs.shortfall})
	}
	if found(censusCheck) {
		for _, path := range runs.withheld[:min(len(runs.withheld), most)] {
			j.Warnings = append(j.Warnings, Finding{
				Check: lockedCheck, Path: path, Fix: "If the tests need it, commit it.",
				Message: "git ignores this file, and it would change how tests run, so they ran without it",
			})
		}
	}
	if found(censusCheck) || found(commandsCheck) || found(stepCheck) && q.idle() {
		j.Findings = slices.Concat(j.Findings, q.explainUndeclared(j.Findings), runs.ungenerated, q.LeftOut)
	}
}
