package faults

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"pear/internal/syntax"
)

const (
	// Ample is how many faults make a test well tried.
	Ample = 12
	// Farthest is how many calls away from a test a function is followed by its name.
	Farthest = 4
	// planned is how many faults a plan takes for the sake of one test.
	planned = 100
)

// Target is an edited test to find faults for.
type Target struct {
	Edit int `json:"edit"` // its place among the edits of the change
	// Reached holds the probes that it may have fired, each with the distance
	// to add to its faults. It is nil if that is not known.
	Reached map[int]int `json:"reached,omitempty"`
}

// Test is what a plan needs to know of a target.
type Test struct {
	Target
	Words       []string // the names in its code
	KeepsChecks bool     // each check is written as it was, so that a crash may do to show that it still makes its calls
}

// Plan is the faults to plant for some tests.
type Plan struct {
	Faults []Fault `json:"faults"`
	Queues []Queue `json:"queues"` // for each test
}

// Queue is the faults for one test, by their places in the plan.
type Queue struct {
	All    []int `json:"all"`            // the likeliest first
	Direct []int `json:"direct"`         // those in what it names itself, or else all
	More   bool  `json:"more,omitempty"` // it has direct faults that the plan leaves out
}

// Plan orders, for each test, the faults in the code that it runs. The words
// of the tests' helpers say what else they may call.
func (s *Survey) Plan(tests []Test, helpers []string) *Plan {
	plan := &Plan{}
	all, direct := make([][]*site, len(tests)), make([][]*site, len(tests))
	numbers, declarations := map[*site]int{}, map[*syntax.Node]int{}
	for i, test := range tests {
		all[i], direct[i] = s.queue(test, helpers)
		for _, chosen := range all[i][:min(len(all[i]), planned)] {
			if _, known := numbers[chosen]; known {
				continue
			}
			numbers[chosen] = len(plan.Faults)
			if declarations[chosen.declaration] == 0 {
				declarations[chosen.declaration] = len(declarations) + 1
			}
			fault := chosen.Fault
			fault.Declaration = declarations[chosen.declaration]
			plan.Faults = append(plan.Faults, fault)
		}
	}
	inPlan := func(sites []*site) (found []int) {
		for _, each := range sites {
			if number, ok := numbers[each]; ok {
				found = append(found, number)
			}
		}
		return found
	}
	for i := range tests {
		queue := Queue{All: inPlan(all[i]), Direct: inPlan(direct[i])}
		queue.More = len(queue.Direct) < len(direct[i])
		plan.Queues = append(plan.Queues, queue)
	}
	return plan
}

// queue returns the faults for one test, and those of them that lie in what it calls itself.
func (s *Survey) queue(test Test, helpers []string) (all, direct []*site) {
	distances := s.distances(test.Words, helpers)
	ordered := order(s.sites, distances, test.Reached)
	useless := func(f *site) bool { return f.Crash && !test.KeepsChecks }
	ordered = slices.DeleteFunc(ordered, useless)
	direct = slices.DeleteFunc(slices.Clone(ordered), func(f *site) bool {
		distance, named := distances[f.declaration]
		return !named || distance > 0 || test.Reached[f.Probe] > 0
	})
	if len(direct) == 0 {
		direct = slices.Clone(ordered)
	}
	// Crashes are for a test that the first faults leave passing.
	crashes := slices.DeleteFunc(slices.Clone(direct), func(f *site) bool { return !f.Crash })
	all = slices.DeleteFunc(ordered, func(f *site) bool { return f.Crash })
	return slices.Insert(all, min(Ample, len(all)), crashes...), direct
}

// Words lists the names and numbers in some code.
func Words(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// distances counts, for each declaration, the steps by which a test's words lead to it. Its helpers' are one step away.
func (s *Survey) distances(words, helpers []string) map[*syntax.Node]int {
	if s.mentions == nil {
		s.mentions = map[*syntax.Node][]string{}
	}
	found, named := map[*syntax.Node]int{}, map[string]bool{}
	for distance := range Farthest {
		for _, word := range words {
			named[word] = true
		}
		words = slices.Clip(helpers)
		for _, around := range s.declarations {
			declaration, outermost := around[0], around[len(around)-1]
			_, known := found[declaration]
			isMember := distance > 0 && named[outermost.Name()]
			if known || !named[declaration.Name()] && !isMember {
				continue
			}
			if s.mentions[declaration] == nil {
				s.mentions[declaration] = Words(declaration.Text)
			}
			found[declaration], words = distance, append(words, s.mentions[declaration]...)
		}
	}
	return found
}

// order takes the declarations in turn, the nearest most often, and in each a slight fault and a plain one in turn.
// Probes say what runs where they work, and names where they do not.
func order(sites []*site, distances map[*syntax.Node]int, reached map[int]int) (queue []*site) {
	type kind struct {
		declaration   *syntax.Node
		slight, crash bool
	}
	turns, ranks := map[kind]int{}, map[*site]int{}
	for _, s := range sites {
		distance, named := distances[s.declaration]
		further, ran := reached[s.Probe]
		probed := reached != nil && s.Probe > 0
		switch {
		case probed && !ran, !probed && !named:
			continue
		case !probed:
			further = distance
		case !named, distance > Farthest/2:
			distance = Farthest / 2
		}
		like := kind{s.declaration, s.slight, s.Crash}
		ranks[s] = turns[like] + 3*(distance+further)
		turns[like]++
		queue = append(queue, s)
	}
	slices.SortStableFunc(queue, func(a, b *site) int { return cmp.Compare(ranks[a], ranks[b]) })
	return queue
}
