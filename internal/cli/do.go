package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/plan"
	"pear/internal/text"
)

// longestRequest bounds a job's text, all of which goes into each prompt.
const longestRequest = 128 << 10

func (a *app) doCommand() *cobra.Command {
	var b buildRequest
	command := &cobra.Command{
		Use:   "do TEXT|-|FILE|ISSUE",
		Short: "Have an agent make one change, with tests, a review and a commit",
		Long: "Get one change written, tested, reviewed and committed. One agent writes failing\n" +
			"tests, a second agent makes them pass, and a third looks for bugs. Pear runs the\n" +
			"tests itself. Your own uncommitted edits stay out of the commit.\n\n" +
			"You need an agent. Describe the change in one of these ways:\n\n" +
			"  TEXT     a description, in quotes\n" +
			"  -        a description on standard input\n" +
			"  FILE     a file, such as a ticket\n" +
			"  ISSUE    an issue's number or URL; needs gh (GitHub) or glab (GitLab)\n\n" +
			"Anyone may have written an issue, so its text cannot allow changes to existing\n" +
			"tests. Use --unlock for that. If the run stops, run the same command again to\n" +
			"continue.",
		Example: "  pear do \"Round totals half up\"\n  pear do 142 --yes --pr\n  pear do \"Also refuse strings\" --continue\n  pbpaste | pear do -",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			request, issue, err := a.newWork(command.Context(), strings.Join(args, " "))
			if err != nil {
				return err
			}
			b.Job, b.issue = new(plan.Job(request, issue == "")), issue
			doubts, err := b.Job.VetUnlocks()
			if err != nil {
				return err
			}
			for _, doubt := range doubts {
				a.say(a.stderr, "%s", doubt)
			}
			return a.build(command.Context(), &b)
		},
	}
	b.addFlags(command)
	command.Flags().BoolVar(&b.continues, "continue", false, "build on the latest run on this branch: the agents get its request, diff and notes")
	command.Flags().StringVar(&b.after, "after", "", "like --continue, but build on the run with the id `RUN`")
	return command
}

// newWork is request for work that has yet to be done, which no closed issue or pull request asks for.
func (a *app) newWork(ctx context.Context, argument string) (request, address string, err error) {
	request, issue, err := a.request(ctx, argument)
	return request, issue.URL, cmp.Or(err, issue.Refusal())
}

// request returns the text that an argument stands for, and the issue if it names one.
func (a *app) request(ctx context.Context, argument string) (request string, issue forge.Issue, err error) {
	switch {
	case argument == "-":
		request, err = readRequest(a.stdin)
		return request, issue, err
	case forge.IsIssue(argument):
		if issue, err = a.readIssue(ctx, argument); err != nil {
			return "", issue, err
		}
		argument = issue.Request()
	case fileName.MatchString(strings.ReplaceAll(argument, " ", "")):
		file, err := os.Open(a.path(argument))
		if err == nil {
			defer file.Close()
			request, err = readRequest(file)
			return request, issue, err
		}
		if !strings.ContainsAny(argument, " :") { // Otherwise it may be a sentence or an address.
			return "", issue, fault.New(fault.Input, "cannot read the ticket: %w", err).Hint("Correct the path, or give the request's text.")
		}
	}
	request, err = vetRequest(argument)
	return request, issue, err
}

func readRequest(from io.Reader) (string, error) {
	typed, err := text.Read(from, 2*longestRequest+4) // UTF-16 takes two bytes for one.
	if err != nil {
		return "", err
	}
	return vetRequest(typed)
}

func vetRequest(typed string) (request string, err error) {
	switch request = strings.TrimSpace(text.Newlines(typed)); {
	case strings.Trim(request, "# ") == "":
		err = fault.New(fault.Input, "the request is empty").Hint("Say what you want done.")
	case strings.ContainsRune(request, 0):
		err = fault.New(fault.Input, "the request is not text").Hint("Give it as plain text, in UTF-8.")
	case len(request) > longestRequest:
		err = fault.New(fault.Input, "the request is longer than %d KiB", longestRequest>>10).Hint("Put the details in a file in the repository, and mention that file in a shorter request.")
	}
	return request, err
}

func (a *app) readIssue(ctx context.Context, argument string) (forge.Issue, error) {
	ws, err := a.open(ctx, a.dir)
	if err != nil {
		return forge.Issue{}, err
	}
	defer ws.Close()
	issue, err := forge.ReadIssue(ctx, ws, argument)
	if all := len(issue.Comments) + issue.Others; all > 0 && issue.Refusal() == nil {
		a.say(a.human(), "The issue has %s. The agents get the %d by maintainers.", text.Count(all, "comment"), len(issue.Comments))
	}
	return issue, err
}
