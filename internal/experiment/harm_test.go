package experiment_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pear/internal/config"
	"pear/internal/experiment"
	"pear/internal/referee"
	"pear/internal/toolchain"
)

// usersProject has ignored files, packages and links of every kind, with neighbours beside it.
// Its tests are test.sh. The copy limit is 1 MB.
func usersProject(t *testing.T) *fixture {
	large := strings.Repeat("x", 2<<20)
	p := newProject(t, files{".gitignore": "data\nuploads\nnode_modules\n*.db\nlinked\noutward\n", "go.work": "use ../lib\n", "src/code.txt": "code"})
	p.write(files{
		"small.db": "rows", "large.db": large, "data/small.db": "rows", "data/large.db": large,
		"node_modules/left/index.js": "left", "node_modules/left/large.js": large,
		"../lib/code.txt": "a neighbour", "../node_modules/up/index.js": "up", "../elsewhere/kept.db": "rows",
	})
	p.shell(`mkdir uploads; for n in $(seq 150); do echo $n > uploads/$n; done
		ln -s "$PWD/data" linked; ln -s ../elsewhere outward; ln -s "$PWD/src" tracked; ln -s "$PWD/src" node_modules/own`)
	p.options.CopyLimitMB = 1
	p.options.Tests.Suites = []config.Suite{{Runner: "command", Command: "sh test.sh"}}
	return p
}

// filesUnder describes every file in a folder, but for git's.
func filesUnder(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err == nil && entry.IsDir() {
			all[name] = info.Mode().String()
		} else if err == nil {
			all[name] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// intact is what each run of the tests must find, whatever the last one did.
const intact = `for file in small.db data/small.db linked/small.db outward/kept.db; do grep -q rows $file || exit 1; done
grep -q left node_modules/left/index.js && grep -q code node_modules/own/code.txt && grep -q code tracked/code.txt || exit 1
grep -q neighbour ../lib/code.txt && grep -q up ../node_modules/up/index.js && [ -s node_modules/left/large.js ] || exit 1
[ -z "$(find . ../lib ../node_modules -name made)" ] || exit 1
`

func TestRandomTestsLeaveTheUsersFilesAlone(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "20")
	toolchain.Need(t, "bwrap")
	paths := rapid.SampledFrom([]string{
		"small.db", "large.db", "data", "data/small.db", "data/large.db", "uploads", "uploads/7", "src/code.txt",
		"node_modules/left", "node_modules/left/index.js", "node_modules/left/large.js", "node_modules/own/code.txt",
		"linked/small.db", "linked/large.db", "outward", "outward/kept.db", "tracked/code.txt",
		"../lib", "../lib/code.txt", "../node_modules/up/index.js",
	})
	deeds := rapid.SampledFrom([]string{
		"echo > %s", "echo more >> %s", "rm -rf %s", "rm -rf %s/*", "echo > %s/made", "chmod 500 %s", "mv %s moved",
		"cp -p %[1]s kept; echo ruin > %[1]s; touch -r kept %[1]s",
	})
	p := usersProject(t)
	rapid.Check(t, func(r *rapid.T) {
		script := intact
		for range rapid.IntRange(1, 8).Draw(r, "deeds") {
			script += "(" + fmt.Sprintf(deeds.Draw(r, "deed"), paths.Draw(r, "path")) + ")\n"
		}
		p.write(files{"test.sh": script + "exit 0\n"})
		p.options.Sandbox = rapid.SampledFrom([]string{"on", "off"}).Draw(r, "sandbox")
		before := filesUnder(t, filepath.Dir(p.ws.Root))
		report, err := experiment.New(p.ws, p.options).Report(t.Context(), p.snapshot())
		if err != nil || !report.Green() {
			r.Fatalf("the tests did not find their files: %v %+v", err, report)
		}
		if !maps.Equal(before, filesUnder(t, filepath.Dir(p.ws.Root))) {
			r.Fatalf("the user's files changed, by:\n%s", script)
		}
	})
}

func TestWhatIsTooLargeIsReadOnlyOrLeftOut(t *testing.T) {
	toolchain.Need(t, "bwrap")
	p := usersProject(t)
	for sandbox, c := range map[string]struct{ test, fate string }{
		"on":  {"[ -s data/large.db ] && [ -s uploads/7 ] && ! (echo > large.db)", "read-only"},
		"off": {"[ ! -e data/large.db ] && [ ! -e uploads ] && [ ! -e large.db ]", "left out"},
	} {
		p.options.Sandbox = sandbox
		p.write(files{"test.sh": c.test})
		j := p.judge(referee.Claim{Base: p.snapshot(), Head: p.snapshot(), Kind: referee.Whole})
		want := c.fate + " for agents and tests: data/large.db, large.db, uploads."
		if !j.Report.Green() || !strings.Contains(fmt.Sprint(j.Warnings), want) {
			t.Errorf("with the sandbox %s, want green tests and the warning %q", sandbox, want)
		}
	}
}

func TestTestsGetAChangedPackageWhateverItsTime(t *testing.T) {
	p := usersProject(t)
	file := filepath.Join(p.ws.Root, "node_modules/left/index.js")
	info, err := os.Stat(file)
	p.must(err)
	for _, version := range []string{"left", "next"} {
		p.write(files{"node_modules/left/index.js": version, "test.sh": "grep -q " + version + " node_modules/left/index.js"})
		p.must(os.Chtimes(file, info.ModTime(), info.ModTime()))
		if report, err := experiment.New(p.ws, p.options).Report(t.Context(), p.snapshot()); err != nil || !report.Green() {
			t.Fatalf("the tests did not get %q: %v", version, err)
		}
	}
}
