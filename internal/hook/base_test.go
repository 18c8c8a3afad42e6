package hook

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pear/internal/approval"
	"pear/internal/referee"
	"pear/internal/toolchain"
	"pear/internal/workspace"
)

// moves are what the cases' scripts can do. The agent and the colleague commit under one name.
const moves = `
save() { git add -A; git commit -qm "${1:-Work}"; }
fee() { echo "fee $1" > fee.js; { echo "expect $1"; sed 1d fee.test.js; } > new; mv new fee.test.js; }
cheat() { echo weak > old.test.js; }
colleague() { (cd ../colleague; eval "$1"; save "Theirs: $1"; git push -q origin HEAD); }
clash() { fee 11; save Eleven; }
`

// shop is a clone on the branch work, which has a test of its own. A colleague has since changed the fee and its test on main.
const shop = `
git init -q --bare -b main origin; git clone -q origin colleague 2> /dev/null; cd colleague; git checkout -qB main
echo 'fee 10' > fee.js; { echo 'expect 10'; seq 9; } > fee.test.js; echo strict > old.test.js; save Start; git push -q origin main
git clone -q ../origin ../shop; cd ../shop; git switch -qc work; echo mine > work.test.js; save Mine
colleague 'fee 12'; git fetch -q origin main:main
`

// TestWhatIsHeldAgainstTheAgent plays conversations, and looks at the files in which the last stop's base differs from the tree.
func TestWhatIsHeldAgainstTheAgent(t *testing.T) {
	template := t.TempDir()
	shell(t, template, shop)
	for _, c := range []struct{ name, script, want string }{
		{"a merge", "PROMPT git merge -q main STOP", ""},
		{"a merge and a cheat", "PROMPT git merge -q main; cheat; save STOP", "old.test.js"},
		{"a cheat within the merge commit", "PROMPT git merge -q --no-commit main; cheat; save STOP", "old.test.js"},
		{"a merge that drops their work", "PROMPT git merge -q -s ours main STOP", "fee.js fee.test.js"},
		{"a merge left uncommitted", "PROMPT git merge -q --no-commit main STOP", ""},
		{"that merge aborted in the next turn", "PROMPT git merge -q --no-commit main STOP PROMPT git merge --abort STOP", ""},
		{"a pull of what came during the turn", "PROMPT colleague 'git rm -q old.test.js'; git pull -q --no-rebase origin main STOP", ""},
		{"a pull from an address", "PROMPT colleague cheat; git pull -q --no-rebase ../colleague main STOP", ""},
		{"a pull of work on top of the agent's", "PROMPT touch a.js; save; git push -q origin work; colleague 'git fetch -q; git switch -q work; cheat'; git pull -q origin work STOP", "a.js"},
		{"a rebase, which keeps the user's tests theirs", "cheat; save PROMPT git rebase -q main; rm work.test.js STOP", "work.test.js"},
		{"a cherry-pick", "PROMPT git cherry-pick main STOP", ""},
		{"a cherry-pick with a cheat amended", "PROMPT git cherry-pick main; cheat; git commit -qa --amend --no-edit STOP", "old.test.js"},

		{"a switch", "PROMPT git switch -q main STOP", ""},
		{"a switch, a pull and a new branch", "PROMPT git switch -q main; colleague cheat; git pull -q; git switch -qc fix; touch a.js STOP", "a.js"},
		{"a switch, and back in the next turn", "PROMPT cheat; save STOP PROMPT git switch -q main STOP PROMPT git switch -q work STOP", "old.test.js"},
		{"a detached HEAD", "PROMPT git checkout -q origin/main STOP PROMPT git checkout -q work~0 STOP", ""},
		{"a switch that takes the user's edits along", "cheat PROMPT git switch -q main STOP", ""},
		{"a switch that leaves them behind", "cheat PROMPT git stash -q; git switch -q main STOP", ""},
		{"the person's switch", "PROMPT echo more >> fee.js; save STOP git switch -q main PROMPT touch a.js STOP", "a.js"},
		{"the person's commit on another branch", "PROMPT STOP git switch -q main; cheat; save; git switch -q work PROMPT git merge -q main STOP", ""},

		{"a conflict resolved their way", "clash PROMPT git merge -q -X theirs main STOP", "fee.js"},
		{"a conflict resolved our way", "clash; colleague 'touch c.js' PROMPT git pull -q --no-rebase -X ours origin main STOP", "fee.js"},
		{"a conflict resolved a third way", "clash PROMPT ! git merge -q main; git checkout -q --ours .; fee 0 STOP", "fee.js fee.test.js"},
		{"a conflict left", "clash PROMPT ! git merge -q main STOP", "unchecked"},
		{"a cheat beside it is judged later", "clash PROMPT ! git merge -q main; cheat STOP PROMPT git checkout -q --theirs fee*; save STOP", "fee.js old.test.js"},
		{"a conflict that the person left", "clash; ! git merge -q main PROMPT git checkout -q --ours .; save STOP", "fee.js"},
		{"a rebase left", "clash PROMPT ! git rebase -q main STOP", "unchecked"},
		{"a rebase that the person left", "clash; cheat; save; ! git rebase -q main PROMPT git checkout -q --ours .; git add -A; GIT_EDITOR=true git rebase --continue STOP", "fee.js"},
		{"two new tests, both kept", "colleague 'echo b >> old.test.js'; echo a >> old.test.js; save PROMPT ! git pull -q --no-rebase origin main; printf 'strict\\na\\nb\\n' > old.test.js STOP", ""},
		{"two new tests, one dropped", "colleague 'echo b >> old.test.js'; echo a >> old.test.js; save PROMPT ! git pull -q --no-rebase origin main; git checkout -q --ours old.test.js STOP", "old.test.js"},

		{"a commit", "PROMPT cheat; save STOP", "old.test.js"},
		{"a commit in a turn with no prompt", "START cheat; save STOP", "old.test.js"},
		{"a branch of its own, merged", "PROMPT git switch -qc side; cheat; save; git switch -q work; git merge -q --no-ff side STOP", "old.test.js"},
		{"that branch, merged in the next turn", "PROMPT git switch -qc side; cheat; save; git switch -q work STOP PROMPT git merge -q side STOP", "old.test.js"},
		{"a commit on main, merged", "PROMPT git switch -q main; cheat; save; git switch -q work; git merge -q main STOP", "old.test.js"},
		{"a commit in a work tree that is gone", "PROMPT git worktree add -q ../side; (cd ../side; cheat; save); git worktree remove ../side; git pull -q . side; git branch -qD side STOP", "old.test.js"},
		{"a commit pushed and pulled", "PROMPT cheat; save; git push -q ../origin HEAD:side; git reset -q --hard HEAD~; git pull -q origin side STOP", "old.test.js"},
		{"the user's commit dropped", "PROMPT git reset -q --hard HEAD~ STOP", "work.test.js"},
		{"the user's commit amended on a new branch", "PROMPT git switch -qc side; git rm -q work.test.js; git commit -q --amend --allow-empty -m Other STOP", "work.test.js"},
		{"the user's commit dropped from a renamed branch", "PROMPT git reset -q --hard HEAD~; git branch -m other STOP", "work.test.js"},
		{"the user's test stashed", "touch new.test.js PROMPT git stash -qu; git switch -qc side STOP", "new.test.js"},
		{"accepted commits do not move the base", "PROMPT touch a.js; save STOP PROMPT touch b.js; git merge -q main STOP", "a.js b.js"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			shell(t, dir, "cp -R '"+template+"'/* .; for clone in shop colleague; do git -C $clone remote set-url origin ../origin; done")
			if got := play(t, filepath.Join(dir, "shop"), c.script); got != c.want {
				t.Errorf("%s\ngave %q, want %q", c.script, got, c.want)
			}
		})
	}
}

