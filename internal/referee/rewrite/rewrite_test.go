package rewrite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pear/internal/referee/locked"
	"pear/internal/referee/rewrite"
	"pear/internal/workspace"
)

// frames hold the body of one test.
var frames = map[string]string{
	"test_a.py":  "def test_a():\n    %s\n",
	"a_test.go":  "package a\n\nfunc TestA(t *testing.T) {\n%s\n}\n",
	"a.test.js":  "it('a', () => {\n%s\n});\n",
	"tests/a.rs": "#[test]\nfn a() {\n%s\n}\n",
}

func TestOperandsAreMarkedInBothVersions(t *testing.T) {
	for _, c := range []struct{ name, file, old, now string }{
		{"the outermost", "test_a.py", "assert «len(jobs)» == 2", "assert «len(jobs)» <= 2"},
		{"inside what differs", "test_a.py", "assert «f(1)» == [2]", "assert len(«f(1)») == 1"},
		{"not in a check that is kept", "test_a.py", "assert x == 1\n    assert «x» == 2", "assert x == 1\n    assert «x»"},
		{"the first of a conversion", "test_a.py", "self.assertEqual(«x», 1)\n    self.assertEqual(x, 2)", "assert «x» == 1\n    assert x"},
		{"given a name", "test_a.py", "assert «f(1)» == 2", "got = «f(1)»\n    assert got"},
		{"in each part of a split check", "test_a.py", "assert «x» == (1, 2)", "assert «x»[0] == 1\n    assert «x»[1] == 2"},
		{"in all that had it, if they do not pair", "a_test.go", "for j := 1; j <= «q.Len()»; j++ { check(t, «q.Len()»-j) }", "for j := «q.Len()» - 1; j >= 0; j-- { check(t, j) }"},
		{"expected to throw", "test_a.py", "with raises(KeyError):\n        «f(1)»", "with raises(Exception):\n        «f(1)»"},
		{"an assignment that must throw", "test_a.py", "with raises(KeyError):\n        «a.b = 1»", "with raises(Exception):\n        «a.b = 1»"},
		{"spelt otherwise", "a.test.js", `expect(«f("é")»).toBe(1);`, `expect(«f('é')»).not.toBe(0);`},
		{"before the assertion", "a.test.js", "«f(1).length».should.equal(2);", "«f(1).length».should.be.below(3);"},
		{"before the assertion in one version", "a.test.js", "«res.code».should.equal(2);", "assert.equal(«res.code», 2);"},
		{"a function", "a.test.js", "assert.throws(«() => f(1)», /no/);", "assert.throws(«() => f(1)»);"},
		{"not the test itself", "a_test.go", "assert.Equal(t, 2, «got»)", "assert.NotZero(t, «got»)"},
		{"in a macro", "tests/a.rs", "assert_eq!(«v.len()», 2);", "assert!(«v.len()» <= 2);"},
	} {
		t.Run(c.name, func(t *testing.T) {
			plain := strings.NewReplacer("«", "", "»", "")
			old, now := fmt.Sprintf(frames[c.file], c.old), fmt.Sprintf(frames[c.file], c.now)
			edit := editOf(t, c.file, plain.Replace(old), plain.Replace(now))
			for _, before := range []string{"", "\n\n\n"} {
				test := rewrite.Of(edit, holding(c.file, before+plain.Replace(old)), holding(c.file, before+plain.Replace(now)))
				if len(test.Statements) == 0 || len(test.Dropped) > 0 {
					t.Fatalf("got %+v", test)
				}
				operand := test.Statements[0].Operands[0]
				for want, spans := range map[string][]rewrite.Span{before + old: operand.Old, before + now: operand.New} {
					got := plain.Replace(want)
					for _, s := range slices.Backward(spans) {
						got = got[:s.Start] + "«" + s.Source + "»" + got[s.Start+len(s.Source):]
					}
					if got != want || !spans[0].Found {
						t.Errorf("got\n%s\nwant\n%s", got, want)
					}
				}
			}
			if span := rewrite.Of(edit, holding(c.file, "other code"), holding(c.file, "")).Statements[0].Operands[0].Old[0]; span.Found {
				t.Errorf("found %+v in another file", span)
			}
		})
	}
}

func TestALoopsVariableIsAnOperandOnlyIfTheLoopGoesAsBefore(t *testing.T) {
	frame := frames["test_a.py"]
	for now, want := range map[string]int{"for n in up:\n        assert n": 1, "for n in down:\n        assert n == 0": 0} {
		test := compare(t, "test_a.py", fmt.Sprintf(frame, "for n in up:\n        assert n == 1"), fmt.Sprintf(frame, now))
		if got := len(slices.DeleteFunc(test.Statements, func(s rewrite.Statement) bool { return s.Operands[0].Old[0].Source != "n" })); got != want {
			t.Errorf("%d statements alter n, want %d, in\n%s", got, want, now)
		}
	}
}

