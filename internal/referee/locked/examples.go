package locked

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

var (
	// These match the examples in documentation: a block of code that cargo runs, closed or not, and a docstring.
	rustBlock = lazy("(?m)^[ \\t]*//[/!] *```(.*)\n(?:(?:[ \\t]*(?:[/#].*)?\n)*?[ \\t]*//[/!] *```|(?:[ \\t]*//[/!].*\n)*)")
	rustRuns  = lazy(`^\s*(rust)?,?(should_panic|edition\d+)?\s*$`)
	rustItem  = lazy(`(?m)^[ \t]*\w.*`)
	docstring = lazy(`(?s)""".*?"""|'''.*?'''`)
	// These match what an example claims: an assertion, and a prompt with what it must print.
	rustClaim   = lazy(`(?m)assert\w*!(?s:.*?)\)[ \t]*(;|,?$)`)
	pythonClaim = lazy(`>>> .*(\n[ \t]*([^\s>"']|"[^"]|'[^']|>[^>]).*)+`)
	layout      = lazy(`(?m)^[ \t]*//[/!]( *# )?|[\s;]`)
	word        = lazy(`\w+`)
)

// example is a doctest in one version of a file.
type example struct {
	path, text  string
	subject     string // in Rust, the line of code after it, from which it has its name
	first, last int    // lines
	claims      []string
}

// reports says whether a runner's test is this example.
func (e *example) reports(test testrun.Test) bool {
	return e != nil && test.File == e.path && e.first <= test.Line && test.Line <= e.last
}

func (e *example) words() map[string]int {
	count := map[string]int{}
	for _, w := range word().FindAllString(e.text, -1) {
		count[w]++
	}
	return count
}

func examples(path, src string) (list []*example) {
	block, claim := docstring(), pythonClaim()
	if family(path) == syntax.Rust {
		block, claim = rustBlock(), rustClaim()
	}
	for _, at := range block.FindAllStringSubmatchIndex(src, -1) {
		e := &example{path: path, text: src[at[0]:at[1]], first: 1 + strings.Count(src[:at[0]], "\n")}
		e.last, e.claims = e.first+strings.Count(e.text, "\n"), claim.FindAllString(e.text, -1)
		if len(at) > 2 {
			e.subject = rustItem().FindString(src[at[1]:])
		}
		if len(at) > 2 && !rustRuns.matches(src[at[2]:at[3]]) {
			e.claims = nil
		}
		list = append(list, e)
	}
	return list
}

func squeeze(claim string) string {
	return strings.NewReplacer(",)", ")", "'", `"`).Replace(layout().ReplaceAllString(claim, ""))
}

// compareExamples finds the doctests with a claim that is no longer made, in whichever file, and those that are reported under another name.
func (c *comparison) compareExamples() {
	old, now := map[*file][]*example{}, map[*file][]*example{}
	families := map[syntax.Language]bool{}
	for _, f := range c.files {
		// The search for helpers has read each Python file with a prompt in it.
		if read := family(f.Path) == syntax.Rust || family(f.Path) == syntax.Python && c.base.texts[f.Path] != ""; read && !project.IsTest(f.Path) {
			old[f] = examples(f.Path, c.base.text(f.Path))
			families[family(f.Path)] = families[family(f.Path)] || old[f] != nil
		}
	}
	kept, byCode := map[string]bool{}, map[string][]*example{}
	for _, f := range c.files {
		if families[family(f.Path)] {
			now[f] = examples(f.Path, c.head.text(f.Path))
		}
		for _, e := range now[f] {
			byCode[squeeze(e.text)] = append(byCode[squeeze(e.text)], e)
			for _, claim := range e.claims {
				kept[squeeze(claim)] = true
			}
		}
	}
	for _, f := range c.files {
		for _, was := range old[f] {
			if was.subject == "" {
				continue
			}
			twins := byCode[squeeze(was.text)]
			if twins == nil {
				twins = byCode[squeeze(c.renames().Words(was.text))]
			}
			if twins != nil && !slices.ContainsFunc(twins, func(is *example) bool { return is.path == was.path && is.subject == was.subject }) {
				f.edits = append(f.edits, Edit{Path: f.Path, Line: was.first, Reading: Same, was: was, is: twins[0]})
			}
		}
		if old[f] != nil {
			c.followExamples(f, old[f], now[f], func(claim string) bool { return !kept[squeeze(claim)] && !kept[squeeze(c.renames().Words(claim))] })
		}
	}
}

// followExamples pairs each doctest that lost a claim with the new one that is most like it, and puts the old one back for a run.
func (c *comparison) followExamples(f *file, before, after []*example, isLost func(claim string) bool) {
	old, now := c.base.text(f.Path), c.head.text(f.Path)
	fresh := slices.DeleteFunc(slices.Clone(after), func(e *example) bool { return e.claims == nil || strings.Contains(old, e.text) })
	undone := cmp.Or(f.undoText, now)
	for _, was := range before {
		lost := slices.IndexFunc(was.claims, isLost)
		if lost < 0 {
			continue
		}
		words := was.words()
		e := Edit{Path: f.Path, Line: was.first, Reading: Gone, Words: slices.Collect(maps.Keys(words)), was: was}
		e.Message = "the doctest with " + excerpt(was.claims[lost]) + " was changed or removed"
		unlike := func(other *example) int { return len(absent(words, other.words())) }
		if len(fresh) > 0 {
			e.is = slices.MinFunc(fresh, func(a, b *example) int { return unlike(a) - unlike(b) })
			e.Line, e.Reading = e.is.first, Differs
			if len(e.is.claims) < len(was.claims) {
				e.Reading = Reduced
			}
			fresh = slices.DeleteFunc(fresh, func(other *example) bool { return other == e.is })
			undone = strings.Replace(undone, e.is.text, c.renames().Words(was.text), 1)
		}
		f.edits = append(f.edits, e)
	}
	if undone != cmp.Or(f.undoText, now) {
		f.undo = c.repo.store(undone)
	}
}
