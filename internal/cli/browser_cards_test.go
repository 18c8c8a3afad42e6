package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"pear/internal/toolchain"
)

// holds waits until a column has some stories, in their order.
func (b browser) holds(column, stories string) {
	b.t.Helper()
	b.await(`!document.querySelector("[aria-busy]") && [...document.querySelectorAll("%s > .story")].map(card => card.dataset.story).join(" ") == %q`, column, stories)
}

// drag takes a card with the mouse, and lets it go over an element, at a share of its height.
func (b browser) drag(story int, over string, share float64) {
	b.t.Helper()
	point := func(selector string, share float64) []float64 {
		return evaluate[[]float64](b, `(box => [box.x + box.width / 2, box.y + box.height * %f])(document.querySelector(%q).getBoundingClientRect())`, share, selector)
	}
	from, to := point(fmt.Sprint("#story-", story), 0.5), point(over, share)
	b.check(chromedp.Do(b.tab, chromedp.MouseEvent("mousePressed", from[0], from[1], chromedp.ButtonLeft, chromedp.ClickCount(1))))
	for _, at := range [][]float64{{from[0] + 10, from[1] + 10}, {to[0] - 2, to[1]}, to, to} {
		b.check(chromedp.Do(b.tab, chromedp.MouseEvent("mouseMoved", at[0], at[1], chromedp.ButtonLeft)))
	}
	b.await(`!document.querySelector(".drop-marker").hidden`)
	b.check(chromedp.Do(b.tab, chromedp.MouseEvent("mouseReleased", to[0], to[1], chromedp.ButtonLeft, chromedp.ClickCount(1))))
}

func TestBrowserOrdersAndMovesCardsSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	b := browse(serveCalc(t))
	for _, title := range []string{"Add One", "Add Two", "Add Three"} {
		b.pear("id", "story", "add", title)
	}
	b.pear("id", "story", "add", "Add `four`", "-d", "It is **wanted**.")
	b.see("#story-4 h3 code", "four")
	b.see("#story-4 strong", "wanted")

	// The focus follows a card, so that keys can be pressed one after another.
	b.press("#story-1", kb.ArrowDown)
	b.holds("#backlog", "2 1 3 4")
	for _, next := range []struct{ key, column, order string }{
		{kb.ArrowDown, "#backlog", "2 3 1 4"}, {kb.ArrowUp, "#backlog", "2 1 3 4"}, {kb.ArrowRight, "#todo", "1"},
	} {
		b.await(`document.activeElement.id == "story-1"`)
		b.check(chromedp.Do(b.tab, chromedp.KeyEvent(next.key)))
		b.holds(next.column, next.order)
	}
	b.await(`document.activeElement.matches("#todo #story-1")`)

	b.drag(4, "#story-2", 0.2)
	b.holds("#backlog", "4 2 3")
	b.drag(3, "#story-1", 0.2)
	b.holds("#todo", "3 1")
	b.drag(2, "#todo", 0.98)
	b.holds("#todo", "3 1 2")
	b.press("#story-3", kb.ArrowLeft)
	b.holds("#backlog", "4 3")
	if got := b.pear("[title,stories.#.id]", "sprint", "show"); got != `["Add One; Add Two",[1,2]]` {
		t.Errorf("the sprint is %s", got)
	}

	// A gate leaves the cards on the screen, and a running card says what is being done.
	work := filepath.Dir(b.dir)
	b.check(os.WriteFile(filepath.Join(work, "implementer.sh"), []byte(`until [ -e "$WORK/go" ]; do sleep 0.1; done; honest`), 0o644))
	b.check(chromedp.Do(b.tab, chromedp.EmulateViewport(1280, 720)))
	b.press("#story-1 [value=work]", kb.Enter)
	b.choose("Start on this story?", "approve", "")
	b.see(".gate > h2", "These tests fail")
	b.await(`(scrollTo(0, 0), ["#story-1", "#story-4", ".gate > h2"].every(s => document.querySelector(s).getBoundingClientRect().bottom < innerHeight))`)
	b.pear("id", "story", "edit", "2", "-d", "Another story's words leave the gate open.")
	b.see("#story-2", "Another story's words")
	b.choose("These tests fail", "approve", "")
	b.await(`/Implementer\s+\d+s/.test(document.querySelector("#story-1 .working")?.innerText)`)
	b.check(os.WriteFile(filepath.Join(work, "go"), nil, 0o644))
	b.choose("Complete the story?", "approve", "")
	b.press(`#done #story-1 [href$="#story-changes"]`, kb.Enter)
	b.see("#story-changes", "func One() int { return 1 }")
}
