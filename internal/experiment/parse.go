package experiment

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/referee"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// mostParsed bounds the time that a generated or copied change takes.
const mostParsed = 1000

// parse finds the changed source files that do not parse. One that did not
// parse before, or is a sample or a template, may be in a dialect that Pear does not know.
func (b *bench) parse(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	base, err := b.list(ctx, b.claim.Base)
	if err != nil {
		return result, err
	}
	head, err := b.list(ctx, b.claim.Head)
	if err != nil {
		return result, err
	}
	result.Unparsed = map[string]string{}
	for _, name := range x.Files[:min(len(x.Files), mostParsed)] {
		known := syntax.LanguageOf(name) != "" || path.Ext(name) == ".json" && base.has(name)
		if !known || !head.layout.IsOwn(name) {
			continue
		}
		source, err := b.ws.ReadCode(ctx, b.claim.Head, name)
		if err != nil {
			return result, err
		}
		if syntax.TooLarge(source) {
			continue
		}
		problem := b.syntaxError(ctx, head.suites, name, source)
		if problem == nil || bytes.Contains(source, []byte("@flow")) {
			continue
		}
		before, absent := b.ws.ReadCode(ctx, b.claim.Base, name)
		if absent != nil || syntax.TooLarge(before) || b.syntaxError(ctx, head.suites, name, before) == nil {
			result.Unparsed[name] = problem.Error()
		}
	}
	return result, nil
}

const pythonParser = `import ast, sys
try: ast.parse(sys.stdin.buffer.read())
except SyntaxError as e: print('%s:%s: %s' % (sys.argv[1], e.lineno, e.msg)); sys.exit(3)`

// syntaxError asks the project's own Python about Python. If that cannot be had, the file passes.
func (b *bench) syntaxError(ctx context.Context, suites []config.Suite, name string, source []byte) error {
	if syntax.LanguageOf(name) != syntax.Python {
		return syntax.Check(name, source)
	}
	job := testrun.Job{Root: b.source.Dir, Origin: b.ws.Root, Env: b.source.Env}
	for _, suite := range suites {
		if testrun.Language(suite) == syntax.Python && referee.Covers(suite, name) {
			job.Suite = suite
			break
		}
	}
	python := "python3"
	if venv := testrun.VirtualEnvironment(ctx, job); venv != "" {
		python = filepath.Join(venv, "bin", "python")
	} else if cmp.Or(job.Suite.Command, job.Suite.Runner) != "pytest" && !syntax.Parse(name, source).Broken {
		return nil // The tests may run under a newer Python than the one on PATH.
	}
	output, result, _ := process.Capture(ctx, process.Command{
		Args:    []string{python, "-I", "-S", "-W", "ignore", "-c", pythonParser, name},
		Dir:     os.TempDir(),
		Stdin:   bytes.NewReader(source),
		Timeout: time.Minute,
	})
	if result.ExitCode != 3 {
		return nil
	}
	return errors.New(strings.TrimSpace(output))
}