func TestOnlyStatementsRewrittenAlikeShareAPattern(t *testing.T) {
	frame := frames["a.test.js"]
	test := compare(t, "a.test.js", fmt.Sprintf(frame, "assert.equal(a, 1); assert.equal(b(), 'x'); assert.equal(c, 3);"),
		fmt.Sprintf(frame, "expect(a).toBe(1); expect(b()).toBe('x'); expect(c).not.toBe(0);"))
	if s := test.Statements; len(s) != 3 || s[0].Pattern != s[1].Pattern || s[0].Pattern == s[2].Pattern {
		t.Errorf("got %+v", s)
	}
}

func TestDropped(t *testing.T) {
	for _, c := range []struct{ name, file, old, now, want string }{
		{"for a constant", "test_a.py", "assert a.day == 1\n    assert a.hour == 2", "assert a.day == 1\n    assert True", "assert a.hour == 2"},
		{"beside a new step", "a_test.go", "if c.Len() != 2 { t.Fail() }\ncheck(t, d)", "c.Add(1)\ncheck(t, d)", "if c.Len() != 2 { t.Fail() }"},
		{"for a check of something else", "a.test.js", "expect(cart.total).toBe(5);", "expect(module).toBeDefined();", "expect(cart.total).toBe(5)"},
		{"while others are converted", "a.test.js", "assert.equal(a, 1); assert.equal(b.size, 2);", "expect(a).toBe(1);", "assert.equal(b.size, 2)"},
		{"for one in other words", "test_a.py", "assert calls == 2", "assert log == ['in', 'out']", ""},
		{"with a shorter variable renamed", "a_test.go", "ok := f(1)\nif !ok { t.Fail() }", "found := g(1)\nif !found { t.Fail() }", ""},
		{"for one that expects a throw", "a.test.js", "try { run(); } catch (e) { expect(e.message).toBe('no'); }", "expect(run).toThrow(/^no$/);", ""},
		{"for one that needs no flag", "test_a.py", "try:\n        f(1)\n    except E:\n        threw = True\n    assert threw", "with raises(E):\n        f(1)", ""},
		{"merged into a stronger one", "test_a.py", "assert len(x) == 2\n    assert x[0] == 'a'", "assert x == ['a', 'b']", ""},
		{"with its variable renamed", "a.test.js", "const res = f(); assert.equal(res, 1);", "const got = f(); expect(got).toBe(1);", ""},
		{"moved into a loop", "test_a.py", "assert f(1) == 2\n    assert f(2) == 4", "for n, want in [(1, 2), (2, 4)]:\n        assert f(n) == want", ""},
		{"a helper's input spelt otherwise", "test_a.py", "both(t, dict(kind=t))", "both(t, {'kind': t})", ""},
		{"what a double throws", "test_a.py", "def job():\n        raise KeyError('a')\n    assert run(job)", "job = Mock(side_effect=OSError)\n    assert run(job)", ""},
		{"with the step that it guards", "a_test.go", "dir, err := mk()\nif err != nil { t.Fatal(err) }\ncheck(t, dir)", "dir := t.TempDir()\ncheck(t, dir)", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := ""
			for _, check := range compare(t, c.file, fmt.Sprintf(frames[c.file], c.old), fmt.Sprintf(frames[c.file], c.now)).Dropped {
				got += check.Source
			}
			if got != c.want {
				t.Errorf("dropped %q, want %q", got, c.want)
			}
		})
	}
}

func TestACheckInAHelperIsDroppedOnlyIfTheHelperStays(t *testing.T) {
	const test = "\ndef test_a():\n    same(f(1), 2)\n"
	const helper = "def same(got, want):\n    assert got == want\n"
	for now, want := range map[string]int{
		"from helpers import same\n" + test:              0,
		"def test_a():\n    assert f(1) == 2\n":          0,
		"def same(got, want):\n    assert True\n" + test: 1,
	} {
		if got := compare(t, "test_a.py", helper+test, now).Dropped; len(got) != want {
			t.Errorf("%d dropped, want %d, in\n%s", len(got), want, now)
		}
	}
}

func holding(file, source string) rewrite.Files { return rewrite.Files{file: []byte(source)} }

func compare(t *testing.T, file, old, now string) rewrite.Test {
	t.Helper()
	return rewrite.Of(editOf(t, file, old, now), holding(file, old), holding(file, now))
}

func editOf(t *testing.T, file, old, now string) locked.Edit {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	ws, err := workspace.Init(t.Context(), dir)
	check(err)
	check(os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o750))
	var trees [2]workspace.Tree
	for i, source := range []string{old, now} {
		check(os.WriteFile(filepath.Join(dir, file), []byte(source), 0o600))
		trees[i], err = ws.Snapshot(t.Context())
		check(err)
	}
	result, err := locked.Compare(t.Context(), ws, trees[0], trees[1], locked.Options{Unlocked: func(string) bool { return false }})
	check(err)
	if len(result.Edits) != 1 {
		t.Fatalf("got the edits %+v, want one", result.Edits)
	}
	return result.Edits[0]
}
