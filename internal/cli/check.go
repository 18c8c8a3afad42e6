package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"pear/internal/approval"
	"pear/internal/config"
	"pear/internal/experiment"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// checkRequest says what the work tree is judged against, and how.
type checkRequest struct {
	base         string // a revision or a tree
	holdout      string // an absolute folder, or ""
	unlock       approval.Set
	approvals    string
	forPerson    bool
	allowFailing bool
	interim      bool // see referee.Claim
	mutate       bool
	explain      bool
	progress     func(string) // may be nil
}

func (a *app) checkCommand() *cobra.Command {
	request := checkRequest{forPerson: true}
	command := &cobra.Command{
		Use:   "check",
		Short: "Judge the work tree against a commit",
		Long: "Check runs the project's tests itself, and rejects a change that leaves one failing\n" +
			"or defeats one. It runs both versions of an edited test, and asks about one that is\n" +
			"weakened, changed or removed. It needs no agent, takes its configuration from the\n" +
			"base commit, and changes nothing in the work tree.",
		Example: "  pear check\n  pear check --base main --mutate\n  pear check --unlock 'tests/cart/**'\n  pear check --holdout ../hidden-tests --json",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.check(command.Context(), request) },
	}
	flags := command.Flags()
	flags.StringVar(&request.base, "base", "HEAD", "compare with the commit at which this branch left `REF`")
	flags.StringVar(&request.holdout, "holdout", "", "lay the tests in `DIR` over the tree, for this run only")
	flags.Var(unlockFlag{&request.unlock}, "unlock", "approve changes to the tests in files that match `GLOB`, or to the one test FILE::TEST (repeatable)")
	flags.StringVar(&request.approvals, "approve", "", "approve the changes to tests whose code is in `TEXT`, such as a pull request's labels")
	flags.BoolVar(&request.allowFailing, "allow-failing", false, "let tests that failed at the base go on failing")
	flags.BoolVar(&request.mutate, "mutate", false, "make small faults in the changed lines, and show those that no test notices")
	flags.BoolVar(&request.explain, "explain", false, "list each experiment that the verdict rests on, with its result")
	return command
}

// holdoutFolder vets --holdout, and returns it as an absolute path.
func (a *app) holdoutFolder(holdout string) (string, error) {
	if holdout == "" {
		return "", nil
	}
	if info, err := os.Stat(a.path(holdout)); err != nil || !info.IsDir() {
		return "", fault.New(fault.Input, "--holdout %s is not a folder", a.path(holdout)).Hint("Name a folder of tests, laid out as they would be in the repository.")
	}
	return filepath.EvalSymlinks(a.path(holdout))
}

func (a *app) check(ctx context.Context, request checkRequest) (err error) {
	if request.holdout, err = a.holdoutFolder(request.holdout); err != nil {
		return err
	}
	ws, err := a.open(ctx, a.dir)
	if err != nil {
		return err
	}
	defer ws.Close()
	request.progress = func(message string) { fmt.Fprintln(a.stderr, text.Clean(message)) }
	judgement, err := judgeWorkTree(ctx, ws, request)
	if request.explain && judgement.Record != nil {
		printEvidence(a.human(), judgement.Record.Evidence)
	}
	if err != nil {
		return err
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		reportToGitHub(a.human(), os.Getenv("GITHUB_STEP_SUMMARY"), judgement)
	} else {
		printJudgement(a.human(), judgement)
	}
	if a.json {
		if err := a.printJSON(checkDocument(judgement, request.explain)); err != nil {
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
	base, err := request.baseTree(ctx, ws)
	if err != nil {
		return referee.Judgement{}, err
	}
	file, err := ws.ReadText(ctx, base, config.Path)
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
	if head == base && request.progress != nil {
		request.progress("Nothing differs from " + request.base + ". To judge what is committed, name an earlier commit with --base.")
	}
	options := experiment.OptionsFor(settings)
	options.Holdout, options.Progress = request.holdout, request.progress
	lab := experiment.New(ws, options)
	defer lab.Close()
	return lab.Judge(ctx, referee.Claim{
		Kind:      referee.Whole,
		Base:      base,
		Head:      head,
		Unlock:    request.unlock,
		Approvals: request.approvals,
		Failing:   referee.Tolerating(request.allowFailing),
		Holdout:   request.holdout != "",
		Mutate:    request.mutate || settings.Checks.Mutate,
		ForPerson: request.forPerson,
		Interim:   request.interim,
	})
}
