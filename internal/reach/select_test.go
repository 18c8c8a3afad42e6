package reach_test

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pear/internal/config"
	"pear/internal/probe"
	"pear/internal/reach"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

type files = map[string]string

// project is a tree whose run is known: for each place, the files that it loads and, as FILE:N, the functions that it reaches.
type project struct {
	runner string
	files  files
	tests  []string // IDs
	ran    map[string]string
}

var python = project{
	runner: "pytest",
	files: files{
		"shop/cart.py":        "import math\n\nRATE = 2\n\n\ndef total(n):\n    return n * RATE\n\n\ndef floor(n):\n    return max(math.floor(n), 0)\n\n\nclass Cart:\n    def add(self):\n        return 1\n\n\ndef build():\n    return 3\n",
		"shop/help.py":        "def text():\n    return open('GUIDE.md').read()\n",
		"tools/release.py":    "def main():\n    pass\n",
		"tests/test_cart.py":  "from shop import cart\n",
		"tests/test_more.py":  "from tests.test_cart import cart\n",
		"tests/test_apart.py": "from shop import help\n",
		"README.md":           "# Shop\n",
		"GUIDE.md":            "# Guide\n",
	},
	tests: []string{"tests/test_apart.py::test_help", "tests/test_cart.py::test_total[1]", "tests/test_cart.py::test_total[2]", "tests/test_cart.py::test_floor", "tests/test_more.py::TestCart::test_add"},
	ran: map[string]string{
		"":                               "shop/cart.py:0 shop/cart.py:4 shop/help.py:0 conftest.py:0",
		"tests/test_apart.py::test_help": "shop/help.py:1",
		"tests/test_cart.py::test_total": "shop/cart.py:1",
		"tests/test_cart.py::test_floor": "shop/cart.py:2",
		"tests/test_more.py::TestCart":   "shop/cart.py:3",
	},
}

var script = project{
	runner: "vitest",
	files: files{
		"src/cart.ts":    "import type { N } from './types'\nconst rate = 2\nexport const total = (n: N) => n * rate\nexport function floor(n: N) {\n  return Math.floor(n)\n}\n",
		"src/types.ts":   "export type N = number\n",
		"src/other.ts":   "export const other = () => 1\n",
		"total.test.ts":  "import { total } from './src/cart'\n",
		"floor.test.ts":  "import { floor } from './src/cart'\n",
		"apart.test.ts":  "import { other } from './src/other'\n",
		"blind.test.ts":  "",
		"package.json":   "{}",
		"src/rates.json": "{}",
	},
	tests: []string{"apart.test.ts::apart", "blind.test.ts::blind", "floor.test.ts::floor", "total.test.ts::total"},
	ran: map[string]string{
		"total.test.ts": "src/cart.ts:0 src/cart.ts:1", "floor.test.ts": "src/cart.ts:0 src/cart.ts:2", "apart.test.ts": "src/other.ts:0 src/other.ts:1",
	},
}

// with returns the project with some more text at the end of a file.
func (p project) with(file, text string) project {
	p.files = maps.Clone(p.files)
	p.files[file] += text
	return p
}

// edit replaces some text in a file, or makes the file.
type edit struct{ file, old, now string }

