package environment

import (
	"testing"
	"testing/synctest"
)

func TestARunAloneWaitsForThoseThatItExcludes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := NewTurns()
		start := func(company Company) chan *Turn {
			started := make(chan *Turn, 1)
			go func() {
				turn, _ := turns.Test(t.Context(), company)
				started <- turn
			}()
			synctest.Wait()
			return started
		}
		step, _ := turns.Step(t.Context())
		first := <-start(Anybody)
		second := start(OnlyAgents)
		if len(second) > 0 {
			t.Fatal("it ran beside other tests")
		}
		if !first.End() || !(<-second).End() {
			t.Error("a turn beside an agent was not crowded")
		}
		third := start(Nobody)
		if len(third) > 0 {
			t.Fatal("it ran beside an agent")
		}
		(<-start(Anybody)).End() // Other tests go on meanwhile.
		step.End()
		if (<-third).End() {
			t.Error("a turn alone was crowded")
		}
	})
}
