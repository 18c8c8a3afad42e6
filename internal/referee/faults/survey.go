package faults

import (
	"cmp"
	"slices"

	"pear/internal/syntax"
)

// Survey holds every fault that could be planted in some files. The zero value has no files.
type Survey struct {
	sites        []*site
	declarations [][]*syntax.Node // each as in syntax.Mutant.Around
	probes       int
	mentions     map[*syntax.Node][]string // the words in each declaration, once they have been needed
}

// site is a fault with its place in the code.
type site struct {
	Fault
	slight      bool
	declaration *syntax.Node
}

// Add takes a file as the head has it, and as it is with the base's tests.
// It returns the statements of the latter that need a probe, by its number.
func (s *Survey) Add(name string, source, original []byte) map[int]*syntax.Node {
	file := syntax.Parse(name, source)
	mutants, declarations := file.Mutants(source)
	s.declarations = append(s.declarations, declarations...)
	inOriginal := mutants
	if !slices.Equal(source, original) {
		inOriginal, _ = syntax.Parse(name, original).Mutants(original)
	}
	if len(inOriginal) != len(mutants) {
		return nil
	}
	numbers, statements := map[*syntax.Node]int{}, map[int]*syntax.Node{}
	for i, m := range slices.Backward(mutants) { // A function's last result is its usual one.
		statement := inOriginal[i].Step
		if statement != nil && !file.Broken && numbers[statement] == 0 {
			s.probes++
			numbers[statement], statements[s.probes] = s.probes, statement
		}
		fault := Of(name, m)
		fault.InOriginal, fault.Probe = patchOf(name, inOriginal[i]), numbers[statement]
		s.sites = append(s.sites, &site{Fault: fault, slight: m.Slight, declaration: cmp.Or(m.Around...)})
	}
	return statements
}
