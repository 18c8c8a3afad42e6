package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"pear/internal/toolchain"
)

// planOrWait is an agent that writes a plan of one task, and works for ever in any other role.
const planOrWait = `cat > /dev/null
[ "$PEAR_ROLE" = planner ] || exec sleep 3600
if grep -q '"tasks"' "$PEAR_SCHEMA"; then echo '{"title": "Tax", "analysis": "", "testing_strategy": "", "tasks": [{"title": "Add tax", "description": "", "criteria": []}]}'; else echo '{"questions": []}'; fi
`

// leastContrast is the lowest contrast of a badge of any tone, on any of the board's grounds, as WCAG reckons it.
const leastContrast = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d");
	const luminance = (...layers) => {
		for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const ratios = [];
	for (const colorScheme of ["light", "dark"]) for (const ground of ["page", "card", "well"]) for (const tone of ["good", "bad", "warn", "busy", "red", "plain"]) {
		const outer = document.body.appendChild(document.createElement("div"));
		Object.assign(outer.style, { colorScheme, background: "var(--" + ground + ")" });
		const badge = getComputedStyle(outer.appendChild(Object.assign(document.createElement("span"), { className: "badge " + tone })));
		const ratio = luminance(getComputedStyle(outer).backgroundColor, badge.backgroundColor) / luminance(badge.color);
		ratios.push(Math.max(ratio, 1 / ratio));
		outer.remove();
	}
	return Math.min(...ratios);
})()`

func evaluate[T any](b browser, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	b.check(err)
	return value
}

// click clicks on an element, as the nth click of a series, and reports whether that sent a form.
func (b browser) click(selector string, nth int) (sent bool) {
	b.t.Helper()
	b.await(`!document.querySelector("[aria-busy]") && document.querySelector(%q)`, selector)
	at := evaluate[[]float64](b, `{
		window.sent = false;
		document.addEventListener("submit", () => (window.sent = true), { once: true });
		const element = document.querySelector(%q);
		element.scrollIntoView();
		const box = element.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`, selector)
	b.check(chromedp.Do(b.tab, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(nth))))
	return evaluate[bool](b, "window.sent")
}

func (b browser) start(command, words string) {
	b.t.Helper()
	b.press(`nav [href^="/runs"]`, kb.Enter)
	b.see("h1", "Runs")
	b.open("#start")
	b.press("#start [value="+command+"]", " ")
	b.press("#start textarea", words+kb.Tab+kb.Enter)
	b.see(".crumbs", "pear "+command)
}

func TestBrowserLosesNoEditAndSendsNothingUnmeantSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	agent := filepath.Join(t.TempDir(), "agent.sh")
	if err := os.WriteFile(agent, []byte(planOrWait), 0o644); err != nil {
		t.Fatal(err)
	}
	b := browse(serve(t, "sprint", "sh "+agent))
	if least := evaluate[float64](b, "%s", leastContrast); least < 4.5 {
		t.Errorf("a badge has a contrast of %.2f", least)
	}
	b.start("do", "Add gift cards")
	b.click("#stop button", 1)
	if b.click("#resume button", 2) {
		t.Error("a double click on Stop resumed the run")
	}

	b.start("plan", "Sales tax")
	b.see(".gate > h2", "Approve this plan?")
	const editor, approve = ".gate [data-choice=edit] ", ".gate [data-choice=approve] button"
	plan := filepath.Join(b.dir, "PLAN.md")

	// An editor in which typing was undone follows the file, so a save keeps the change on disk.
	b.open(editor)
	b.press(editor+"textarea", "x"+kb.Backspace)
	b.check(os.WriteFile(plan, []byte("- [ ] From the disk\n"), 0o644))
	b.see(".gate", "PLAN.md has changed since the run asked")
	b.see(".gate .context", "From the disk")
	b.press(editor+"textarea", "- [ ] From the page")
	evaluate[bool](b, `(window.confirm = (question) => { window.asked = question; return false; }), true`)
	b.press(approve, kb.Enter)
	b.await(`window.asked?.includes("Discard that text?")`)
	first := evaluate[string](b, `document.querySelector(".gate").id`)
	b.press(editor+"button", kb.Enter)
	b.await(`document.querySelector(".gate") && !document.getElementById(%q)`, first)
	if saved, _ := os.ReadFile(plan); !strings.Contains(string(saved), "From the disk") || !strings.Contains(string(saved), "From the page") {
		t.Errorf("the plan is %q", saved)
	}

	// One with typing in it is refused.
	b.open(editor)
	b.press(editor+"textarea", "x")
	b.check(os.WriteFile(plan, []byte("- [ ] From the disk again\n"), 0o644))
	b.press(editor+"button", kb.Enter)
	b.see(editor+".problem", "has changed since you began")
	b.press(editor+"textarea", kb.Backspace)
	b.check(chromedp.Do(b.tab, chromedp.Reload()))

	if b.click(approve, 2) || !b.click(approve, 1) {
		t.Error("a gate took the second click of a double click, or not the first")
	}
	b.see("h1", "Done")
}
