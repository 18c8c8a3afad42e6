package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pear/internal/agent/backend"
	"pear/internal/hook"
)

// Tree returns every command, to be described and not run. The man pages, the
// completions and docs/commands.md all come from it, and so agree with --help.
func Tree() *cobra.Command {
	root := new(app).root()
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	return root
}

// completeFlags tells the shell what the flags of a command and its children take.
func completeFlags(command *cobra.Command) {
	// Both calls fail only for a flag that does not exist.
	offer := func(flag *pflag.Flag) {
		if value, _ := pflag.UnquoteUsage(flag); value == "DIR" {
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
		} else if flag.Name == "agent" {
			names := backend.Names()
			if command.Parent().Name() == "hook" {
				names = hook.Names()
			}
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
		}
	}
	command.Flags().VisitAll(offer)
	command.PersistentFlags().VisitAll(offer)
	for _, child := range command.Commands() {
		completeFlags(child)
	}
}
