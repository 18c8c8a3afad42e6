package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"pear/internal/fault"
	"pear/internal/text"
)

// Pull is what one run has to say in a pull request.
type Pull struct {
	Run         string
	Title, Body string // the title is used only for a new request
	Summary     string // for a template that asks what the change does
	Draft       bool   // something needs a person
}

// Opened is a pull request that exists.
type Opened struct {
	URL     string `json:"url"`
	Branch  string `json:"branch"`
	Base    string `json:"base"`
	Draft   bool   `json:"draft"`
	Updated bool   `json:"updated"` // it was open already
	// Unreported says that the description had no room for the run's report, and is as it was.
	Unreported bool `json:"unreported,omitempty"`
}

// request is a pull request as gh lists it.
type request struct {
	URL       string                 `json:"url"`
	Number    int                    `json:"number"`
	Body      *string                `json:"body"`
	Draft     bool                   `json:"isDraft"`
	Base      string                 `json:"baseRefName"`
	Head      string                 `json:"headRefName"`
	Commit    string                 `json:"headRefOid"`
	FromFork  bool                   `json:"isCrossRepository"`
	HeadOwner struct{ Login string } `json:"headRepositoryOwner"`
	HeadRepo  struct{ Name string }  `json:"headRepository"`
}

const requestFields = "url,number,body,isDraft,baseRefName,headRefName,headRefOid,isCrossRepository,headRepositoryOwner,headRepository"

// longestTitle is within GitHub's limit of 256 characters.
const longestTitle = 250

// Open opens the pull request of the pushed branch, or brings the run's part of the open one up to date.
func (r *Route) Open(ctx context.Context, p Pull) (Opened, error) {
	// It is read afresh, as a person may have edited the description while the tests ran.
	existing, found, err := r.request(ctx)
	if err != nil {
		return Opened{}, err
	}
	if found {
		return r.update(ctx, existing, p)
	}
	p.Title = text.Shorten(cmp.Or(p.Title, r.Branch), longestTitle)
	description, p := spread(fromTemplate(r.template(ctx), p), p)
	p.Body, _ = withPart(description, part{run: p.Run, text: p.Body, needsPerson: p.Draft, ownsDraft: true})
	url, err := r.create(ctx, p)
	if err != nil && p.Draft && strings.Contains(err.Error(), "Draft pull requests are not supported") {
		p.Draft = false
		url, err = r.create(ctx, p)
	}
	return Opened{URL: strings.TrimSpace(url), Branch: r.Branch, Base: r.Base, Draft: p.Draft}, err
}

// IsOpen reports whether the branch has an open request.
func (r *Route) IsOpen(ctx context.Context) (bool, error) {
	_, found, err := r.request(ctx)
	return found, err
}

func (r *Route) list(ctx context.Context, in repository, args ...string) (requests []request, err error) {
	listed, err := in.pr(ctx, r.ws.Root, "", append([]string{"list", "--state", "open"}, args...)...)
	if err != nil {
		return nil, err
	}
	if trimmed := strings.TrimSpace(listed); trimmed == "" || trimmed == "{}" {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(listed), &requests); err != nil {
		return nil, fault.New(fault.Environment, "gh gave no list of pull requests: %w", err).Hint("Upgrade gh, then run `pear pr`.")
	}
	return requests, nil
}

// request finds the branch's open request. gh matches the branch's name alone, which any fork may use too.
func (r *Route) request(ctx context.Context) (request, bool, error) {
	requests, err := r.list(ctx, r.target, "--head", r.Branch, "--limit", "1000", "--json", requestFields)
	requests = slices.DeleteFunc(requests, func(q request) bool { return !r.isOurs(q) })
	if len(requests) == 0 {
		return request{}, false, err
	}
	i := slices.IndexFunc(requests, func(q request) bool { return q.Base == r.Base })
	return requests[max(i, 0)], true, nil
}

func (r *Route) isOurs(q request) bool {
	switch {
	case q.Head != "" && q.Head != r.Branch:
		return false
	case r.fork:
		return q.FromFork && r.head.is(repository{host: r.head.host, owner: q.HeadOwner.Login, name: cmp.Or(q.HeadRepo.Name, r.head.name)})
	case r.guessed && q.Commit != "" && q.Commit != r.head.branches.Tips[r.Branch]:
		return false
	}
	return !q.FromFork
}

func (r *Route) create(ctx context.Context, p Pull) (url string, err error) {
	head := r.Branch
	if r.fork {
		head = r.head.owner + ":" + r.Branch
	}
	if r.organisation { // `gh pr create` cannot name its fork, which may have the same owner as the target.
		answer, err := r.target.api(ctx, r.ws.Root, http.MethodPost, "/pulls", encode(map[string]any{
			"title": p.Title, "body": p.Body, "draft": p.Draft, "base": r.Base,
			"head": head, "head_repo": r.head.fullName(), "maintainer_can_modify": false,
		}))
		return answer.Get("html_url").Str, err
	}
	args := []string{"create", "--head", head, "--base", r.Base, "--title=" + p.Title, "--body-file", "-"}
	if p.Draft {
		args = append(args, "--draft")
	}
	return r.target.pr(ctx, r.ws.Root, p.Body, args...)
}

func (r *Route) update(ctx context.Context, q request, p Pull) (Opened, error) {
	opened := Opened{URL: q.URL, Branch: r.Branch, Base: cmp.Or(q.Base, r.Base), Draft: q.Draft, Updated: true, Unreported: true}
	if q.Body == nil { // What cannot be read must not be replaced.
		return opened, nil
	}
	description, p := spread(*q.Body, p)
	description, draft, fits := revise(description, q.Draft, p)
	if !fits {
		return opened, nil
	}
	opened.Draft, opened.Unreported = draft, false
	home, number := q.place(r.target)
	if draft != q.Draft {
		args := []string{"ready", number}
		if draft {
			args = append(args, "--undo")
		}
		if _, err := home.pr(ctx, r.ws.Root, "", args...); err != nil {
			return opened, err
		}
	}
	if description == *q.Body {
		return opened, nil
	}
	// Before gh 2.82.1, `gh pr edit` asks for classic projects, which GitHub refuses.
	_, err := home.api(ctx, r.ws.Root, http.MethodPatch, "/pulls/"+number, encode(map[string]any{"body": description}))
	return opened, err
}

// place returns a request's repository and number. Its address has the present name of a repository that was renamed.
func (q request) place(listedIn repository) (home repository, number string) {
	address, number, _ := strings.Cut(q.URL, "/pull/")
	if q.Number != 0 {
		number = strconv.Itoa(q.Number)
	}
	if home, _ = parseAddress(address); !home.named() {
		return listedIn, number
	}
	home.host = cmp.Or(listedIn.host, home.host)
	return home, number
}

// String says what happened, for a person.
func (o Opened) String() string {
	verb, noun := "Opened a", "pull request"
	if o.Updated {
		verb = "Updated the"
	}
	if o.Draft {
		noun = "draft pull request"
	}
	return fmt.Sprintf("%s %s from %s into %s: %s", verb, noun, o.Branch, o.Base, o.URL)
}

func encode(fields map[string]any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // Strings and booleans always have a JSON form.
	return encoded.String()
}
