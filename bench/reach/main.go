// Reach measures the selection of tests on a real project. It edits the project
// and checks out its commits, so give it a clone. docs/performance.md has the method.
//
//	go run ./bench/reach --pear PATH --in DIR --bare COMMAND [--peer COMMAND] [--turns N] [--commits N]
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// project is the clone, with the commands to compare in it.
type project struct {
	pear, dir, bare, peer, under string
	random                       *rand.Rand
}

func main() {
	p := project{random: rand.New(rand.NewPCG(1, 2))} // The same edits each time.
	pflag.StringVar(&p.pear, "pear", "", "the absolute `PATH` of the pear to measure")
	pflag.StringVar(&p.dir, "in", "", "the clone's `DIR`, with its packages installed")
	pflag.StringVar(&p.bare, "bare", "", "the `COMMAND` that runs the whole suite, and fails if a test does")
	pflag.StringVar(&p.peer, "peer", "", "the `COMMAND` of another tool that selects tests; $FILE is the edited file")
	pflag.StringVar(&p.under, "under", ".", "edit only the code in this `FOLDER`")
	turns := pflag.Int("turns", 0, "time the hook over `N` turns that each edit one function")
	commits := pflag.Int("commits", 0, "plant a fault in each of the last `N` commits that edit code")
	pflag.Parse()
	if p.pear == "" || p.dir == "" || p.bare == "" {
		fmt.Fprintln(os.Stderr, "reach needs --pear, --in and --bare.")
		pflag.PrintDefaults()
		os.Exit(2)
	}
	if err := p.measure(context.Background(), *turns, *commits); err != nil {
		fmt.Fprintln(os.Stderr, "reach:", err)
		os.Exit(1)
	}
}

func (p project) measure(ctx context.Context, turns, commits int) error {
	if status, err := p.git(ctx, "status", "--porcelain"); err != nil || status != "" {
		return errors.Join(err, errors.New(p.dir+" must be a clone with nothing uncommitted"))
	}
	whole := p.shell(ctx, p.bare, "")
	if whole.failed {
		return fmt.Errorf("the bare suite fails:\n%s", whole.output)
	}
	fmt.Println("the bare suite:", whole.cost)
	if turns > 0 {
		if err := p.timeTurns(ctx, turns); err != nil {
			return err
		}
	}
	if commits > 0 {
		return p.plantFaults(ctx, commits, whole.cost)
	}
	return nil
}

// cost has the time on the clock, and that of the processor, which a busy machine changes less.
type cost struct{ clock, processor time.Duration }

func (c cost) String() string {
	return fmt.Sprintf("%.1f s (%.1f s of CPU)", c.clock.Seconds(), c.processor.Seconds())
}

func (c cost) plus(other cost) cost {
	return cost{c.clock + other.clock, c.processor + other.processor}
}

func (c cost) against(other cost) string {
	return fmt.Sprintf("%.2f× (%.2f× in CPU)", c.clock.Seconds()/other.clock.Seconds(), c.processor.Seconds()/other.processor.Seconds())
}

func median(costs []cost) cost {
	var clocks, processors []time.Duration
	for _, each := range costs {
		clocks, processors = append(clocks, each.clock), append(processors, each.processor)
	}
	slices.Sort(clocks)
	slices.Sort(processors)
	return cost{clocks[len(costs)/2], processors[len(costs)/2]}
}

// outcome is what a program printed and what it cost.
type outcome struct {
	cost
	output, progress string
	failed           bool
}

func (p project) run(command *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	command.Dir, command.Stdout, command.Stderr = p.dir, &stdout, &stderr
	began := time.Now()
	err := command.Run()
	o := outcome{cost: cost{clock: time.Since(began)}, output: stdout.String(), progress: stderr.String(), failed: err != nil}
	if state := command.ProcessState; state != nil {
		o.processor = state.UserTime() + state.SystemTime()
	}
	return o
}

func (p project) shell(ctx context.Context, line, file string) outcome {
	command := exec.CommandContext(ctx, "sh", "-c", line)
	command.Env = append(os.Environ(), "FILE="+file)
	return p.run(command)
}

func (p project) git(ctx context.Context, args ...string) (string, error) {
	o := p.run(exec.CommandContext(ctx, "git", args...))
	if o.failed {
		return "", fmt.Errorf("git %s: %s", args[0], o.progress)
	}
	return strings.TrimSpace(o.output), nil
}
