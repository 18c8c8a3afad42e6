package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// manyFiles is 50,000 small files in 1,000 folders.
func manyFiles() files {
	all := files{}
	for n := range 50_000 {
		all[fmt.Sprintf("lib/%d/%d/%d.txt", n/1000, n/50%20, n)] = fmt.Sprintln(n)
	}
	return all
}

// manyPackages is an ignored node_modules of 500 MB, in 25,000 files.
func manyPackages() files {
	all, contents := files{".gitignore": "node_modules/\n"}, strings.Repeat("x", 20_000)
	for n := range 25_000 {
		all[fmt.Sprintf("node_modules/package-%d/lib/%d.js", n/25, n)] = contents
	}
	return all
}

// checkouts times `pear plan` up to its first step, which runs no test, so that nearly all is making the checkout.
func (l *lab) checkouts(ctx context.Context) (rows []row, _ error) {
	for _, size := range []struct {
		name  string
		extra func() files
	}{{"50,000 files", manyFiles}, {"500 MB of packages", manyPackages}} {
		p, err := l.newProject(ctx, plainText(), 1, size.extra())
		if err != nil {
			return rows, err
		}
		var took [2]time.Duration
		for i := range took {
			// The agent notes that it was started, and stops the run as one that cannot be found would.
			planned, err := p.with(`PEAR_AGENT_COMMAND=true > "$CALLS/started"; exit 127`).
				script(ctx, fmt.Sprintf(`%s plan Anything --yes -o NEW.md || [ $? = 4 ]; [ -e "$CALLS/started" ]`, p.pear))
			if took[i] = planned.took; err != nil {
				return rows, err
			}
		}
		rows = append(rows, row{measure: "Making a run's checkout, " + size.name, result: took[0].Seconds(), unit: seconds, detail: "and " + brief(took[1]) + " for the next run"})
	}
	return rows, nil
}
