package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workflow/review"
	"pear/internal/workspace"
)

// reviewRequest is what the command line asks of pear review.
type reviewRequest struct {
	checkRequest
	*runFlags
	request string
	fix     bool
}

func (a *app) reviewCommand() *cobra.Command {
	q := reviewRequest{checkRequest: checkRequest{forPerson: true}}
	command := &cobra.Command{
		Use:   "review",
		Short: "Have an agent look for bugs in a change, and prove each with a test",
		Long: "Find bugs in the change on this branch, including your uncommitted edits. Pear\n" +
			"first runs `pear check`. Then an agent looks for bugs, and must write a failing\n" +
			"test for each finding. Pear confirms a finding by running that test with and\n" +
			"without the change.\n\n" +
			"You need an agent. Your files change only if you add --fix. The exit code is 1\n" +
			"if a confirmed finding remains, or if the check rejects the change.",
		Example: "  pear review\n  pear review --base main --request 142\n  pear review --request ticket.md --fix",
		Args:    cobra.NoArgs,
	}
	q.runFlags = addRunFlags(command)
	flags := command.Flags()
	flags.StringVar(&q.base, "base", "", "review the changes since this branch split from `REF` (default the pull request's base, or the main branch)")
	flags.StringVar(&q.request, "request", "", "what the change should do: `TEXT`, a file or an issue (default the pull request's description, or the commit messages)")
	flags.BoolVar(&q.fix, "fix", false, "have an agent fix the confirmed findings")
	q.addApprovalFlags(command)
	return a.onProject(command, func(ctx context.Context, p project, _ []string) error { return a.review(ctx, p, q) })
}

func (a *app) review(ctx context.Context, p project, q reviewRequest) error {
	q.progress = func(message string) { fmt.Fprintln(a.stderr, text.Clean(message)) }
	request, err := a.findRequest(ctx, p.ws, &q)
	if err != nil {
		return err
	}
	base, err := q.baseTree(ctx, p.ws)
	if err != nil {
		return err
	}
	now, err := p.ws.Snapshot(ctx)
	if err != nil {
		return err
	}
	if now == base {
		q.say("Nothing differs from %s. To review what is committed, name an earlier commit with --base.", q.base)
	}
	wf := &review.Workflow{Claim: q.claim(base), Request: request, Fix: q.fix}
	if wf.Committed, err = isCommitted(ctx, p.ws, now); err != nil {
		return err
	}
	if err := p.takeUpReview(ctx, wf); err != nil {
		return err
	}
	opening, _, _ := strings.Cut(request, "\n")
	title := "Review: " + cmp.Or(text.Line(opening, 70), "the change since "+q.base)
	summary, err := a.runInTerminal(ctx, p, q.runFlags, func(ctx context.Context, e *engine.Engine) (report.Summary, error) {
		if err := q.configure(ctx, e, base); err != nil {
			return report.Summary{}, err
		}
		if q.fix {
			return e.Start(ctx, wf, title, "", q.options())
		}
		return e.Start(ctx, wf, title, store.ReviewSubject, q.options())
	})
	if err != nil {
		return err
	}
	r, err := engine.Report(ctx, p.store, summary.Run)
	if err != nil {
		return err
	}
	return a.showReview(wf, r)
}

// takeUpReview spares `pear review --fix` a second review of what `pear review` has just shown.
func (p project) takeUpReview(ctx context.Context, wf *review.Workflow) error {
	last, found, err := p.lastRun(ctx, wf, store.ReviewSubject)
	if err != nil || !found || last.Status != store.Done {
		return err
	}
	var earlier review.Workflow
	err = engine.Load(ctx, p.store, last.ID, &earlier)
	wf.TakeUp(&earlier)
	return err
}