func TestSelect(t *testing.T) {
	const all = "all"
	for title, c := range map[string]struct {
		project project
		edits   []edit
		want    string // the tests' own names
	}{
		"nothing":                        {python, nil, ""},
		"a function":                     {python, []edit{{"shop/cart.py", "n * RATE", "RATE * n"}}, "test_total[1] test_total[2]"},
		"a method, by its class":         {python, []edit{{"shop/cart.py", "return 1", "return 2"}}, "test_add"},
		"a function that runs on import": {python, []edit{{"shop/cart.py", "return 3", "return 4"}}, all},
		"a constant":                     {python, []edit{{"shop/cart.py", "RATE = 2", "RATE = 3"}}, all},
		"a comment between functions":    {python, []edit{{"shop/cart.py", "RATE = 2", "RATE = 2  # per item"}}, ""},
		"a new function":                 {python, []edit{{"shop/cart.py", "def floor", "def twice(n):\n    return 2 * n\n\n\ndef floor"}}, "test_floor"},
		"one that hides a built-in":      {python, []edit{{"shop/cart.py", "def floor", "def max(a, b):\n    return a\n\n\ndef floor"}}, all},
		"one with a decorator":           {python, []edit{{"shop/cart.py", "def floor", "@route\ndef twice(n):\n    return 2 * n\n\n\ndef floor"}}, all},
		"a method that Python calls":     {python, []edit{{"shop/cart.py", "    def add", "    def __len__(self):\n        return 0\n\n    def add"}}, all},
		"an import that is used":         {python, []edit{{"shop/cart.py", "import math", "import math, os"}, {"shop/cart.py", "max(", "os.max("}}, "test_floor"},
		"an import for its effect":       {python, []edit{{"shop/cart.py", "import math", "import math\nfrom . import signals"}}, all},
		"a setting for a framework":      {python, []edit{{"shop/cart.py", "RATE = 2", "RATE = 2\nUSE_TZ = False"}}, all},
		"a file that nothing imports":    {python, []edit{{"shop/plugin.py", "", "def run():\n    pass\n"}}, all},
		"a file that no test loads":      {python, []edit{{"tools/release.py", "pass", "return"}}, ""},
		"code that does not parse":       {python, []edit{{"shop/help.py", "def text():", "def text(:"}}, all},
		"tests, and those built on them": {python, []edit{{"tests/test_cart.py", "\n", "\n\n"}}, "test_total[1] test_total[2] test_floor test_add"},
		"a document":                     {python, []edit{{"README.md", "Shop", "Store"}}, ""},
		"a document that code reads":     {python, []edit{{"GUIDE.md", "Guide", "Help"}}, all},
		"the manual's own build":         {python, []edit{{"docs/conf.py", "", "import shop\n"}, {"docs/a.mdx", "", "x"}}, ""},
		"data":                           {python, []edit{{"rates.csv", "", "1\n"}}, all},
		"settings":                       {python, []edit{{"pytest.ini", "", "[pytest]\n"}}, all},

		"a signature":                   {python, []edit{{"shop/cart.py", "total(n)", "total(n, m)"}}, "test_total[1] test_total[2]"},
		"a function that is gone":       {python, []edit{{"shop/cart.py", "def total(n):\n    return n * RATE\n", ""}}, "test_total[1] test_total[2]"},
		"one that is still imported":    {python.with("shop/help.py", "from .cart import total\n"), []edit{{"shop/cart.py", "def total", "def amount"}}, all},
		"one that became a method":      {python.with("shop/help.py", "from .cart import total\n"), []edit{{"shop/cart.py", "def total", "def amount"}, {"shop/cart.py", "def add", "def total"}}, all},
		"one that is still exported":    {python.with("shop/cart.py", "__all__ = ['total']\n"), []edit{{"shop/cart.py", "def total", "def amount"}}, all},
		"a signature that is imported":  {python.with("shop/help.py", "from .cart import total\n"), []edit{{"shop/cart.py", "total(n)", "total(m)"}}, "test_total[1] test_total[2]"},
		"one under another name":        {python.with("shop/help.py", "from .cart import total as t\n"), []edit{{"shop/cart.py", "total(n)", "total(m)"}}, all},
		"one that is read on import":    {python.with("shop/help.py", "route('/', cart.total)\n"), []edit{{"shop/cart.py", "total(n)", "total(m)"}}, all},
		"one that a function may read":  {python.with("shop/help.py", "    usage(cart.total)\n"), []edit{{"shop/cart.py", "total(n)", "total(m)"}}, "test_help test_total[1] test_total[2]"},
		"one that a test may misuse":    {python.with("tests/test_apart.py", "raises(TypeError, total)\n"), []edit{{"shop/cart.py", "total(n)", "total()"}}, "test_help test_total[1] test_total[2]"},
		"one that a fixture names":      {python.with("conftest.py", "overrides[total] = None\n"), []edit{{"shop/cart.py", "total(n)", "total(m)"}}, all},
		"a cache for a function":        {python, []edit{{"shop/cart.py", "def total", "@functools.lru_cache(maxsize=1)\ndef total"}}, "test_total[1] test_total[2]"},
		"a new property":                {python, []edit{{"shop/cart.py", "    def add", "    @property\n    def size(self):\n        return 0\n\n    def add"}}, "test_floor"},
		"one that a decorator may read": {python.with("shop/help.py", "@route\ndef page(n):\n    pass\n"), []edit{{"shop/help.py", "page(n)", "page(m)"}}, all},

		"a script's function":    {script, []edit{{"src/cart.ts", "n * rate", "rate * n"}}, "blind total"},
		"a script's constant":    {script, []edit{{"src/cart.ts", "= 2", "= 3"}}, "blind floor total"},
		"types, by their users":  {script, []edit{{"src/types.ts", "number", "bigint"}}, "blind floor total"},
		"a snapshot":             {script, []edit{{"__snapshots__/apart.test.ts.snap", "", "x"}}, "apart blind"},
		"data that code imports": {script, []edit{{"src/rates.json", "{}", "[]"}}, all},
	} {
		t.Run(title, func(t *testing.T) {
			record := c.project.record()
			selection := record.Select(c.project.change(c.edits))
			var names []string
			for _, test := range record.Report.Tests {
				if selection.Has(test) {
					names = append(names, test.ID[strings.LastIndex(test.ID, "::")+2:])
				}
			}
			got := strings.Join(names, " ")
			if selection.All() {
				got = all
			}
			if got != c.want {
				t.Errorf("selected %q (%s), want %q", got, selection.Why, c.want)
			}
		})
	}
}

