package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// countedTest sleeps for long enough that steps run only part of the suite, and then writes the time to a file.
const countedTest = `package slow

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func TestSlow(t *testing.T) {
	time.Sleep(11 * time.Second)
	log, _ := os.OpenFile(%q, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if _, err := fmt.Fprintln(log, time.Now().UnixNano()); err != nil {
		t.Fatal(err)
	}
}
`

// slowRuns reads when each of Pear's runs of countedTest ended.
func slowRuns(log string) (ends []time.Time, err error) {
	written, err := os.ReadFile(log)
	if err != nil {
		return nil, err
	}
	for _, line := range strings.Fields(string(written))[1:] { // The project is tested once as it is made.
		var nanoseconds int64
		if _, err := fmt.Sscan(line, &nanoseconds); err != nil {
			return nil, err
		}
		ends = append(ends, time.Unix(0, nanoseconds))
	}
	return ends, nil
}

// wholeRuns counts the runs of the whole suite in one job, without a review and with one that has a finding.
func (l *lab) wholeRuns(ctx context.Context) ([]row, error) {
	plain, err := l.countRuns(ctx, "Whole-suite runs for one `pear do`, cold", "--no-review", 0)
	if err != nil {
		return nil, err
	}
	reviewed, err := l.countRuns(ctx, "The same, with a review whose finding is mended", "", 1)
	return []row{plain, reviewed}, err
}

func (l *lab) countRuns(ctx context.Context, measure, flag string, findings int) (row, error) {
	log := filepath.Join(l.dir, fmt.Sprint("whole-runs-", findings))
	p, err := l.newProject(ctx, golang(), 0, files{"slow/slow_test.go": fmt.Sprintf(countedTest, log)})
	if err != nil {
		return row{}, err
	}
	if findings > 0 {
		p.shell = p.with("CARELESS=1")
	}
	if _, err := p.with("PEAR="+l.pear).script(ctx, `"$PEAR" do 'Add 1' --yes `+flag); err != nil {
		return row{}, err
	}
	if err := p.demandCommits(ctx, "^- Mended", findings); err != nil {
		return row{}, err
	}
	ends, err := slowRuns(log)
	if err != nil {
		return row{}, err
	}
	author, err := p.firstPrompt(1)
	if err != nil {
		return row{}, err
	}
	detail := "the first **before** the author's step"
	if author.ModTime().Before(ends[0]) {
		detail = "the first beside the author's step"
	}
	return row{measure: measure, result: float64(len(ends)), target: 2, unit: count, detail: detail}, nil
}
