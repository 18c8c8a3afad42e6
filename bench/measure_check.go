package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const slowTest = `package sums

import (
	"testing"
	"time"
)

func TestSlow(t *testing.T) { time.Sleep(5 * time.Second) }
`

// check makes a fresh change before each run, so that each has the same to compile.
func (l *lab) check(ctx context.Context) ([]row, error) {
	p, err := l.newProject(ctx, golang(), 0, files{"slow_test.go": slowTest})
	if err != nil {
		return nil, err
	}
	var took []time.Duration
	for n, line := range []string{p.test, `"$PEAR" check`, `"$PEAR" check`} {
		if err := p.write(freshZero(n)); err != nil {
			return nil, err
		}
		o, err := p.with("PEAR="+l.pear).script(ctx, line)
		if err != nil {
			return nil, err
		}
		took = append(took, o.took)
	}
	edited, err := l.checkEditedTest(ctx)
	if err != nil {
		return nil, err
	}
	bare, cold, cached := took[0], took[1], took[2]
	return []row{
		timeRatio("`pear check`, base cached, against a bare run of a 5 s suite", cached, bare, 1.3),
		timeRatio("`pear check`, cold, against the same", cold, bare, 2.5),
		edited,
	}, nil
}

// checkWithPackages times the check of a project whose tests take no time, so that nearly all is giving them their packages.
func (l *lab) checkWithPackages(ctx context.Context) ([]row, error) {
	const runs = 6
	p, err := l.newProject(ctx, plainText(), 0, manyPackages())
	if err != nil {
		return nil, err
	}
	var took []time.Duration
	for n := range runs {
		if err := p.write(files{"notes.md": fmt.Sprintln(n)}); err != nil {
			return nil, err
		}
		o, err := p.with("PEAR="+l.pear).script(ctx, `"$PEAR" check`)
		if err != nil {
			return nil, err
		}
		took = append(took, o.took)
	}
	cold, warm := took[0], slices.Sorted(slices.Values(took[1:]))
	return []row{{
		measure: "A warm `pear check`, 500 MB of packages", result: warm[len(warm)/2].Seconds(), unit: seconds, detail: "and " + brief(cold) + " for the first",
	}}, nil
}

const (
	clampCode = "package sums\n\nfunc Clamp(n int) int {\n\tif n < 0 {\n\t\treturn 0\n\t}\n\treturn n\n}\n"
	clampTest = "package sums\n\nimport \"testing\"\n\nfunc TestClamp(t *testing.T) {\n\tif %s {\n\t\tt.Fail()\n\t}\n}\n"
)

// checkEditedTest times the check of a test that is rewritten to the same effect, with the base's report cached.
func (l *lab) checkEditedTest(ctx context.Context) (row, error) {
	p, err := l.newProject(ctx, golang(), 0, files{"slow_test.go": slowTest, "clamp.go": clampCode, "clamp_test.go": fmt.Sprintf(clampTest, "Clamp(-1) != 0 || Clamp(2) != 2")})
	if err != nil {
		return row{}, err
	}
	sh := p.with("PEAR=" + l.pear)
	if _, err := sh.script(ctx, `"$PEAR" check`); err != nil {
		return row{}, err
	}
	if err := p.write(files{"clamp_test.go": fmt.Sprintf(clampTest, "Clamp(2) != 2 || Clamp(-1) != 0")}); err != nil {
		return row{}, err
	}
	bare, err := p.script(ctx, p.test)
	if err != nil {
		return row{}, err
	}
	checked, err := sh.script(ctx, `"$PEAR" check`)
	return timeRatio("`pear check`, base cached, with one test rewritten", checked.took, bare.took, 1.5), err
}
