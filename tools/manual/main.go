// Manual writes Pear's man pages and shell completions into a folder. It is a
// program of its own so that pear need not carry a Markdown-to-roff converter.
//
//	go run ./tools/manual DIR
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra/doc"

	"pear/internal/cli"
)

func main() {
	if len(os.Args) != 2 || strings.HasPrefix(os.Args[1], "-") {
		fmt.Fprintln(os.Stderr, "usage: go run ./tools/manual DIR")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

func write(dir string) error {
	man, completions := filepath.Join(dir, "man", "man1"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Tree()
	root.DisableAutoGenTag = true
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Source: "Pear", Manual: "Pear Manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "pear.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_pear")),
		root.GenFishCompletionFile(filepath.Join(completions, "pear.fish"), true),
	)
}
