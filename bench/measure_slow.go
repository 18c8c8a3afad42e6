package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// slowSuite has each of 20 tasks work in a package of its own, whose test sleeps 2 s. Packages run one at a time.
func (l *lab) slowSuite(ctx context.Context) ([]row, error) {
	const tasks = 20
	extra, lang := files{}, golang()
	for n := 1; n <= tasks; n++ {
		extra[fmt.Sprintf("p%d/slow_test.go", n)] = "package sums\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\nfunc TestSlow(t *testing.T) { time.Sleep(2 * time.Second) }\n"
	}
	pear, err := l.build(ctx, job{language: lang, tasks: tasks, extra: extra, env: []string{"GOFLAGS=-p=1"}})
	if err != nil {
		return nil, err
	}
	bare, err := pear.script(ctx, lang.test)
	return []row{timeRatio("20 tasks in 20 packages of a 40 s suite, against one bare run of it a task", pear.took, tasks*bare.took, 0.4)}, err
}

// unaffectedTest counts the runs of a test that sleeps 11 s, in a package that no task touches.
func (l *lab) unaffectedTest(ctx context.Context) ([]row, error) {
	log := filepath.Join(l.dir, "slow-runs")
	if _, err := l.build(ctx, job{language: golang(), tasks: 4, extra: files{"slow/slow_test.go": fmt.Sprintf(countedTest, log)}}); err != nil {
		return nil, err
	}
	runs, err := slowRuns(log)
	return []row{{measure: "Runs of a slow test that no task affects, in a run of four tasks", result: float64(len(runs)), target: 4, unit: count}}, err
}
