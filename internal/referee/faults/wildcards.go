package faults

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

// MayHoldWildcard matches, as an extended regular expression, a line of each file in which Disarm finds something.
const MayHoldWildcard = `asymmetric|expect|fn eq|\) (Is|Equal)\(|boolean equals`

var (
	ownMatcher      = regexp.MustCompile(`asymmetric\W*Match`)
	anyMatcher      = regexp.MustCompile(ownMatcher.String() + `|\bexpect(\??\.|\[.)any(thing)?\b`)
	equalityHeading = regexp.MustCompile(`^[^{]*(\) (Is|Equal)\([^)]|fn eq\s*\(&self,\s*\w|boolean equals\s*\([^)])`)
	presenceTest    = regexp.MustCompile(`^\w+ != (nil|null)$`)
)

// Disarm finds where a file lets a value decide that it matches anything, and returns
// the patches that take that power away. Python's values are watched as the tests run.
func Disarm(name string, source []byte) (patches []Patch) {
	switch language := syntax.LanguageOf(name); {
	case language == syntax.Python:
		return nil
	case language.Script():
		return disarmMatchers(name, source)
	}
	for method := range shape.Of(name, string(source)).All() {
		if body := method.Child(shape.Body); body != nil && comparesBlindly(method) {
			at := body.Start + len("{")
			patches = append(patches, Patch{Path: name, Start: at, End: at, Text: "if (true) { return false; };"})
		}
	}
	return patches
}

func disarmMatchers(name string, source []byte) (patches []Patch) {
	matcher := anyMatcher
	if bytes.Contains(source, []byte("vitest")) { // Tests in the source, and their helpers, have a right to the runner's own.
		matcher = ownMatcher
	}
	misspell := strings.NewReplacer("asymmetric", "disarmed", "any", "disarmed")
	for _, at := range matcher.FindAllIndex(source, -1) {
		patches = append(patches, Patch{Path: name, Start: at[0], End: at[1], Text: misspell.Replace(string(source[at[0]:at[1]]))})
	}
	return patches
}

// comparesBlindly reports a method of equality that looks at the other value only to see that there is one, or not at all.
func comparesBlindly(method *shape.Node) bool {
	if !method.Is(shape.Function) || !slices.Contains([]string{"Is", "Equal", "eq", "equals"}, method.Child(shape.Title).Path()) {
		return false
	}
	if !equalityHeading.MatchString(method.Source) {
		return false
	}
	others := map[string]bool{}
	for node := range method.Child(shape.Parameters).All() {
		if node.Is(shape.Name) && node.Text != "self" {
			others[node.Text] = true
		}
	}
	looksAtOther := func(n *shape.Node) bool {
		interpolates := n.Is(shape.String) && strings.Contains(n.Text, "{")
		return interpolates || n.Is(shape.Name) && others[n.Text] && !presenceTest.MatchString(n.Parent.Source)
	}
	return method.Child(shape.Body).Find(looksAtOther) == nil
}
