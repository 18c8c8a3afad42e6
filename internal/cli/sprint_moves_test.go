package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/tools/txtar"

	"pear/internal/toolchain"
)

// serveCalc opens the board on testdata/project.txtar, whose tests need no compiler.
func serveCalc(t *testing.T) *served {
	work := t.TempDir()
	s := &served{t: t, dir: filepath.Join(work, "repo")}
	s.environ = append(toolchain.Environ(t), "WORK="+work, "XDG_CONFIG_HOME="+filepath.Join(work, "settings"), "PEAR_CHECKS_REVIEW=false",
		"PEAR_AGENT=command", "PEAR_AGENT_COMMAND=sh "+filepath.Join(work, "agent.sh"), "PEAR_AGENT_SANDBOX=off")
	archive, err := txtar.ParseFile("testdata/project.txtar")
	s.check(err)
	for _, file := range archive.Files {
		path := filepath.Join(work, file.Name)
		s.check(os.MkdirAll(filepath.Dir(path), 0o755))
		s.check(os.WriteFile(path, file.Data, 0o644))
	}
	s.check(s.command("sh", "-c", "git init -q -b main && git add -A && git commit -qm Base").Run())
	s.listen()
	return s
}

// wish is what a player knows of a story without asking Pear.
type wish struct {
	id, name         string
	byHand, reworded bool
}

// player makes random moves on a backlog, and holds every view to what git has.
type player struct {
	*served
	wishes []*wish
}

func TestEveryViewOfASprintAgreesWithGitSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	const seeds, moves = 4, 20
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			dice := rand.New(rand.NewPCG(seed, 31))
			p := &player{served: serveCalc(t)}
			for _, name := range []string{"One", "Two", "Three"} {
				p.wishes = append(p.wishes, &wish{id: p.pear("id", "story", "add", "Add "+name), name: name})
			}
			p.try("pear", "sprint", "create")
			all := []func(*wish) bool{p.run, p.run, p.run, p.edit, p.revert, p.revert, p.revert, p.deleteTest, p.completeByHand, p.reopen, p.close, p.undo}
			for made := 0; made < moves; {
				if all[dice.IntN(len(all))](p.wishes[dice.IntN(len(p.wishes))]) {
					made++
					p.checkViews()
				}
			}
			p.close(nil)
		})
	}
}

// try runs a command that may be refused, and reports whether it was not.
func (p *player) try(program string, args ...string) bool {
	said, err := p.command(program, args...).CombinedOutput()
	p.t.Logf("%s %s: %v\n%s", program, strings.Join(args, " "), err, said)
	return err == nil
}

func (p *player) git(args ...string) string {
	out, err := p.command("git", args...).Output()
	p.check(err)
	return strings.TrimSpace(string(out))
}

func (p *player) committed(file string) bool { return p.git("ls-tree", "HEAD", file) != "" }

func (p *player) run(w *wish) bool {
	if p.committed(w.name + ".go") {
		return false
	}
	p.reopen(w)
	if !p.try("pear", "sprint", "add", w.id) {
		p.try("pear", "sprint", "create")
	}
	if p.try("pear", "sprint", "work", w.id, "--yes") {
		w.byHand, w.reworded = false, false
	}
	return true
}

func (p *player) edit(w *wish) bool {
	w.reworded = true
	return p.try("pear", "story", "edit", w.id, "--title", "Now "+p.pear("title", "story", "show", w.id))
}

func (p *player) revert(w *wish) bool {
	if !p.committed(w.name + "_test.go") {
		return false
	}
	return p.try("git", "revert", "--no-edit", p.git("log", "-1", "--format=%H", "--", w.name+".go"))
}

func (p *player) deleteTest(w *wish) bool {
	return p.try("git", "rm", "-q", w.name+"_test.go") && p.try("git", "commit", "-qm", "Delete a test")
}

func (p *player) completeByHand(w *wish) bool {
	done := p.try("pear", "sprint", "complete", w.id)
	w.byHand = w.byHand || done
	return done
}

func (p *player) reopen(w *wish) bool {
	return !p.committed(w.name+".go") && p.try("pear", "story", "edit", w.id, "--status", "pending")
}

func (p *player) undo(*wish) bool {
	p.try("pear", "undo")
	p.try("git", "commit", "-qam", "Keep the undo") // Under later commits, it only changes the files.
	return true
}

