package testrun

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"
)

// words splits a command line, keeping its quotes. Operators and redirections are words too.
func words(line string) (all []string) {
	var spans [][2]uint
	file, _ := shell.NewParser().Parse(strings.NewReader(line), "") // What it cannot read is split at spaces, and left for the shell to refuse.
	shell.Walk(file, func(node shell.Node) bool {
		switch node.(type) {
		case *shell.Word, *shell.Assign, *shell.Redirect:
			spans = append(spans, [2]uint{node.Pos().Offset(), node.End().Offset()})
			return false
		}
		return true
	})
	slices.SortFunc(spans, func(a, b [2]uint) int { return cmp.Compare(a[0], b[0]) })
	at := uint(0)
	for _, span := range spans {
		if span[0] < at || span[1] > uint(len(line)) {
			continue
		}
		between := strings.ReplaceAll(line[at:span[0]], "\\\n", "")
		if at > 0 && strings.Trim(between, " \t") != "" && strings.TrimSpace(between) == "" {
			between = ";" // A line break ends a command.
		}
		all, at = append(append(all, strings.Fields(between)...), line[span[0]:span[1]]), span[1]
	}
	return append(all, strings.Fields(line[at:])...)
}

// without takes flags out of the last command of a line, so that Pear can give its own. A flag
// that ends in "=" has a value, which may be the next word, and one that ends in "..." has
// any number. Any other may be followed by true, false or a count.
func without(line string, flags ...string) string {
	var kept []string
	all := words(line)
	for i := 0; i < len(all); i++ {
		name, _, joined := strings.Cut(strings.Trim(all[i], `'"`), "=")
		is := func(ending string) bool {
			return slices.ContainsFunc(flags, func(flag string) bool { return spelling(flag) == spelling(name)+ending })
		}
		followedBy := func(value *regexp.Regexp) bool { return !joined && i+1 < len(all) && value.MatchString(all[i+1]) }
		switch {
		case slices.Contains(all[i:], "&&"):
			kept = append(kept, all[i])
		case is("..."):
			for followedBy(anyValue) {
				i++
			}
		case is("="):
			if followedBy(anyValue) {
				i++
			}
		case is(""):
			if followedBy(switchValue) {
				i++
			}
		default:
			kept = append(kept, all[i])
		}
	}
	return strings.Join(kept, " ")
}

var (
	anyValue    = regexp.MustCompile(`^[^-]`)
	switchValue = regexp.MustCompile(`^['"]?(true|false|\d+)['"]?$`)
)

// spelling is the same for --watchAll, --watch-all and --no-watch-all.
func spelling(flag string) string {
	name, long := strings.CutPrefix(flag, "--")
	if !long {
		return flag
	}
	return "--" + strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "no-"), "-", ""))
}
