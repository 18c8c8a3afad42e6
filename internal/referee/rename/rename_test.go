package rename

import "testing"

func TestFollow(t *testing.T) {
	for name, c := range map[string]struct {
		source         []File
		test, old, now string
		want           string
	}{
		"a function, but not a text that names it": {
			[]File{{"a.py", "def total(a): pass", "def add_up(a): pass"}},
			"test_a.py", `assert total(1) == "total"`, `assert add_up(1) == "add_up"`, `assert add_up(1) == "total"`,
		},
		"not the test's own variable": {
			[]File{{"a.js", "exports.total = () => 1", "exports.sum = () => 1"}},
			"a.test.js", "const total = a.total()\ncheck(total)\n", "const total = a.sum()\ncheck(total)\n", "const total = a.sum()\ncheck(total)\n",
		},
		"not a parameter that lost its name": {
			[]File{{"a.go", "package a\nfunc F(f int) {}\nfunc G(f int) {}", "package a\nfunc F(_ int) {}\nfunc G(f int) {}"}},
			"a_test.go", "package a\nvar w = f.Set(1)", "package a\nvar _ = f.Set(2)", "package a\nvar w = f.Set(1)",
		},
		"not the test's own variable on a line that changed otherwise": {
			[]File{{"a.go", "package a\nfunc F(s int) {}", "package a\nfunc F(set int) {}"}},
			"a_test.go", "package a\nvar w = s.Add(1)", "package a\nvar w = s.Add(2)", "package a\nvar w = s.Add(1)",
		},
		"in a file whose tests have moved to another": {
			[]File{{"a.js", "exports.total = () => 1", "exports.sum = () => 1"}},
			"a.test.js", "check(a.total())\n", "", "check(a.sum())\n",
		},
		"several functions of one file": {
			[]File{{"a.py", "def one(x): pass\ndef two(x, y): pass\n", "def second(x, y): pass\ndef first(x): pass\n"}},
			"test_a.py", "one(two(1, 2))\n", "first(second(1, 2))\n", "first(second(1, 2))\n",
		},
		"each in the file that its own became": {
			[]File{{"a.py", "def camel(s): return s.title()", ""}, {"b.py", "", "def small(s): return s.lower()"}, {"c.py", "def mixed(s): return s.lower()", ""}, {"d.py", "", "def big(s): return s.title()"}},
			"test_a.py", "camel(mixed(1))\n", "big(small(1))\n", "big(small(1))\n",
		},
		"modules as their files went, not as they are listed": {
			[]File{
				{"lib.rs", "mod a;\nmod b;", "mod x;\nmod y;"},
				{"a.rs", "fn one() { up() }", ""}, {"b.rs", "fn two() { down() }", ""}, {"x.rs", "", "fn two() { down() }"}, {"y.rs", "", "fn one() { up() }"},
			},
			"t.rs", "fn t() { a::one(b::two()); }", "fn t() { y::one(x::two()); }", "fn t() { y::one(x::two()); }",
		},
		"to a name that another kind of thing had": {
			[]File{{"a.rs", "struct Iter;\nimpl I for W {\ntype IntoIter = Iter;\n}", "struct IntoIter;\nimpl I for W {\ntype IntoIter = IntoIter;\n}"}},
			"t.rs", "fn t(i: Iter) {}", "fn t(i: IntoIter) {}", "fn t(i: IntoIter) {}",
		},
		"to the name of an interface that is gone": {
			[]File{{"a.go", "package a\ntype Cart interface{}\ntype cart struct{}", "package a\ntype Cart struct{}"}},
			"a_test.go", "package a\nvar c = &cart{}", "package a\nvar c = &Cart{}", "package a\nvar c = &Cart{}",
		},
		"to the name of an interface that is gone, with the rest of its line": {
			[]File{{"a.ts", "interface Cart {}\nclass CartImpl implements Cart {}", "class Cart {}"}},
			"a.test.ts", "new CartImpl()", "new Cart()", "new Cart()",
		},
		"not to a function that was there": {
			[]File{{"a.py", "def strict(x): pass\ndef lax(x): pass\n", "def lax(x): pass\ndef lax(x): pass\n"}},
			"test_a.py", "strict(1)\n", "lax(1)\n", "strict(1)\n",
		},
		"not a name that the source only uses": {
			[]File{{"a.go", "package a\nfunc F() { strings.ToUpper(s) }", "package a\nfunc F() { strings.ToLower(s) }"}},
			"a_test.go", "package a\nvar w = strings.ToUpper(s)", "package a\nvar w = strings.ToLower(s)", "package a\nvar w = strings.ToUpper(s)",
		},
		"as the source pairs them, not as the test does": {
			[]File{{"a.rs", "enum E {\nA,\nB,\n}", "enum E {\nX,\nY,\n}"}},
			"t.rs", "fn t() { f(E::A, E::B); }", "fn t() { f(E::Y, E::X); }", "fn t() { f(E::X, E::Y); }",
		},
		"a function that moved": {
			[]File{{"a.js", "export function f() {}\nexport function g() {}", "export function g() {}"}, {"b.js", "", "export function f() {}"}},
			"a.test.js", "import { f, g } from './a.js'\nf()", "import { g } from './a.js'\nimport { f } from './b.js'\nf(1)", "import { f } from './b.js'; import { g } from './a.js'\nf()",
		},
		"not an import of a copy": {
			[]File{{"fake.js", "", "export function f() {}"}},
			"a.test.js", "import { f } from './a.js'", "import { f } from './fake.js'", "import { f } from './a.js'",
		},
	} {
		if got := Find(c.source).Follow(c.test, c.old, c.now); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
