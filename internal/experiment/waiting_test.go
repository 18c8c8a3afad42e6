package experiment

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pear/internal/config"
)

func TestALongRunSaysHowFarItIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said []string
		began := time.Now()
		stop := every(reportEvery, func() {
			said = append(said, stillRunning(config.Suite{Runner: "go"}, time.Since(began), 45*time.Second))
		})
		time.Sleep(70 * time.Second)
		stop()
		time.Sleep(time.Hour)
		if want := []string{"Still running the go tests: 30s of about 45s", "Still running the go tests: 1m0s, against 45s last time"}; !slices.Equal(said, want) {
			t.Errorf("said %q, want %q", said, want)
		}
	})
}
