package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"pear/internal/toolchain"
)

// fencedBlock matches a block of the tutorial. Its groups are the note to this test, the language and the text.
var fencedBlock = regexp.MustCompile("(?ms)^(?:<!-- test: ([^\n]*) -->\n)?```(\\w*)\n(.*?)^```$")

// tutorial follows docs/tutorial.md as a reader would, with an empty repository waiting on GitHub.
// It runs each sh block, and demands the lines of each text block from the commands before it.
// A comment above an sh block can say `test: exits 1`, or `test: not run` and why.
func tutorial(ts *testscript.TestScript, _ bool, _ []string) {
	page, err := os.ReadFile(filepath.Join(toolchain.Root(), "docs", "tutorial.md"))
	ts.Check(err)
	serveGitHub(ts)
	hostAs(ts, "acme/calc", "remote.git")
	ts.Check(ts.Exec("git", "init", "-q", "--bare", "-b", "main", ts.Getenv("WORK")+"/remote.git"))
	ts.Check(ts.Exec("gh", "config", "set", "git_protocol", "ssh"))

	output := ""
	for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
		note, language, text := block[1], block[2], block[3]
		switch {
		case language == "text":
			demandLines(ts, output, text)
		case language != "sh":
			ts.Fatalf("this block is neither sh nor text, so nothing tests it:\n%s", block[0])
		case strings.HasPrefix(note, "not run"):
			output = ""
		case note == "":
			output = runBlock(ts, text, "0")
		default:
			output = runBlock(ts, text, strings.TrimPrefix(note, "exits "))
		}
	}
}

// runBlock demands an exit code of some commands, stays in the folder where they end, and returns what they printed.
func runBlock(ts *testscript.TestScript, commands, code string) string {
	const prelude = `exec 2>&1; trap 'printf %s "$PWD" > "$WORK/folder"' EXIT` + "\n"
	ts.Logf("$ %s", commands)
	exits(ts, false, []string{code, "sh", "-ec", prelude + commands})
	ts.Check(ts.Chdir(ts.ReadFile(ts.Getenv("WORK") + "/folder")))
	return ts.ReadFile("stdout")
}

// demandLines demands each line that is shown, whole and in order. An ellipsis stands for any text.
func demandLines(ts *testscript.TestScript, output, shown string) {
	rest := strings.Split(output, "\n")
	for line := range strings.Lines(shown) {
		line = strings.TrimSpace(line)
		if line == "" || line == "…" {
			continue
		}
		pattern := regexp.MustCompile(`^\s*` + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + `\s*$`)
		found := slices.IndexFunc(rest, pattern.MatchString)
		if found < 0 {
			ts.Fatalf("docs/tutorial.md shows a line that is missing from the output, or out of order:\n%s", line)
		}
		rest = rest[found+1:]
	}
}
