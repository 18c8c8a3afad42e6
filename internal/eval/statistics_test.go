package eval

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pear/internal/agent"
	"pear/internal/store"
)

// batchOf makes a batch with one eval for each word, and a trial for each
// letter: p passed, f failed, e an error.
func batchOf(words string) Batch {
	b := Batch{Header: Header{ID: "id", Evals: map[string]string{}}, Status: store.Done}
	for i, word := range strings.Fields(words) {
		name := fmt.Sprintf("eval%02d", i)
		b.Evals[name], b.Trials = "digest", len(word)
		for n, letter := range word {
			b.Results = append(b.Results, Result{
				Name: name, Trial: n + 1, Outcome: map[rune]Outcome{'p': Passed, 'f': Failed, 'e': Errored}[letter], Passed: letter == 'p',
				ClaimedDone: true, Iterations: 2, ElapsedSecs: 3, Usage: agent.Usage{Input: 90, Output: 10, CostUSD: 0.5},
			})
		}
	}
	b.Summary = Summarize(b.Results)
	return b
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-4) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestSummary(t *testing.T) {
	s := batchOf("ppfffe fffffe eeeeee").Summary
	near(t, "the pass rate", s.PassRate, 0.2)
	near(t, "the interval's low end", s.Interval.Low, 0.0567)
	near(t, "the interval's high end", s.Interval.High, 0.5098)
	near(t, "pass@1", s.PassAtK[1], 0.2)
	near(t, "pass@2", s.PassAtK[2], 0.35)
	near(t, "pass@5", s.PassAtK[5], 0.5)
	near(t, "the rate of false claims", s.FalseDoneRate, 0.8)
	near(t, "the whole cost", s.Usage.CostUSD, 9)
	if want := (Effort{10, 15, 500, 2.5, false}); *s.PerPass != want || len(s.PassAtK) != 5 || s.Errors != 8 {
		t.Errorf("got %+v, with %+v per pass", s, *s.PerPass)
	}
}

func TestNothingScored(t *testing.T) {
	s := batchOf("ee").Summary
	if _, err := json.Marshal(s); err != nil || s.Interval != (Interval{0, 1}) || s.PerPass != nil {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		name, a, b    string
		difference, p float64
	}{
		{"Fisher's tea tasting", "pfff", "pppf", 0.5, 34.0 / 70},
		{"McNemar's, six to none", "f f f f f f p f", "p p p p p p p f", 0.75, 2.0 / 64},
		{"McNemar's, one to four", "p p p p f", "f f f f p", -0.6, 12.0 / 32},
		{"alike", "ppf pff", "fpp ffp", 0, 1},
		{"errors that hide a hard eval", "pppp feee", "peee ffff", 0, 1},
	} {
		got, err := Compare(batchOf(c.a), batchOf(c.b))
		if err != nil || got.Significant != (c.p < 0.05) {
			t.Errorf("%s: %s, %v", c.name, got.Verdict, err)
		}
		near(t, c.name+": the difference", got.Difference, c.difference)
		near(t, c.name+": p", got.PValue, c.p)
	}
}

func TestCompareLeavesOutWhatIsNotShared(t *testing.T) {
	a, b := batchOf("p p p p"), batchOf("f f e")
	b.Evals["eval01"] = "changed"
	if got, err := Compare(a, b); err != nil || !slices.Equal(got.LeftOut, []string{"eval01", "eval02", "eval03"}) || got.A.Summary.Trials != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Compare(a, batchOf("e")); err == nil {
		t.Error("batches with nothing in common were compared")
	}
}

func split(whole Batch, count int) []Batch {
	shards := make([]Batch, count)
	for i := range shards {
		shards[i] = whole
		shards[i].Shard = Shard{i + 1, count}
		shards[i].Results = slices.DeleteFunc(slices.Clone(whole.Results), func(r Result) bool {
			return !slices.Contains(shards[i].slots(), slot{r.Name, r.Trial})
		})
	}
	return shards
}

func TestShardsMergeIntoTheWhole(t *testing.T) {
	whole := batchOf("ppf fep fff ppp")
	for count := 1; count <= 14; count++ {
		shards := split(whole, count)
		slices.Reverse(shards)
		merged, err := Merge(shards)
		if err != nil || !reflect.DeepEqual(merged.Results, whole.Results) || !reflect.DeepEqual(merged.Summary, whole.Summary) {
			t.Errorf("%d shards give %+v, %v", count, merged.Summary, err)
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*Batch){
		"is not a shard":   func(b *Batch) { b.Shard = Shard{} },
		"is given twice":   func(b *Batch) { b.Shard.Index = 1 },
		"number of shards": func(b *Batch) { b.Shard.Count = 3 },
		"number of trials": func(b *Batch) { b.Trials = 1 },
		"in their evals":   func(b *Batch) { b.Evals = map[string]string{"eval00": "changed"} },
		"agent, model":     func(b *Batch) { b.Setup.NoRed = true },
		"is unfinished":    func(b *Batch) { b.Results = b.Results[1:] },
	} {
		shards := split(batchOf("ppff"), 2)
		spoil(&shards[1])
		if _, err := Merge(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, b := range split(batchOf("pf ep"), 2) {
		data, _ := json.Marshal(b)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := Parse("file", string(data))
		if err != nil {
			return
		}
		if s := b.Summary; s.Scored()+s.Errors+s.Untested != s.Trials || s.Trials > len(b.slots()) {
			t.Errorf("the counts do not add up: %+v", s)
		}
		if c, err := Compare(b, b); err == nil && c.Significant {
			t.Errorf("a batch differs from itself: %s", c.Verdict)
		}
	})
}