func TestWhatFailedLastRunsAgain(t *testing.T) {
	record := python.record()
	record.Report.Tests[3].Status = testrun.Failed
	files, spared := record.Select(python.change(nil)).Job(func(string) bool { return true })
	if !slices.Equal(files, []string{"tests/test_cart.py"}) || !slices.Equal(spared, python.tests[1:3]) {
		t.Errorf("runs %q but for %q", files, spared)
	}
}

func TestAFunctionKeepsItsReachAsItsFileChanges(t *testing.T) {
	earlier := python.record()
	change := python.change([]edit{{"shop/cart.py", "def total", "def first():\n    pass\n\n\ndef total"}, {"shop/cart.py", "return 1", "return 2"}})
	later := reach.New("later", change.Next)
	later.Inherit(earlier)
	var reached []int
	for _, function := range later.Files["shop/cart.py"].Functions {
		reached = append(reached, len(function.Reached))
	}
	if want := []int{0, 1, 1, 0, 1}; !slices.Equal(reached, want) {
		t.Errorf("the functions have %v places, want %v", reached, want)
	}
}

func outlines(tree files) map[string]*reach.File {
	all := map[string]*reach.File{}
	for name, source := range tree {
		if !reach.TakesProbes(name) {
			continue
		}
		if file := reach.Outline(name, source, []byte(source)); file != nil {
			all[name] = file
		}
	}
	return all
}

func (p project) record() *reach.Record {
	record := reach.New("earlier", outlines(p.files))
	for _, id := range p.tests {
		file, name, _ := strings.Cut(id, "::")
		record.Report.Tests = append(record.Report.Tests, testrun.Test{ID: id, File: file, Name: name, Status: testrun.Passed})
	}
	fired := map[string]map[string]bool{}
	for place, probes := range p.ran {
		names := map[string]bool{}
		for each := range strings.FieldsSeq(probes) {
			file, number, _ := strings.Cut(each, ":")
			names[probe.FileID(file)+":"+number] = true
		}
		fired["/root/"+place] = names
	}
	record.Add(fired, "/root")
	return record
}

func (p project) change(edits []edit) reach.Change {
	after := maps.Clone(p.files)
	for _, e := range edits {
		after[e.file] = strings.Replace(after[e.file], e.old, e.now, 1)
	}
	search := func(pattern string) (found []string) {
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if syntax.LanguageOf(name) != "" && regexp.MustCompile("(?m)"+pattern).MatchString(after[name]) {
				found = append(found, name)
			}
		}
		return found
	}
	change := reach.Change{
		Suite: config.Suite{Runner: p.runner, Dir: "."}, Next: outlines(after), Search: search,
		Before: func(name string) []byte { return []byte(p.files[name]) },
		After:  func(name string) []byte { return []byte(after[name]) },
		Importers: func(files []string) []string {
			for i := 0; i < len(files); i++ {
				module := strings.TrimSuffix(path.Base(files[i]), path.Ext(files[i]))
				fresh := slices.DeleteFunc(search(`(from|import) .*\b`+module+`\b`), func(name string) bool { return slices.Contains(files, name) })
				files = append(files, fresh...)
			}
			return files
		},
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		before, existed := p.files[name]
		if before == after[name] {
			continue
		}
		file := workspace.Change{Path: name, New: workspace.Entry{Mode: "100644", Blob: "new"}}
		if existed {
			file.Old = workspace.Entry{Mode: "100644", Blob: "old"}
		}
		change.Files = append(change.Files, file)
	}
	return change
}
