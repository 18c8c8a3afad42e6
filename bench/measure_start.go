package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"pear/internal/store"
	"pear/internal/text"
)

const (
	storedRuns = 1000
	starts     = 101
)

// startUp takes the commands in turns, so that a slow moment slows them all alike.
func (l *lab) startUp(ctx context.Context) ([]row, error) {
	p, err := l.newProject(ctx, plainText(), 1, nil)
	if err != nil {
		return nil, err
	}
	if err := storeRuns(ctx, p.dir); err != nil {
		return nil, err
	}
	if listed, err := p.run(ctx, l.pear, "status"); err != nil || !strings.Contains(listed.output, fmt.Sprint("Plan ", storedRuns)) {
		return nil, errors.Join(err, fmt.Errorf("pear status does not list the stored runs:\n%s", listed.output))
	}
	commands := [][]string{{l.pear, "--version"}, {l.pear, "status"}}
	took := make([][]time.Duration, len(commands))
	for range starts {
		for i, command := range commands {
			o, err := p.run(ctx, command[0], command[1:]...)
			if err != nil {
				return nil, err
			}
			took[i] = append(took[i], o.took)
		}
	}
	return []row{
		{measure: "`pear --version`", result: median(took[0]).Seconds() * 1000, unit: milliseconds},
		{measure: "`pear status` with 1,000 runs", result: median(took[1]).Seconds() * 1000, unit: milliseconds},
	}, nil
}

// storeRuns puts finished runs in a repository's store, each with a checkpoint of a usual size.
func storeRuns(ctx context.Context, root string) error {
	s, err := store.Open(ctx, filepath.Join(root, ".git", "pear"), text.Redactor{})
	if err != nil {
		return err
	}
	checkpoint := store.Checkpoint{State: `"` + strings.Repeat("x", 4<<10) + `"`, Engine: "{}"}
	for n := 1; n <= storedRuns && err == nil; n++ {
		run := store.Run{ID: fmt.Sprintf("%04d", n), Workflow: "build", Title: fmt.Sprint("Plan ", n), Root: root, Status: store.Done}
		err = errors.Join(s.Create(ctx, run, checkpoint), s.Update(ctx, run))
	}
	return errors.Join(err, s.Close())
}
