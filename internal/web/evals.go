package web

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"pear/internal/eval"
	"pear/internal/text"
)

// maxTrials bounds the trials that a batch's page details.
const maxTrials = 300

func (b *Board) evalsPage(r *http.Request) (page, error) {
	batches, err := eval.Batches(r.Context(), b.store)
	return page{Template: "evals", Section: "evals", Title: "Evals", Data: batches}, err
}

func (b *Board) batchPage(r *http.Request) (page, error) {
	batch, err := eval.Load(r.Context(), b.store, r.PathValue("batch"))
	if err != nil {
		return page{}, err
	}
	// Those that did not pass are the ones that people come to read.
	unpassed := slices.DeleteFunc(slices.Clone(batch.Results), func(r eval.Result) bool { return r.Passed })
	passed := slices.DeleteFunc(slices.Clone(batch.Results), func(r eval.Result) bool { return !r.Passed })
	data := struct {
		eval.Batch
		Charts   []*chart
		Detailed []eval.Result
	}{batch, batchCharts(batch.Summary), slices.Concat(unpassed, passed)[:min(len(batch.Results), maxTrials)]}
	return page{Template: "batch", Section: "evals", Title: "Batch " + batch.ID, Data: data}, nil
}

// batchCharts draws a batch. Evals go by their numbers in the page's table.
func batchCharts(summary eval.Summary) []*chart {
	var chances, outcomes, spent, times []column
	for _, k := range slices.Sorted(maps.Keys(summary.PassAtK)) {
		chances = append(chances, column{fmt.Sprint(k), fmt.Sprint("pass@", k), []float64{summary.PassAtK[k]}})
	}
	for i, e := range summary.Evals {
		add := func(to *[]column, values ...float64) { *to = append(*to, column{fmt.Sprint(i + 1), e.Name, values}) }
		add(&outcomes, float64(e.Passed), float64(e.Failed-e.FalseDone), float64(e.FalseDone), float64(e.Errors+e.Untested))
		add(&spent, tokenValues(e.Usage)...)
		add(&times, e.Mean.Seconds)
	}
	usage := newChart("Tokens by eval", tokenSeries(), spent, tokens)
	if usage == nil {
		usage = newChart("Time by eval", []series{{"The mean trial", "busy"}}, times, text.Seconds)
	}
	return drawn(
		newChart("Trials by eval", []series{{"Passed", "good"}, {"Failed", "bad"}, {"Falsely done", "warn"}, {"Not scored", "plain"}}, outcomes, wholeNumber),
		newChart("pass@k", []series{{"At least one of k trials passes", "good"}}, chances, text.Percent),
		usage,
	)
}

// side is one batch of a comparison.
type side struct {
	eval.Side
	Letter string
	Batch  eval.Batch
}

func (b *Board) comparePage(r *http.Request) (page, error) {
	first, err := eval.Load(r.Context(), b.store, r.FormValue("a"))
	if err != nil {
		return page{}, err
	}
	second, err := eval.Load(r.Context(), b.store, r.FormValue("b"))
	if err != nil {
		return page{}, err
	}
	comparison, err := eval.Compare(first, second)
	data := struct {
		eval.Comparison
		Sides []side
	}{comparison, []side{{comparison.A, "A", first}, {comparison.B, "B", second}}}
	return page{Template: "compare", Section: "evals", Title: "Comparison", Data: data}, err
}

// plannedTrials counts the trials that a batch set out to run, or is 0 for a shard, which has only its share of them.
func plannedTrials(h eval.Header) int {
	if h.Shard.Count > 0 {
		return 0
	}
	return len(h.Evals) * h.Trials
}
