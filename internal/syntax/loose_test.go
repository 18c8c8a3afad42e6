package syntax

import (
	"strings"
	"testing"
)

func TestSameOutsideFunctions(t *testing.T) {
	sources := map[string]string{
		"a.py": "from x import a\nRATE = 2\n\nclass Cart:\n    size = 1\n    def sum(self):\n        return 1\n\ndef f():\n    return 2\n#END",
		"a.go": "package a\n\nimport (\n\t\"fmt\"\n)\n\nconst Rate = 2\n\nfunc F() { fmt.Println(1) }\n//END",
		"a.ts": "import { a } from './x'\nexport const rate = 2\nexport const f = () => 1\nexport function g() { return 3 }\n//END",
	}
	for _, c := range []struct {
		name, old, now string
		same           bool
	}{
		{"a.py", "return 2", "return 3", true},
		{"a.py", "import a", "import a, b", true},
		{"a.py", "    size = 1\n", "    size = 1\n    def more(self):\n        pass\n", true},
		{"a.py", "#END", "LIMIT = 3\n@cache\ndef g():\n    pass\n", true},
		{"a.py", "RATE = 2", "RATE = 3", false},
		{"a.py", "size = 1", "size = 2", false},
		{"a.py", "from x", "from y", false},
		{"a.py", "def f", "@cache\ndef f", false},
		{"a.py", "def f", "def renamed", false},
		{"a.py", "#END", "RATE = 4\n", false},
		{"a.py", "#END", "Cart.size = 4\n", false},
		{"a.py", "#END", "register(f)\n", false},
		{"a.go", "(1)", "(2)", true},
		{"a.go", "\"fmt\"\n", "\"fmt\"\n\t\"os\"\n", true},
		{"a.go", "//END", "type T struct{}\n\nfunc (T) F() {}\n", true},
		{"a.go", "Rate = 2", "Rate = 3", false},
		{"a.ts", "=> 1", "=> 2", true},
		{"a.ts", "//END", "export function h() {}\n", true},
		{"a.ts", "rate = 2", "rate = 3", false},
		{"a.ts", "//END", "g()\n", false},
	} {
		old := sources[c.name]
		now := Parse(c.name, []byte(strings.Replace(old, c.old, c.now, 1)))
		if got := now.SameOutsideFunctions(Parse(c.name, []byte(old))); got != c.same {
			t.Errorf("%s with %q for %q: got %v", c.name, c.now, c.old, got)
		}
	}
}

func TestMinifiedCodeIsNotParsed(t *testing.T) {
	for _, name := range []string{"a.js", "a.py", "a.go", "a.rs", "A.java"} {
		source := []byte(strings.Repeat("a(b);", mostMarks))
		if file := Parse(name, source); !file.Broken || len(file.Root.Children) > 0 {
			t.Errorf("%s was parsed", name)
		}
		if err := Check(name, append(source, '(')); err != nil {
			t.Errorf("%s was checked: %v", name, err)
		}
	}
}

func TestANewFileOfFunctionsDoesNothingAsItLoads(t *testing.T) {
	if !Parse("a.go", []byte("package a\n\nfunc F() {}\n")).SameOutsideFunctions(&File{Root: &Node{}}) {
		t.Error("its package clause counts as code")
	}
}
