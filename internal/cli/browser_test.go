package cli_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/creack/pty"

	"pear/internal/toolchain"
)

// patience is how long a page may take to show something, on a machine under heavy load.
const patience = 5 * time.Minute

// browser is a tab of Chromium with the board in it.
type browser struct {
	*served
	tab context.Context
}

func browse(s *served) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(toolchain.Need(s.t, "chromium")), chromedp.WindowSize(1280, 1400), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, closeBrowser := chromedp.NewExecAllocator(context.WithoutCancel(s.t.Context()), options...)
	s.t.Cleanup(closeBrowser)
	tab, closeTab := chromedp.NewContext(allocator)
	s.t.Cleanup(closeTab)
	s.check(chromedp.Do(tab, chromedp.Navigate(s.address.String())))
	return browser{s, tab}
}

// await waits until an expression holds on the page, whichever page that is by then.
func (b browser) await(format string, args ...any) {
	b.t.Helper()
	condition := fmt.Sprintf(format, args...)
	for began := time.Now(); time.Since(began) < patience; time.Sleep(100 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.tab, chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+condition+")")); holds {
			return
		}
	}
	page, _ := chromedp.Run(b.tab, chromedp.Evaluate[string]("document.body.innerText"))
	b.t.Fatalf("the page never came to %s:\n%s", condition, page)
}

func (b browser) see(selector, words string) {
	b.t.Helper()
	b.await("[...document.querySelectorAll(%q)].some(e => e.innerText.includes(%q))", selector, words)
}

// press puts the focus on an element, and types there. The whole board is so driven by keyboard.
func (b browser) press(selector, keys string) {
	b.t.Helper()
	b.await(`!document.querySelector("[aria-busy]") && (document.querySelector(%q)?.focus(), document.activeElement.matches(%[1]q))`, selector)
	b.check(chromedp.Do(b.tab, chromedp.KeyEvent(keys)))
}

// choose answers the gate that asks a question, with a text if the choice takes one.
func (b browser) choose(question, choice, words string) {
	b.t.Helper()
	b.see(".gate > h2", question)
	in := fmt.Sprintf(".gate [data-choice=%s] ", choice)
	if words != "" {
		b.open(in)
		b.press(in+"textarea", words)
	}
	b.press(in+"button:not(.suggestion)", kb.Enter)
}

func (b browser) open(details string) {
	b.t.Helper()
	if closed, _ := chromedp.Run(b.tab, chromedp.Evaluate[bool](fmt.Sprintf("!document.querySelector(%q).open", details))); closed {
		b.press(details+" summary", kb.Enter)
		b.await(`document.activeElement.matches("input, textarea")`)
	}
}

func (b browser) addStory(title, criteria string) {
	b.t.Helper()
	b.open("#add")
	b.press("#add [name=title]", title+kb.Tab+kb.Tab+criteria+kb.Tab+kb.Enter)
	b.see("#backlog", title)
	b.await(`!document.querySelector("#add").open`)
}

func TestBrowserTakesASprintThroughClaudeSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	b := browse(serveClaude(t, "sprint", sprintModel(t)))
	b.addStory("Discount codes", "SAVE10 takes 10% off"+kb.Enter+"An unknown code is refused")
	b.addStory("Free shipping", "Shipping is free from 5000")
	plan := filepath.Join(t.TempDir(), "PLAN.md")
	b.check(os.WriteFile(plan, []byte("- [ ] Order total\n- [ ] <b>Gift</b> cards\n"), 0o644))
	b.open("#import")
	b.check(chromedp.Do(b.tab, chromedp.SetUploadFiles(chromedp.CSS("#import [name=plan]"), []string{plan})))
	b.press("#import button", kb.Enter)
	b.see("#backlog", "<b>Gift</b> cards")

	b.press("#story-3 a", kb.Enter)
	b.see("h1", "Order total")
	b.open("#edit")
	b.press("#edit [name=criteria]", "It has the discount and the shipping in it")
	b.press("#edit button", kb.Enter)
	b.see("#criteria", "It has the discount")
	b.press(".brand", kb.Enter)

	for story := 1; story <= 3; story++ {
		b.press(fmt.Sprintf("#story-%d input", story), " ")
	}
	b.press("#create [name=title]", "Checkout"+kb.Enter)
	b.press("#next-plan", kb.Enter)
	b.choose("before or after the discount", "answer", "After the discount")
	b.choose("letter case", "skip", "")
	b.see(".gate .context", "Look the code up in a table")
	b.choose("Keep this plan?", "approve", "")
	b.press("#next-approve", kb.Enter)
	b.choose("specification of story 1", "approve-all", "")

	b.press("#story-1 [value=run]", kb.Enter)
	b.see("#done #story-1", "Verified")
	b.press("#story-2 a", kb.Enter)
	b.press("#criterion-1 button", " ")
	b.see("#criterion-1", "ticked by Test")
	b.await(`document.activeElement.matches("#criterion-1 [aria-checked=true]")`)
	b.press(".brand", kb.Enter)
	b.press("#next-run", kb.Enter)
	b.press("#next-close", kb.Enter)
	b.choose("Close the sprint?", "approve", "")
	b.choose("Archive the sprint", "title", "Checkout, at last")
	b.see(".gate .context", "Checkout, at last")
	b.choose("Archive the sprint", "approve", "")
	b.choose("straight to main", "approve", "")
	b.see("#done", "3 completed earlier")
	b.await(`!document.querySelector("#sprint")`)

	b.press(`nav [href^="/sprints"]`, kb.Enter)
	b.press("#sprint-1 a", kb.Enter)
	b.see("h1", "Checkout, at last")
	b.see("#closing", "Verified")
	b.see("#conversation", "After the discount")
	b.press(`.head [href^="/runs"]`, kb.Enter)
	b.seeAgentsWork("Codes are kept in")
	if got := b.pear("stories.#.status", "story", "list"); got != `["completed","completed","completed","pending"]` {
		t.Errorf("the stories are %s", got)
	}
}

func TestBrowserAnswersATerminalsGateAndKeepsWhatIsTypedRace(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	b := browse(serve(t, "new", "pear scripted-agent new"))
	run := b.command("pear", "new", "--no-tui")
	terminal, err := pty.Start(run)
	b.check(err)
	defer terminal.Close()
	t.Cleanup(func() { _ = run.Wait() }) // The end of the test's context has interrupted it.
	screen := bufio.NewScanner(terminal)
	prints := func(words string) {
		for !strings.Contains(screen.Text(), words) {
			if !screen.Scan() {
				t.Fatalf("the terminal never printed %q", words)
			}
		}
	}

	b.press(".gate textarea", "Discount ")
	b.pear("id", "story", "add", "Gift cards")
	b.see("#backlog", "Gift cards")
	b.check(chromedp.Do(b.tab, chromedp.KeyEvent("codes"+kb.Tab+kb.Enter)))
	prints("Answered by Test: answer Discount codes")

	b.see(".gate > h2", "In which folder?")
	b.press(".gate textarea", "src/disc")
	b.pear("run", "answer", "quit")
	b.await(`document.querySelector(".gate[data-stale] textarea")?.value == "src/disc"`)
}
