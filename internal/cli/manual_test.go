package cli_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pear/internal/cli"
	"pear/internal/toolchain"
)

const regenerate = "UPDATE=1 go test ./internal/cli -run TestCommandReference"

// TestCommandReference holds docs/commands.md to the commands' own help.
func TestCommandReference(t *testing.T) {
	path, want := filepath.Join(toolchain.Root(), "docs", "commands.md"), reference(cli.Tree())
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := udiff.Unified("docs/commands.md", "the help text", string(got), want); diff != "" {
		t.Errorf("docs/commands.md is stale; run `%s`\n%s", regenerate, diff)
	}
}

func reference(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<!-- Generated from the help text by: %s -->\n\n# Commands\n\n| Command | Does |\n| --- | --- |\n", regenerate)
	for _, command := range children(root) {
		fmt.Fprintf(&page, "| [`%s`](#pear-%s) | %s |\n", command.CommandPath(), command.Name(), cell(command.Short))
	}
	fmt.Fprintf(&page, "\n`pear --version` prints the version. Every command takes `--help` and these flags:\n%s", flagTable(root.PersistentFlags()))
	for _, command := range children(root) {
		describe(&page, command, "##")
	}
	return page.String()
}

func children(command *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(command.Commands()), func(child *cobra.Command) bool { return !child.IsAvailableCommand() })
}

func describe(page *strings.Builder, command *cobra.Command, level string) {
	fmt.Fprintf(page, "\n%s %s\n\n", level, command.CommandPath())
	if command.Name() == "completion" {
		fmt.Fprintln(page, "Prints the completion script for `bash`, `zsh`, `fish` or `powershell`. See [Installing](install.md#completions-and-man-pages).")
		return
	}
	if command.Runnable() {
		fmt.Fprintf(page, "    %s\n\n", command.UseLine())
	}
	fmt.Fprintf(page, "%s\n%s", cmp.Or(command.Long, command.Short+"."), flagTable(command.LocalFlags()))
	if command.HasExample() {
		fmt.Fprintf(page, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+command.Example, "\n  ", "\n"))
	}
	for _, child := range children(command) {
		describe(page, child, level+"#")
	}
}

func flagTable(flags *pflag.FlagSet) string {
	if !flags.HasAvailableFlags() {
		return ""
	}
	table := "\n| Flag | Does |\n| --- | --- |\n"
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			usage += " (default `" + flag.DefValue + "`)"
		}
		table += fmt.Sprintf("| `%s` | %s |\n", cell(name), cell(usage))
	})
	return table
}

func cell(words string) string { return strings.ReplaceAll(words, "|", `\|`) }
