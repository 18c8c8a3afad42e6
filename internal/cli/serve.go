package cli

import (
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/web"
)

func (a *app) serveCommand() *cobra.Command {
	var port int
	command := &cobra.Command{
		Use:   "serve",
		Short: "Show stories, sprints and runs on a board in your browser",
		Long: "See your stories, sprints, runs and evals live in a browser. You can also answer\n" +
			"a run's questions there.\n\n" +
			"Open the URL that this command prints. The board is reachable only from this\n" +
			"machine. The URL contains an access token, so do not share it.",
		Example: "  pear serve\n  pear serve --port 7327",
		Args:    cobra.NoArgs,
	}
	command.Flags().IntVar(&port, "port", 0, "listen on port `N` (default any free port)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if port < 0 || port > math.MaxUint16 {
			return fault.New(fault.Input, "%d is not a port", port).Hint("Give --port a number up to %d, or leave it out.", math.MaxUint16)
		}
		program, err := os.Executable()
		if err != nil {
			return err
		}
		ctx := command.Context()
		return a.withProjectOrInit(ctx, func(p project) error {
			board, err := web.Listen(ctx, p.ws, p.store, port, program)
			if err != nil {
				return err
			}
			if a.json {
				err = a.printJSON(map[string]string{"address": board.Address()})
			} else {
				_, err = fmt.Fprintln(a.stdout, board.Address())
			}
			if err != nil {
				return err
			}
			fmt.Fprintln(a.stderr, "Open that address. Ctrl-C stops the board, and interrupts the runs that it started.")
			return board.Serve(ctx)
		})
	}
	return command
}
