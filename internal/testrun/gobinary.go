package testrun

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"pear/internal/testrun/watch"
)

// This file runs a test binary that an earlier job has kept. Even with nothing to compile, the go command takes longer than most tests.

// frame starts each line that the binary prints about its tests, unlike those that the tests print.
const frame = "\x16"

var framed = regexp.MustCompile(`^\s*(?:=== |--- )(RUN|PAUSE|CONT|NAME|PASS|FAIL|SKIP):? *(\S*)`)

// keepsBinary reports whether the job is of one package, and has no flags of the project's own that the binary would lack.
func (s *session) keepsBinary(packages []string) bool {
	if s.Binary == "" || s.call != nil || s.command() != runnerOf(s.Suite).usual {
		return false
	}
	return len(packages) == 1 && !strings.Contains(packages[0], "...")
}

// goBinary is goTest for the kept binary.
func (s *session) goBinary(ctx context.Context, more []string) (*goStream, error) {
	dir := filepath.Join(s.Root, path.Dir(s.Files[0]))
	args := []string{"-test.v=test2json", "-test.paniconexit0", "-test.run=" + strings.Join(s.Names, "|")}
	for _, flag := range more {
		args = append(args, "-test."+strings.TrimPrefix(flag, "-"))
	}
	p, current := newGoPackage(), ""
	read := func(line string) bool {
		printed, rest, _ := strings.Cut(line, frame)
		if printed != "" {
			p.apply(goEvent{Action: "output", Test: current, Output: printed + "\n"})
		}
		if match := framed.FindStringSubmatch(rest); match != nil {
			current = match[2]
			p.apply(goEvent{Action: strings.ToLower(match[1]), Test: current})
		} else if rest != "" {
			p.apply(goEvent{Action: "output", Output: rest + "\n"})
		}
		return true
	}
	err := s.start(ctx, "cd "+watch.Quote(dir)+" && "+watch.Quote(s.Binary), args, read)
	s.run.Command = "go test"
	switch {
	case s.result.TimedOut:
	case s.result.OK():
		p.outcome = "pass"
	default:
		p.outcome = "fail"
	}
	return &goStream{packages: map[string]*goPackage{dir: p}, builds: outputs{}}, err
}
