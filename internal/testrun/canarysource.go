package testrun

import (
	_ "embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax"
)

var (
	//go:embed canaries/canary.js
	scriptCanary string
	//go:embed canaries/canary.py
	pythonCanary string
)

func scriptCanaryIn(c *Canary, _ Job, source string) { c.writeScript(source) }

// writeScript puts the canary on one line, which one comment hides from a type checker.
func (c *Canary) writeScript(source string) {
	uses := func(name string) bool {
		return regexp.MustCompile(`(?m)^\s*(await |void )?` + name + `[.(]`).MatchString(source)
	}
	defined := func(name, otherwise string) string {
		return fmt.Sprintf(`typeof %s === "function" ? %[1]s : %s`, name, otherwise)
	}
	test, group := "test", "(_, body) => body()"
	if uses("it") {
		test = "it"
	} else if !uses("test") || strings.Contains(source, "import.meta.vitest") {
		return
	}
	if uses("describe") { // Mocha runs tests that are in no group first.
		group = defined("describe", group)
	}
	c.Kinds = []string{"assertions"}
	snapshots := regexp.MustCompile(`\)\s*\.toMatchSnapshot\(`).MatchString(source) && !strings.Contains(source, "chai")
	if snapshots {
		c.Kinds = append(c.Kinds, "snapshot")
	}
	alias := test == "it" && regexp.MustCompile(`(?m)^\s*test\(.*(=>|function)`).MatchString(source) && !regexp.MustCompile(`(function|const|let|var) test\b`).MatchString(source)
	if alias {
		c.Kinds = append(c.Kinds, "alias")
	}
	code := strings.NewReplacer("MARK", c.Mark, "ALIAS", fmt.Sprint(alias), "TEST", defined(test, "() => {}"), "GROUP", group, "SNAPSHOTS", fmt.Sprint(snapshots), "\n", " ").Replace(scriptCanary)
	c.Source = []byte(source + "\n\n\n\n// @ts-ignore\n;" + code + "\n")
}

func (c *Canary) writePython(source string) {
	if regexp.MustCompile(`(?m)^pytestmark\b[^@]*parametrize|pytest_generate_tests`).MatchString(source) {
		return // Every test in the file must take the same arguments.
	}
	if !strings.Contains(source, "def test") && !strings.Contains(source, "class Test") {
		return // Its tests are examples in its documentation.
	}
	code := pythonCanary
	c.Kinds = []string{"assertions"}
	if strings.Contains(source, "TestCase") {
		c.Kinds = append(c.Kinds, "unittest")
		code += "\n\nclass TestMARK(__import__(\"unittest\").TestCase):\n    def test_MARK_unittest(self):\n        self.assertEqual(1001, 1002)\n"
	}
	c.Source = []byte(source + "\n\n\n" + strings.ReplaceAll(code, "MARK", c.Mark))
}

// writeGo makes a file of its own, since imports cannot be appended to one.
func (c *Canary) writeGo(dir, source string) {
	header := regexp.MustCompile(`(?m)^(//go:build .*|package \w+)`).FindAllString(source, 2)
	end := slices.IndexFunc(header, func(line string) bool { return strings.HasPrefix(line, "package") })
	if end < 0 {
		return
	}
	var all strings.Builder
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			all.Write(data)
		}
	}
	imports, tests := "import MARK \"testing\"\n", "func Test_MARK_"+Control+"(*MARK.T) {}\n"
	add := func(kind, body string) {
		c.Kinds = append(c.Kinds, kind)
		tests += "func Test_MARK_" + kind + "(t *MARK.T) { " + body + " }\n"
	}
	add("Error", `t.Error("MARK")`)
	for _, library := range []string{"assert", "require"} {
		if path := `"github.com/stretchr/testify/` + library + `"`; strings.Contains(all.String(), "\t"+path) || strings.Contains(all.String(), "import "+path) {
			imports += "import MARK" + library + " " + path + "\n"
			for _, call := range []string{"Equal(t, 1001, 1002)", "True(t, false)", "Error(t, nil)", "Len(t, \"\", 1)"} {
				add(library+"_"+strings.Split(call, "(")[0], "MARK"+library+"."+call)
			}
		}
	}
	if path := `"github.com/google/go-cmp/cmp"`; strings.Contains(all.String(), "\t"+path) {
		imports += "import MARKcmp " + path + "\n"
		add("cmp", `if MARKcmp.Diff(1, 2) != "" && !MARKcmp.Equal(1, 2) { t.Fail() }`)
	}
	c.Path, c.Apart = path.Join(c.Beside, "zz_"+c.Mark+"_test.go"), strings.Contains(all.String(), "\nfunc TestMain(")
	c.Source = []byte(strings.Join(header[:end+1], "\n\n") + "\n" + strings.ReplaceAll(imports+tests, "MARK", c.Mark))
}

func (c *Canary) writeRust(source string) {
	code := ""
	for _, test := range [][2]string{
		{Control, ""}, {"assert", "assert!(1001 == 1002);"}, {"assert_ne", "assert_ne!(1, 1);"}, {"panic", "panic!();"},
		{"assert_eq", "assert_eq!(1001, 1002);"}, {"assert_eq_message", `assert_eq!(Some(1), Some(2), "");`},
	} {
		code += fmt.Sprintf(" #[test] #[allow(warnings)] fn %s_%s() { %s }", c.Mark, test[0], test[1])
		c.Kinds = append(c.Kinds, test[0])
	}
	c.Kinds = c.Kinds[1:]
	c.insert(source, code, func(scope *syntax.Node) (last *syntax.Node) {
		marked := false
		for _, item := range scope.Children {
			if marked = marked || item.Is("attribute_item") && strings.Contains(item.Text, "test]"); marked && item.Is("function_item") {
				last, marked = item, false
			}
		}
		return last
	})
}

func (c *Canary) writeJava(source string) {
	calls := [][2]string{{Control, ""}, {"throw", "throw new AssertionError();"}}
	for _, call := range [][2]string{{"assertEquals", "(1001, 1002);"}, {"assertTrue", "(false);"}} {
		if regexp.MustCompile(`import static org\.junit\.[\w.]+\.(Assert\w*\.\*|` + call[0] + `);`).MatchString(source) {
			calls = append(calls, [2]string{call[0], call[0] + call[1]})
		}
	}
	code := ""
	for _, call := range calls {
		code += fmt.Sprintf(" @Test public void %s_%s() { %s }", c.Mark, call[0], call[1])
		c.Kinds = append(c.Kinds, call[0])
	}
	c.Kinds = c.Kinds[1:]
	c.insert(source, code, func(scope *syntax.Node) (last *syntax.Node) {
		for _, item := range scope.Children {
			if item.Is("method_declaration") && slices.Contains(strings.Fields(item.Child("modifiers").Source()), "@Test") {
				last = item
			}
		}
		return last
	})
}

// insert puts code after the last test of each scope that has one, where the
// same macros and imports hold. No line of the source moves.
func (c *Canary) insert(source, code string, lastTest func(scope *syntax.Node) *syntax.Node) {
	var ends []int
	for scope := range syntax.Parse(c.Path, []byte(source)).Root.All() {
		if test := lastTest(scope); test != nil {
			ends = append(ends, test.End)
		}
	}
	slices.Sort(ends)
	for _, end := range slices.Backward(ends) {
		source = source[:end] + code + source[end:]
		c.Source = []byte(source)
	}
}
