package cli_test

import (
	"bufio"
	"bytes"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"pear/internal/demo"
	"pear/internal/toolchain"
)

var (
	kills    = flag.Int("kills", 8, "the least number of kills for each workflow in TestKilledAtRandom")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of TestKilledAtRandom")
)

// TestKilledAtRandomSlow runs each demo once in peace, and then again and again with
// kill -9 at random moments, resuming each time. Every round must end as the first did.
func TestKilledAtRandomSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	for name, w := range map[string]struct{ demo, flags string }{
		"new": {"new", ""}, "build": {"build", ""}, "jobs": {"build", "--jobs 3"}, "spiral": {"spiral", ""}, "sprint": {"sprint", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := newRound(t, w.demo, nil).play(w.flags)
			dice := rand.New(rand.NewPCG(*killSeed, 0))
			total := 0
			for total < *kills && !t.Failed() {
				r := newRound(t, w.demo, dice)
				if diff := cmp.Diff(want, r.play(w.flags)); diff != "" {
					t.Errorf("after %d kills (-want +got):\n%s\n%s", r.kills, diff, r.output.String())
				}
				total += r.kills
			}
			t.Logf("%d kills", total)
		})
	}
}

// round is one go at a demo, in a tree that also holds the user's own work.
type round struct {
	*testing.T
	script *demo.Script
	dir    string
	env    []string
	dice   *rand.Rand // nil leaves Pear in peace
	kills  int
	output bytes.Buffer
}

func newRound(t *testing.T, name string, dice *rand.Rand) *round {
	script, dir, err := demo.SetUp(t.Context(), name, t.TempDir(), false)
	if err != nil {
		t.Fatal(err)
	}
	r := &round{T: t, script: script, dir: dir, dice: dice}
	r.env = append(toolchain.Environ(t), "TMPDIR="+t.TempDir(), "ROUND="+dir, "PEAR_AGENT_COMMAND=pear scripted-agent "+name+" --pace 2ms")
	r.sh(`mkdir -p .git/info; echo .env >> .git/info/exclude; echo secret > .env; echo a > staged.txt; git add staged.txt; echo b >> staged.txt; echo c > untracked.txt`)
	return r
}

func (r *round) sh(line string) string {
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// ending is all that must not depend on kills.
type ending struct {
	Commits, Answers, Strays      []string
	Status, Files, Own, Worktrees string
}

func (r *round) play(flags string) (e ending) {
	for _, command := range r.script.Commands {
		if help, _ := exec.Command("pear", append(slices.Clone(command), "--help")...).Output(); bytes.Contains(help, []byte("--yes")) {
			r.finish(slices.Concat(command, strings.Fields(flags), []string{"--yes"}))
		} else {
			r.run(command, -1)
		}
	}
	e.Commits = slices.Sorted(strings.Lines(r.sh("git log --format=%s")))
	e.Status, e.Own = r.sh("git status --porcelain"), r.sh("cat .env staged.txt untracked.txt; git show :staged.txt")
	e.Files, e.Worktrees = r.sh("git ls-files; git ls-files -s '*.go'"), r.sh("git worktree list | wc -l")
	for _, run := range gjson.Get(r.sh("pear status --json"), "runs.#.run").Array() {
		e.Answers = append(e.Answers, gjson.Get(r.sh("pear log --json "+run.String()), "gates.#.answer.choice|@ugly").Raw)
	}
	_ = filepath.WalkDir(filepath.Join(r.dir, ".git"), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") && !strings.Contains(path, "/.git/pear/") {
			e.Strays = append(e.Strays, path)
		}
		return nil
	})
	environs, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environs {
		if environ, _ := os.ReadFile(path); bytes.Contains(environ, []byte("ROUND="+r.dir+"\x00")) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			e.Strays = append(e.Strays, string(command))
		}
	}
	return e
}

// finish runs a command, and resumes it after each kill until it is done.
func (r *round) finish(command []string) {
	before := r.sh("pear status --json")
	for again := 0; ; again++ {
		lines := -1
		if r.dice != nil {
			// A resumed phase or job starts over, so the kills must thin out for it to end within the step limit.
			lines = r.dice.IntN(25 + again*again)
		}
		if !r.run(command, lines) {
			return
		}
		r.kills++
		if status := r.sh("pear status --json"); status != before { // It had begun.
			command = []string{"resume", gjson.Get(status, "runs.0.run").String()}
		}
	}
}

// run kills Pear a moment after it has printed some lines. Counting lines aims
// at the changes of state, where a clock would mostly hit test runs.
func (r *round) run(args []string, lines int) (killed bool) {
	cmd := exec.Command("pear", args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	pipe, _ := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		r.Fatal(err)
	}
	r.output.WriteString("$ pear " + strings.Join(args, " ") + "\n")
	for printed := bufio.NewScanner(pipe); ; lines-- {
		if lines == 0 {
			defer time.AfterFunc(time.Duration(r.dice.Float64()*r.dice.Float64()*float64(200*time.Millisecond)), func() { _ = cmd.Process.Kill() }).Stop()
		}
		if !printed.Scan() {
			break
		}
		r.output.WriteString(printed.Text() + "\n")
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() > 0 {
		r.Fatalf("%v\n%s", err, r.output.String())
	}
	return !cmd.ProcessState.Success()
}
