package program

import (
	"context"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
)

// linger is how long a program may live on once its step has an outcome.
const linger = 3 * time.Second

// Stream runs a program that prints one JSON event a line. After each, read
// reports whether the step has an outcome. If so, the program is soon ended, and
// how it ends does not matter; if it never has, the step has failed.
func (p Program) Stream(ctx context.Context, req agent.Request, call Call, read func(event gjson.Result) (finished bool)) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	finished := false
	ending := time.AfterFunc(linger, stop)
	ending.Stop()
	defer ending.Stop()
	lines := &Lines{Each: func(line []byte) {
		if !gjson.ValidBytes(line) {
			return
		}
		was := finished
		if finished = read(gjson.ParseBytes(line)); !finished {
			ending.Stop()
		} else if !was {
			ending.Reset(linger)
		}
	}}
	call.Stdout = lines
	err := p.Run(running, req, call)
	lines.Flush()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case finished:
		return nil
	case err != nil:
		return err
	}
	return agent.Fail(agent.Failed, "the agent ended without a result").WithHint(`If the program prints plain text, use it as name = "command".`)
}

// Strings returns the items of a list in an event.
func Strings(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.Str)
	}
	return all
}
