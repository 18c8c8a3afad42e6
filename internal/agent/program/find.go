package program

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
)

const (
	assignments  = `^\s*(?:\w+=(?:'[^']*'|"[^"]*"|[^\s'";&|])*\s+)*`
	interpreters = `(?:(?:\S*/)?(?:exec|env|(?:ba|da|z)?sh|python[\d.]*|node|tsx|ruby|perl|php|bun|(?:deno|uv|go) run)\s+(?:-\S+\s+)*)*`
	literalWord  = `('[^']+'|"[^"$\\]+"|[\pL\pN_./+@-]+)(?:[\s;&|<>]|$)`
)

var (
	firstWord  = regexp.MustCompile(assignments + literalWord)
	scriptWord = regexp.MustCompile(assignments + `(` + interpreters + `)` + literalWord)
)

// Find checks that a shell line's program exists. A relative program or script
// is taken from root, because steps run in checkouts of their own.
func Find(line, root string) (Program, error) {
	line = strings.TrimSpace(line)
	if match := firstWord.FindStringSubmatch(line); match != nil {
		if err := runnable(strings.Trim(match[1], `'"`), root); err != nil {
			return Program{}, err
		}
	}
	return Program{written: line, line: anchor(line, root)}, nil
}

func runnable(name, root string) error {
	const hint = "Install it, or correct agent.command in .pear/config.toml."
	if !strings.Contains(name, "/") {
		if _, err := exec.LookPath(name); err != nil && !builtIn(name) {
			return fault.New(fault.Environment, "the agent's program %s is not on PATH", name).Hint(hint)
		}
		return nil
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(root, name)
	}
	if _, err := os.Stat(name); err != nil {
		return fault.New(fault.Environment, "the agent's program %s does not exist", name).Hint(hint)
	}
	if _, err := exec.LookPath(name); err != nil {
		return fault.New(fault.Environment, "the agent's program %s is not executable", name).Hint("Run `chmod +x %s`.", name)
	}
	return nil
}

func builtIn(name string) bool {
	result, err := process.Run(context.Background(), process.Command{Args: process.Shell("command -v", name)})
	return err == nil && result.OK()
}

func anchor(line, root string) string {
	at := scriptWord.FindStringSubmatchIndex(line)
	if at == nil {
		return line
	}
	interpreted, word := at[2] < at[3], strings.Trim(line[at[4]:at[5]], `'"`)
	if filepath.IsAbs(word) || !interpreted && !strings.Contains(word, "/") {
		return line
	}
	if info, err := os.Stat(filepath.Join(root, word)); err != nil || info.IsDir() {
		return line
	}
	return line[:at[4]] + text.ShellQuote(root) + "/" + line[at[4]:]
}
