package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"pear/internal/config"
	"pear/internal/prompt"
	"pear/internal/text"
	"pear/internal/workspace"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write an example configuration file (optional)",
		Long: "Write an example .pear/config.toml, and create a git repository if there is\n" +
			"none. Existing files are never replaced.\n\n" +
			"This step is optional: Pear works without a configuration file.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ws, err := a.open(command.Context(), a.dir)
			if errors.Is(err, workspace.ErrNoRepository) {
				fmt.Fprintln(a.human(), "Starting a git repository.")
				ws, err = workspace.Init(command.Context(), a.dir)
			}
			if err != nil {
				return err
			}
			path := ws.Abs(config.Path)
			if _, err := os.Lstat(path); err == nil {
				return a.reportFiles(nil, []string{config.Path})
			}
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(config.Example), 0o644)); err != nil {
				return err
			}
			return a.reportFiles([]string{config.Path}, nil)
		},
	}
}

func (a *app) ejectCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "eject-prompts",
		Short: "Copy the prompts to " + prompt.Dir + " for editing",
		Long: "Get copies of the prompts that Pear gives to agents, so that you can edit them.\n" +
			"Pear uses each copy instead of the built-in prompt of the same name. Delete a\n" +
			"copy to use the built-in prompt again. Existing files are never replaced.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			root := a.dir
			if ws, err := a.open(command.Context(), a.dir); err == nil {
				root = ws.Root
			}
			written, kept, err := prompt.Eject(root)
			if err != nil {
				return err
			}
			return a.reportFiles(written, kept)
		},
	}
}

func (a *app) reportFiles(written, kept []string) error {
	for _, path := range written {
		fmt.Fprintln(a.human(), "Wrote", text.Clean(path))
	}
	for _, path := range kept {
		fmt.Fprintln(a.human(), "Kept your", text.Clean(path))
	}
	if a.json {
		return a.printJSON(map[string][]string{"written": append([]string{}, written...), "kept": append([]string{}, kept...)})
	}
	return nil
}
