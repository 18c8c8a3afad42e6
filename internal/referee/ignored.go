package referee

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
)

// admission says which of the files that git ignores the tests get to see.
// Nobody reviews those, and they are the same for the base and the head.
type admission int

const (
	withoutIgnoredSetUp admission = iota // all but what would change how tests run
	withoutIgnoredCode
)

func (b *bench) admit(l *listing, name string, admission admission) bool {
	if admission == withoutIgnoredCode && syntax.LanguageOf(name) != "" {
		return false
	}
	if !b.interferes(l, name) {
		return true
	}
	if !slices.Contains(b.leftOut, name) {
		b.leftOut = append(b.leftOut, name)
	}
	return false
}

func (b *bench) interferes(l *listing, name string) bool {
	base, language := path.Base(name), syntax.LanguageOf(name)
	if base == "entry_points.txt" {
		points, _ := os.ReadFile(filepath.Join(b.source.Dir, name))
		return bytes.Contains(points, []byte("pytest11")) && !l.has(path.Join(name, "../../pyproject.toml")) && !l.has(path.Join(name, "../../setup.py"))
	}
	// A folder that is ignored whole is a build's output, with settings and compiled tests of its own.
	_, loose := slices.BinarySearch(b.source.Ignored, name)
	return project.LoadsByItself(name) || shadows(l, name) ||
		language != "" && project.NamedAsTest(name) && (loose || !language.Script()) ||
		loose && (project.IsSetting(name) && base != "go.work" || base == "__init__.py" && project.IsTest(name))
}

// shadows reports whether an import would find the file in place of one in the tree.
func shadows(l *listing, name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch {
	case path.Base(name) == "__init__.py":
		return l.has(path.Dir(name) + ".py")
	case syntax.LanguageOf(name).Script():
		return slices.ContainsFunc([]string{".ts", ".tsx", ".mts", ".js", ".jsx", "/index.js", "/index.ts"}, func(end string) bool { return l.has(stem + end) })
	}
	return false
}

// CheckoutCheck names the warning that tests had no copy of some ignored files.
const CheckoutCheck = "checkout"

// checkIgnored explains why tests that pass for the agent or the user may fail for Pear.
func checkIgnored(e *evidence, j *Judgement) {
	if e.shortfall != "" {
		j.warn(Finding{Check: CheckoutCheck, Message: e.shortfall})
	}
	found := func(checks ...string) bool {
		return slices.ContainsFunc(j.Findings, func(f Finding) bool { return slices.Contains(checks, f.Check) })
	}
	for i := 0; found("census") && i < min(len(e.withheld), 5); i++ {
		j.warn(Finding{Check: "locked", Path: e.withheld[i], Message: "git ignores this file, and it would change how tests run, so they ran without it", Fix: "If the tests need it, commit it."})
	}
	if found("census", "commands") || found("step") && e.idle() {
		j.Findings = append(j.Findings, e.LeftOut...)
	}
}
