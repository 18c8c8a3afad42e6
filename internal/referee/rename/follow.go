package rename

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

// mostChoices bounds the names on one line of which each combination is tried.
const mostChoices = 6

// Follow returns the old version of a file with the source's new names, and with
// imports that lead to where those are now. Nothing else of the new version is taken.
func (r Renames) Follow(name, old, now string) string {
	if len(r.names) > 0 {
		old = r.followNames(name, old, now)
	}
	if len(r.goModules) > 0 && syntax.LanguageOf(name) == syntax.Go {
		old = r.followGoModules(name, old, now)
	}
	if len(r.moved) > 0 {
		old = r.followImports(name, old, now)
	}
	return old
}

// Words renames every word in some text that is not parsed, such as an example in a comment.
func (r Renames) Words(text string) string { return word.ReplaceAllStringFunc(text, r.renamed) }

// followNames renames line by line. A test's own variable may share a renamed
// name, so a line that the new version has decides which of its names change.
// On any other line, a name changes only if the new version is seen to follow it, or has left the file.
func (r Renames) followNames(name, old, now string) string {
	wanted := map[string]bool{}
	for line := range strings.Lines(now) {
		wanted[strings.Join(strings.Fields(line), "")] = true
	}
	used := map[string]bool{}
	for _, n := range identifiers(name, now) {
		used[n.Text] = true
	}
	found := map[int][]*syntax.Node{}
	for _, n := range identifiers(name, old) {
		if r.names[n.Text] != "" {
			found[n.Line] = append(found[n.Line], n)
		}
	}
	var followed strings.Builder
	number, start := 0, 0
	for line := range strings.Lines(old) {
		number++
		// with renames the names whose bits are set.
		with := func(bits int) string {
			text := line
			for i, n := range slices.Backward(found[number]) {
				if at := n.Start - start; bits>>i&1 == 1 {
					text = text[:at] + r.names[n.Text] + text[at+len(n.Text):]
				}
			}
			return text
		}
		likely := 0
		for i, n := range found[number] {
			if used[r.names[n.Text]] && !used[n.Text] || (now == "" || used[r.names[n.Text]]) && !r.stays[n.Text] {
				likely |= 1 << i
			}
		}
		best := with(likely)
		for bits := 1<<min(len(found[number]), mostChoices) - 1; bits >= 0 && !wanted[strings.Join(strings.Fields(best), "")]; bits-- {
			if wanted[strings.Join(strings.Fields(with(bits)), "")] {
				best = with(bits)
			}
		}
		followed.WriteString(best)
		start += len(line)
	}
	return followed.String()
}

// followGoModules gives the imports from a module its new path, where the new version has that.
func (r Renames) followGoModules(name, old, now string) string {
	for _, n := range slices.Backward(shape.Of(name, old).Children) {
		for was, is := range r.goModules {
			if n.Is(shape.Import) && strings.HasPrefix(n.At(1).Text+"/", was+"/") && strings.Contains(now, `"`+is+n.At(1).Text[len(was):]+`"`) {
				old = old[:n.Start] + strings.Replace(n.Source, `"`+was, `"`+is, 1) + old[n.End:]
				break
			}
		}
	}
	return old
}

// followImports replaces each import statement whose changes all follow a move by those that bind its names now.
func (r Renames) followImports(name, old, now string) string {
	current := map[string]*shape.Node{}
	for n := range shape.Of(name, now).All() {
		if n.Is(shape.Import) {
			current[n.At(0).Text] = n
		}
	}
	var statements [][]*shape.Node
	for n := range shape.Of(name, old).All() {
		if last := len(statements) - 1; n.Is(shape.Import) && last >= 0 && statements[last][0].Start == n.Start {
			statements[last] = append(statements[last], n)
		} else if n.Is(shape.Import) {
			statements = append(statements, []*shape.Node{n})
		}
	}
	written := map[string]bool{}
	for _, bindings := range slices.Backward(statements) {
		changed := slices.DeleteFunc(slices.Clone(bindings), func(n *shape.Node) bool { return cmp.Or(current[n.At(0).Text], n).Digest() == n.Digest() })
		if len(changed) == 0 || slices.ContainsFunc(changed, func(n *shape.Node) bool { return !r.leadsToMoved(n) }) {
			continue
		}
		var sources []string
		for _, n := range bindings {
			if is := current[n.At(0).Text]; is != nil && !written[is.Source] {
				written[is.Source], sources = true, append(sources, is.Source)
			}
		}
		separator := "; "
		if strings.Contains(bindings[0].Source, "require(") { // Its keyword stands before it.
			separator = ", "
		}
		if len(sources) > 0 && bindings[0].End <= len(old) {
			old = old[:bindings[0].Start] + strings.Join(sources, separator) + old[bindings[0].End:]
		}
	}
	return old
}

func (r Renames) leadsToMoved(binding *shape.Node) bool {
	source := binding.At(1).Text
	return slices.ContainsFunc(append(word.FindAllString(source, -1), Module(strings.Split(source, "::")[0])), func(name string) bool { return r.moved[name] })
}
