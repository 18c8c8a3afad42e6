// Pear takes a feature from idea to code through gated, test-first workflows.
package main

import (
	"os"

	"pear/internal/cli"
)

func main() { os.Exit(cli.Main()) }