// configure keeps a change from deciding how it is reviewed. The tests run as the base says. The agent and
// the prompts are the user's, unless the change's commits touch them, as anyone may have written those.
func (q reviewRequest) configure(ctx context.Context, e *engine.Engine, base workspace.Tree) error {
	ws := e.Workspace
	settings, err := settingsAt(ctx, ws, base)
	if err != nil {
		return err
	}
	head, err := ws.Head(ctx)
	if err != nil {
		return err
	}
	committed, err := ws.Changes(ctx, base, head.Tree)
	if err != nil {
		return err
	}
	touches := func(place string) bool {
		return slices.ContainsFunc(workspace.Paths(committed), func(path string) bool { return workspace.Within(place, path) })
	}
	if touches(config.Path) {
		q.say("The change's commits touch %s, so the base's version is used.", config.Path)
	} else {
		own, err := config.Load(ws.Root)
		if err != nil {
			return err
		}
		own.Tests, own.Checks, own.Environment = settings.Tests, settings.Checks, settings.Environment
		settings = own
	}
	if touches(prompt.Dir) {
		q.say("The change's commits touch %s, so the built-in prompts are used.", prompt.Dir)
		e.Prompts = prompt.BuiltIn()
	}
	e.Config = &settings
	return nil
}

// isCommitted reports whether the work tree has nothing uncommitted, but perhaps Pear's settings.
func isCommitted(ctx context.Context, ws *workspace.Workspace, now workspace.Tree) (bool, error) {
	head, err := ws.Head(ctx)
	if err != nil {
		return false, err
	}
	changes, err := ws.Changes(ctx, head.Tree, now)
	return !slices.ContainsFunc(workspace.Paths(changes), func(path string) bool { return !workspace.Within(".pear", path) }), err
}

// reviewJSON is what pear review --json prints.
type reviewJSON struct {
	checkJSON
	Findings []report.ReviewFinding `json:"review"`
	State    report.ReviewState     `json:"review_state"`
	Problem  string                 `json:"review_problem,omitempty"`
	Run      string                 `json:"run"`
}

func (a *app) showReview(wf *review.Workflow, run report.Report) error {
	j, v := wf.Judgement(), wf.Review()
	show := func(w io.Writer) {
		printReviewTests(w, v)
		printJudgement(w, wf.Judgement())
		if v.HasOpen() && !wf.Fix {
			fmt.Fprintln(w, "`pear review --fix` has the implementer mend what is confirmed.")
		}
		warnOfFailedReview(w, v)
		fmt.Fprintf(w, "Run %s: %s.\n", run.ID, report.Spending(run.Totals))
	}
	if v.State == report.ReviewFailed {
		j.Warnings = append(j.Warnings, referee.Finding{Check: "review", Message: v.Outline()})
	}
	a.showJudgement("pear review", withTestSources(j, v), run.OfDiff, show)
	if a.json {
		document := checkDocument(j, false)
		document.Notices = run.Notices
		if err := a.printJSON(reviewJSON{document, neverNull(v.Findings), v.State, v.Problem, run.ID}); err != nil {
			return err
		}
	}
	if j.Verdict == referee.Rejected {
		return errReported
	}
	return nil
}

// warnOfFailedReview is for a command's last lines, as its verdict does not show that nobody tried to break the work.
func warnOfFailedReview(w io.Writer, v report.Review) {
	if v.State == report.ReviewFailed {
		fmt.Fprintln(w, "warning:", text.Clean(v.Outline()))
	}
}

// printReviewTests shows the tests of the findings that stand, since they are in no file of the user's.
func printReviewTests(w io.Writer, v report.Review) {
	shown := map[string]bool{}
	for _, f := range v.Confirmed() {
		if !f.Mended && !shown[f.Path] {
			fmt.Fprintf(w, "\nThe reviewer's %s:\n%s\n", text.Line(f.Path, 200), text.Fence("", text.Clean(f.Source)))
		}
		if f.Dispute != "" {
			fmt.Fprintln(w, "The implementer disputes it:", text.Clean(f.Dispute))
		}
		shown[f.Path] = true
	}
	fmt.Fprintln(w)
}

// withTestSources puts each finding's test before its failure, for a page that has no other way to show it.
func withTestSources(j referee.Judgement, v report.Review) referee.Judgement {
	j.Findings = slices.Clone(j.Findings)
	for i, finding := range j.Findings {
		for _, f := range v.Confirmed() {
			if finding == f.Finding() {
				j.Findings[i].Detail = text.Clip(f.Source, 2000) + "\n\n" + text.Clip(finding.Detail, 1000)
			}
		}
	}
	return j
}