// outcome is what git and the player's own moves say of a story that Pear calls completed.
func (p *player) outcome(w *wish) string {
	switch {
	case w.byHand:
		return "by hand"
	case !p.committed(w.name + ".go"):
		return "reverted"
	case w.reworded:
		return "changed"
	case !p.committed(w.name + "_test.go"):
		return "unproven"
	}
	return "verified"
}

func (p *player) checkViews() {
	p.t.Helper()
	listed := gjson.Parse(p.pear("stories", "story", "list"))
	document, _ := p.command("pear", "sprint", "show", "--json").Output() // There may be no sprint.
	board := p.visit("/", nil, "Backlog")
	for _, w := range p.wishes {
		story, want := listed.Get("#(id=="+w.id+")"), ""
		if story.Get("status").String() == "completed" {
			want = p.outcome(w)
		} else if p.committed(w.name + ".go") {
			p.t.Fatalf("git has the work of story %s, which is %s", w.id, story.Get("status"))
		}
		views := map[string]string{
			"story list": story.Get("outcome").String(),
			"its card":   badgeIn(board, `id="story-`+w.id+`"`, "</article>"),
			"its page":   badgeIn(p.visit("/stories/"+w.id, nil, w.name), "<h1>", "</h1>"),
		}
		if entry := gjson.GetBytes(document, "stories.#(id=="+w.id+")"); entry.Exists() {
			views["sprint show"] = entry.Get("outcome").String()
		}
		p.agree(w, want, views)
	}
}

func (p *player) agree(w *wish, want string, views map[string]string) {
	p.t.Helper()
	for view, got := range views {
		if got != want {
			p.t.Fatalf("by git, story %s is %q, but %s says %q", w.id, want, view, got)
		}
	}
}

// badgeIn returns the first outcome that a part of a page shows.
func badgeIn(page, from, to string) string {
	_, part, _ := strings.Cut(page, from)
	part, _, _ = strings.Cut(part, to)
	found := regexp.MustCompile(`>(Verified|Unproven|Changed|By hand|Reverted|Failing)<`).FindString(part)
	return strings.ToLower(strings.Trim(found, "<>"))
}

func (p *player) close(*wish) bool {
	document, err := p.command("pear", "sprint", "show", "--json").Output()
	if err != nil {
		return p.try("pear", "sprint", "create")
	}
	before := gjson.ParseBytes(document)
	if !p.try("pear", "sprint", "close", "--yes") {
		p.t.Fatal("the sprint was not closed")
	}
	past := gjson.Parse(p.pear("sprints.0", "sprint", "history"))
	page := p.visit("/sprints/"+past.Get("id").String(), nil, "At the close")
	message, evidence := p.git("log", "-1", "--format=%b"), p.git("show", "HEAD:TEST_EVIDENCE.md")
	completed, returned, _ := strings.Cut(message, "Returned to the backlog")
	verdict := "verified"
	for _, w := range p.wishes {
		entry, want := before.Get("stories.#(id=="+w.id+")"), ""
		if !entry.Exists() {
			continue
		} else if entry.Get("status").String() == "completed" {
			want = p.outcome(w)
		}
		p.agree(w, want, map[string]string{
			"History":           past.Get("stories.#(id==" + w.id + ").outcome").String(),
			"the sprint's page": badgeIn(page, `id="story-`+w.id+`"`, "</section>"),
		})
		goesBack := slices.Contains([]string{"", "reverted"}, want)
		if strings.Contains(returned, w.name) != goesBack || strings.Contains(completed, w.name) == goesBack {
			p.t.Fatalf("story %s is %q, but the commit says:\n%s", w.id, want, message)
		}
		if strings.Contains(evidence, w.name+" | completed, verified") != (want == "verified") {
			p.t.Fatalf("story %s is %q, but the evidence says:\n%s", w.id, want, evidence)
		}
		if want != "verified" {
			verdict = "unproven"
		}
	}
	if got := past.Get("closing.verdict").String(); got != verdict || !strings.Contains(evidence, "Verdict: **"+verdict) {
		p.t.Fatalf("the sprint is %s, but History says %s, and the evidence:\n%s", verdict, got, evidence)
	}
	p.try("pear", "sprint", "create")
	return true
}
