// Bench measures Pear against its speed and memory targets, and prints a
// Markdown table. docs/performance.md gives the method of each row.
//
//	go run ./bench --pear PATH [--only NAME]
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// measure is one experiment, which gives one or more rows of the table.
type measure struct {
	name string
	take func(*lab, context.Context) ([]row, error)
}

func measures() []measure {
	return []measure{
		{"tasks", (*lab).goTasks},
		{"step", (*lab).smallStep},
		{"files", (*lab).largeStep},
		{"checkout", (*lab).checkouts},
		{"database", (*lab).warmDatabase},
		{"plan", (*lab).longPlan},
		{"start", (*lab).startUp},
		{"line", (*lab).longLine},
		{"jobs", (*lab).jobs},
		{"check", (*lab).check},
		{"packages", (*lab).checkWithPackages},
		{"slow", (*lab).slowSuite},
		{"unaffected", (*lab).unaffectedTest},
		{"page", (*lab).runPage},
		{"do", (*lab).wholeRuns},
		{"many", (*lab).manyTests},
		{"generated", (*lab).generatedFile},
	}
}

// options is what the command line asks for.
type options struct {
	pear string
	only []string
}

func main() {
	var names []string
	for _, m := range measures() {
		names = append(names, m.name)
	}
	var o options
	pflag.StringVar(&o.pear, "pear", "", "the `PATH` of the pear to measure")
	pflag.StringSliceVar(&o.only, "only", names, "take only the measures of these `NAMES`")
	pflag.Parse()

	unknown := func(name string) bool { return !slices.Contains(names, name) }
	if o.pear == "" || pflag.NArg() > 0 || slices.ContainsFunc(o.only, unknown) {
		fmt.Fprintf(os.Stderr, "bench needs --pear. --only takes %s.\n", strings.Join(names, ", "))
		pflag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run prints each row as it is known. A missed target is a result; a measure
// that cannot be taken is an error, and the others are still taken.
func run(o options) (failures error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l, err := openLab(ctx, o)
	if err != nil {
		return err
	}
	defer l.close()

	began := time.Now()
	fmt.Print(tableHead)
	for _, m := range measures() {
		if !slices.Contains(o.only, m.name) {
			continue
		}
		rows, err := m.take(l, ctx)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", m.name, err))
		}
		for _, r := range rows {
			fmt.Println(r)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	version, err := l.at(l.dir).run(ctx, l.pear, "--version")
	fmt.Printf("\n%s, on %s/%s with %d cores. The benchmark took %s.\n",
		strings.TrimSpace(version.output), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), time.Since(began).Round(time.Second))
	return cmp.Or(failures, err)
}
