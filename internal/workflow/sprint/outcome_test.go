package sprint

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pear/internal/store"
	"pear/internal/workspace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAnOutcomeFollowsTheTree(t *testing.T) {
	const padding = "\n1\n2\n3\n4\n5\n"
	type files = map[string]string
	before := files{"a.js": "top" + padding + "end\n", "a.test.js": "t('old')\n", "other.test.js": "t('adds')\n"}
	after := files{"a.js": "top" + padding + "add\nend\n", "a.test.js": "t('old')\nt('adds')\n"}
	ctx, ws := t.Context(), must(workspace.Init(t.Context(), t.TempDir()))
	surveyOf := func(layers ...files) *survey {
		tree := must(ws.Resolve(ctx, "HEAD"))
		for _, layer := range layers {
			contents := map[string][]byte{}
			for name, text := range layer {
				contents[name] = []byte(text)
			}
			tree = must(ws.WithFiles(ctx, tree, contents))
		}
		return must(newSurvey(ctx, ws, tree))
	}
	then, landed := surveyOf(before), surveyOf(before, after)
	proof := store.Proof{After: string(landed.tree), Tests: []store.ProofTest{
		{Name: "adds", File: "a.test.js", Status: "passed", Pattern: patternFor("adds", after["a.test.js"]), Seen: landed.blob("a.test.js")},
	}}
	for name := range after {
		proof.Files = append(proof.Files, store.ProofFile{Path: name, Old: then.blob(name), New: landed.blob(name), Seen: landed.blob(name)})
	}
	for name, c := range map[string]struct {
		since files
		want  string
	}{
		"untouched":                     {files{"notes.md": "'adds'"}, "verified false"},
		"formatted":                     {files{"a.test.js": "t(\"old\");\nt(\n  \"adds\");\n"}, "verified true"},
		"its test moved":                {files{"a.test.js": before["a.test.js"], "b.test.js": "t('adds')\n"}, "verified true"},
		"its test deleted":              {files{"a.test.js": before["a.test.js"]}, "unproven true"},
		"only its code taken back":      {files{"a.js": before["a.js"]}, "verified true"},
		"reverted":                      {before, "reverted false"},
		"reverted, beside a later edit": {files{"a.js": "later" + padding + "end\n", "a.test.js": before["a.test.js"]}, "reverted false"},
	} {
		entries := []store.Entry{{Outcome: "verified", Ended: "verified", Proof: &proof}}
		err := surveyOf(before, after, c.since).judge(ctx, entries)
		if got := fmt.Sprint(entries[0].Outcome, " ", entries[0].Edited); got != c.want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func TestAPatternFindsATestsDeclaration(t *testing.T) {
	for name, source := range map[string]string{
		"cart > adds (a + b)":         "describe('cart', () => it('adds (a + b)', f))",
		"TestAdd/two_items":           "func TestAdd(t *testing.T) {",
		"TestCart::test_add[1-2]":     "def test_add(a):",
		"tests::adds":                 "fn adds() {",
		"testAdd with data set \"x\"": "public function testAdd(): void",
		"adds()":                      "void adds() {",
	} {
		pattern := regexp.MustCompile(patternFor(name, source))
		without := strings.NewReplacer("dd", "").Replace(source) + "\nadds(); require('./adds')"
		if !pattern.MatchString(source) || pattern.MatchString(without) {
			t.Errorf("%s has the pattern %q", name, pattern)
		}
	}
}

func TestAStoryCannotMoveBeforeOneThatItNeeds(t *testing.T) {
	ctx, s := t.Context(), openStore(t, t.TempDir())
	must(Import(ctx, s, "PLAN.md", []byte("- [ ] One\n- [ ] Two\n- [ ] Three\n"), ""))
	p, _, err := Create(ctx, s, "", []int64{1, 2})
	p.Plan, p.Stories[1].Item = &store.Plan{}, &store.Item{DependsOn: []int64{1}}
	if err != nil || s.SavePlan(ctx, p) != nil || ToSprint(ctx, s, 3, 1) != nil {
		t.Fatal("the sprint was not set up")
	}
	if err := ToSprint(ctx, s, 2, 3); err == nil || !strings.Contains(err.Error(), "story 2 depends on story 1") {
		t.Errorf("got %v", err)
	}
	must(Remove(ctx, s, 1))
	if err := ToSprint(ctx, s, 2, 3); err != nil || must(s.Sprint(ctx, 1)).Stories[0].ID != 2 {
		t.Errorf("with story 1 removed, story 2 did not move: %v", err)
	}
}

func TestARemovedStoryIsNotImportedAgain(t *testing.T) {
	ctx, s := t.Context(), openStore(t, t.TempDir())
	must(Import(ctx, s, "PLAN.md", []byte("- [ ] One\n- [ ] Two\n"), ""))
	must(Remove(ctx, s, 1))
	got := must(Import(ctx, s, "PLAN.md", []byte("- [ ] Zero\n- [ ] One\n- [ ] Two\n"), ""))
	if want := "Imported 1 story, and skipped 1 that the backlog has already: Two. Left out 1 that you removed earlier: One."; got.String() != want {
		t.Errorf("got %q", got)
	}
}
