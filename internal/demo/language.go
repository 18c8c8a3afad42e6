package demo

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
)

// language is one that every demo is written in. None of them needs a package.
type language struct {
	name   string
	folder string // of its scripts
	needs  string
	// probe prints a version, which must match recent. To be on PATH is
	// not enough, as a version manager's shim may have nothing behind it.
	probe  []string
	recent string
}

func languages() []language {
	return []language{
		{"go", "", "Go 1.22", []string{"go", "version"}, `go1\.(2[2-9]|[3-9]\d)`},
		{"node", "node", "Node 18", []string{"node", "--version"}, `(?m)^v(1[89]|[2-9]\d)`},
		{"python", "python", "Python 3.9", []string{"python3", "--version"}, `Python 3\.(9|\d\d)`},
	}
}

// Choose returns the name of a demo's script in a language, or if that is empty, in the first that is installed.
func Choose(ctx context.Context, demo, name string) (string, error) {
	candidates := languages()
	if name != "" {
		candidates = slices.DeleteFunc(candidates, func(l language) bool { return !strings.EqualFold(l.name, name) })
	}
	if len(candidates) == 0 {
		return "", fault.New(fault.Input, "there is no demo in the language %q", name).Hint("Give --language one of go, node and python.")
	}
	var needs []string
	for _, l := range candidates {
		if l.installed(ctx) {
			return path.Join(l.folder, demo), nil
		}
		needs = append(needs, l.needs)
	}
	return "", fault.New(fault.Environment, "the demo needs %s, or later, to run its tests", strings.Join(needs, " or ")).
		Hint("Install that, and check with `%s`.", text.ShellWords(candidates[len(candidates)-1].probe...))
}

// installed asks outside the current folder, whose project may pin a version that the demo's will not get.
func (l language) installed(ctx context.Context) bool {
	output, result, err := process.Capture(ctx, process.Command{Args: l.probe, Dir: os.TempDir(), Timeout: time.Minute})
	if err != nil || !result.OK() {
		return false
	}
	return regexp.MustCompile(l.recent).MatchString(output)
}
