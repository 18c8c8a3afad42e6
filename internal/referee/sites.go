package referee

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"pear/internal/checkout"
	"pear/internal/probe"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// site is a fault that can be planted in the code that edited tests may run.
type site struct {
	mutant
	// The same fault in the file as it is with the base's tests, which differs if it holds tests.
	original   []byte
	inOriginal syntax.Mutant
	probe      int // of the statement that it lies in; 0 if none
}

// farthest is how many calls away from a test a function is followed by its name.
const farthest = 4

// findSites orders, for each edit, the faults in the code that its tests run: first those in
// what they call themselves. Probes say what runs where they work, and names where they do not.
func (c *comparison) findSites(ctx context.Context) (map[*edit][]*site, error) {
	if err := c.fill(ctx, c.Head); err != nil {
		return nil, err
	}
	var sites []*site
	var declarations [][]*syntax.Node
	probed, probes := checkout.Overlay{}, 0
	for _, name := range c.sourcesNearest() {
		source, err := os.ReadFile(filepath.Join(c.checkout.Dir, name))
		if err != nil || len(source) > mostProbedBytes {
			continue // A link that leads nowhere has no faults.
		}
		file := syntax.Parse(name, source)
		mutants, declared := file.Mutants(source)
		declarations = append(declarations, declared...)
		original, inOriginal := source, mutants
		if i := slices.IndexFunc(c.originals, func(change workspace.Change) bool { return change.Path == name }); i >= 0 {
			if original, err = c.ws.Read(ctx, c.original, name); err != nil {
				continue // It holds only new tests.
			}
			inOriginal, _ = syntax.Parse(name, original).Mutants(original)
		}
		if len(inOriginal) != len(mutants) {
			continue
		}
		numbers, steps := map[*syntax.Node]int{}, map[int]*syntax.Node{}
		for i, m := range slices.Backward(mutants) { // A function's last result is its usual one.
			step := inOriginal[i].Step
			if step != nil && !file.Broken && numbers[step] == 0 {
				probes++
				numbers[step], steps[probes] = probes, step
			}
			sites = append(sites, &site{mutant: mutant{Mutant: m, path: name, source: source}, original: original, inOriginal: inOriginal[i], probe: numbers[step]})
		}
		if len(steps) > 0 && testrun.Language(c.suite) != "" {
			probed[name] = c.planter().Plant(name, original, steps)
		}
	}
	helpers := c.helperWords()
	var err error
	c.places, err = c.watch(ctx, probed)
	queues, mentions := map[*edit][]*site{}, map[*syntax.Node][]string{}
	for _, e := range c.open {
		steps := distances(e, helpers, declarations, mentions)
		reached := c.reachedBy(e)
		queues[e] = order(sites, steps, reached)
		c.direct[e] = slices.DeleteFunc(slices.Clone(queues[e]), func(s *site) bool {
			n, named := steps[cmp.Or(s.Around...)]
			return !named || n > 0 || reached[s.probe] > 0
		})
		if !slices.ContainsFunc(c.direct[e], func(s *site) bool { return !s.Crash || e.KeepsChecks }) {
			c.direct[e] = slices.Clone(queues[e])
		}
		// Crashes are for a test that the first faults leave passing.
		crashes := slices.DeleteFunc(slices.Clone(c.direct[e]), func(s *site) bool { return !s.Crash || !e.KeepsChecks })
		queues[e] = slices.DeleteFunc(queues[e], isCrash)
		queues[e] = slices.Insert(queues[e], min(ample, len(queues[e])), crashes...)
	}
	return queues, err
}

// sourcesNearest lists the suite's source files: as many as get probes, and those nearest to the edited tests first.
func (c *comparison) sourcesNearest() []string {
	near := map[string]bool{}
	for _, e := range c.open {
		near[path.Dir(e.Path)], near[subject(e.Path)] = true, true
		for _, word := range e.Words {
			near[strings.ToLower(word)] = true
		}
	}
	var ranked [3][]string
	for _, file := range c.held.files {
		name := file.Path
		if !testrun.MayRun(c.suite, name) || !covers(c.suite, name) || project.IsTest(name) || project.IsSetting(name) || !project.IsOwn(name) {
			continue
		}
		rank := slices.Index([]bool{near[subject(name)] || c.changed(name), near[path.Dir(name)] || near[path.Base(path.Dir(name))], true}, true)
		ranked[rank] = append(ranked[rank], name)
	}
	files := slices.Concat(ranked[:]...)
	return files[:min(len(files), mostProbedFiles)]
}

