package sprint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pear/internal/store"
)

func TestPlanMustFitTheSprint(t *testing.T) {
	sprint := store.Sprint{Stories: []store.Entry{{Story: store.Story{ID: 1}}, {Story: store.Story{ID: 2}, Outcome: store.ByHand}, {Story: store.Story{ID: 3}}}}
	item := func(story int, needs string) string {
		return fmt.Sprintf(`{"story": %d, "title": "t", "approach": "a", "complexity": "Low", "depends_on": [%s]}`, story, needs)
	}
	for want, items := range map[string][]string{
		"order 2 3 1":                   {item(3, "2"), item(1, "3")},
		"order 2 1 3":                   {item(1, ""), item(2, ""), item(3, "")},
		"story 3 has no item":           {item(1, "")},
		"story 1 has two items":         {item(1, ""), item(3, ""), item(1, "")},
		"story 4 is not in this sprint": {item(1, ""), item(3, ""), item(4, "")},
		"story 1 depends on story 3":    {item(1, "3"), item(3, "")},
		"story 3 depends on story 3":    {item(1, ""), item(3, "3")},
		"story 3 depends on story 9":    {item(1, ""), item(3, "9")},
		"story 1 needs a title":         {`{"story": 1, "title": "t", "approach": "a", "complexity": "huge"}`},
	} {
		var p proposal
		if err := json.Unmarshal([]byte(`{"items": [`+strings.Join(items, ",")+`]}`), &p); err != nil {
			t.Fatal(err)
		}
		planned, err := p.over(sprint)
		got := fmt.Sprint(cmp.Or(p.Validate(), err))
		if got == "<nil>" {
			got = fmt.Sprint("order ", planned.Stories[0].ID, planned.Stories[1].ID, planned.Stories[2].ID)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
