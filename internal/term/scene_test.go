package term

import (
	"fmt"
	"time"

	"pear/internal/event"
)

const design = "# Cart totals\n\nA cart has **no total**, so each caller adds up `Item.Price` *by itself*, and two of them round differently. See [the spec](https://example.com/spec) &amp; List<T>.\n\n" +
	"## Scope\n\n1. Sum the items in whole cents, so that no rounding error can build up over a long order\n   - 日本語の商品名も同じ幅で正しく折り返されることを確認します。日本語の商品名も同じ幅で折り返します。\n   - ~~floats~~\n2. Apply one discount\n\n" +
	"- [x] agreed\n- [ ] built\n\n> Taxes are out of scope.\n\n" +
	"| Unit | Depends on | Why |\n| --- | --- | --- |\n| `total` | | the sum that everything else in the checkout is worked out from, in cents |\n| `discount` | total | a share of it |\n\n---\n\n" +
	"```go\n// Total sums the cart.\nfunc Total(items []Item) (cents int) {\n\tfor _, item := range items {\n\t\tcents += item.Price * 100 /* not \"1\" */\n\t}\n\n\treturn check(cents, \"a \\\" // b\")\n}\n```\n\nThat is all."

const patch = `diff --git a/cart.sql b/cart.sql
index 83db48f..bf269f4 100644
--- a/cart.sql
+++ b/cart.sql
@@ -1,3 +1,3 @@
 select 1;
--- an old comment
+select sum(price * quantity) as total from items where cart = $1 and not removed group by cart;
diff --git a/new.txt b/new.txt
new file mode 100644
--- /dev/null
+++ b/new.txt
@@ -0,0 +1 @@
+	new
`

func tasks(n, done int) []event.Item {
	items := make([]event.Item, n)
	for i := range items {
		items[i] = event.Item{Title: fmt.Sprint("Task ", i+1), Status: event.Pending}
		if i < done {
			items[i].Status = event.Done
		} else if i == done {
			items[i].Status = event.InProgress
		}
	}
	return items
}

// pieces cuts an agent's text into events of a few characters.
func pieces(lane, words string, size int) []event.Event {
	var events []event.Event
	for runes := []rune(words); len(runes) > 0; runes = runes[min(size, len(runes)):] {
		events = append(events, event.Event{Kind: event.Text, Lane: lane, Text: string(runes[:min(size, len(runes))])})
	}
	return events
}

// scene is a short run with every kind of event.
func scene() []event.Event {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.Local)
	usage := event.Usage{Input: 12000, Output: 345, CostUSD: 0.04}
	wait := event.Event{Kind: event.Wait, Text: "usage limit reached", Time: noon, Until: noon.Add(185 * time.Second)}
	events := []event.Event{
		{Kind: event.Heading, Title: "Implementation"},
		{Kind: event.Info, Text: "Using claude, paid for by your subscription."},
		{Kind: event.Warning, Text: "2 tests were failing before the run began, and the run ends done only if they pass by then"},
		{Kind: event.Progress, Items: tasks(3, 0)},
		{Kind: event.Step, Role: "implementer", Title: "Add totals", Text: "sonnet"},
		{Kind: event.Text, Text: "I will read the cart first."},
		{Kind: event.Tool, Text: "Read cart.go"},
		wait, wait,
	}
	return append(append(events, pieces("", design, 7)...),
		event.Event{Kind: event.StepEnd, Role: "implementer", Elapsed: 65 * time.Second, Usage: usage, Total: usage.Plus(usage)},
		event.Event{Kind: event.Busy, Text: "Running the tests"},
		event.Event{Kind: event.Verdict, Title: "Add totals", Ruling: &event.Ruling{Verdict: "rejected", Passed: 6, Failed: 1,
			Findings: []string{"cart_test.go:12: TestTotal was removed", "TestEmpty failed\n  Change the code.\n  | cart_test.go:20: the total of an empty cart, with no discount and no tax, is 1, want 0"}}},
		event.Event{Kind: event.Diff, Title: "Changes", Text: patch},
		event.Event{Kind: event.Verdict, Title: "Add totals", Ruling: &event.Ruling{Verdict: "verified", Passed: 8, Turned: []string{"TestTotal", "TestEmpty"}}},
		event.Event{Kind: event.Progress, Items: tasks(3, 1)},
		event.Event{Kind: event.Text, Lane: "task 2", Text: "Two lanes "},
		event.Event{Kind: event.Text, Lane: "task 3", Text: "write at once.\n"},
		event.Event{Kind: event.Text, Lane: "task 2", Text: "do not mix."},
		event.Event{Kind: event.Verdict, Lane: "task 2", Title: "Discounts", Ruling: &event.Ruling{Verdict: "red", Failed: 1, Turned: []string{"TestDiscount"}}},
		event.Event{Kind: event.Verdict, Lane: "task 3", Title: "Docs", Ruling: &event.Ruling{Verdict: "unproven"}},
		event.Event{Kind: event.Markdown, Text: "## Done\n\nThe evidence is in `TEST_EVIDENCE.md`."},
	)
}

func approval(file string) event.Gate {
	return event.Gate{Question: "Approve the design?", File: file, Choices: []event.Choice{
		{Name: "approve", Help: "go on to the interface"},
		{Name: "approve-all", Help: "and all that remain"},
		{Name: "modify", Help: "say what should change", Asks: "What should change?"},
		{Name: "edit", Help: "open it in your editor", Edit: true},
		{Name: "quit", Help: "stop; pear resume goes on"},
	}}
}

func question() event.Gate {
	return event.Gate{Question: "What do you want to build?", Choices: []event.Choice{
		{Name: "answer", Asks: "Your answer", Suggestions: []string{"A cart", "A checkout"}},
		{Name: "skip"}, {Name: "quit"},
	}}
}
