package testrun_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pear/internal/testrun"
	"pear/internal/toolchain"
)

// withoutBrowsers returns a job for which Playwright finds no browser.
func withoutBrowsers(t *testing.T, scenario string) testrun.Job {
	t.Helper()
	toolchain.Slow(t)
	t.Parallel()
	job := load(t, "playwright").job(t, scenario)
	job.Suite.Env = map[string]string{"PLAYWRIGHT_BROWSERS_PATH": t.TempDir()}
	return job
}

func TestPlaywrightRunsTheProjectsThatItCanSlow(t *testing.T) {
	job := withoutBrowsers(t, "projects")
	job.Files = []string{"my app/e2e/shaky.spec.ts"}
	report := execute(t, job)
	wantStatuses(t, report, map[string]testrun.Status{"logs in [setup]": testrun.Passed, "settles [local]": testrun.Passed})
	if len(report.Tests) != 2 || !named(report, "settles [local]").Retried {
		t.Error("want the one spec, passed at its retry, and its set-up")
	}
	var omitted []string
	for _, o := range report.Omissions() {
		omitted = append(omitted, o.Project)
	}
	if !slices.Equal(omitted, []string{"firefox", "staging", "after staging"}) {
		t.Errorf("the omitted projects are %q", omitted)
	}
}

func TestPlaywrightStopsBeforeTheSetUpOfStagingSlow(t *testing.T) {
	job := withoutBrowsers(t, "staging")
	report := execute(t, job)
	if _, err := os.Stat(filepath.Join(job.Root, "my app", "seeded")); err == nil {
		t.Error("the global set-up ran")
	}
	if said := fmt.Sprint(report); !report.Green() || !strings.Contains(said, "https://staging.invalid,") || strings.Contains(said, "hunter2") {
		t.Error("want the server named, without its password, and no failure")
	}
}

func TestPlaywrightGivesUpWithoutABrowserSlow(t *testing.T) {
	report := execute(t, withoutBrowsers(t, "pages"))
	if omissions := report.Omissions(); len(omissions) != 1 || omissions[0].Reason != "the browser chromium is not installed" || !report.Green() {
		t.Error("want one omission for the whole suite, and no failure")
	}
}

func TestPlaywrightSaysWhyTheServerDidNotStartSlow(t *testing.T) {
	breaks := execute(t, withoutBrowsers(t, "server")).Breaks()
	if len(breaks) != 1 || !strings.Contains(breaks[0].Output, "no such table") {
		t.Error("want a break with what the server printed")
	}
}
