package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	shortPlanTasks = 100
	longPlanTasks  = 1000
	promptTask     = 200 // the task whose prompt is held against the first
)

// built is a project that Pear has worked on.
type built struct {
	project
	outcome
}

// job describes a build to measure.
type job struct {
	language
	tasks int
	extra files
	env   []string
	flags []string
}

func (l *lab) build(ctx context.Context, j job) (b built, err error) {
	if b.project, err = l.newProject(ctx, j.language, j.tasks, j.extra); err != nil {
		return b, err
	}
	b.shell = b.with(j.env...)
	if b.outcome, err = b.build(ctx, j.flags...); err == nil && b.peak == 0 {
		err = errors.New("cannot read Pear's memory: the benchmark needs Linux's /proc")
	}
	return b, err
}

func (l *lab) bareTime(ctx context.Context, lang language, tasks int) (time.Duration, error) {
	p, err := l.newProject(ctx, lang, tasks, nil)
	if err != nil {
		return 0, err
	}
	bare, err := p.bare(ctx)
	return bare.took, err
}

func (l *lab) goTasks(ctx context.Context) ([]row, error) {
	const tasks = 20
	pear, err := l.build(ctx, job{language: golang(), tasks: tasks})
	if err != nil {
		return nil, err
	}
	bare, err := l.bareTime(ctx, golang(), tasks)
	if err != nil {
		return nil, err
	}
	return []row{
		timeRatio("20 Go tasks, against the agent's steps and two bare test runs a task", pear.took, bare, 1.3),
		memoryRow("Peak memory, 20 Go tasks", pear.memory, 60),
	}, nil
}

func (l *lab) smallStep(ctx context.Context) ([]row, error) {
	return l.ownTime(ctx, "Pear's own time for a step, small repository", job{language: plainText(), tasks: 20}, 100)
}

func (l *lab) largeStep(ctx context.Context) ([]row, error) {
	return l.ownTime(ctx, "Pear's own time for a step, 50,000 files", job{language: plainText(), tasks: 20, extra: manyFiles()}, 1000)
}

// ownTime shares a task's time, less the agent's and the tests', between its two steps.
func (l *lab) ownTime(ctx context.Context, measure string, j job, target float64) ([]row, error) {
	pear, err := l.build(ctx, j)
	if err != nil {
		return nil, err
	}
	pace, err := pear.pace(j.tasks)
	if err != nil {
		return nil, err
	}
	bare, err := l.bareTime(ctx, j.language, j.tasks)
	if err != nil {
		return nil, err
	}
	tasks := time.Duration(j.tasks)
	own, once := (pace-bare/tasks)/2, pear.took-pace*tasks
	return []row{{measure: measure, result: own.Seconds() * 1000, target: target, unit: milliseconds, detail: "and " + brief(once) + " once a run"}}, nil
}

func (l *lab) longPlan(ctx context.Context) ([]row, error) {
	short, err := l.build(ctx, job{language: plainText(), tasks: shortPlanTasks})
	if err != nil {
		return nil, err
	}
	long, err := l.build(ctx, job{language: plainText(), tasks: longPlanTasks})
	if err != nil {
		return nil, err
	}
	shortPace, shortErr := short.pace(shortPlanTasks)
	earlyPace, earlyErr := long.pace(shortPlanTasks)
	longPace, longErr := long.pace(longPlanTasks)
	first, firstErr := long.firstPrompt(1)
	later, laterErr := long.firstPrompt(promptTask)
	if err := errors.Join(shortErr, earlyErr, longErr, firstErr, laterErr); err != nil {
		return nil, err
	}
	const plans = "a plan of 1,000 against one of 100"
	return []row{
		timeRatio("Time for a task, "+plans+": its first 100 tasks", earlyPace, shortPace, 1.2),
		timeRatio("Time for a task, "+plans+": all its tasks", longPace, shortPace, 1.2),
		{
			measure: "Peak memory, " + plans, result: long.peak / short.peak, target: 1.2, unit: times,
			detail: megabytes.of(long.peak) + " against " + megabytes.of(short.peak),
		},
		{
			measure: "Prompt of task 200, against the first", result: float64(later.Size()) / float64(first.Size()), target: 1.2, unit: times,
			detail: fmt.Sprintf("%d bytes against %d", later.Size(), first.Size()),
		},
	}, nil
}

func (l *lab) longLine(ctx context.Context) ([]row, error) {
	const loud = `package sums

import (
	"fmt"
	"strings"
	"testing"
)

func TestLoud(t *testing.T) { fmt.Println(strings.Repeat("x", 70e6)) }
`
	pear, err := l.build(ctx, job{language: golang(), tasks: 1, extra: files{"loud_test.go": loud}, env: []string{"LINE=70000000"}})
	if err != nil {
		return nil, err
	}
	return []row{memoryRow("Peak memory, output lines of 70 MB", pear.memory, 100)}, nil
}

func (l *lab) jobs(ctx context.Context) ([]row, error) {
	j := job{language: golang(), tasks: 8, env: []string{"PACE=5"}}
	serial, err := l.build(ctx, j)
	if err != nil {
		return nil, err
	}
	j.flags = []string{"--jobs", "4"}
	parallel, err := l.build(ctx, j)
	if err != nil {
		return nil, err
	}
	speedUp := timeRatio("Speed-up of `--jobs 4`, eight Go tasks at 5 s a step", serial.took, parallel.took, 3)
	speedUp.atLeast = true
	return []row{speedUp}, nil
}
