package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/config"
	"pear/internal/event"
	"pear/internal/experiment"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/report/notice"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Referee is the referee at work for one run. It adds what the run knows to each claim, and records the verdicts.
type Referee struct {
	run      *Run
	lab      *experiment.Lab
	commands []string
}

func newReferee(r *Run, commands []string) *Referee {
	options := experiment.OptionsFor(r.Config)
	options.Commands, options.Holdout, options.Hidden = commands, r.Options.Holdout, r.Options.Hidden
	options.Progress, options.Source = r.Busy, r.Work.testSource
	options.Start = func() workspace.Tree { return r.Work.Pinned(Origin) }
	options.Turns, options.Databases = r.Turns, &r.Work.databases
	options.OneRun = true
	return &Referee{r, experiment.New(r.Workspace, options), commands}
}

func (f *Referee) close() { f.lab.Close() }

// Require adds commands that every change must pass, such as a plan's. A resumed
// run starts without them, so call it in every phase.
func (f *Referee) Require(commands ...string) {
	fresh := slices.DeleteFunc(slices.Clone(commands), func(c string) bool { return c == "" || slices.Contains(f.commands, c) })
	if len(fresh) > 0 {
		f.close()
		*f = *newReferee(f.run, slices.Concat(f.commands, fresh))
		f.run.state.Required = f.commands
	}
}

// Commands lists the commands that every change must pass.
func (f *Referee) Commands(ctx context.Context) (commands []string, err error) {
	checks, err := f.lab.Checks(ctx, f.run.Work.Tree())
	for _, check := range checks {
		commands = append(commands, check.String())
	}
	return commands, err
}

// Measure runs the tests on a tree, or remembers how they went.
func (f *Referee) Measure(ctx context.Context, tree workspace.Tree) (testrun.Report, error) {
	defer f.run.Busy("")
	if err := f.awaitBaseline(ctx); err != nil {
		return testrun.Report{}, err
	}
	return f.lab.Report(ctx, f.knownAs(ctx, tree))
}

// Recall is Measure for a tree that a step has just been judged on, of which only some tests may have run.
func (f *Referee) Recall(ctx context.Context, tree workspace.Tree) (testrun.Report, error) {
	defer f.run.Busy("")
	if err := f.awaitBaseline(ctx); err != nil {
		return testrun.Report{}, err
	}
	return f.lab.Recall(ctx, f.knownAs(ctx, tree))
}

// Carry spares Recall a whole run of a tree that differs from a tested one only in some tests.
func (f *Referee) Carry(ctx context.Context, from, to workspace.Tree) error {
	defer f.run.Busy("")
	if err := f.awaitBaseline(ctx); err != nil {
		return err
	}
	return f.lab.Carry(ctx, f.knownAs(ctx, from), f.knownAs(ctx, to))
}

// ForgetRuns is for the end of a step whose work stays. Its agent may have changed what git ignores, so even a known tree is tested again.
func (f *Referee) ForgetRuns() { f.lab.ForgetRuns() }

// Judge has a claim judged. Rule then puts the outcome on record.
func (f *Referee) Judge(ctx context.Context, claim referee.Claim) (referee.Judgement, error) {
	defer f.run.Busy("")
	if err := f.awaitBaseline(ctx); err != nil {
		return referee.Judgement{}, err
	}
	claim.Base, claim.Head, claim.Documents = f.knownAs(ctx, claim.Base), f.knownAs(ctx, claim.Head), f.run.state.Written
	claim.RedOn = f.knownAs(ctx, claim.RedOn)
	j, err := f.lab.Judge(ctx, claim)
	f.keepArtifacts(&j)
	if err == nil && j.Verdict != referee.Rejected && claim.Kind != referee.Unrun {
		f.run.state.Judged = claim.Head
	}
	return j, err
}

// knownAs swaps a tree for the last accepted one if only Pear's documents
// differ, so that ticking a box does not cost a test run.
func (f *Referee) knownAs(ctx context.Context, tree workspace.Tree) workspace.Tree {
	s := f.run.state
	if s.Judged == "" || tree == "" || len(s.Written) == 0 {
		return tree
	}
	changes, err := f.run.Workspace.Changes(ctx, s.Judged, tree)
	if err != nil || len(f.run.Work.withoutDocuments(changes)) > 0 {
		return tree // Git may have pruned the old tree; that only costs the test run.
	}
	return s.Judged
}

// JudgeAll judges the whole run's work against the tree that it started from,
// with every suite and the held-out tests.
func (f *Referee) JudgeAll(ctx context.Context, claim referee.Claim) (referee.Judgement, error) {
	r := f.run
	steps, err := r.Store.StandingSteps(ctx, r.ID)
	if err != nil {
		return referee.Judgement{}, err
	}
	claim.Unlock = claim.Unlock.With(approval.OfFiles(r.state.Rewritten)...)
	for _, step := range steps {
		if step.Ruling != nil && step.Ruling.Verdict != string(referee.Rejected) {
			rewritten, _ := approval.ParseAll(step.Ruling.Rewritten) // Pear wrote them.
			claim.Unlock = slices.Concat(claim.Unlock, approval.OfFiles(step.Ruling.Unlocked), rewritten)
		}
	}
	claim.Base, claim.Head, claim.SeenRed = r.Work.Pinned(Origin), r.Work.Tree(), report.SeenRed(steps)
	claim.Kind, claim.Holdout = referee.Whole, r.Options.Holdout != ""
	claim.Doubts = append(claim.Doubts, r.Work.Doubts()...)
	j, err := f.Judge(ctx, claim)
	f.Conclude(j)
	return j, err
}

