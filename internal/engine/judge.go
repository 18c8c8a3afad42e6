package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Red is the ruling on new tests that fail as they should.
const Red referee.Verdict = "red"

// Require adds commands that every change must pass, such as a plan's. It is
// not stored, so call it in every phase.
func (r *Run) Require(commands ...string) {
	fresh := slices.DeleteFunc(slices.Clone(commands), func(c string) bool { return c == "" || slices.Contains(r.commands, c) })
	if len(fresh) > 0 {
		r.referee.Close()
		r.commands = append(slices.Clip(r.commands), fresh...)
		r.appointReferee()
	}
}

// Commands lists the commands that every change must pass.
func (r *Run) Commands() []string { return r.commands }

// appointReferee gives jobs too the main tree's dependencies, which their worktrees lack.
func (r *Run) appointReferee() {
	r.referee = referee.New(r.engine.Workspace, referee.Options{
		Tests: r.Config.Tests, Commands: r.commands, Holdout: r.Options.Holdout,
		MutationBudget: r.Config.Checks.MutationBudget.Duration, Progress: r.Busy,
	})
}

// Measure runs the tests on a tree, or remembers how they went.
func (r *Run) Measure(ctx context.Context, tree workspace.Tree) (testrun.Report, error) {
	tree, err := r.knownAs(ctx, tree)
	if err != nil {
		return testrun.Report{}, err
	}
	defer r.Busy("")
	return r.referee.Report(ctx, tree)
}

// Baseline runs the tests before any work, and says what fails already. A
// missing runner so stops the run before it spends anything.
func (r *Run) Baseline(ctx context.Context) error {
	suites, err := r.referee.Suites(ctx, r.Tree())
	if err != nil {
		return err
	}
	measured, err := r.referee.Measure(ctx, r.Tree())
	if err != nil {
		return err
	}
	r.marks.Judged = r.Tree()
	var runners []string
	for _, suite := range suites {
		if !slices.Contains(runners, suite.Runner) {
			runners = append(runners, suite.Runner)
		}
	}
	if len(runners) == 0 {
		r.Say("Tests: this project has none yet.")
	} else {
		r.Say("Tests: %s, run with %s.", text.Count(len(measured.Report.Tests), "test"), strings.Join(runners, ", "))
	}
	if failing := Failing(measured.Report); len(failing) > 0 {
		r.Warn("Failing before the run began: %s. They use up no attempts, but must pass by the end.", some(Names(failing)))
	}
	for _, run := range measured.Report.Runs {
		if run.Problem != "" {
			r.Warn("Before the run began, `%s`: %s", run.Command, run.Problem)
		}
	}
	for _, command := range measured.FailingCommands {
		r.Warn("`%s` failed before the run began. It uses up no attempts, but must pass by the end.", command)
	}
	return nil
}

// Judge has the referee judge a claim. Rule then puts the outcome on record.
func (r *Run) Judge(ctx context.Context, claim referee.Claim) (j referee.Judgement, err error) {
	if claim.Base, err = r.knownAs(ctx, claim.Base); err != nil {
		return j, err
	}
	if claim.Head, err = r.knownAs(ctx, claim.Head); err != nil {
		return j, err
	}
	defer r.Busy("")
	claim.Unlock = append(Literal(r.marks.Written), claim.Unlock...)
	if j, err = r.referee.Judge(ctx, claim); err == nil && j.Verdict != referee.Rejected {
		r.marks.Judged = claim.Head
	}
	j.Unlocked = slices.DeleteFunc(j.Unlocked, r.written)
	return j, err
}

// knownAs swaps a tree for the last accepted one if only Pear's documents
// differ, so that ticking a box does not cost a test run.
func (r *Run) knownAs(ctx context.Context, tree workspace.Tree) (workspace.Tree, error) {
	if r.marks.Judged == "" || len(r.marks.Written) == 0 {
		return tree, nil
	}
	changes, err := r.Workspace.Changes(ctx, r.marks.Judged, tree)
	if err != nil || len(r.withoutDocuments(changes)) > 0 {
		return tree, ctx.Err() // Git may have pruned the old tree; that only costs the test run.
	}
	return r.marks.Judged, nil
}

