package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pear/internal/inspect"
	"pear/internal/text"
)

func (a *app) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "inspect FILE",
		Short: "Check facts about the code, such as that a file or function exists",
		Long: "Check a list of facts (assertions) about the project in the current folder. FILE\n" +
			"is JSON of the form {\"assertions\": [...]}. The exit code is 0 only if every\n" +
			"assertion passes. This command needs no agent.\n\n" +
			inspect.Guide,
		Example: "  pear inspect assertions.json\n  pear inspect -C web ../assertions.json --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			data, err := text.ReadFile(a.path(args[0]))
			if err != nil {
				return err
			}
			assertions, err := inspect.Parse(args[0], data)
			if err != nil {
				return err
			}
			results := inspect.Evaluate(command.Context(), a.dir, assertions, a.countAssertions)
			if err := command.Context().Err(); err != nil {
				return err
			}
			return a.reportAssertions(results)
		},
	}
}

// countAssertions shows progress on a terminal, and wipes it at the end.
func (a *app) countAssertions(done, total int) {
	if term.IsTerminal(int(a.stderr.Fd())) {
		if fmt.Fprint(a.stderr, "\r\x1b[K"); done < total {
			fmt.Fprintf(a.stderr, "%d of %d", done, total)
		}
	}
}

func (a *app) reportAssertions(results []inspect.Result) error {
	counts := map[inspect.Status]int{}
	for _, result := range results {
		counts[result.Status]++
		fmt.Fprintf(a.human(), "%-6s  %s  %s\n", result.Status, text.Line(result.ID, 40), text.Line(result.Detail, 300))
	}
	fmt.Fprintf(a.human(), "\n%d passed, %d failed, %s\n", counts[inspect.Passed], counts[inspect.Failed], text.Count(counts[inspect.Error], "error"))
	if a.json {
		if err := a.printJSON(map[string]any{"results": results}); err != nil {
			return err
		}
	}
	if counts[inspect.Passed] < len(results) {
		return errReported
	}
	return nil
}
