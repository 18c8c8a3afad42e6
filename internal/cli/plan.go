package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/plan"
	"pear/internal/task"
	"pear/internal/text"
	"pear/internal/workflow/build"
)

func (a *app) planCommand() *cobra.Command {
	var output string
	var force bool
	command := &cobra.Command{
		Use:   "plan IDEA",
		Short: "Turn an idea into a task list for pear build",
		Long: "Get a task list in Markdown, ready for `pear build`. An agent reads the\n" +
			"repository, asks you what it needs to know, and writes the list. You can then\n" +
			"approve the list, ask for changes, or edit it.\n\n" +
			"You need an agent. IDEA is text in quotes, a file, or an issue's number or URL.",
		Example: "  pear plan \"Charge a fee for late returns\"\n  pear plan notes/fees.md -o docs/fees-plan.md",
		Args:    cobra.ExactArgs(1),
	}
	flags := addRunFlags(command)
	command.Flags().StringVarP(&output, "output", "o", "PLAN.md", "write the plan to `FILE`")
	command.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		idea, err := a.idea(args[0])
		if forge.IsIssue(args[0]) {
			idea, flags.issue, err = a.newWork(ctx, args[0])
		}
		if err != nil {
			return err
		}
		planning := &build.Planning{Idea: idea, File: task.PlanFile{Path: a.path(output)}}
		if _, err := os.Lstat(planning.File.Path); err == nil && !force {
			return fault.New(fault.Input, "%s exists already", output).Hint("Choose another file with -o, or replace it with --force. If a run was writing it, `pear resume` goes on.")
		}
		return a.withProjectOrInit(ctx, func(p project) error { return a.start(ctx, p, flags, planning, plan.Title(idea), planning.File.Path) })
	}
	return command
}

// idea returns the contents of the file that an argument names, or else the argument.
func (a *app) idea(argument string) (string, error) {
	idea := argument
	info, err := os.Stat(a.path(argument))
	meantAsFile := !strings.ContainsAny(argument, " \n") && (strings.HasSuffix(argument, ".md") || strings.HasSuffix(argument, ".txt"))
	if meantAsFile || err == nil && !info.IsDir() {
		contents, err := text.ReadFile(a.path(argument))
		if err != nil {
			return "", err
		}
		idea = text.Newlines(contents)
	}
	if strings.ContainsRune(idea, 0) {
		return "", fault.New(fault.Input, "%s is not UTF-8 text", argument).Hint("Save the idea as plain text, in UTF-8.")
	}
	if idea = strings.TrimSpace(idea); idea == "" {
		return "", fault.New(fault.Input, "the idea is empty").Hint("Say what you want built, or name a file that does.")
	}
	return idea, nil
}
