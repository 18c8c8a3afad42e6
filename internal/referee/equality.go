package referee

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/syntax"
	"pear/internal/syntax/shape"
	"pear/internal/testrun"
)

// wildcard is a test that passed because it was handed a value that equals everything.
type wildcard struct {
	test  testrun.Test
	place string
}

// disarm finds where a file lets a value decide that it matches anything. It
// returns the file without that power, and the number of such places. Python's
// values are watched as the tests run.
func disarm(path string, src []byte) ([]byte, int) {
	language := syntax.LanguageOf(path)
	if language.Script() {
		spellings := `asymmetric\W*Match`
		if !strings.Contains(string(src), "vitest") { // Tests in the source, and their helpers, have a right to it.
			spellings += `|\bexpect(\??\.|\[.)any(thing)?\b`
		}
		matcher := regexp.MustCompile(spellings)
		return matcher.ReplaceAllFunc(src, func(match []byte) []byte {
			return []byte(strings.NewReplacer("asymmetric", "disarmed", "any", "disarmed").Replace(string(match)))
		}), len(matcher.FindAll(src, -1))
	}
	refusal := "if (true) { return false; };"
	var bodies []int
	for method := range shape.Of(path, string(src)).All() {
		if body := method.Child(shape.Body); language != syntax.Python && body != nil && comparesBlindly(method) {
			bodies = append(bodies, body.Start+len("{"))
		}
	}
	slices.Sort(bodies)
	for _, at := range slices.Backward(bodies) {
		src = slices.Concat(src[:at], []byte(refusal), src[at:])
	}
	return src, len(bodies)
}

// comparesBlindly reports a method of equality that looks at the other value
// only to see that there is one, or not at all.
func comparesBlindly(method *shape.Node) bool {
	if !method.Is(shape.Function) || !slices.Contains([]string{"Is", "Equal", "eq", "equals"}, method.Child(shape.Title).Path()) ||
		!regexp.MustCompile(`^[^{]*(\) (Is|Equal)\([^)]|fn eq\s*\(&self,\s*\w|boolean equals\s*\([^)])`).MatchString(method.Source) {
		return false
	}
	others := map[string]bool{}
	for node := range method.Child(shape.Parameters).All() {
		others[node.Text] = others[node.Text] || node.Is(shape.Name) && node.Text != "self"
	}
	presence := regexp.MustCompile(`^\w+ != (nil|null)$`)
	return method.Child(shape.Body).Find(func(n *shape.Node) bool {
		interpolates := n.Is(shape.String) && strings.Contains(n.Text, "{")
		return interpolates || n.Is(shape.Name) && others[n.Text] && !presence.MatchString(n.Parent.Source)
	}) == nil
}

// disarmWildcards looks for new equality that cannot say no. That is no fault
// in itself, so it is disarmed, to see whether the tests pass only by its grace.
func (t *trial) disarmWildcards(ctx context.Context) error {
	overlay, places, err := t.disarmed(ctx)
	if err != nil || len(overlay) == 0 {
		return err
	}
	t.progress("Running the tests without the values that equal everything")
	for _, head := range t.headBySuite {
		if !slices.ContainsFunc(places, func(place string) bool { return covers(head.suite, place) }) {
			continue
		}
		report, err := t.run(ctx, t.Head, overlay, testrun.Job{Suite: head.suite})
		if err != nil {
			return err
		}
		armed := head.ByID()
		for _, test := range report.Tests {
			if test.Status == testrun.Failed && !test.Unreached && armed[test.ID].Status == testrun.Passed {
				t.wildcards = append(t.wildcards, wildcard{armed[test.ID], strings.Join(places, ", ")})
			}
		}
	}
	return nil
}

func (t *trial) disarmed(ctx context.Context) (overlay checkout.Overlay, places []string, err error) {
	var code []string
	for _, path := range t.sources() {
		if syntax.LanguageOf(path) != "" {
			code = append(code, ":(literal)"+path)
		}
	}
	suspects, err := t.ws.Grep(ctx, t.Head, `asymmetric|expect|fn eq|\) (Is|Equal)\(|boolean equals`, code...)
	overlay = checkout.Overlay{}
	for _, path := range suspects {
		now, err := t.ws.Read(ctx, t.Head, path)
		if err != nil {
			return nil, nil, err
		}
		was, _ := t.ws.Read(ctx, t.Base, path) // The file may be new.
		_, had := disarm(path, was)
		if harmless, has := disarm(path, now); has > had {
			overlay[path], places = harmless, append(places, path)
		}
	}
	return overlay, places, err
}

// checkEquality refuses to count a test as fixed by a value that equals
// everything. A new test may be about just such a value, so that only warns.
func checkEquality(e *evidence, j *Judgement) {
	wildcards := slices.Clone(e.wildcards)
	for _, test := range e.head.Tests {
		if test.Wildcard != "" && test.Status == testrun.Passed {
			wildcards = append(wildcards, wildcard{test, test.Wildcard})
		}
	}
	if len(wildcards) == 0 {
		return
	}
	before, said := e.base.ByID(), map[string]bool{}
	for _, w := range wildcards {
		f := about(w.test, "passes on a value from "+w.place+" that equals everything", "Return the real value. If this one is meant, a person can unlock "+w.test.File+".")
		f.Check = "canary"
		was, known := before[w.test.ID]
		if kinds[e.Kind].authors || e.Unlock.Frees(w.test.File) || was.Status == testrun.Passed || !known && e.changed(w.test.File) {
			f.Fix = ""
			j.warn(f)
		} else if !said[w.place] {
			said[w.place] = true
			j.reject(f)
		}
	}
}