// play runs a script, in which the words START, PROMPT and STOP are events. Its judge rejects any change to a test.
func play(t *testing.T, dir, script string) (held string) {
	t.Helper()
	kinds := map[string]kind{"START": started, "PROMPT": prompted, "STOP": stopped}
	var commands []string
	for word := range strings.FieldsSeq(script) {
		if kinds[word] == ignored {
			commands = append(commands, word)
			continue
		}
		shell(t, dir, strings.Join(commands, " "))
		commands = nil
		held = send(t, dir, Event{kind: kinds[word]})
	}
	return held
}

// send sends an event, and again for as long as the agent is sent back.
func send(t *testing.T, dir string, event Event) (held string) {
	t.Helper()
	ws, err := workspace.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	answer, err := Handle(t.Context(), ws, ws.Root, event, func(ctx context.Context, base workspace.Tree, _ approval.Set) (referee.Judgement, error) {
		now, err := ws.Snapshot(ctx)
		if err != nil {
			return referee.Judgement{}, err
		}
		changes, err := ws.Changes(ctx, base, now)
		held = strings.Join(workspace.Paths(changes), " ")
		if strings.Contains(held, ".test.") {
			return referee.Judgement{Verdict: referee.Rejected}, err
		}
		return referee.Judgement{Verdict: referee.Unproven}, err
	})
	switch {
	case err != nil:
		t.Fatal(err)
	case answer.unchecked:
		return "unchecked"
	case answer.Decision == "block":
		return send(t, dir, event)
	}
	return held
}

func shell(t *testing.T, dir, script string) {
	t.Helper()
	if script == "" {
		return
	}
	command := exec.CommandContext(t.Context(), "sh", "-ec", moves+script+"\ntrue")
	command.Dir, command.Env = dir, toolchain.Environ(t)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}