// watch runs the base's version of the edited tests with probes, and returns what probe.Read does. It is nil if probes do not work here.
// A run with a fault compiles and runs no more than this one, which so sets its time limit.
func (c *comparison) watch(ctx context.Context, probed checkout.Overlay) (map[int][]string, error) {
	if err := os.WriteFile(c.planter().Log, nil, 0o600); err != nil || len(probed) == 0 {
		return nil, err
	}
	job := c.job(c.open, oldCases)
	job.Timeout = 0 // Everything is compiled anew.
	began := time.Now()
	report, err := c.run(ctx, c.original, probed, job)
	if err != nil || report.Count(testrun.Passed) == 0 {
		return nil, err
	}
	c.timeout = hangsAfter(time.Since(began))
	if places := c.probeLog(); len(places[probe.Loaded]) > 0 {
		return places, nil
	}
	return nil, nil
}

// reachedBy returns the probes that an edit's tests may have fired, or nil if that is not known. Each has the
// distance to add to its faults: code that ran for no known test, as while modules load, comes after what they ran.
func (c *comparison) reachedBy(e *edit) map[int]int {
	if c.places == nil {
		return nil
	}
	others, reached, outside := c.placesApartFrom(e.old), map[int]int{}, 0
	isOwn := func(place string) bool { other, known := others[place]; return known && !other }
	for number, from := range c.places {
		if number != probe.Loaded && slices.ContainsFunc(from, isOwn) {
			reached[number], outside = 0, farthest
		}
	}
	for number, from := range c.places {
		if _, own := reached[number]; !own && slices.ContainsFunc(from, func(place string) bool { return !others[place] }) {
			reached[number] = outside
		}
	}
	return reached
}

// helperWords lists the words in the tests' helpers, through which a test may reach the code.
func (c *comparison) helperWords() (words []string) {
	const most = 20
	reported, read := filesOf(c.head.Tests), 0
	for _, file := range c.held.files {
		if read < most && testrun.MayRun(c.suite, file.Path) && project.IsTest(file.Path) && !slices.Contains(reported, file.Path) {
			source, _ := os.ReadFile(filepath.Join(c.checkout.Dir, file.Path)) // What cannot be read leads nowhere.
			words, read = append(words, wordsIn(string(source))...), read+1
		}
	}
	return words
}

func wordsIn(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// distances counts, for each declaration, the steps by which an edited test's words lead to it. Its helpers' are one step away.
func distances(e *edit, helpers []string, declarations [][]*syntax.Node, mentions map[*syntax.Node][]string) map[*syntax.Node]int {
	found, named := map[*syntax.Node]int{}, map[string]bool{}
	words := e.Words
	for distance := range farthest {
		for _, w := range words {
			named[w] = true
		}
		words = slices.Clip(helpers)
		for _, around := range declarations {
			declaration := around[0]
			member := distance > 0 && named[around[len(around)-1].Name()]
			if _, known := found[declaration]; known || !named[declaration.Name()] && !member {
				continue
			}
			if mentions[declaration] == nil {
				mentions[declaration] = wordsIn(declaration.Text)
			}
			found[declaration], words = distance, append(words, mentions[declaration]...)
		}
	}
	return found
}

// nextBeside puts first the next fault in the same declaration as one that was caught, since the test depends on it.
func nextBeside(queue []*site, caught *site) []*site {
	i := slices.IndexFunc(queue, func(s *site) bool { return cmp.Or(s.Around...) == cmp.Or(caught.Around...) })
	if i < 0 {
		return queue
	}
	return slices.Concat(queue[i:i+1], queue[:i], queue[i+1:])
}

// order takes the declarations in turn, the nearest most often, and in each a slight fault and a plain one in turn.
func order(sites []*site, distances map[*syntax.Node]int, reached map[int]int) (queue []*site) {
	type kind struct {
		declaration   *syntax.Node
		slight, crash bool
	}
	turns, ranks := map[kind]int{}, map[*site]int{}
	for _, s := range sites {
		declaration := cmp.Or(s.Around...)
		distance, named := distances[declaration]
		further, ran := reached[s.probe]
		if probed := reached != nil && s.probe > 0; probed && !ran || !probed && !named {
			continue
		} else if !probed {
			further = distance // Only names say that it runs.
		} else if !named || distance > farthest/2 {
			distance = farthest / 2
		}
		ranks[s], queue = turns[kind{declaration, s.Slight, s.Crash}]+3*(distance+further), append(queue, s)
		turns[kind{declaration, s.Slight, s.Crash}]++
	}
	slices.SortStableFunc(queue, func(a, b *site) int { return cmp.Compare(ranks[a], ranks[b]) })
	return queue
}
