package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/text"
)

// explainArguments has a command and its children say what they take and what
// they got, where cobra would only count.
func explainArguments(command *cobra.Command) {
	if check := command.Args; check != nil {
		command.Args = func(command *cobra.Command, args []string) error {
			if check(command, args) != nil {
				return wrongArguments(command, args)
			}
			return nil
		}
	}
	for _, child := range command.Commands() {
		explainArguments(child)
	}
}

func wrongArguments(command *cobra.Command, args []string) error {
	_, wanted, _ := strings.Cut(command.Use, " ")
	hint := fmt.Sprintf("See `%s --help`.", command.CommandPath())
	if wanted == "" && command.HasSubCommands() {
		command.SuggestionsMinimumDistance = 2
		if near := command.SuggestionsFor(args[0]); len(near) > 0 {
			hint = fmt.Sprintf("Did you mean `%s %s`? %s", command.CommandPath(), near[0], hint)
		}
		return fault.New(fault.Input, "`%s` has no command %q", command.CommandPath(), args[0]).Hint("%s", hint)
	}
	if wanted != "" && len(args) > len(strings.Fields(wanted)) {
		hint = "Put quotes around text that holds spaces. " + hint
	}
	got := text.Line(strings.Trim(fmt.Sprintf("%q", args), "[]"), 200)
	return fault.New(fault.Input, "`%s` takes %s, but got %s", command.CommandPath(), cmp.Or(wanted, "no argument"), cmp.Or(got, "nothing")).Hint("%s", hint)
}
