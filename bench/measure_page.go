package main

import (
	"bufio"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"
)

const (
	pageFiles     = 200
	pageFunctions = 20 // in each file; the run changes every fifth
	pageOpenings  = 5
)

// wideAgent makes the usual task's change, and another in every file of lib.
const wideAgent = `agent && if [ "$PEAR_ROLE" = implementer ]; then sed -i '/^func Sum[0-9]*[05](/,/^}/s/total += price/total += price * quantity/' lib/*.go; fi`

// runPage opens the tabs of a run that changed many files, each time on a board that has just started.
func (l *lab) runPage(ctx context.Context) ([]row, error) {
	browser, err := program("chromium")
	if err != nil {
		return nil, err
	}
	p, run, err := l.wideRun(ctx)
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer closeBrowser()
	tab, closeTab := chromedp.NewContext(allocator)
	defer closeTab()

	var rows []row
	for _, page := range []struct{ name, path, holds string }{
		{"its overview", "", `document.querySelector("#part-proof") !== null`},
		{"its files", "files", fmt.Sprintf(`document.querySelectorAll(".file table").length >= %d`, pageFiles)},
	} {
		took := make([]time.Duration, pageOpenings)
		for i := range took {
			if took[i], err = p.open(tab, "runs/"+run+"/"+page.path, page.holds); err != nil {
				return rows, err
			}
		}
		rows = append(rows, row{measure: "Opening a run of 200 files in Chromium: " + page.name, result: median(took).Seconds() * 1000, target: 1000, unit: milliseconds})
	}
	return rows, nil
}

func (l *lab) wideRun(ctx context.Context) (p project, run string, err error) {
	extra := files{"wide.sh": wideAgent, ".pear/config.toml": strings.Replace(plainText().files[".pear/config.toml"], `"agent"`, `"sh wide.sh"`, 1)}
	for n := range pageFiles {
		source := "package lib\n"
		for k := range pageFunctions {
			const function = "\n// Sum%[1]d adds up an order.\nfunc Sum%[1]d(prices []int, quantity int) (total int) {\n\tfor _, price := range prices {\n\t\ttotal += price\n\t}\n\treturn total\n}\n"
			source += fmt.Sprintf(function, n*pageFunctions+k)
		}
		extra[fmt.Sprintf("lib/sums%d.go", n)] = source
	}
	if p, err = l.newProject(ctx, plainText(), 1, extra); err != nil {
		return p, "", err
	}
	if _, err := p.build(ctx); err != nil {
		return p, "", err
	}
	status, err := p.run(ctx, p.pear, "status", "--json")
	return p, gjson.Get(status.output, "runs.0.run").String(), err
}

// open starts the board, and times one of its pages from the request until it is drawn.
func (p project) open(tab context.Context, path, holds string) (time.Duration, error) {
	board := exec.CommandContext(tab, p.pear, "serve")
	board.Dir, board.Env = p.dir, p.env
	stdout, err := board.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := board.Start(); err != nil {
		return 0, err
	}
	defer func() {
		_ = board.Process.Signal(os.Interrupt)
		_ = board.Wait() // It was interrupted.
	}()
	line, _ := bufio.NewReader(stdout).ReadString('\n') // An empty address fails below.
	address, err := url.Parse(strings.TrimSpace(line))
	if err != nil {
		return 0, err
	}
	if err := chromedp.Do(tab, chromedp.Navigate("about:blank")); err != nil {
		return 0, err
	}
	began := time.Now()
	if err := chromedp.Do(tab, chromedp.Navigate(address.JoinPath(strings.TrimSuffix(path, "/")).String())); err != nil {
		return 0, err
	}
	// Asking for the height has the browser lay the page out.
	whole, err := chromedp.Run(tab, chromedp.Evaluate[bool]("document.body.offsetHeight > 0 && "+holds))
	if err == nil && !whole {
		err = fmt.Errorf("the page %s lacks the run's work", path)
	}
	return time.Since(began), err
}
