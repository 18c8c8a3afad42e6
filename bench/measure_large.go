package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const hundredTests = `package sums

import (
	"strconv"
	"testing"
)

func TestZero%d(t *testing.T) {
	for i := range 99 {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			if Zero()+i != i {
				t.Fail()
			}
		})
	}
}
`

// manyTests compares CPU times, with a fresh change before each run so that each has the same to compile.
func (l *lab) manyTests(ctx context.Context) ([]row, error) {
	const rounds = 5
	tests := files{}
	for n := range 200 {
		tests[fmt.Sprintf("zero%d_test.go", n)] = fmt.Sprintf(hundredTests, n)
	}
	p, err := l.newProject(ctx, golang(), 0, tests)
	if err != nil {
		return nil, err
	}
	lines := []string{`"$PEAR" check`, p.test}
	cpu := make([][]time.Duration, len(lines))
	for n := range rounds * len(lines) { // The median leaves out the first check, which also runs the base.
		if err := p.write(freshZero(n)); err != nil {
			return nil, err
		}
		o, err := p.with("PEAR="+l.pear).script(ctx, lines[n%len(lines)])
		if err != nil {
			return nil, err
		}
		cpu[n%len(lines)] = append(cpu[n%len(lines)], o.cpu)
	}
	return []row{timeRatio("`pear check` of 20,000 tests, base cached, in CPU time against the bare run", median(cpu[0]), median(cpu[1]), 2.5)}, nil
}

// freshZero is a version of the Go project's function that no build cache has.
func freshZero(n int) files {
	return files{"sums.go": fmt.Sprintf("package sums\n\nfunc Zero() int { return %d - %[1]d }\n", n)}
}

// generatedFile checks a change that adds 50 MB of minified JavaScript.
func (l *lab) generatedFile(ctx context.Context) ([]row, error) {
	p, err := l.newProject(ctx, plainText(), 0, nil)
	if err != nil {
		return nil, err
	}
	var bundle strings.Builder
	for n := 0; bundle.Len() < 50e6; n++ {
		fmt.Fprintf(&bundle, "var a%d=function(b){return b+%[1]d};", n)
	}
	if err := p.write(files{"bundle.js": bundle.String()}); err != nil {
		return nil, err
	}
	checked, err := p.run(ctx, l.pear, "check")
	return []row{memoryRow("Peak memory, `pear check` of a change that adds a 50 MB `.js` file", checked.memory, 200)}, err
}
