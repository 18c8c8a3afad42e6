package pair

import (
	"slices"
	"strings"
	"testing"

	"pear/internal/event"
	"pear/internal/testrun"
)

// sample lists a unit before those that it uses, two of which share a third.
func sample() Outline {
	return Outline{
		Units: []UnitSpec{
			{Name: "Price", DependsOn: []string{"percent", "Reduce"}},
			{Name: "Reduce", DependsOn: []string{"Round"}},
			{Name: "Percent", DependsOn: []string{"Reduce"}},
			{Name: "Round"},
		},
		Tests: []TestCase{
			{Name: "rounds up", Unit: "round", Behaviour: "0.5 is 1"},
			{Name: "prices an order", Unit: "Price", Behaviour: "*all* of it", Reason: "it joins the rest"},
		},
	}
}

func TestValidate(t *testing.T) {
	for want, spoil := range map[string]func(*Outline){
		"at least one unit and one test": func(o *Outline) { o.Tests = nil },
		`its own, and "PRICE"`:           func(o *Outline) { o.Units[1].Name, o.Units[0].DependsOn = "PRICE", nil },
		`its own, and "?"`:               func(o *Outline) { o.Tests[0].Name = "?" },
		`its own, and "TestRoundsUp"`:    func(o *Outline) { o.Tests[1].Name = "TestRoundsUp" },
		`depends on "Floor"`:             func(o *Outline) { o.Units[3].DependsOn = []string{"Floor"} },
		`belongs to "Floor"`:             func(o *Outline) { o.Tests[0].Unit = "Floor" },
		"form a cycle":                   func(o *Outline) { o.Units[3].DependsOn = []string{"Percent"} },
	} {
		o := sample()
		if err := o.Validate(); err != nil {
			t.Fatal(err)
		}
		spoil(&o)
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestOrderAndGraph(t *testing.T) {
	var p Pair
	p.adopt(sample())
	if got, want := p.Outline.unitNames(), []string{"Round", "Reduce", "Percent", "Price"}; !slices.Equal(got, want) {
		t.Errorf("the order is %v, want %v", got, want)
	}
	const graph = `
Price
├─▶ Percent
│   └─▶ Reduce
│       └─▶ Round
└─▶ Reduce (see above)
`
	if got := p.Outline.order(); !strings.Contains(got, graph+"```") {
		t.Errorf("got:\n%s\nwant the graph:%s", got, graph)
	}
}

func TestTestListKeepsSuggestionsApart(t *testing.T) {
	o := sample()
	described, suggested, _ := strings.Cut(o.testList(), "the agent suggests")
	if !strings.Contains(described, "rounds up") || !strings.Contains(suggested, `\*all\* of it *(Why: it joins the rest)*`) {
		t.Errorf("got:\n%s", o.testList())
	}
}

func TestAdoptKeepsProgress(t *testing.T) {
	var p Pair
	p.adopt(sample())
	p.mark(p.Outline.Tests, event.Approved)
	p.Units["Round"].Status = event.Approved

	revised := sample()
	revised.Units[3].Name = "round"
	revised.Tests = []TestCase{{Name: "Rounds up", Unit: "round", Behaviour: "1.5 is 2"}, {Name: "rounds down", Unit: "round"}}
	p.adopt(revised)
	got := []event.Status{p.Units["round"].Status, p.Tests["Rounds up"].Status, p.Tests["rounds down"].Status}
	if want := []event.Status{event.Approved, event.NeedsReview, event.Pending}; !slices.Equal(got, want) {
		t.Errorf("the statuses are %v, want %v", got, want)
	}
	if !slices.Equal(p.Dropped, []string{"prices an order"}) {
		t.Errorf("dropped %v", p.Dropped)
	}
	if p.adopt(sample()); len(p.Dropped) > 0 {
		t.Errorf("dropped %v, but one case is back and the other never had a body", p.Dropped)
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct {
		name, test string
		want       bool
	}{
		{"rounds half up", "TestRoundsHalfUp", true},
		{"rounds half up", "TestReduce/rounds_half_up", true},
		{"rounds half up", "TestRoundsHalfUp/1005", true},
		{"rounds half up", "TestCart::test_rounds_half_up[5-1]", true},
		{"Reduce rounds half up", "Reduce > rounds half up", true},
		{"rounds 1.5 up", "cart > rounds 1.5 up", true},
		{"testimonials are shown", "TestTestimonialsAreShown", true},
		{"größe zählt", "TestGrößeZählt", true},
		{"rounds half up", "TestRoundsHalfUpTwice", false},
		{"rounds", "cart > rounds half up", false},
	} {
		if got := (testrun.Test{Name: c.test}).NamedAfter(c.name); got != c.want {
			t.Errorf("names(%q, %q) = %v", c.name, c.test, got)
		}
	}
}

func TestAFeatureLeavesOutOldAndSkippedTests(t *testing.T) {
	old := testrun.Test{ID: "old", Name: "rounds up", Status: testrun.Passed}
	own := testrun.Test{ID: "own", Name: "rounds up", Status: testrun.Passed}
	skipped := testrun.Test{ID: "skipped", Name: "rounds up", Status: testrun.Skipped}
	tests := keep([]testrun.Test{old, own, skipped}, newOrUnlocked(testrun.Report{Tests: []testrun.Test{old}}, nil))
	if got := tests.of(TestCase{Name: "rounds up"}); !slices.Equal(got, []testrun.Test{own}) {
		t.Errorf("got %v", got)
	}
}

func TestUnitsUsing(t *testing.T) {
	var p Pair
	p.adopt(sample())
	p.Outline.Units[p.Outline.unit("Percent")].Symbols = []string{"Code.Read"}
	p.Units["Round"].Status, p.Units["Percent"].Status = event.Approved, event.Approved
	p.Units["Reduce"] = &Unit{Status: event.Approved, Uses: []string{"Round"}}
	declared := map[string]string{"Code.Read": "func (c Code) Read() Rate"}
	for changed, want := range map[string][]string{"Round": {"Round", "Reduce"}, "Rate": {"Percent"}, "Price": nil} {
		if got := p.unitsUsing([]string{changed}, declared); !slices.Equal(got, want) {
			t.Errorf("%s is used by %v, want %v", changed, got, want)
		}
	}
}

func TestDesignStaysShort(t *testing.T) {
	d := designAnswer{Title: "Tax", Solution: strings.Repeat("word ", 480)}
	if err := d.Validate(); err != nil {
		t.Error(err)
	}
	if d.Scope = strings.Fields(strings.Repeat("word ", 10)); d.Validate() == nil {
		t.Error("a design of over 500 words was taken")
	}
}

// FuzzParseOutline holds that an outline which is taken can be drawn, and survives being saved.
func FuzzParseOutline(f *testing.F) {
	o := sample()
	f.Add(string(o.toml()))
	f.Add(strings.ReplaceAll(string(o.toml()), "\n", "\r\n"))
	f.Add("[[unit]]\ntitle = 'a'")
	f.Fuzz(func(t *testing.T, source string) {
		o, err := parseOutline(source)
		if err != nil {
			return
		}
		again, err := parseOutline(string(o.toml()))
		if err != nil || again.order() != o.order() || again.testList() != o.testList() {
			t.Errorf("saved as:\n%s\nit reads differently: %v", o.toml(), err)
		}
	})
}
