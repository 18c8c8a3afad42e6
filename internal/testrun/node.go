package testrun

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/testrun/setting"
	"pear/internal/text"
)

func nodeRunner() runner {
	return runner{
		name: "node", run: runNode, canary: scriptCanaryIn, language: syntax.JavaScript, selects: true, records: true, usual: "node --test", narrow: "FILE",
		settings: []settingsFile{
			// These govern every runner that a package's script starts.
			{`package\.json`, setting.Package},
			{`[jt]sconfig(\..+)?\.json`, setting.TSConfig},
			{`(turbo|nx)\.json`, setting.Tasks},
			{`\.npmrc`, setting.Lines(`^(script-shell|node-options)`)},
		},
		starts: func(program string, rest []string) bool {
			if program != "node" && program != "tsx" {
				return false
			}
			// After a script's name, the flag is the script's own.
			at := slices.Index(rest, "--test")
			return at == 0 || at > 0 && strings.HasPrefix(rest[0], "-")
		},
	}
}

func runNode(ctx context.Context, s *session) error {
	reporter, err := s.install("node.mjs")
	if err != nil {
		return err
	}
	line := words(without(cmp.Or(s.Suite.Command, "node --test"),
		"--watch", "--test-update-snapshots", "--test-reporter=", "--test-reporter-destination="))
	// Node reads no flag that follows a file.
	at := slices.Index(line, "--test") + 1
	if at == 0 {
		at = len(line)
	}
	flag := text.ShellQuote("--test-reporter=" + reporter)
	return s.runScript(ctx, strings.Join(slices.Insert(line, at, flag), " "), s.wanted()...)
}
