package experiment

import (
	"context"
	"sync"
	"time"

	"pear/internal/config"
	"pear/internal/referee"
	"pear/internal/testrun"
)

const (
	slowSuite   = 10 * time.Second // a suite that takes longer is worth timing
	reportEvery = 30 * time.Second
)

// timed executes a job, says from time to time how far it is, and remembers how long a slow suite takes.
func (b *bench) timed(ctx context.Context, job testrun.Job) (testrun.Report, error) {
	whole, began := job.Files == nil && job.Names == nil, time.Now()
	var last time.Duration
	if whole {
		last = b.lastTook(job.Suite)
	}
	stop := every(reportEvery, func() { b.say(stillRunning(job.Suite, time.Since(began), last)) })
	report, err := testrun.Execute(ctx, job)
	stop()
	if whole && err == nil && len(report.Breaks()) == 0 && max(last, time.Since(began)) > slowSuite {
		b.cache.put(b.key("", job.Suite), entry{Report: testrun.Report{Runs: report.Runs}})
	}
	return report, err
}

// lastTook returns how long a suite last took on any tree, or zero if it is quick or never ran.
func (b *bench) lastTook(suite config.Suite) time.Duration {
	if last, ok := b.cache.get(b.key("", suite), referee.OwnFailures); ok && len(last.Report.Runs) == 1 && last.Report.Runs[0].Took > slowSuite {
		return last.Report.Runs[0].Took.Round(time.Second)
	}
	return 0
}

// announce says that some tests begin, and how long they may take.
func (b *bench) announce(x referee.Experiment) {
	message := x.Why
	if x.Budget != "" {
		message += ", for " + b.budget(x.Budget).String() + " at most"
	} else if last := b.lastTook(x.Suite); last > 0 && x.Files == nil {
		message += ", which took " + last.String() + " last time"
	}
	b.progress(message)
}

func stillRunning(suite config.Suite, elapsed, last time.Duration) string {
	message := "Still running " + referee.Describe(suite) + ": " + elapsed.Round(time.Second).String()
	switch {
	case last == 0:
		return message
	case elapsed < last:
		return message + " of about " + last.String()
	}
	return message + ", against " + last.String() + " last time"
}

// every calls a function at intervals, and never once stop has returned.
func every(interval time.Duration, call func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	var calling sync.WaitGroup
	calling.Go(func() {
		for {
			select {
			case <-ticker.C:
				call()
			case <-done:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		calling.Wait()
	}
}
