// Lookat prints Look at for the latest commits of some repositories, and the median of its lines.
//
//	go run ./tools/lookat -commits 10 ../one ../another
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"

	"pear/internal/report"
	"pear/internal/report/notice"
	"pear/internal/workspace"
)

func main() {
	commits := flag.Int("commits", 10, "how many commits of each repository, merges left out")
	flag.Parse()
	var lines []int
	for _, dir := range flag.Args() {
		more, err := measure(context.Background(), dir, *commits)
		if err != nil {
			log.Fatal(err)
		}
		lines = append(lines, more...)
	}
	if len(lines) == 0 {
		log.Fatal("name a repository that has commits")
	}
	slices.Sort(lines)
	median := float64(lines[(len(lines)-1)/2]+lines[len(lines)/2]) / 2
	fmt.Printf("\n%d commits; lines at the median: %g; all: %v\n", len(lines), median, lines)
}

// measure returns the lines that a screen would show for each commit.
func measure(ctx context.Context, dir string, commits int) (lines []int, err error) {
	ws, err := workspace.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer ws.Close()
	history, err := ws.Git(ctx, "log", "--min-parents=1", "--max-parents=1", "-n", strconv.Itoa(commits), "--format=%h %s")
	if err != nil {
		return nil, err
	}
	for commit := range strings.Lines(history) {
		id, _, _ := strings.Cut(commit, " ")
		notices, err := read(ctx, ws, id)
		if err != nil {
			return nil, err
		}
		lookAt, _ := report.Notices{LookAt: notices.LookAt}.Markdown(report.Screen)
		lines = append(lines, strings.Count(lookAt, "\n- "))
		both, _ := notices.Markdown(report.Screen)
		fmt.Println(strings.TrimSpace(commit) + strings.TrimRight(strings.ReplaceAll(both, "\n\n", "\n"), "\n"))
	}
	return lines, nil
}

func read(ctx context.Context, ws *workspace.Workspace, commit string) (report.Notices, error) {
	base, err := ws.Resolve(ctx, commit+"^")
	if err != nil {
		return report.Notices{}, err
	}
	head, err := ws.Resolve(ctx, commit)
	if err != nil {
		return report.Notices{}, err
	}
	return notice.Read(ctx, ws, notice.Change{Base: base, Head: head})
}
