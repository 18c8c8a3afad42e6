package referee

import (
	"regexp"
	"slices"
	"strings"

	"pear/internal/environment/packages"
	"pear/internal/workspace"
)

const packagesCheck = "packages"

func fromFailure(failure packages.Failure) Finding {
	return Finding{Check: packagesCheck, Path: failure.Path, Message: failure.Message, Fix: failure.Fix, Detail: failure.Detail}
}

// installFailures lists the installs that a tree needs, and that could not be done.
func (q *inquiry) installFailures(whose string, tree workspace.Tree, layout Layout) []packages.Failure {
	if !layout.Installs {
		return nil
	}
	return q.run(Experiment{Action: Install, Why: "Getting the packages of the " + whose, Version: Version{Code: tree}}).Failures
}

// checkInstalls rejects a change that no clone could install. An install that fails for another reason is a doubt.
func checkInstalls(q *inquiry) (findings []Finding) {
	for _, failure := range q.installFailures("change", q.Head, q.change().Head) {
		if failure.Refused {
			findings = append(findings, fromFailure(failure))
		} else {
			findings = append(findings, fromFailure(failure).as(doubting))
		}
	}
	if rejects(findings) {
		return findings
	}
	for _, failure := range q.installFailures("base", q.Base, q.change().Base) {
		said := slices.ContainsFunc(findings, func(f Finding) bool { return f.Message == failure.Message })
		// What a base refuses is an earlier attempt's fault, which the change has mended.
		if !said && !failure.Refused {
			failure.Message = "at the base, " + failure.Message
			findings = append(findings, fromFailure(failure).as(doubting))
		}
	}
	return findings
}

// checkUninstalled excuses no failure by the base's, if either side ran without its own packages.
func checkUninstalled(q *inquiry) (findings []Finding) {
	if q.Failing == MustMend || q.demands.authors || q.waived() || len(checkInstalls(q)) == 0 {
		return nil
	}
	const why, fix = ", and with packages that could not be installed, the base cannot excuse that", "Make the test pass, or fix the installation of the packages."
	head := q.runs().head
	for _, b := range head.Breaks() {
		findings = append(findings, Finding{Check: packagesCheck, Path: b.Path, Message: "the tests " + b.Problem + why, Fix: fix, Detail: b.Output}.by(theBase))
	}
	for _, test := range filter(head.Tests, ranAndFailed) {
		if !slices.Contains(q.SeenRed, test.ID) {
			findings = append(findings, about(test, "fails"+why, fix).by(theBase))
		}
	}
	return findings
}

var notInstalled = regexp.MustCompile(`(?i).*(cannot find|can't resolve|could not resolve|failed to (resolve|load)|no module named|not found).*`)

// explainUndeclared names the packages that some findings miss, and that only the agent or the user has.
func (q *inquiry) explainUndeclared(findings []Finding) []Finding {
	var complaints []string
	for _, f := range findings {
		complaints = append(complaints, notInstalled.FindAllString(f.Detail, -1)...)
	}
	missed := filter(q.change().Undeclared, func(name string) bool {
		named := regexp.MustCompile(`(^|[\s'"])` + regexp.QuoteMeta(name) + `($|[\s'"/.:])`)
		return slices.ContainsFunc(complaints, named.MatchString)
	})
	if len(missed) == 0 {
		return nil
	}
	slices.Sort(missed)
	return []Finding{{
		Check: packagesCheck, Message: "no manifest names " + strings.Join(slices.Compact(missed), ", ") + ", so no clone would have that, and the tests ran without it",
		Fix: "Add it with the project's package manager, so that the manifest and the lock file name it.",
	}}
}
