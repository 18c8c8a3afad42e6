package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"pear/internal/agent/modeltest"
	"pear/internal/demo"
	"pear/internal/toolchain"
)

// serveClaude opens the board on a demo's project, with the real Claude Code as its agent and a scripted model.
func serveClaude(t *testing.T, project string, model func(modeltest.Request) modeltest.Reply) *served {
	_, environ := modeltest.Start(t, model).Agent(t, "claude")
	return serveIn(t, project, "", environ)
}

var storyToSpecify = regexp.MustCompile(`## The story to specify\s+.*`)

// sprintModel plays the sprint's demo. Its planner learns its task from the prompt's sections.
func sprintModel(t *testing.T) func(modeltest.Request) modeltest.Reply {
	script, err := demo.Load("sprint")
	if err != nil {
		t.Fatal(err)
	}
	m := &scriptedModel{scripts: []*demo.Script{script}}
	return func(req modeltest.Request) modeltest.Reply {
		switch story := storyToSpecify.FindString(req.Prompt); {
		case story != "":
			req.Prompt = "## The task\n" + strings.Join(strings.Fields(story), " ") + "\n" + req.Prompt
		case strings.Contains(req.Prompt, "## The stories to plan"):
			req.Prompt = "## The task\nPlan the sprint\n" + req.Prompt
		case strings.Contains(req.Prompt, "find what they leave open"):
			req.Prompt = "## The task\nFind ambiguities\n" + req.Prompt
		}
		return m.reply(req)
	}
}

// seeAgentsWork demands a run's cost on its page, and its agent's words and tool calls under Activity.
func (b browser) seeAgentsWork(words string) {
	b.t.Helper()
	b.see(".stats", "API calls")
	b.await(`/\$0\.\d*[1-9]/.test(document.querySelector(".stats").innerText)`)
	b.press(`.tabs [href*="/activity"]`, kb.Enter)
	b.see("#activity .is-step .prose", words)
	b.see("#activity .is-step summary", "1 tool call")
}

const (
	feeTests = `package cart

import "testing"

func TestSubtotal(t *testing.T) {
	if got := Subtotal([]int{250, 1000}); got != 1300 {
		t.Errorf("Subtotal = %d, want 1300", got)
	}
}
`
	emptyTest = "package cart\n\nimport \"testing\"\n\nfunc TestEmpty(t *testing.T) {\n\tif Subtotal(nil) != 0 {\n\t\tt.Error(\"wrong\")\n\t}\n}\n"
	feeCode   = "package cart\n\nfunc Subtotal(prices []int) (sum int) {\n\tfor _, price := range prices {\n\t\tsum += price\n\t}\n\treturn sum + 50\n}\n"
)

func TestBrowserTakesABuildThroughClaudeSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	seen := make(chan struct{})
	b := browse(serveClaude(t, "sprint", func(req modeltest.Request) modeltest.Reply {
		switch {
		case strings.Contains(req.Prompt, "You are the test author."):
			return modeltest.Reply{Text: "Both tests now expect the fee.", Files: map[string]string{
				"cart/cart_test.go": feeTests, "cart/empty_test.go": strings.Replace(emptyTest, "!= 0", "!= 50", 1),
			}}
		case req.Turn == 0:
			return modeltest.Reply{Files: map[string]string{"cart/cart.go": feeCode}}
		}
		select { // The step goes on until the page has shown its tool call.
		case <-seen:
		case <-t.Context().Done():
		}
		return modeltest.Reply{Text: "Every order pays 50 cents more."}
	}))
	b.check(os.WriteFile(filepath.Join(b.dir, "cart/empty_test.go"), []byte(emptyTest), 0o644))
	b.check(os.WriteFile(filepath.Join(b.dir, "PLAN.md"), []byte("- [ ] Charge a handling fee\n"), 0o644))
	b.check(b.command("sh", "-c", "git add --all && git commit --quiet --message Plan").Run())
	b.start("build", "PLAN.md")

	b.await(`/Implementer[^]*1 tool call/.test(document.querySelector("#latest")?.innerText)`)
	b.see("h1", "Running")
	close(seen)

	const subtotal, empty = `.gate [id$="::TestSubtotal"] `, `.gate [id$="::TestEmpty"] `
	b.see(subtotal+".del", "got != 1250")
	b.see(subtotal+".add", "got != 1300")
	b.see(empty+".add", "!= 50")
	b.press(subtotal+"button", kb.Enter)
	b.see(".gate > h2", "a person must approve: cart/empty_test.go::TestEmpty")
	b.await("!document.querySelector(%q)", subtotal)
	b.press(".gate [data-choice=unlock] button", kb.Enter)

	b.see("#proof-1", "Verified")
	b.see("#changed-tests .del", "got != 1250")
	b.see("#changed-tests .add", "!= 50")
	b.seeAgentsWork("Every order pays 50 cents more.")
}
