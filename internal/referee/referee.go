// Package referee decides whether a change is done. It is a function over plain
// data, and does no I/O: Next says which experiments a claim needs, package
// experiment runs them, and Decide gives the verdict on their results.
package referee

// A check is one rule. It asks the inquiry for the facts and the experiments that
// it needs, and returns what it finds. It changes nothing, and sees no other check's findings.
type check func(*inquiry) []Finding

// rounds lists every check: first what the one run of the tests shows, then what costs more, or would only repeat
// that. All the checks of a round run, and the first round that rejects is the last.
var rounds = [][]check{
	{checkPlainEdits},
	{checkInstalls},
	{checkWants},
	{checkServices},
	{checkAwaitedCanRun, checkMachine},
	{checkEdits, checkApprovals, checkRewrites, checkCensus, checkFailures, checkOmitted, checkNotRun, checkFlaky, checkCanaries, checkWatchedEquality},
	{checkUninstalled},
	{checkRemaining},
	{checkCriteria},
	{checkNeeds},
	{checkDemands},
	{checkStrength},
	{checkSyntax},
	{checkRemoved, checkGenerated},
	{checkEquality},
	{checkAdditions},
	{checkCommands},
	{checkAssertions},
	{checkHoldout},
	{checkProgram},
	{checkMutation},
	{checkSomeRan},
	{checkProof},
	{checkReach},
}

// Next returns the experiments to run next, or none once the evidence is enough for a verdict.
func Next(claim Claim, evidence Evidence) []Experiment {
	_, next := NewHearing(claim).Weigh(evidence)
	return next
}

// Hearing gives the answers of Next and Decide for evidence that only grows. It keeps
// the facts that are derived from every test of a report, as a large suite makes them slow.
type Hearing struct{ q *inquiry }

// NewHearing begins with no evidence.
func NewHearing(claim Claim) Hearing { return Hearing{newInquiry(claim, nil)} }

// Weigh returns the experiments to run next, or if there are none, the judgement.
func (h Hearing) Weigh(evidence Evidence) (j Judgement, next []Experiment) {
	q := h.q
	q.take(evidence)
	q.known = facts{change: q.known.change, runs: q.known.runs, edits: q.known.edits, census: q.known.census}
	next = q.attempt(func() { j = q.judge() })
	return j, next
}

// Decide gives the verdict on a claim. Without all the evidence that Next asks for, that is at best Undecided.
func Decide(claim Claim, evidence Evidence) Judgement {
	q := newInquiry(claim, evidence)
	var j Judgement
	if missing := q.attempt(func() { j = q.judge() }); len(missing) == 0 {
		return j
	}
	// Reading alone may reject a change after which the runner cannot even start.
	q = newInquiry(claim, evidence)
	j = Judgement{Verdict: Undecided, Findings: []Finding{{Check: "evidence", Message: "the experiments are not all done"}}}
	q.attempt(func() {
		if findings := q.editFindings(q.plainEdits()); rejects(findings) {
			j = q.sumUp(findings)
		}
	})
	return j
}

func (q *inquiry) judge() Judgement {
	if q.demands.nothing {
		return q.sumUp(nil)
	}
	if q.demands.review {
		return q.judgeReview()
	}
	var findings []Finding
	for _, round := range rounds {
		for _, check := range round {
			findings = append(findings, check(q)...)
		}
		if rejects(findings) {
			break
		}
	}
	return q.sumUp(q.weighServers(findings))
}