// JudgeAll judges the whole run's work against the tree that it started from,
// with every suite and the held-out tests.
func (r *Run) JudgeAll(ctx context.Context, claim referee.Claim) (referee.Judgement, error) {
	j, err := r.JudgeAllQuietly(ctx, claim)
	if err != nil {
		return j, err
	}
	shown := j
	shown.Fixed = nil // Each was named when it turned.
	return j, r.Rule(ctx, Reply{}, "The whole run", shown)
}

// JudgeAllQuietly is JudgeAll without showing the outcome.
func (r *Run) JudgeAllQuietly(ctx context.Context, claim referee.Claim) (referee.Judgement, error) {
	steps, err := r.store.Steps(ctx, r.ID)
	if err = cmp.Or(err, r.sync(ctx)); err != nil {
		return referee.Judgement{}, err
	}
	claim.Unlock = append(claim.Unlock, Literal(r.marks.Rewritten)...)
	for _, step := range steps {
		if step.Ruling != nil && step.Ruling.Verdict != string(referee.Rejected) {
			claim.Unlock = append(claim.Unlock, Literal(step.Ruling.Unlocked)...)
		}
	}
	claim.Base, claim.Head, claim.Final, claim.Holdout = r.Pinned(Origin), r.Tree(), true, r.Options.Holdout != ""
	j, err := r.Judge(ctx, claim)
	// A test that was rewritten under its old name passes at both ends, but Pear saw it fail in between.
	tests := j.Report.ByID()
	if j.Verdict == referee.Unproven && slices.ContainsFunc(seenRed(steps), func(id string) bool { return tests[id].Status == testrun.Passed }) {
		j.Verdict = referee.Verified
	}
	return j, err
}

// seenRed lists the tests that failed as they should once their author had written them.
func seenRed(steps []store.Step) (ids []string) {
	for _, step := range steps {
		if step.Ruling != nil && step.Ruling.Verdict == string(Red) {
			ids = append(ids, step.Ruling.Turned...)
		}
	}
	return ids
}

// Rule shows a judgement, and records it with the step that it is about, if any.
func (r *Run) Rule(ctx context.Context, reply Reply, title string, j referee.Judgement) error {
	ruling := event.Ruling{
		Verdict: string(j.Verdict), Findings: Describe(j.Findings), Turned: j.Fixed, Unlocked: j.Unlocked,
		Passed: j.Counts.Passed, Failed: j.Counts.Failed, Skipped: j.Counts.Skipped,
	}
	if j.Verdict == Red {
		ruling.Turned = j.Red
	}
	r.Show(event.Event{Kind: event.Verdict, Title: title, Ruling: &ruling})
	for _, warning := range j.Warnings {
		// Until the end, tests that still fail are the later tasks' business.
		if reply.Step == 0 || warning.Check != "census" || !slices.Contains(Names(Failing(j.Report)), warning.Test) {
			r.Warn("%s", warning)
		}
	}
	if reply.Step == 0 {
		return nil
	}
	return r.store.Rule(ctx, r.ID, reply.Step, string(reply.After), ruling)
}

// Reject adds a finding of the workflow's own to a judgement.
func Reject(j *referee.Judgement, message, fix string) {
	j.Verdict = referee.Rejected
	j.Findings = append(j.Findings, referee.Finding{Check: "step", Message: message, Fix: fix})
}

// Describe puts findings in words, as many as anyone can act on at once.
func Describe(findings []referee.Finding) (words []string) {
	const most = 20
	for _, finding := range findings[:min(len(findings), most)] {
		words = append(words, text.Clip(finding.String(), 3000))
	}
	if len(findings) > most {
		words = append(words, "… and "+text.Count(len(findings)-most, "more finding"))
	}
	return words
}

// Failing lists a report's failed tests.
func Failing(report testrun.Report) []testrun.Test {
	return slices.DeleteFunc(slices.Clone(report.Tests), func(t testrun.Test) bool { return t.Status != testrun.Failed })
}

// Names lists the names of some tests.
func Names(tests []testrun.Test) (names []string) {
	for _, test := range tests {
		names = append(names, test.Name)
	}
	return names
}

// Literal turns paths into globs that match only themselves.
func Literal(paths []string) (globs []string) {
	escape := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)
	for _, path := range paths {
		globs = append(globs, escape.Replace(path))
	}
	return globs
}
