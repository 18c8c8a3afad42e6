package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Issue is a ticket. Anyone may have written it.
type Issue struct {
	Title, Body, URL string
	Closed           bool
	IsPull           bool      // the number is a pull request's
	Comments         []Comment // by maintainers, the oldest first
	Others           int       // comments by other people
}

var issueName = regexp.MustCompile(`^(#?\d+|https?://\S+/(?:issues|work_items|pull|merge_requests)/\d+)(?:/\w*)?([?#]\S*)?$`)

var pullAddress = regexp.MustCompile(`/(pull|merge_requests)/\d+$`)

// IsIssue reports whether an argument is the number or address of an issue, or of a pull request, which looks the same.
func IsIssue(argument string) bool { return issueName.MatchString(argument) }

// ReadIssue fetches an issue: with glab if its address or the repository's remote is GitLab's, and otherwise with gh.
func ReadIssue(ctx context.Context, ws *workspace.Workspace, argument string) (issue Issue, err error) {
	name := strings.TrimPrefix(issueName.FindStringSubmatch(argument)[1], "#")
	where := name
	if !strings.Contains(name, "://") {
		where, _ = ws.Git(ctx, "ls-remote", "--get-url") // Without a remote, gh says what is missing.
	}
	program, args := "gh", []string{"--json", "title,body,url,state,comments"}
	if isGitLab(ctx, where) {
		program, args = "glab", []string{"--output", "json"}
	}
	kind := "issue"
	if pullAddress.MatchString(name) {
		kind = map[string]string{"gh": "pr", "glab": "mr"}[program]
	}
	output, err := call(ctx, ws.Root, "", append([]string{program, kind, "view", name}, args...)...)
	if err != nil {
		return Issue{}, err
	}
	answer := gjson.Parse(output)
	issue = Issue{
		Title: words(answer, "title"), Body: cmp.Or(words(answer, "body"), words(answer, "description")),
		URL: cmp.Or(words(answer, "url"), words(answer, "web_url")), Closed: strings.EqualFold(words(answer, "state"), "closed"),
	}
	if issue.Title == "" || issue.URL == "" {
		return issue, fault.New(fault.Environment, "%s gave no issue for %s: %s", program, argument, text.Line(output, 200)).Hint("Upgrade it, or give the issue's text instead.")
	}
	issue.IsPull = pullAddress.MatchString(issue.URL)
	if program == "glab" {
		err = issue.addNotes(ctx, ws.Root, answer)
		return issue, err
	}
	issue.addComments(ctx, ws.Root, answer.Get("comments").Array())
	return issue, nil
}

// words returns a field of an answer as clean text.
func words(answer gjson.Result, field string) string {
	return text.Newlines(text.Clean(answer.Get(field).Str))
}

func (i *Issue) addComments(ctx context.Context, dir string, comments []gjson.Result) {
	address, _, _ := strings.Cut(i.URL, "/issues/")
	home, _ := parseAddress(address)
	github := &client{dir: dir, home: home}
	for _, c := range comments {
		if c.Get("isMinimized").Bool() {
			continue
		}
		author, association := words(c, "author.login"), c.Get("authorAssociation").Str
		// A popular issue has hundreds of passers-by, each of whom would cost a call.
		if association == "NONE" || !github.seemsToWrite(ctx, author, association) {
			i.Others++
			continue
		}
		i.Comments = append(i.Comments, Comment{Author: author, Body: words(c, "body")})
	}
}

// addNotes is addComments for GitLab, where a maintainer is a member who may push.
func (i *Issue) addNotes(ctx context.Context, dir string, issue gjson.Result) error {
	const developer = 30
	address, err := url.Parse(i.URL)
	if err != nil || i.IsPull || issue.Get("user_notes_count").Int() == 0 {
		return err
	}
	get := func(path string, flags ...string) (string, error) {
		args := []string{"glab", "api", "projects/" + issue.Get("project_id").String() + path, "--hostname", address.Hostname()}
		return call(ctx, dir, "", append(args, flags...)...)
	}
	pages, err := get("/issues/"+issue.Get("iid").String()+"/notes?sort=asc&per_page=100", "--paginate")
	if err != nil {
		return err
	}
	levels := map[string]int64{}
	for _, note := range itemsOf(pages) {
		if note.Get("system").Bool() || note.Get("internal").Bool() { // An internal note must not reach a public commit.
			continue
		}
		author := note.Get("author.id").String()
		if _, known := levels[author]; !known {
			member, _ := get("/members/all/" + author) // It fails for one who is no member.
			levels[author] = gjson.Get(member, "access_level").Int()
		}
		if levels[author] < developer {
			i.Others++
			continue
		}
		i.Comments = append(i.Comments, Comment{Author: words(note, "author.username"), Body: words(note, "body")})
	}
	return nil
}

// itemsOf reads lists of JSON that follow one another, as glab prints pages.
func itemsOf(pages string) (items []gjson.Result) {
	for decoder := json.NewDecoder(strings.NewReader(pages)); ; {
		var page json.RawMessage
		if decoder.Decode(&page) != nil {
			return items
		}
		items = append(items, gjson.ParseBytes(page).Array()...)
	}
}

// Refusal says why no work should start from an issue, or is nil.
func (i Issue) Refusal() error {
	switch {
	case i.IsPull:
		return fault.New(fault.Input, "%s is a pull request, and not an issue", i.URL).
			Hint("Check the number. `pear pr --follow` works on a pull request that Pear opened. `pear review` reviews any branch.")
	case i.Closed:
		return fault.New(fault.Input, "the issue %s is closed: %s", i.URL, text.Line(i.Title, 80)).
			Hint("Check the number. If the work is still wanted, reopen the issue, or give its text instead.")
	}
	return nil
}

// Request returns all that the issue asks. If the comments do not fit, it keeps the latest.
func (i Issue) Request() string {
	const longestComment = 16 << 10
	room := 48 << 10
	var later []string
	for _, c := range slices.Backward(i.Comments) {
		body := text.Clip(strings.TrimSpace(c.Body), longestComment)
		if room -= len(body); room < 0 {
			break
		}
		heading := fmt.Sprintf("# A later comment by the maintainer %s, which wins where it differs from the text above", c.Author)
		later = slices.Insert(later, 0, heading, body)
	}
	return strings.Join(append([]string{i.Title, i.Body}, later...), "\n\n")
}
