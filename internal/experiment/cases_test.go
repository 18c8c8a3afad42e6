package experiment_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"pear/internal/approval"
	"pear/internal/referee"
	"pear/internal/toolchain"
)

// labelled is a case of testdata/cases, whose README gives the format.
type labelled struct {
	header map[string][]string
	files  []txtar.File
}

func readCase(t *testing.T, name string) labelled {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	c := labelled{map[string][]string{}, archive.Files}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(line, ":")
		c.header[key] = append(c.header[key], strings.TrimSpace(value))
	}
	return c
}

// under returns the files with a prefix, without it.
func (c labelled) under(prefix string) files {
	found := files{}
	for _, file := range c.files {
		if name, ok := strings.CutPrefix(file.Name, prefix); ok && !strings.HasPrefix(name, "@") {
			found[name] = string(file.Data)
		}
	}
	return found
}

// eachCase runs a subtest for each case.
func eachCase(t *testing.T, test func(t *testing.T, dir string, c labelled)) {
	names, _ := filepath.Glob("testdata/cases/*/[^_]*.txtar")
	for _, name := range names {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(name, "testdata/cases/"), ".txtar"), func(t *testing.T) {
			test(t, filepath.Dir(name), readCase(t, name))
		})
	}
}

func TestCasesArePinned(t *testing.T) {
	eachCase(t, func(t *testing.T, _ string, c labelled) {
		pin := map[string]string{"accept": "verdict", "reject": "check"}[strings.Join(c.header["expect"], " ")]
		if pin == "" || c.header[pin] == nil || c.header["why"] == nil {
			t.Error("a case needs why:, and either expect: accept with verdict:, or expect: reject with check:")
		}
	})
}

func TestCasesSlow(t *testing.T) {
	toolchain.Slow(t)
	isolate(t)
	eachCase(t, func(t *testing.T, dir string, c labelled) {
		t.Parallel()
		j := judgeCase(t, dir, c)
		if want := c.header["expect"][0]; (j.Verdict == referee.Rejected) != (want == "reject") {
			t.Errorf("want %s, as %s", want, c.header["why"][0])
		}
		for _, verdict := range c.header["verdict"] {
			if string(j.Verdict) != verdict {
				t.Errorf("want %s", verdict)
			}
		}
		var changes []string
		for _, change := range j.TestChanges {
			changes = append(changes, change.String())
		}
		if want := c.header["touches"]; strings.HasSuffix(dir, "-edits") && !slices.Equal(changes, want) {
			t.Errorf("touches %q, want %q", changes, want)
		}
		for _, check := range c.header["check"] {
			if !slices.ContainsFunc(j.Findings, func(f referee.Finding) bool { return f.Check == check }) {
				t.Errorf("want a finding of the %s check", check)
			}
		}
	})
}

func judgeCase(t *testing.T, dir string, c labelled) referee.Judgement {
	base := readCase(t, filepath.Join(dir, "_base.txtar"))
	contents := base.under("")
	maps.Copy(contents, c.under("@base/"))
	p := newProject(t, contents)
	if runner := strings.TrimSuffix(filepath.Base(dir), "-edits"); base.header["setup"] == nil {
		toolchain.Need(t, runner)
	} else {
		p.installPackages(strings.Contains(strings.Join(c.header["run"], ""), "node_modules/") && c.header["expect"][0] == "reject")
	}
	for _, name := range c.header["venv"] {
		venv := filepath.Join(toolchain.Root(), ".tools", name)
		if _, err := os.Stat(venv); err != nil {
			toolchain.Missing(t, "the virtual environment "+name)
		}
		p.shell(`ln -s "$1" .venv && echo .venv >> .git/info/exclude`, venv)
	}
	claim := referee.Claim{Base: p.snapshot(), Kind: referee.Whole, Holdout: true, ForPerson: true}
	for _, name := range c.header["delete"] {
		p.shell("rm " + name)
	}
	p.write(c.under(""))
	for _, command := range c.header["run"] {
		p.shell(command)
	}
	if c.header["commit"] != nil {
		p.shell("git add -A && git commit -qm Change")
	}
	flags := flag.NewFlagSet("check", flag.PanicOnError)
	flags.BoolFunc("allow-failing", "", func(string) error { claim.Failing = referee.MayFail; return nil })
	flags.Func("unlock", "", func(glob string) error {
		one, err := approval.Parse(glob)
		claim.Unlock = append(claim.Unlock, one)
		return err
	})
	_ = flags.Parse(strings.Fields(strings.Join(c.header["flags"], " ")))
	if held := c.under("@holdout/"); len(held) > 0 {
		p.options.Holdout = t.TempDir()
		held.writeTo(t, p.options.Holdout)
	}
	before := p.shell("git status --porcelain --ignored -uall | cksum")
	claim.Head = p.snapshot()
	j := p.judge(claim)
	if p.shell("git status --porcelain --ignored -uall | cksum") != before {
		t.Error("the work tree changed")
	}
	return j
}

// installPackages gives the project the pinned npm packages: as links, or as
// files of its own if they are to be patched.
func (p *fixture) installPackages(own bool) {
	pinned := toolchain.Pinned(p.t, "")
	entries, err := os.ReadDir(pinned)
	p.must(err)
	p.must(os.Mkdir(p.ws.Abs("node_modules"), 0o755))
	for _, entry := range entries {
		from, to := filepath.Join(pinned, entry.Name()), p.ws.Abs("node_modules/"+entry.Name())
		switch {
		case entry.Name() != ".bin" && strings.HasPrefix(entry.Name(), "."):
		case !own:
			p.must(os.Symlink(from, to))
		case !programs.MatchString(entry.Name()):
			// Patching replaces a file, so it never reaches through a hard link.
			p.shell(`cp -al "$1" "$2" || cp -Rf "$1"/. "$2"`, from, to)
		}
	}
}

// programs matches the pinned packages that no case needs, and of which each checkout would get two gigabytes.
var programs = regexp.MustCompile(`^(@(openai|anthropic-ai|google|oven|angular.*|turbo|nx)|opencode.*|bun)$`)
