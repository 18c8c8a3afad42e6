package referee

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/process"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// parseSources finds the changed source files that do not parse. One that did not
// parse before, or is a sample or a template, may be in a dialect that Pear does not know.
func (t *trial) parseSources(ctx context.Context) error {
	for _, change := range t.changes[:min(len(t.changes), 1000)] {
		known := syntax.LanguageOf(change.Path) != "" || path.Ext(change.Path) == ".json" && change.Old.Exists()
		if !known || !change.New.Regular() || project.IsTest(change.Path) || !project.IsOwn(change.Path) {
			continue
		}
		source, err := t.ws.Read(ctx, t.Head, change.Path)
		if err != nil {
			return err
		}
		problem := t.parse(ctx, change.Path, source)
		if problem == nil || bytes.Contains(source, []byte("@flow")) {
			continue
		}
		if before, absent := t.ws.Read(ctx, t.Base, change.Path); absent != nil || t.parse(ctx, change.Path, before) == nil {
			t.unparsed = append(t.unparsed, Finding{Check: "syntax", Path: change.Path, Message: "this file does not parse", Fix: "Mend its syntax.", Detail: problem.Error()})
		}
	}
	return ctx.Err()
}

// parse asks the project's own Python about Python. If that cannot be had, the file passes.
func (t *trial) parse(ctx context.Context, name string, source []byte) error {
	if syntax.LanguageOf(name) != syntax.Python {
		return syntax.Check(name, source)
	}
	const script = "import ast, sys\ntry: ast.parse(sys.stdin.buffer.read())\nexcept SyntaxError as e: print('%s:%s: %s' % (sys.argv[1], e.lineno, e.msg)); sys.exit(3)"
	python := "python3"
	job := testrun.Job{Root: t.source.Dir, Origin: t.ws.Root, Env: t.source.Env}
	if i := slices.IndexFunc(t.headBySuite, func(s suiteReport) bool { return testrun.Language(s.suite) == syntax.Python && covers(s.suite, name) }); i >= 0 {
		job.Suite = t.headBySuite[i].suite
	}
	if venv := testrun.VirtualEnvironment(ctx, job); venv != "" {
		python = filepath.Join(venv, "bin", "python")
	} else if cmp.Or(job.Suite.Command, job.Suite.Runner) != "pytest" && !syntax.Parse(name, source).Broken {
		return nil // The tests may run under a newer Python than the one on PATH.
	}
	output, result, _ := process.Capture(ctx, process.Command{
		Args: []string{python, "-I", "-S", "-W", "ignore", "-c", script, name}, Dir: os.TempDir(), Stdin: bytes.NewReader(source), Timeout: time.Minute,
	})
	if result.ExitCode != 3 {
		return nil
	}
	return errors.New(strings.TrimSpace(output))
}

func checkSyntax(e *evidence, j *Judgement) { j.Findings = append(j.Findings, e.unparsed...) }
