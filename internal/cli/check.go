package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	selecting    referee.Selecting
	mutate       bool
	explain      bool
	progress     func(string) // may be nil
}

func (a *app) checkCommand() *cobra.Command {
	request := checkRequest{forPerson: true}
	var affected bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Run the tests, and check that a change has not broken or weakened any",
		Long: "Find out whether a change passes the project's tests honestly. Pear compares\n" +
			"your files with a base commit, runs the tests, and gives a verdict:\n\n" +
			"  verified    the tests pass, and they prove the change\n" +
			"  unproven    no check failed, but no test proves the change\n" +
			"  rejected    a test fails, or the change skips, weakens or removes a test\n\n" +
			"If the change edits a test, Pear runs the old and the new version. A test that\n" +
			"is weaker, expects something else or is removed needs your approval (--unlock).\n\n" +
			"The base is HEAD, so only uncommitted changes are checked. To check a whole\n" +
			"branch, add --base main. Pear reads its configuration from the base commit. This\n" +
			"command needs no agent, and changes none of your files.",
		Example: "  pear check\n  pear check --affected\n  pear check --base main --mutate\n  pear check --unlock 'tests/cart/**'\n  pear check --holdout ../hidden-tests --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if affected {
				request.selecting, request.interim = referee.Always, true
			}
			return a.check(command.Context(), request)
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.base, "base", "HEAD", "check the changes since this branch split from `REF`, such as main")
	flags.BoolVar(&affected, "affected", false, "run only the tests that the change can affect, if Pear has recorded which code each test runs")
	flags.StringVar(&request.holdout, "holdout", "", "also run the tests in `DIR`, a folder with the same layout as the repository")
	request.addApprovalFlags(command)
	flags.BoolVar(&request.mutate, "mutate", false, "do mutation testing: put small bugs in the changed lines, and list the bugs that no test catches")
	flags.BoolVar(&request.explain, "explain", false, "list each test run and check behind the verdict, with its result")
	return command
}

// addApprovalFlags adds the flags by which a person accepts what check would reject.
func (r *checkRequest) addApprovalFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(unlockFlag{&r.unlock}, "unlock", "approve changes to existing tests: a `GLOB` of files, or FILE::TEST for one test (repeatable)")
	flags.StringVar(&r.approvals, "approve", "", "approve changes to tests if `TEXT`, such as a pull request's labels, contains the approval code that Pear printed")
	flags.BoolVar(&r.allowFailing, "allow-failing", false, "accept failing tests that also fail without the change")
}

// holdoutFolder vets --holdout, and returns it as an absolute path.
func (a *app) holdoutFolder(holdout string) (string, error) {
	if holdout == "" {
		return "", nil
	}
	if info, err := os.Stat(a.path(holdout)); err != nil || !info.IsDir() {
		return "", fault.New(fault.Input, "--holdout %s is not a folder", a.path(holdout)).Hint("Name a folder of tests, with the same paths as in the repository, such as DIR/tests/test_cart.py.")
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
	notices, err := noticesOf(ctx, ws, judgement)
	if err != nil {
		return err
	}
	a.showJudgement("pear check", judgement, notices, func(w io.Writer) { printJudgement(w, judgement) })
	if a.json {
		document := checkDocument(judgement, request.explain)
		document.Notices = withWarnings(notices, judgement)
		if err := a.printJSON(document); err != nil {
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
	settings, err := settingsAt(ctx, ws, base)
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
	claim := request.claim(base)
	claim.Head, claim.Mutate = head, claim.Mutate || settings.Checks.Mutate
	return lab.Judge(ctx, claim)
}

// claim is the request as the referee takes it, but for the head.
func (r checkRequest) claim(base workspace.Tree) referee.Claim {
	return referee.Claim{
		Kind:      referee.Whole,
		Base:      base,
		Unlock:    r.unlock,
		Approvals: r.approvals,
		Failing:   referee.Tolerating(r.allowFailing),
		Holdout:   r.holdout != "",
		Mutate:    r.mutate,
		ForPerson: r.forPerson,
		Interim:   r.interim,
		Selecting: r.selecting,
	}
}

// settingsAt returns the settings with a tree's version of the project's file.
func settingsAt(ctx context.Context, ws *workspace.Workspace, tree workspace.Tree) (config.Config, error) {
	file, err := ws.ReadText(ctx, tree, config.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return config.Config{}, err
	}
	return config.Parse(file)
}
