package forge

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Issue is a ticket. Anyone may have written it.
type Issue struct{ Title, Body, URL string }

var issueName = regexp.MustCompile(`^(#?\d+|https?://\S+/(issues|work_items)/\d+)/?([?#]\S*)?$`)

// IsIssue reports whether an argument is an issue's number or address.
func IsIssue(argument string) bool { return issueName.MatchString(argument) }

// ReadIssue fetches an issue: with glab if its address or the repository's remote is GitLab's, and otherwise with gh.
func ReadIssue(ctx context.Context, ws *workspace.Workspace, argument string) (Issue, error) {
	name := strings.TrimPrefix(issueName.FindStringSubmatch(argument)[1], "#")
	where := name
	if !strings.Contains(name, "://") {
		where, _ = ws.Git(ctx, "ls-remote", "--get-url") // Without a remote, gh says what is missing.
	}
	args := []string{"gh", "issue", "view", name, "--json", "title,body,url"}
	if strings.Contains(where, "gitlab") || strings.Contains(where, "/-/") {
		args = []string{"glab", "issue", "view", name, "--output", "json"}
	}
	output, err := call(ctx, ws.Root, "", args...)
	if err != nil {
		return Issue{}, err
	}
	field := func(name string) string { return text.Newlines(text.Clean(gjson.Get(output, name).Str)) }
	issue := Issue{field("title"), cmp.Or(field("body"), field("description")), cmp.Or(field("url"), field("web_url"))}
	if issue.Title == "" || issue.URL == "" {
		return issue, fault.New(fault.Environment, "%s gave no issue for %s: %s", args[0], argument, text.Line(output, 200)).Hint("Upgrade it, or give the issue's text instead.")
	}
	return issue, nil
}
