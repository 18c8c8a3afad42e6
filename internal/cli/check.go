package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// checkRequest says what the work tree is judged against, and how.
type checkRequest struct {
	base         string // a revision or a tree
	holdout      string // an absolute folder, or ""
	unlock       []string
	allowFailing bool
	mutate       bool
	progress     func(string) // may be nil
}

func (a *app) checkCommand() *cobra.Command {
	var request checkRequest
	command := &cobra.Command{
		Use:   "check",
		Short: "Judge the work tree against a commit",
		Long: "Check runs the project's tests itself, and rejects a change that leaves one failing\n" +
			"or that deletes, skips, weakens or defeats one. It needs no agent, takes its\n" +
			"configuration from the base commit, and changes nothing in the work tree.",
		Example: "  pear check\n  pear check --base main --mutate\n  pear check --unlock 'tests/cart/**'\n  pear check --holdout ../hidden-tests --json",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.check(command.Context(), request) },
	}
	flags := command.Flags()
	flags.StringVar(&request.base, "base", "HEAD", "the commit `REF` to compare with")
	flags.StringVar(&request.holdout, "holdout", "", "lay the tests in `DIR` over the tree, for this run only")
	flags.StringArrayVar(&request.unlock, "unlock", nil, "let the tests in files that match `GLOB` change (repeatable)")
	flags.BoolVar(&request.allowFailing, "allow-failing", false, "let tests that failed at the base go on failing")
	flags.BoolVar(&request.mutate, "mutate", false, "make small faults in the changed lines, and show those that no test notices")
	return command
}

// checkTestFlags vets --unlock and --holdout, and returns the latter as an absolute path.
func (a *app) checkTestFlags(unlock []string, holdout string) (string, error) {
	for _, glob := range unlock {
		if !doublestar.ValidatePattern(glob) {
			return "", fault.New(fault.Input, "--unlock %q is not a glob", glob).Hint("Give a path from the repository's root, such as 'tests/cart/**'.")
		}
	}
	if holdout == "" {
		return "", nil
	}
	if info, err := os.Stat(a.path(holdout)); err != nil || !info.IsDir() {
		return "", fault.New(fault.Input, "--holdout %s is not a folder", a.path(holdout)).Hint("Name a folder of tests, laid out as they would be in the repository.")
	}
	return filepath.EvalSymlinks(a.path(holdout))
}

func (a *app) check(ctx context.Context, request checkRequest) (err error) {
	if request.holdout, err = a.checkTestFlags(request.unlock, request.holdout); err != nil {
		return err
	}
	ws, err := workspace.Open(ctx, a.dir)
	if err != nil {
		return err
	}
	defer ws.Close()
	request.progress = func(message string) { fmt.Fprintln(a.stderr, text.Clean(message)) }
	judgement, err := judgeWorkTree(ctx, ws, request)
	if err != nil {
		return err
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		reportToGitHub(a.human(), os.Getenv("GITHUB_STEP_SUMMARY"), judgement)
	} else {
		printJudgement(a.human(), judgement)
	}
	if a.json {
		if err := a.printJSON(checkDocument(judgement)); err != nil {
			return err
		}
	}
	if judgement.Verdict == referee.Rejected {
		return errReported
	}
	return nil
}

// judgeWorkTree judges the work tree as it is now, under the configuration of
// the base, which the change cannot have touched.
func judgeWorkTree(ctx context.Context, ws *workspace.Workspace, request checkRequest) (referee.Judgement, error) {
	base, err := ws.Resolve(ctx, request.base)
	if err != nil {
		return referee.Judgement{}, err
	}
	file, err := ws.Read(ctx, base, config.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return referee.Judgement{}, err
	}
	settings, err := config.Parse(file)
	if err != nil {
		return referee.Judgement{}, err
	}
	head, err := ws.Snapshot(ctx)
	if err != nil {
		return referee.Judgement{}, err
	}
	r := referee.New(ws, referee.Options{
		Tests: settings.Tests, Commands: settings.Checks.Commands, Holdout: request.holdout,
		MutationBudget: settings.Checks.MutationBudget.Duration, Progress: request.progress,
	})
	defer r.Close()
	return r.Judge(ctx, referee.Claim{
		Base: base, Head: head, Final: true, Unlock: request.unlock, AllowFailing: request.allowFailing,
		Holdout: request.holdout != "", Mutate: request.mutate || settings.Checks.Mutate,
	})
}

func checkDocument(j referee.Judgement) any {
	list := func(findings []referee.Finding) []referee.Finding { return append([]referee.Finding{}, findings...) }
	return struct {
		Verdict   referee.Verdict   `json:"verdict"`
		Findings  []referee.Finding `json:"findings"`
		Warnings  []referee.Finding `json:"warnings"`
		Survivors []referee.Finding `json:"survivors"`
		Unlocked  []string          `json:"unlocked"`
		Tests     referee.Counts    `json:"tests"`
		Mutation  referee.Mutation  `json:"mutation,omitzero"`
	}{j.Verdict, list(j.Findings), list(j.Warnings), list(j.Survivors), append([]string{}, j.Unlocked...), j.Counts, j.Mutation}
}

// shownFindings is how many of each kind a person is shown; --json has them all.
const shownFindings = 20

func printJudgement(w io.Writer, j referee.Judgement) {
	for _, group := range []struct {
		label    string
		findings []referee.Finding
	}{{"warning: ", j.Warnings}, {"", j.Survivors}, {"", j.Findings}} {
		for _, finding := range group.findings[:min(len(group.findings), shownFindings)] {
			fmt.Fprintln(w, group.label+finding.String())
		}
		if more := len(group.findings) - shownFindings; more > 0 {
			fmt.Fprintf(w, "… and %d more, which --json lists\n", more)
		}
	}
	for _, path := range j.Unlocked {
		fmt.Fprintln(w, "unlocked and changed:", text.Line(path, 200))
	}
	if m := j.Mutation; m.Tried > 0 {
		fmt.Fprintf(w, "mutation: the tests noticed %d of %s\n", m.Tried-m.Survived, text.Count(m.Tried, "mutant"))
	}
	fmt.Fprintln(w, verdictLine(j))
}

// verdictLine sums up a judgement in a sentence.
func verdictLine(j referee.Judgement) string {
	counts := fmt.Sprintf(" (%d passed, %d failed, %d skipped)", j.Counts.Passed, j.Counts.Failed, j.Counts.Skipped)
	switch {
	case j.Verdict == referee.Verified:
		return "verified: " + text.Count(j.Counts.Fixed, "test") + " newly passing" + counts
	case j.Verdict == referee.Rejected && len(j.Report.Runs) == 0:
		return "rejected: " + text.Count(len(j.Findings), "finding")
	case j.Verdict == referee.Rejected:
		return "rejected: " + text.Count(len(j.Findings), "finding") + counts
	case len(j.Report.Tests) == 0:
		return "unproven: no tests were found, so nothing shows that the change works"
	}
	return "unproven: every check holds, but no test shows the change" + counts
}
