package locked

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax/shape"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

var (
	// skipping matches the calls, marks and options that keep a test from counting.
	skipping = lazy(`(?i)(^|\.)(skip(f|now|test|if|unless)?|runIf|importorskip|xfail|todo|fails|failing|expectedFailure|(dis|en)abled(On|If|For)\w*|assume(True|False|That))(\.|$)` +
		`|^x(it|test|describe|context|specify)(\.|$)`)
	skippingMark = lazy(`^(ignore|Ignore|Disabled)$`)
	// conditional matches those of them whose first argument is a condition.
	conditional = lazy(`(?i)(if|unless|xfail|assume\w+|(ctx|context)\.skip)$`)
	branching   = lazy(`^(IfStmt|SwitchStmt|CaseClause|(if|try|switch)_statement|(elif|except|catch)_clause|(ternary|conditional|binary)_expression|boolean_operator)$`)
	// surroundings matches the words by which code asks about the machine that it runs on.
	surroundings = lazy(`^(os|sys|runtime|process|testing\.Short|exec|net|flag|syscall|shutil|socket|subprocess|locale|time\.LoadLocation|fs|globalThis|typeof|require|System|CI)(\.|$)` +
		`|(?i:env|platform|version|import|avail|install|support|exist|which|windows|linux|darwin|macos|unix|posix|docker|network|connect|getoption|find_spec|hasattr|NotFound|OSError|Permission|abled(On|If|For))` +
		`|^_?(?i:has|have|can)[_A-Z]`)
)

// NewlySkipped returns the IDs of those skipped tests that the change itself
// skips, wherever they run. It leaves out a test whose skip depends on the
// platform or the environment, or is the doing of code that the base had.
func NewlySkipped(ctx context.Context, ws *workspace.Workspace, base, head workspace.Tree, changes []workspace.Change, tests []testrun.Test) ([]string, error) {
	repo := &repository{ctx: ctx, ws: ws}
	before, after := repo.tree(base), repo.tree(head)
	old, now := map[string]*shape.Node{}, map[string]*shape.Node{}
	for _, change := range changes {
		holdsOne := slices.ContainsFunc(tests, func(test testrun.Test) bool { return test.File == change.Path })
		if name := change.Path; project.IsTestCode(name) || holdsOne && family(name) != "" {
			old[name], now[name] = shape.Of(name, before.text(name)), shape.Of(name, after.text(name))
		}
	}
	var ids []string
	shirked := map[*shape.Node]bool{} // One piece of code may generate many tests.
	for _, test := range tests {
		node := findTest(now[test.File], test)
		if _, known := shirked[node]; !known && node != nil {
			shirked[node] = isShirked(node, test.File, old, now)
		}
		if shirked[node] {
			ids = append(ids, test.ID)
		}
	}
	return ids, repo.err
}

// isShirked reports a test that gained a skip, and has none that depends on the machine.
func isShirked(test *shape.Node, file string, old, now map[string]*shape.Node) bool {
	if strings.HasPrefix(title(test), "Fuzz") { // It skips the inputs that it has no use for.
		return false
	}
	var inherited []*shape.Node
	for _, root := range old {
		if was := root.Find(func(n *shape.Node) bool { return isTest(n) && title(n) == title(test) }); was != nil {
			inherited = append(inherited, skipsOf(was, old)...)
		}
	}
	skips := skipsOf(test, now)
	gained := len(without(skips, inherited)) > 0 || isFocused(now[file]) && !isFocused(old[file])
	return gained && !slices.ContainsFunc(skips, dependsOnMachine)
}

// isFocused reports a file that runs only some of its tests.
func isFocused(root *shape.Node) bool {
	return root.Find(func(n *shape.Node) bool { return isCall(n) && focusing.matches(n.Path()) }) != nil
}

// findTest returns the code of a reported test.
func findTest(root *shape.Node, test testrun.Test) (found *shape.Node) {
	most := 0
	for _, s := range signsOf(testsIn(root)) {
		if points := s.likeness(test.Name, test.Line); points > most {
			found, most = s.node, points
		}
	}
	return found
}

// sign is what a test's code is known by in a runner's report.
type sign struct {
	node         *shape.Node
	title, outer string
	lastLine     int
}

var placeholder = lazy(`%[a-z#]|\$\{[^}]*\}|\$\w[\w.]*`)

func signsOf(tests []*shape.Node) (signs []sign) {
	for _, n := range tests {
		name := title(n)
		if n.Is(shape.Call) { // Of a title that is filled in for each case, the longest fixed part will do.
			parts := placeholder().Split(cmp.Or(name, strings.Trim(n.At(1).Source, "`")), -1)
			name = slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
		}
		signs = append(signs, sign{n, strings.ReplaceAll(name, "_", " "), heading(n.Within(shape.Class, shape.Call)), n.Line + strings.Count(n.Source, "\n")})
	}
	return signs
}

// likeness is highest for the test that is on a line, and then for that whose title is the longest part of a name.
func (s sign) likeness(name string, line int) (points int) {
	if s.title != "" && strings.Contains(strings.ReplaceAll(name, "_", " "), s.title) {
		if points = 2 * len(s.title); strings.Contains(name, s.outer) {
			points += 2 * len(s.outer)
		}
	}
	if s.node.Line <= line && line <= s.lastLine {
		points += 2*len(name) + 1
	}
	return points
}

