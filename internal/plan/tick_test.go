package plan_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pear/internal/fault"
	"pear/internal/plan"
)

// tickAll ticks every task in turn, and checks that each tick finishes that task alone, once.
func tickAll(t *testing.T, name string, data []byte) []byte {
	t.Helper()
	first := parse(t, name, string(data))
	done := states(first)
	for _, task := range first.Tasks {
		ticked, err := parse(t, name, string(data)).Tick(task.ID)
		if err != nil {
			t.Fatal(err)
		}
		done[task.ID], data = true, ticked
		if after := states(parse(t, name, string(data))); !maps.Equal(after, done) {
			t.Fatalf("after ticking %s:\n%s\nreads as %+v", task.ID, data, after)
		}
		if again, err := parse(t, name, string(data)).Tick(task.ID); err != nil || !bytes.Equal(again, data) {
			t.Fatalf("ticking %s again gave %q, %v", task.ID, again, err)
		}
	}
	return data
}

func TestTickingTheSamples(t *testing.T) {
	for name, want := range samples(t) {
		if want.Error == "" {
			tickAll(t, name, sample(t, name))
		}
	}
}

func TestUntickingTheSamples(t *testing.T) {
	for name, want := range samples(t) {
		if want.Error != "" {
			continue
		}
		data := tickAll(t, name, sample(t, name))
		done := states(parse(t, name, string(data)))
		for _, task := range parse(t, name, string(sample(t, name))).Tasks {
			if task.Done {
				continue
			}
			var err error
			if data, err = parse(t, name, string(data)).Untick(task.ID); err != nil {
				t.Fatal(err)
			}
			done[task.ID] = false
			if after := states(parse(t, name, string(data))); !maps.Equal(after, done) {
				t.Fatalf("%s: after unticking %s, it reads as %+v", name, task.ID, after)
			}
		}
	}
}

func TestUntickChangesOnlyTheMark(t *testing.T) {
	for _, c := range []struct{ name, before, want string }{
		{"plan", "- [X] A\n  - [x] a\n  - [x]* b\n- [x] B", "- [ ] A\n  - [ ] a\n  - [x]* b\n- [x] B"},
		{"plan", "# Task 1\n**Status:** DONE (Monday)\n", "# Task 1\n**Status:** PENDING (Monday)\n"},
		{"plan", "<tasks>\n<task type=\"auto\" status=\"done\"><name>A</name></task>", "<tasks>\n<task type=\"auto\"><name>A</name></task>"},
		{"issues.jsonl", `{"id":"1","title":"A","status":"closed"}`, `{"id":"1","title":"A","status":"open"}`},
	} {
		if got, err := parse(t, c.name, c.before).Untick("1"); err != nil || string(got) != c.want {
			t.Errorf("got  %q, %v\nwant %q", got, err, c.want)
		}
	}
}

func TestTickChangesOnlyTheMark(t *testing.T) {
	for before, want := range map[string]string{
		"- [] Gr\xf6\xdfe\n  - [~] a\n  - [ ]* b":                                                  "- [x] Gr\xf6\xdfe\n  - [x] a\n  - [ ]* b",
		"# Task 1\n**Status:**\u00a0IN_PROGRESS (Monday)\n":                                        "# Task 1\n**Status:**\u00a0DONE (Monday)\n",
		"\x1b[1m\x1b[31m- [ ] A\x1b[0m":                                                            "\x1b[1m\x1b[31m- [x] A\x1b[0m",
		"# Task 1: A\n\n    - [ ] code":                                                            "# Task 1: A\n- Status: done\n<!-- -->\n\n    - [ ] code",
		"# Task 1: A\r\nText":                                                                      "# Task 1: A\r\n- Status: done\r\nText",
		` {"userStories":[{"notes":"passes", "passes" : false}]}`:                                  ` {"userStories":[{"notes":"passes", "passes" : true}]}`,
		`{"master":{"tasks":[{"id":1,"subtasks":[{"status":"review"},{"status":"cancelled"}] }]}}`: `{"master":{"tasks":[{"id":1,"subtasks":[{"status":"done"},{"status":"cancelled"}], "status": "done" }]}}`,
	} {
		if got := tickAll(t, "plan", []byte(before)); string(got) != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
	if _, err := parse(t, "plan", "- [ ] A").Tick("2"); fault.KindOf(err) != fault.Input {
		t.Errorf("ticking an unknown task: %v", err)
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func TestTickInAnyEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		// § stands for a mark that must be ticked.
		source := "# Größe 🍐\n\n- [§] First\n"
		for range random.IntN(8) {
			source += pick(random, "- [§] 日本語\n", "*\u00a0[§] 🍐 [ ]\n", "- [X] Old\n\t- [§] step\n", "\n```\n- [ ] code\n```\n", "\nProse [ ]\n\n", "<!-- - [ ] -->\n")
		}
		source = strings.ReplaceAll(source, "\n", pick(random, "\n", "\r\n"))
		encoding := pick(random, unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM))
		saved := func(mark string) []byte {
			data, err := encoding.NewEncoder().Bytes([]byte(strings.ReplaceAll(source, "§", mark)))
			if err != nil {
				t.Fatal(err)
			}
			return data
		}
		if got := tickAll(t, "plan.md", saved(pick(random, " ", "", "-", "\u00a0", "✓"))); !bytes.Equal(got, saved("x")) {
			t.Fatalf("got  %q\nwant %q", got, saved("x"))
		}
	}
}

// FuzzParse holds that a plan is either refused as bad input, or can be ticked: one task, and no other.
func FuzzParse(f *testing.F) {
	for name := range samples(f) {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before, err := plan.Parse("plan", data, "")
		if err == nil {
			data, err = before.Tick(before.Tasks[0].ID)
		}
		if fault.KindOf(err) == fault.Input {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		want := states(before)
		want[before.Tasks[0].ID] = true
		if got := states(parse(t, "plan", string(data))); !maps.Equal(got, want) {
			t.Fatalf("%q reads as %v, want %v", data, got, want)
		}
	})
}

// states says, by id, which tasks are done.
func states(p *plan.Plan) map[string]bool {
	done := map[string]bool{}
	for _, task := range p.Tasks {
		done[task.ID] = task.Done
	}
	return done
}

// TestAnyMixOfLinesCanBeTicked reaches the meetings of structures that random bytes rarely do.
func TestAnyMixOfLinesCanBeTicked(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		var lines []string
		for range 1 + random.IntN(5) {
			lines = append(lines, pick(random, "", "", "", "  ", "    ", "\t")+pick(random, "## Task 1: A", "### Task 2", "## [ ] Task 3: C", "Task 4: D", "---", "===", "", "words",
				"- [ ] a", "- [x] b", "1. [ ] c", "- [ ] 1.1 d", "- [ ]* e", "[] f", "[ ] g", "- item", "Status: open", "- Status: done", "Acceptance criteria:", "```", "<!--", "-->", "## Task 5 <!--", "> q", "## Notes"))
		}
		source := strings.Join(lines, "\n")
		if _, err := plan.Parse("plan", []byte(source), ""); err == nil {
			tickAll(t, "plan", []byte(source))
		}
	}
}
