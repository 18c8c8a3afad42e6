package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"pear/internal/toolchain"
)

// browseWith opens the board on a project with an agent that is a shell script. That keeps each role's last prompt in $notes.
func browseWith(t *testing.T, script string) (b browser, notes string) {
	notes = t.TempDir()
	agent := filepath.Join(notes, "agent.sh")
	if err := os.WriteFile(agent, []byte("notes="+notes+"\ncat > $notes/$PEAR_ROLE\n"+script), 0o644); err != nil {
		t.Fatal(err)
	}
	return browse(serve(t, "sprint", "sh "+agent)), notes
}

// doubler adds Double with a function that no test runs, and then makes it refuse negative numbers.
const doubler = `
check() { printf 'package cart\n\nimport "testing"\n\nfunc Test%s(t *testing.T) {\n\tif got := Double(%s); got != %s {\n\t\tt.Errorf("Double gave %%d", got)\n\t}\n}\n' "$@" > cart/$1_test.go; }
case "$PEAR_ROLE $PEAR_TASK" in
"test-author Add"*)
	check Double 4 8
	printf 'package cart\n\nfunc Double(n int) int { return 0 }\n' > cart/double.go
	echo 'COVERS 1: TestDouble';;
"implementer Add"*) printf 'package cart\n\nfunc Double(n int) int {\n\treturn n * 2\n}\n\nfunc Spare() int {\n\treturn 1\n}\n' > cart/double.go;;
test-author*) check Negative -1 0; echo 'COVERS 1: TestNegative';;
implementer*) sed -i.bak 's/n \* 2/max(n, 0) * 2/' cart/double.go; rm cart/double.go.bak;;
esac
`

func TestBrowserSendsACommentAsAFollowUpSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	b, notes := browseWith(t, doubler)
	b.start("do", "Add Double")
	b.see("h1", "Done, verified")
	b.see("#where", "1 commit on main")
	first := evaluate[string](b, "location.pathname")
	b.press("#proof-1 summary", kb.Enter)
	b.see("#proof-1 .lines", "if got := Double(4); got != 8")
	b.see("#proof-1 .failure", "Double gave 0")

	b.press(`.tabs [href*="/files"]`, kb.Enter)
	const file = `[data-path="cart/double.go"] `
	b.see(file+".untested", "func Spare")
	b.see(file+".remark", "no test runs Spare")
	b.see(file+".k", "func")

	b.click(file+"tr:nth-child(4) td", 1)
	b.press(file+"textarea", "Give 0 for a negative number"+kb.Tab+kb.Enter)
	b.see("#tray", "Send 1 comment as")
	b.press(file+"table", kb.ArrowDown+kb.Enter)
	b.press(file+"textarea", "Never mind"+kb.Tab+kb.Enter)
	b.see("#tray", "Send 2 comments as")
	b.check(chromedp.Do(b.tab, chromedp.Reload()))
	b.press("#comment-2 button", kb.Enter)
	b.see("#tray", "Send 1 comment as")

	b.press("#follow-up button", kb.Enter)
	b.see("h1", "Give 0 for a negative number Done, verified")
	prompt, err := os.ReadFile(filepath.Join(notes, "implementer"))
	b.check(err)
	for _, words := range []string{"`cart/double.go`, at line 4: Give 0 for a negative number", "`return n * 2`", "Add Double"} {
		if !strings.Contains(string(prompt), words) {
			t.Errorf("the follow-up's prompt lacks %q:\n%s", words, prompt)
		}
	}
	if strings.Contains(string(prompt), "Never mind") {
		t.Error("a comment that was removed was sent")
	}
	b.press(`.tabs [href*="/files"]`, kb.Enter)
	b.see(file+".add mark", "max(")

	b.check(chromedp.Do(b.tab, chromedp.Navigate(b.address.JoinPath(first, "files").String())))
	b.see("#comment-1", "Sent as run")
	b.await(`!document.querySelector("#follow-up")`)
}

// feeTaker raises a fee by 25 cents, and what an existing test expects with it. Once refused, it gives up.
const feeTaker = `
fee=25 && grep -q '+ 25' cart/cart.go && fee=50
case $PEAR_ROLE in
test-author)
	if grep -q 'Too dear' $notes/test-author; then echo 'QUESTION: What may it cost?'; exit; fi
	sed -i.bak "s/$((1225 + fee))/$((1250 + fee))/g" cart/cart_test.go; rm cart/cart_test.go.bak;;
implementer) printf 'package cart\n\nfunc Subtotal(prices []int) (sum int) {\n\tfor _, price := range prices {\n\t\tsum += price\n\t}\n\treturn sum + %s\n}\n' $fee > cart/cart.go;;
esac
`

func TestBrowserApprovesAChangedTestAndRefusesTheNextSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	b, _ := browseWith(t, feeTaker)
	b.start("do", "Charge a handling fee")
	b.see(".gate .del mark", "1250")
	b.see(".gate .add mark", "1275")
	b.await(`new Set([...document.querySelectorAll(".ruling button")].map((e) => e.offsetWidth + " " + e.offsetHeight)).size == 1`)
	b.press(`.ruling a`, kb.Enter)
	b.see("#waiting", "return sum + 25")
	b.press(`#next a`, kb.Enter)
	b.press(".ruling [data-choice=unlock] button", kb.Enter)
	b.see("h1", "Done, verified")
	b.see("#changed-tests", "approved by a person")

	b.start("do", "Raise the fee")
	b.see(".gate .add mark", "1300")
	b.press(".ruling [data-choice=refuse] input", "Too dear"+kb.Enter)
	b.see(".gate > h2", "What may it cost?")
	if committed, _ := b.command("git", "show", "HEAD:cart/cart_test.go").Output(); !strings.Contains(string(committed), "1275") {
		t.Errorf("the commit has:\n%s", committed)
	}
}
