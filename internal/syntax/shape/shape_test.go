package shape

import "testing"

func TestDigest(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"a.go", "package a; var x = []T{T{`a`}}", "package a\nvar (\nx = []T{{\"a\"}} // x\n)", true},
		{"a.go", "package a; func f() { g(x...) }", "package a; func f() { g(x) }", false},
		{"a.go", "package a; var x = s[1:]", "package a; var x = s[:1]", false},
		{"a.go", "package a; var x = (1 + 2) * 3", "package a; var x = 1 + 2*3", false},
		{"a.ts", "f<A | B>(new C, 'it\\'s')", "f<\n| A\n| B>(new C(), \"it's\",);", true},
		{"a.ts", "f<A>(1)", "f<B>(1)", false},
		{"a.ts", "f<A>()", "f<typeof import('a')>()", true},
		{"a.js", "function f() { return g() }", "function f() { return\ng() }", false},
		{"a.js", "f([])", "f({})", false},
		{"a.py", "match x:\n case 1 | 2: return a, b", "match x:\n case (1 | 2): return (a, b,)", true},
		{"a.py", "class A(object): x = 1", "class A: x = 1", true},
		{"a.py", "class A(Base): x = 1", "class A: x = 1", false},
		{"a.py", "x = (1)", "x = (1,)", false},
		{"a.py", "x = 1", "x = 1.0", false},
		{"a.py", "x = 'a'", "x = b'a'", false},
		{"a.py", "if a:\n b()\n c()", "if a:\n b()\nc()", false},
		{"a.rs", "fn f() { assert!(g(1_000, r\"a\",), \"why\"); }", "fn f() { assert!(g(1000, \"a\")); }", true},
		{"a.rs", "fn f() { vec![1; 2]; }", "fn f() { vec![1, 2]; }", false},
		{"A.java", "class A { int f() { return a.b(1); } }", "class A { int f() { return a.b(2); } }", false},
	} {
		if shapes := Versions(c.name, c.a, c.b); (shapes[0].Digest() == shapes[1].Digest()) != c.same {
			t.Errorf("%q and %q: same is %v", c.a, c.b, !c.same)
		}
	}
}
