package syntax_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pear/internal/syntax"
)

// outlined holds, for each language, a file whose bodies say "secret", and its summary.
var outlined = map[string]struct{ src, summary string }{
	"a.go": {
		"package a\n// Doc\ntype T struct {\n\tA int // note\n\n\tB []string\n}\nfunc (t *T) M(\n\ta, b int,\n) error { secret() }\nvar F = func() { secret() }\nfunc hidden() {}\n",
		"type T struct { A int; B []string }\n  func (t *T) M(a, b int) error\nvar F = func()",
	},
	"a.ts": {
		"// Doc\nexport interface I { a: string\n b?: 'x'; }\nexport const f = async (\n a: I, /* note */\n): Promise<void> => secret(() => 1);\nexport class C<T> extends B { m(...n: T[]) { secret } }\nexport * as ns from './b'",
		"interface I { a: string, b?: \"x\" }\nconst f = async(a: I): Promise<void>\nclass C<T> extends B\n  m(...n: T[])\nexports ns",
	},
	"a.py": {
		"class C(B):\n    def m(self, *a: int) -> str:\n        # secret\n        \"\"\"Doc\"\"\"\n        secret()\n        # secret\n\ndef _f(): secret\nk = lambda: secret\n",
		"class C(B)\n  def m(self, *a: int) -> str\nk",
	},
	"a.rs": {
		"pub struct S { pub a: u8, }\nimpl S { pub fn m(&self) -> u8 { secret() } }\n#[cfg(test)]\nmod tests { fn t() { Doc } }\n",
		"pub struct S { pub a: u8 }\n  pub fn m(&self) -> u8",
	},
}

func TestSummaryAndSkeleton(t *testing.T) {
	for name, file := range outlined {
		if diff := cmp.Diff(file.summary, syntax.Summary(name, []byte(file.src))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		skeleton, ok := syntax.Skeleton(name, []byte(file.src))
		if !ok || strings.Contains(string(skeleton), "secret") || !strings.Contains(string(skeleton), "Doc") || syntax.Parse(name, skeleton).Broken {
			t.Errorf("%s: skeleton is %v:\n%s", name, ok, skeleton)
		}
		if diff := cmp.Diff(syntax.Signatures(name, []byte(file.src)), syntax.Signatures(name, skeleton)); diff != "" {
			t.Errorf("%s: the skeleton has other signatures: %s", name, diff)
		}
	}
	for name, src := range map[string]string{"a.rb": "def f; end", "a.js": "function f( { secret }", "a.rs": "wrap! { fn f() { secret } }"} {
		if _, ok := syntax.Skeleton(name, []byte(src)); ok {
			t.Errorf("%s: a body may have been left in", name)
		}
	}
}

func TestCheckRejectsOnlyWhatIsInvalid(t *testing.T) {
	for _, c := range []struct {
		name, src string
		valid     bool
	}{
		{"a.ts", "f<typeof import('./a')>(); class A { constructor(@I() a) {} }", true}, {"a.d.ts", "export const a: number", true},
		{"a.js", "<a>b & c</a>", true}, {"tsconfig.json", "{/* c */ \"a\": 1,}", true}, {"a.py", "def (", true},
		{"a.ts", "let a: = 1", false}, {"a.go", "package a\nfunc {", false}, {"a.json", "{\"a\": 1,}", false},
	} {
		if err := syntax.Check(c.name, []byte(c.src)); (err == nil) != c.valid {
			t.Errorf("%s: %q gave %v", c.name, c.src, err)
		}
	}
}

// FuzzOutline holds that a skeleton has no body left to empty, and in Go is valid code.
func FuzzOutline(f *testing.F) {
	for name, file := range outlined {
		f.Add(name, []byte(file.src))
	}
	f.Fuzz(func(t *testing.T, name string, src []byte) {
		syntax.Summary(name, src)
		skeleton, ok := syntax.Skeleton(name, src)
		if !ok {
			if skeleton != nil {
				t.Error("a refused skeleton has content")
			}
			return
		}
		if err := syntax.Check(name, skeleton); err != nil && syntax.LanguageOf(name) == syntax.Go {
			t.Errorf("%q is broken: %v", skeleton, err)
		}
		if again, ok := syntax.Skeleton(name, skeleton); ok && len(again) < len(skeleton) {
			t.Errorf("%q still held more than %q", skeleton, again)
		}
	})
}

// FuzzSelectors holds that a comment before a style sheet, whatever rules it holds, changes nothing.
func FuzzSelectors(f *testing.F) {
	f.Add(`@media (a: 1) { a > b, [c="d"]:not(e, f) { & g { h: "}" } } } @keyframes i { from {} }`)
	f.Fuzz(func(t *testing.T, sheet string) {
		comment := "/* " + strings.ReplaceAll(sheet, "*/", "* /") + " */"
		if got, want := syntax.Selectors(comment+sheet), syntax.Selectors(sheet); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
