package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pear/internal/event"
	"pear/internal/term"
	"pear/internal/text"
)

// group makes a command of others. Without a RunE, cobra would answer a mistyped one with exit code 0.
func group(parent *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	parent.Args, parent.RunE = cobra.NoArgs, func(command *cobra.Command, _ []string) error { return command.Help() }
	parent.AddCommand(commands...)
	return parent
}

// action is what a command does in a repository.
type action func(ctx context.Context, p project, args []string) error

// onProject has a command work on the current folder's repository.
func (a *app) onProject(command *cobra.Command, act action) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.withProject(command.Context(), a.dir, func(p project) error { return act(command.Context(), p, args) })
	}
	return command
}

// onProjectOrInit is onProject for a command that begins work.
func (a *app) onProjectOrInit(command *cobra.Command, act action) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.withProjectOrInit(command.Context(), func(p project) error { return act(command.Context(), p, args) })
	}
	return command
}

// tell says what a command did, and prints its document if --json asks for one.
func (a *app) tell(document any, format string, args ...any) error {
	if a.say(a.human(), format, args...); a.json {
		return a.printJSON(document)
	}
	return nil
}

// present prints a document with --json, and its Markdown otherwise.
func (a *app) present(document any, markdown string) error {
	if a.json {
		return a.printJSON(document)
	}
	terminal := term.Open(term.Options{In: a.stdin, Out: a.stdout, Plain: true})
	defer terminal.Close()
	terminal.Show(event.Event{Kind: event.Markdown, Text: text.Clean(markdown)})
	return nil
}
