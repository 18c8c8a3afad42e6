package main

import (
	"context"
	"fmt"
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
		if err := p.write(files{"sums.go": fmt.Sprintf("package sums\n\nfunc Zero() int { return %d - %[1]d }\n", n)}); err != nil {
			return nil, err
		}
		o, err := p.with("PEAR="+l.pear).script(ctx, line)
		if err != nil {
			return nil, err
		}
		took = append(took, o.took)
	}
	bare, cold, cached := took[0], took[1], took[2]
	return []row{
		timeRatio("`pear check`, base cached, against a bare run of a 5 s suite", cached, bare, 1.3),
		timeRatio("`pear check`, cold, against the same", cold, bare, 2.5),
	}, nil
}
