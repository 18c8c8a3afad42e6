package locked

import (
	"slices"
	"strings"

	"pear/internal/syntax"
)

var (
	rustFence = lazy("^```\\s*(rust)?,?(should_panic|edition\\d+)?$")
	rustDoc   = lazy(`^\s*//[/!]\s*`)
)

// example is a claim in documentation that a runner checks.
type example struct {
	line  int
	claim string
}

// compareExamples requires each claim of a doctest to be made still, in whichever file.
func (c *comparison) compareExamples() {
	files := slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool {
		// The search for helpers has read each Python file with a prompt in it.
		read := family(f.Path) == syntax.Rust || family(f.Path) == syntax.Python && c.base.texts[f.Path] != ""
		return !read || IsTest(f.Path) || examples(f.Path, c.base.text(f.Path)) == nil
	})
	kept := map[string]bool{}
	for _, f := range c.files {
		if slices.ContainsFunc(files, func(other *file) bool { return family(other.Path) == family(f.Path) }) {
			for _, e := range examples(f.Path, c.head.text(f.Path)) {
				kept[squeeze(e.claim)] = true
			}
		}
	}
	for _, f := range files {
		for _, e := range examples(f.Path, c.base.text(f.Path)) {
			if !kept[squeeze(e.claim)] && !kept[squeeze(c.renames().Words(e.claim))] {
				f.note(Example, e.line, "the doctest "+excerpt(e.claim)+" was changed or removed")
			}
		}
	}
}

func squeeze(claim string) string {
	return strings.NewReplacer(" ", "", "\n", "", ",)", ")", "'", `"`).Replace(strings.Join(strings.Fields(claim), ""))
}

func examples(path, src string) []example {
	if family(path) == syntax.Rust {
		return rustExamples(src)
	}
	return pythonExamples(src)
}

// rustExamples lists the assertions in the code blocks of doc comments that cargo runs.
func rustExamples(src string) []example {
	var list []example
	fenced, run, open := false, false, false
	for i, line := range strings.Split(src, "\n") {
		doc := strings.TrimSpace(rustDoc().ReplaceAllString(line, ""))
		switch {
		case !rustDoc.matches(line):
		case strings.HasPrefix(doc, "```"):
			fenced, run, open = !fenced, !fenced && rustFence.matches(doc), false
		case open:
			list[len(list)-1].claim += doc
			open = !strings.Contains(doc, ";")
		case run && strings.HasPrefix(doc, "assert"):
			doc, _, _ = strings.Cut(doc, "; //")
			list, open = append(list, example{i + 1, doc}), !strings.HasSuffix(doc, ";") && !strings.HasSuffix(doc, ")")
		}
	}
	for i := range list {
		list[i].claim = strings.TrimSuffix(list[i].claim, ";")
	}
	return list
}

// pythonExamples lists each prompt that is followed by what it must print.
func pythonExamples(src string) []example {
	var list []example
	lines := strings.Split(src, "\n")
	for i, line := range lines {
		if !strings.HasPrefix(strings.TrimSpace(line), ">>> ") {
			continue
		}
		claim := strings.TrimSpace(line)
		for _, next := range lines[i+1:] {
			if next = strings.TrimSpace(next); next == "" || strings.HasPrefix(next, ">>>") || strings.HasPrefix(next, `"""`) || strings.HasPrefix(next, "'''") {
				break
			}
			claim += "\n" + next
		}
		if strings.Contains(claim, "\n") {
			list = append(list, example{i + 1, claim})
		}
	}
	return list
}