// skipsOf lists what can skip a test: in it, around it, and in what those name.
func skipsOf(test *shape.Node, files map[string]*shape.Node) (skips []*shape.Node) {
	reach := []*shape.Node{test}
	for n := test; n.Parent != nil; n = n.Parent {
		for _, part := range n.Parent.Children {
			if part != n && !holdsTests(part) && (!isDeclarative(n.Parent) || runsByItself(part) && !part.Is(shape.Declare) || title(part) == "pytestmark") {
				reach = append(reach, part)
			}
		}
	}
	followed := map[string]bool{}
	for i := 0; i < len(reach); i++ {
		for node := range reach[i].All() {
			if isSkip(node) && !slices.Contains(skips, node) {
				skips = append(skips, node)
			}
			if followed[node.Text] || !node.Is(shape.Name) && (!node.Is(shape.Property) || !isCall(node.Parent.Parent)) {
				continue
			}
			followed[node.Text] = true
			found := definitions(node, node.Text)
			for _, root := range files {
				found = append(found, declaring(root, node.Text)...)
			}
			for _, item := range found {
				if !holdsTests(item) && !slices.Contains(reach, item) {
					reach = append(reach, item)
				}
			}
		}
	}
	return skips
}

// isSkip reports the name of a call or mark that skips, an option that does,
// and a test that has no body.
func isSkip(n *shape.Node) bool {
	switch {
	case n.Is(shape.Pair):
		return skipping.matches(n.At(0).Path()) && n.Parent.Parent.Is(shape.Call) && (isTest(n.Parent.Parent) || isSuite(n.Parent.Parent))
	case n.Is(shape.Decorator):
		return skippingMark.matches(n.Path())
	case n.Is(shape.Call):
		return len(n.Children) == 2 && isTest(n) && n.At(1).Is(shape.String)
	case !n.Is(shape.Name, shape.Member) || n.Parent.Is(shape.Member, shape.Import):
		return false
	}
	applied := n.Parent.Is(shape.Call, shape.Decorator) && n.Parent.At(0) == n || n.Parent.Form == "raise_statement" || strings.Contains(n.Path(), "mark.")
	return applied && skipping.matches(n.Path())
}

// dependsOnMachine reports a skip that one of its conditions ties to where it runs.
func dependsOnMachine(skip *shape.Node) bool {
	var conditions []*shape.Node
	switch {
	case skip.Is(shape.Pair):
		conditions = append(conditions, skip.At(1))
	case surroundings.matches(skip.Path()):
		return true
	case conditional.matches(skip.Path()) && isCall(skip.Parent):
		first := skip.Parent.At(1)
		if first.Is(shape.String) && strings.HasSuffix(skip.Path(), "skipif") { // pytest evaluates it
			return surroundings.matches(first.Text)
		}
		conditions = append(conditions, first)
	}
	for n := skip; n.Parent != nil; n = n.Parent {
		if branching.matches(n.Parent.Form) {
			conditions = append(conditions, guards(n)...)
		}
		if n.Parent.Is(shape.Block) && !isDeclarative(n.Parent) { // An earlier step may return first.
			for _, step := range n.Parent.Children[:slices.Index(n.Parent.Children, n)] {
				if branching.matches(step.Form) && step.Find(func(n *shape.Node) bool { return n.Is(shape.Jump) }, shape.Function) != nil {
					conditions = append(conditions, step)
				}
			}
		}
	}
	seen := map[*shape.Node]bool{}
	return slices.ContainsFunc(conditions, func(condition *shape.Node) bool {
		return condition != nil && asksMachine(condition, condition.Parent.Form != "except_clause", seen)
	})
}

// guards returns the parts of a branching statement that decide whether one part runs.
func guards(part *shape.Node) []*shape.Node {
	return slices.DeleteFunc(slices.Clone(part.Parent.Children), func(other *shape.Node) bool {
		return other == part || other.Is(shape.Block) && part.Parent.Form != "try_statement"
	})
}

// asksMachine reports a condition that, by itself or through what it names,
// looks at its surroundings. So do a plain one on a flag from another file, and
// Go's test for set-up that failed.
func asksMachine(condition *shape.Node, plain bool, seen map[*shape.Node]bool) bool {
	if seen[condition] {
		return false
	}
	seen[condition] = true
	plain = plain && condition.Find(func(n *shape.Node) bool { return n.Is(shape.Call, shape.List, shape.Block) }) == nil
	return condition.Find(func(n *shape.Node) bool {
		probes := isCall(n) && len(n.Children) == 1 && n.At(0).Is(shape.Member) && definitions(n, n.Root()) == nil // another package's state
		if probes || n.Source == "err != nil" || n.Is(shape.Import) || !n.Is(shape.String) && surroundings.matches(n.Path()) {
			return true
		} else if !n.Is(shape.Name) || slices.Contains([]string{"true", "false", "nil"}, n.Text) {
			return false
		}
		found := definitions(n, n.Text)
		return plain && found == nil || slices.ContainsFunc(found, func(item *shape.Node) bool { return asksMachine(item, plain, seen) })
	}) != nil
}

// definitions returns the statements that give a name its value, in the nearest block that has any.
func definitions(from *shape.Node, name string) []*shape.Node {
	for n := from.Parent; n != nil; n = n.Parent {
		if found := declaring(n, name); found != nil {
			return found
		}
	}
	return nil
}

func declaring(holder *shape.Node, name string) (found []*shape.Node) {
	for _, item := range holder.Children {
		if over := holder.Child(shape.Over); over != nil && shape.Binds(item) && slices.Contains(shape.Variables(item), name) {
			found = append(found, over)
		} else if (holder.Is(shape.Block) || item.Field == "Init") && !item.Is(shape.Import) && slices.Contains(shape.Declares(item), name) {
			found = append(found, item)
		}
	}
	return found
}
