package faults

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"

	"pear/internal/syntax"
)

// This file plants many faults in Go code at once, each behind a switch, so that one build serves them all.
// A function begins with a faulty copy of its body for each of its faults.

// Switch is the variable that holds the number of the fault to turn on.
const Switch = "PEAR_FAULT"

var (
	// errorInCopy matches what the compiler says of a faulty copy, which has a file name of its own.
	errorInCopy = regexp.MustCompile(`pear-fault-(\d+)\.go(.*)`)
	typeError   = regexp.MustCompile(`mismatched types|invalid operation|cannot (use|convert)|truncated`)
)

// Switched returns the patches that put some numbered faults behind the switch, and those
// faults. It leaves out one with a patch outside the functions of the files that it is given.
func Switched(sources map[string][]byte, faults map[int][]Patch) (patches []Patch, taken map[int][]Patch) {
	var bodies []body
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		bodies = append(bodies, bodiesIn(name, sources[name])...)
	}
	taken = maps.Clone(faults)
	maps.DeleteFunc(taken, func(_ int, fault []Patch) bool {
		return slices.ContainsFunc(fault, func(patch Patch) bool {
			return !slices.ContainsFunc(bodies, func(b body) bool { return b.holds(patch) })
		})
	})
	declared := map[string]bool{}
	for _, b := range bodies {
		copies := b.copies(taken)
		if copies == "" {
			continue
		}
		patches = append(patches, b.insertion(b.Start+len("{"), copies))
		if !declared[b.path] {
			patches = append(patches, b.declareSwitch(len(sources[b.path]))...)
		}
		declared[b.path] = true
	}
	return patches, taken
}

// body is that of a function which lies in no other.
type body struct {
	*syntax.Node
	path   string
	header int // the offset at which its file's package clause ends
}

func bodiesIn(name string, source []byte) (bodies []body) {
	if syntax.LanguageOf(name) != syntax.Go {
		return nil
	}
	file := syntax.Parse(name, source)
	functions, _ := file.Functions()
	end := 0
	for _, function := range functions {
		if function.Body.Start >= end {
			bodies, end = append(bodies, body{function.Body, name, file.Root.Child("Name").End}), function.Body.End
		}
	}
	return bodies
}

func (b body) holds(patch Patch) bool {
	return patch.Path == b.path && b.Start <= patch.Start && patch.End <= b.End
}

func (b body) insertion(at int, text string) Patch {
	return Patch{Path: b.path, Start: at, End: at, Text: text}
}

func (b body) variable() string { return fmt.Sprintf("_pearFault%.3x", sha256.Sum256([]byte(b.path))) }

func (b body) declareSwitch(fileSize int) []Patch {
	return []Patch{
		b.insertion(b.header, fmt.Sprintf(`; import %s_os "os"`, b.variable())),
		b.insertion(fileSize, fmt.Sprintf("\nvar %s = %[1]s_os.Getenv(%q)\n", b.variable(), Switch)),
	}
}

// copies spells the faulty copies, after which the lines are numbered as they were.
func (b body) copies(faults map[int][]Patch) (code string) {
	for _, number := range slices.Sorted(maps.Keys(faults)) {
		var own []Patch
		for _, patch := range faults[number] {
			if b.holds(patch) {
				own = append(own, Patch{Start: patch.Start - b.Start, End: patch.End - b.Start, Text: patch.Text})
			}
		}
		faulty, err := Apply(own, "", []byte(b.Text))
		if len(own) == 0 || err != nil {
			continue
		}
		if b.Parent.Child("Type").Child("Results") == nil {
			faulty = append(faulty, "; return"...)
		}
		code += fmt.Sprintf(`if %s == "%d" { /*line pear-fault-%[2]d.go:1:1*/ %s };`, b.variable(), number, faulty)
	}
	if code == "" {
		return ""
	}
	return code + fmt.Sprintf("/*line %s:%d:1*/", path.Base(b.path), b.Line)
}

// Blamed says of each switched fault that a compiler's output names whether its types are wrong. It then cannot compile on its own either.
func Blamed(output string) map[int]bool {
	illTyped := map[int]bool{}
	for _, match := range errorInCopy.FindAllStringSubmatch(output, -1) {
		number, _ := strconv.Atoi(match[1]) // They are digits.
		illTyped[number] = illTyped[number] || typeError.MatchString(match[2])
	}
	return illTyped
}