// Conclude makes a judgement the one that the run's report gives.
func (f *Referee) Conclude(j referee.Judgement) {
	o := &f.run.state.Outcome
	o.Verdict, o.Counts, o.Unreached, o.NotRun = j.Verdict, j.Counts, j.Untested(), j.NotRun
	o.Why = cmp.Or(j.WhyUnproven(), report.Gist(report.Describe(j.Findings)))
	f.run.state.Cautions = nil
	for _, warning := range j.Warnings {
		f.run.state.Cautions = append(f.run.state.Cautions, notice.OfWarning(warning))
	}
}

// WholeRun is the title of JudgeAll's judgement.
const WholeRun = "The whole run"

// Announce shows a judgement of work that was judged before, whose tests were named when they turned.
func (f *Referee) Announce(title string, j referee.Judgement) {
	f.show(title, j, nil, func(w referee.Finding) bool { return w.Check != "reach" || title == WholeRun })
}

// Rule shows a judgement of the change from base, and records it with the step that it is about.
func (f *Referee) Rule(ctx context.Context, reply Reply, base workspace.Tree, title string, j referee.Judgement) error {
	turned := j.Fixed
	if j.Verdict == referee.Red {
		turned = j.Red
	}
	// Until the end, tests that still fail and code that none runs are the later tasks' business.
	failing := failingNames(j.Report)
	ruling := f.show(title, j, turned, func(w referee.Finding) bool {
		return w.Check != "reach" && (w.Check != "census" || !slices.Contains(failing, w.Test))
	})
	ruling.Pictures = f.keepPictures(j)
	for _, c := range j.TestChanges {
		ruling.Changes = append(ruling.Changes, event.TestChange{Path: c.Path, Test: c.Test, Kind: string(c.Kind), Approved: c.Approved, Unlock: c.Unlock().Name(), Digest: c.Digest, Base: string(base)})
	}
	if j.Record != nil {
		if err := f.run.Store.KeepEvidence(f.run.ID, reply.Step, j.Record.Discreet()); err != nil {
			return err
		}
	}
	return f.run.Store.Rule(ctx, f.run.ID, reply.Step, string(reply.After), ruling)
}

func (f *Referee) show(title string, j referee.Judgement, turned []string, worthSaying func(referee.Finding) bool) event.Ruling {
	ruling := event.Ruling{
		Verdict: string(j.Verdict), Reason: f.run.keys.Safe(j.WhyUnproven()), Findings: report.Describe(j.Findings), Turned: turned, Unlocked: j.Unlocked,
		Passed: j.Counts.Passed, Failed: j.Counts.Failed, Skipped: j.Counts.Skipped,
	}
	for _, change := range j.TestChanges {
		if j.Verdict != referee.Rejected && change.NeedsPerson() && !change.Approved {
			continue // It waits for a person, and RecordApproval adds it.
		}
		if ruling.Touched = append(ruling.Touched, change.String()); change.Kind == referee.Rewritten {
			ruling.Rewritten = append(ruling.Rewritten, change.Unlock().Name())
		}
	}
	f.run.Show(event.Event{Kind: event.Verdict, Title: title, Ruling: &ruling})
	for _, warning := range j.Warnings {
		if worthSaying(warning) {
			f.run.warnOf(warning, j.Verdict)
		}
	}
	return ruling
}

// Evidence writes up the run, given the judgement of JudgeAll. The workflow's own Markdown comes after the summary.
func (f *Referee) Evidence(ctx context.Context, title string, final referee.Judgement, own string) ([]byte, error) {
	r := f.run
	origin, err := f.Measure(ctx, r.Work.Pinned(Origin))
	if err != nil {
		return nil, err
	}
	commands, err := f.Commands(ctx)
	if err != nil {
		return nil, err
	}
	evidence, err := report.Evidence{Run: r.ID, Title: title, Tree: cmp.Or(r.state.Judged, r.Work.Tree()), Commands: commands, Origin: origin, Final: final, Own: own}.Markdown(ctx, r.Store)
	return []byte(r.keys.Redact(string(evidence))), err
}

// EvidencePath returns where the run's evidence goes in a folder: never over a file that Pear did not write.
func (f *Referee) EvidencePath(ctx context.Context, dir string) string {
	path := filepath.Join(dir, report.EvidenceFile)
	if contents, err := f.run.Work.Read(ctx, path); err == nil && !report.IsEvidence(contents) {
		return strings.TrimSuffix(path, ".md") + "-" + f.run.ID + ".md"
	}
	return path
}

// Layout returns the suites of the run's tree, and its files.
func (f *Referee) Layout(ctx context.Context) ([]config.Suite, []workspace.File, error) {
	return f.lab.Layout(ctx, f.knownAs(ctx, f.run.Work.Tree()))
}

func failingNames(tests testrun.Report) (names []string) {
	for _, test := range tests.Failing() {
		names = append(names, test.Name)
	}
	return names
}
