package syntax

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMutants(t *testing.T) {
	for name, c := range map[string]struct {
		src  string
		want []string // line 3 of each mutant
	}{
		"a.go": {
			"package a\nfunc f(n int) {\nif n < 1 && !ok { n += a+-b; save(n); log.Print(\"a\" + s) }\nn++\n}",
			[]string{
				`if !(n < 1 && !ok) { n += a+-b; save(n); log.Print("a" + s) }`,
				`if n <= 1 && !ok { n += a+-b; save(n); log.Print("a" + s) }`,
				`if n < 2 && !ok { n += a+-b; save(n); log.Print("a" + s) }`,
				`if n < 1 || !ok { n += a+-b; save(n); log.Print("a" + s) }`,
				`if n < 1 && ok { n += a+-b; save(n); log.Print("a" + s) }`,
				`if n < 1 && !ok { n -= a+-b; save(n); log.Print("a" + s) }`,
				`if n < 1 && !ok { n += a- -b; save(n); log.Print("a" + s) }`,
				`if n < 1 && !ok { n += a+-b; if false { save(n) }; log.Print("a" + s) }`,
			},
		},
		"a.ts": {
			"// é\nfunction f(n: 1) {\nconst m: Map<1, true> = g(false); if (n === m) { h(); return n * m; }\nreturn 1 }",
			[]string{
				"const m: Map<1, true> = g(true); if (n === m) { h(); return n * m; }",
				"const m: Map<1, true> = g(false); if (n !== m) { h(); return n * m; }",
				"const m: Map<1, true> = g(false); if (n === m) { ; return n * m; }",
				"const m: Map<1, true> = g(false); if (n === m) { h(); return undefined; }",
				"const m: Map<1, true> = g(false); if (n === m) { h(); return n / m; }",
			},
		},
		"a.py": {
			"def f(n):\n  '1 + 1'\n  if n not in s or n >= 10: g(True)\n  return n",
			[]string{
				"  if not (n not in s or n >= 10): g(True)",
				"  if n in s or n >= 10: g(True)",
				"  if n not in s and n >= 10: g(True)",
				"  if n not in s or n > 10: g(True)",
				"  if n not in s or n >= 11: g(True)",
				"  if n not in s or n >= 10: pass",
				"  if n not in s or n >= 10: g(False)",
			},
		},
		"a.rs": {
			"fn f(n: u8) -> bool {\n  let mut m = n;\n  if n < 2 { m += n; } true }  #[test] fn t() { assert!(1 < 2); }",
			[]string{
				"  if !(n < 2) { m += n; } true }  #[test] fn t() { assert!(1 < 2); }",
				"  if n <= 2 { m += n; } true }  #[test] fn t() { assert!(1 < 2); }",
				"  if n < 3 { m += n; } true }  #[test] fn t() { assert!(1 < 2); }",
				"  if n < 2 { m -= n; } true }  #[test] fn t() { assert!(1 < 2); }",
				"  if n < 2 { m += n; } false }  #[test] fn t() { assert!(1 < 2); }",
			},
		},
		"A.java": {
			"class A {\nint f(int n) {\nif (n == 1) { save(n); } return n * n; } }",
			[]string{
				"if (n != 1) { save(n); } return n * n; } }",
				"if (n == 2) { save(n); } return n * n; } }",
				"if (n == 1) { ; } return n * n; } }",
				"if (n == 1) { save(n); } return n / n; } }",
			},
		},
	} {
		var got []string
		for _, mutant := range Mutants(name, []byte(c.src), func(line int) bool { return line == 3 }) {
			mutated := withFault(c.src, mutant)
			if Parse(name, mutated).Broken {
				t.Errorf("%s: %s broke the syntax", name, mutant.Description)
			}
			got = append(got, strings.Split(string(mutated), "\n")[2])
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestSlightFaultsAlterEachResult(t *testing.T) {
	for name, src := range map[string]string{
		"a.go":   "package a\nfunc f(s string) (n int, t string, err error) { return len(s), s, nil }",
		"a.py":   "def f(s):\n  return len(s)\ndef g(s):\n  return s",
		"a.ts":   "const f = (s: string) => s.length\nfunction g(s: string) { return s }",
		"a.rs":   "fn f(s: &str) -> usize { s.len() }\nfn g(s: String) -> String { return s; }",
		"A.java": "class A { int f(String s) { return s.length(); } String g(String s) { return s; } }",
	} {
		slight, crashes := 0, 0
		mutants, _ := Parse(name, []byte(src)).Mutants([]byte(src))
		for _, mutant := range mutants {
			if Parse(name, withFault(src, mutant)).Broken || len(mutant.Around) == 0 {
				t.Errorf("%s: %s broke the syntax, or lies in no function", name, mutant.Description)
			}
			if mutant.Slight {
				slight++
			} else if mutant.Crash {
				crashes++
			}
		}
		if want := map[bool]int{true: 1, false: 2}[name == "a.go"]; crashes != want {
			t.Errorf("%s has %d crashes, want one for each of %d functions", name, crashes, want)
		}
		if slight != 4 {
			t.Errorf("%s has %d slight faults, want two for each of two results", name, slight)
		}
	}
}

func FuzzMutants(f *testing.F) {
	f.Add("package a\nfunc f() { if a < 1 { g(!b) }; i++ }")
	f.Add("if not a: return b + 1")
	f.Add("if (a) { return f() }")
	f.Fuzz(func(t *testing.T, src string) {
		for _, name := range []string{"a.go", "a.ts", "a.py"} {
			for _, mutant := range Mutants(name, []byte(src), func(int) bool { return true }) {
				if string(withFault(src, mutant)) == src {
					t.Errorf("%s: %s changed nothing", name, mutant.Description)
				}
			}
		}
	})
}

func withFault(src string, mutant Mutant) []byte {
	start, end, text := mutant.Replacement()
	return []byte(src[:start] + text + src[end:])
}

func TestAScriptsInIsNegatedAsAWhole(t *testing.T) {
	var replacements []string
	for _, mutant := range Mutants("a.js", []byte("const has = 'a' in b\n"), func(int) bool { return true }) {
		_, _, with := mutant.Replacement()
		replacements = append(replacements, with)
	}
	if len(replacements) != 1 || replacements[0] != "!('a' in b)" {
		t.Errorf("the mutants are %q", replacements)
	}
}
