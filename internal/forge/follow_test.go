package forge

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestTheHostSaysWhetherItIsGitLab(t *testing.T) {
	t.Setenv("GITLAB_HOST", "https://code.example.com")
	for address, want := range map[string]bool{
		"https://github.com/example/gitlab-exporter.git":      false,
		"git@github.com:gitlabhq/gitlabhq.git":                false,
		"https://github.com/example/gitlab-exporter/issues/3": false,
		"https://git.example.com/gitlab/tools.git":            false,
		"/srv/gitlab/calc.git":                                false,
		"https://gitlab.com/example/github-exporter.git":      true,
		"git@gitlab.example.com:group/sub/calc.git":           true,
		"https://git.example.com/group/calc/-/issues/3":       true,
		"https://code.example.com/group/calc.git":             true,
	} {
		if got := isGitLab(t.Context(), address); got != want {
			t.Errorf("isGitLab(%q) = %t", address, got)
		}
	}
}

func TestARateLimitSaysHowLongToWait(t *testing.T) {
	const date = "Date: Thu, 01 Jan 1970 00:10:00 GMT\r\n"
	for _, c := range []struct {
		output, said string
		want         time.Duration
	}{
		{"HTTP/2.0 403 Forbidden\nRetry-After: 7\r\n\r\n{}", "no", 7 * time.Second},
		{"HTTP/2.0 403 Forbidden\n" + date + "X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 630\r\n\r\n{}", "no", 31 * time.Second},
		{"HTTP/2.0 200 OK\n" + date + "\r\n{}", "`gh api graphql` failed: API rate limit exceeded", 2 * time.Minute},
		{"HTTP/2.0 429 Too Many Requests\n\r\n", "no", 2 * time.Minute},
		{"HTTP/2.0 403 Forbidden\nX-Ratelimit-Remaining: 9\r\nX-Ratelimit-Reset: 630\r\n\r\n{}", "`gh api x` failed: Must have push access", 0},
		{"", "nothing was pushed: the test of the rate limit fails", 0},
	} {
		if got := readResponse(c.output, errors.New(c.said)).limitedFor(1); got != c.want {
			t.Errorf("after %q and %q it waits for %s, want %s", c.output, c.said, got, c.want)
		}
	}
}

func TestOnlyTheLatestAttemptOfACheckCounts(t *testing.T) {
	checks := latest([]Check{
		{Name: "test", id: 1, suite: "push", Result: Failed},
		{Name: "test", id: 2, suite: "pull", Result: Failed},
		{Name: "test", id: 3, suite: "push", Result: Passed},
		{Name: "lint", id: 4, suite: "old", Result: Cancelled},
		{Name: "lint", id: 5, suite: "new", Result: Pending},
	})
	if len(checks) != 3 || checks[0].id != 2 || checks[1].id != 3 || checks[2].id != 5 {
		t.Errorf("got %v", checks)
	}
}

func TestADescriptionFollowsItsTemplate(t *testing.T) {
	pull := Pull{Run: "r", Body: "Closes URL\n\nVerdict.\n\n## Look at\n\nCI\n\n## Proof\n\nTestOne\n"}
	for template, want := range map[string]string{
		"": "[Closes URL Verdict. ## Look at CI ## Proof TestOne]",
		"## Summary\n<!--\n# Tests\n-->\n## Related issues\n## Test plan\n- [ ] Ran it": "## Summary <!-- # Tests --> [Verdict. ### Look at CI] ## Related issues [Closes URL] ## Test plan - [ ] Ran it [TestOne]",
		"## Type of change\n- [ ] Fix\n\n**What it does**\n":                            "## Type of change - [ ] Fix **What it does** [Closes URL Verdict. ## Look at CI ## Proof TestOne]",
		"- [ ] I signed the CLA": "[Closes URL Verdict. ## Look at CI ## Proof TestOne] - [ ] I signed the CLA",
	} {
		description, rest := spread(fromTemplate(template, pull), pull)
		description, _ = withPart(description, part{run: "r", text: rest.Body})
		var got string
		for _, p := range split(description) {
			if p.run != "" {
				p.text = "[" + strings.TrimSpace(p.text) + "]"
			}
			got += p.text
		}
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("from %q:\n%s\nwant\n%s", template, got, want)
		}
		again, rest := spread(description, pull)
		if again, _, _ = revise(again, false, rest); again != description {
			t.Errorf("an update changes\n%s\nto\n%s", description, again)
		}
	}
}

func TestPagesOfGlabAreOneList(t *testing.T) {
	if items := itemsOf(`[{"id":1},{"id":2}][{"id":3}]` + "\n[]\n"); len(items) != 3 || items[2].Get("id").Int() != 3 {
		t.Errorf("got %v", items)
	}
}
