package forge

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Comment is what somebody wrote on the forge. Even a maintainer's is a stranger's text.
type Comment struct{ Author, Body string }

// Thread is a reviewer's word that has no answer yet: a thread on a line, or a review that requests changes.
type Thread struct {
	Key    string // names its latest comment, so a further comment opens the thread again
	Root   int64  // the comment that a reply goes under; 0 for a review
	Place  string // its file and line
	Hunk   string
	URL    string
	Before []Comment // what has been said and answered
	Asks   []Comment // by those with write access
}

// A reply ends with a mark that names what it answers. So the request itself knows what has been
// answered, and no kill, second clone or later run makes Pear answer twice or work on its own words.
var answerMark = regexp.MustCompile(`(?:^|\n)<!-- pear:answers (\S+) -->\s*$`)

// posted is a comment or a review, with what Pear makes of its author.
type posted struct {
	gjson.Result
	Comment
	writes  bool
	answers string // the key in its mark, if it is one of Pear's replies
}

// read makes sense of some comments. The request's author is whose login Pear writes with, and may lack write access.
func (f *Followed) read(ctx context.Context, items []gjson.Result, author string) (all []posted, err error) {
	for _, item := range items {
		p := posted{Result: item, Comment: Comment{Author: words(item, "user.login"), Body: strings.TrimSpace(words(item, "body"))}}
		if p.writes, err = f.writes(ctx, p.Author, item.Get("author_association").Str); err != nil {
			return nil, err
		}
		trusted := p.writes || p.Author == author || p.Author == "github-actions[bot]"
		if mark := answerMark.FindStringSubmatch(p.Body); mark != nil && trusted {
			p.answers, p.Body = mark[1], strings.TrimSuffix(p.Body, mark[0])
		}
		all = append(all, p)
	}
	return all, nil
}

func (f *Followed) lineComments(ctx context.Context, author string) ([]posted, error) {
	items, last := f.list(ctx, "/pulls/"+f.number+"/comments", "")
	if last.err != nil {
		return nil, last.err
	}
	return f.read(ctx, items, author)
}

// remarks lists Pear's own comments in the request's conversation.
func (f *Followed) remarks(ctx context.Context, author string) ([]posted, error) {
	items, err := f.listIfOffered(ctx, "/issues/"+f.number+"/comments", "")
	if err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(item gjson.Result) bool { return !answerMark.MatchString(words(item, "body")) })
	return f.read(ctx, items, author)
}

func isAnswered(comments []posted, key string) bool {
	return slices.ContainsFunc(comments, func(p posted) bool { return p.answers == key })
}

// Threads lists what those with write access ask of the request, and counts the open threads of other people.
func (f *Followed) Threads(ctx context.Context, s Standing) (open []Thread, others int, err error) {
	comments, err := f.lineComments(ctx, s.Author)
	if err != nil {
		return nil, 0, err
	}
	var resolved []int64
	if len(comments) > 0 {
		if resolved, err = f.resolved(ctx); err != nil {
			return nil, 0, err
		}
	}
	for _, thread := range byThread(comments) {
		if slices.ContainsFunc(thread, func(p posted) bool { return slices.Contains(resolved, p.Get("id").Int()) }) {
			continue
		}
		if !slices.ContainsFunc(thread, func(p posted) bool { return p.writes }) {
			others++
		} else if t := threadOf(thread); len(t.Asks) > 0 {
			open = append(open, t)
		}
	}
	reviews, err := f.requestedChanges(ctx, s.Author)
	return append(open, reviews...), others, err
}

func byThread(comments []posted) (threads [][]posted) {
	at := map[int64]int{}
	for _, p := range comments {
		id := p.Get("id").Int()
		root := cmp.Or(p.Get("in_reply_to_id").Int(), id)
		if _, known := at[root]; !known {
			at[root] = len(threads)
			threads = append(threads, nil)
		}
		at[id] = at[root]
		threads[at[root]] = append(threads[at[root]], p)
	}
	return threads
}

// courtesy matches a comment that is nothing but thanks or praise, and so not worth an agent's step.
var courtesy = regexp.MustCompile(`(?i)^(?:[\s.,!\x{FE0F}👍🙏🎉🚀✅❤]|:\+1:|\b(?:thanks|thank you|thx|lgtm|looks? good(?: to me| now)?|nice|great|perfect|good catch|ok|okay|done|fixed|resolved)\b)*$`)

// threadOf leaves out other people's comments, except for one that opens the thread, to which a writer then replied.
func threadOf(comments []posted) Thread {
	first := comments[0]
	t := Thread{Root: first.Get("id").Int(), Place: words(first.Result, "path"), Hunk: words(first.Result, "diff_hunk"), URL: words(first.Result, "html_url")}
	if line := cmp.Or(first.Get("line").Int(), first.Get("original_line").Int()); line > 0 {
		t.Place += ":" + strconv.FormatInt(line, 10)
	}
	for i, p := range comments {
		key := "comment-" + p.Get("id").String()
		switch {
		case p.answers != "", i == 0 && !p.writes:
			t.Before = append(t.Before, p.Comment)
		case !p.writes, courtesy.MatchString(p.Body):
		case isAnswered(comments, key):
			t.Before, t.Asks = slices.Concat(t.Before, t.Asks, []Comment{p.Comment}), nil
		default:
			t.Key, t.Asks = key, append(t.Asks, p.Comment)
		}
	}
	return t
}

// Only GraphQL says whether a thread is resolved.
const threadsQuery = `query ReviewThreads($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $endCursor) {
        nodes { isResolved comments(first: 1) { nodes { databaseId url } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

// resolved lists the first comment of each resolved thread.
func (f *Followed) resolved(ctx context.Context) (roots []int64, err error) {
	number, _ := strconv.Atoi(f.number)
	variables := map[string]any{"owner": f.home.owner, "name": f.home.name, "number": number}
	for {
		data, err := f.graphQL(ctx, threadsQuery, variables)
		if err != nil {
			return nil, err
		}
		threads := data.Get("repository.pullRequest.reviewThreads")
		for _, thread := range threads.Get("nodes").Array() {
			if thread.Get("isResolved").Bool() {
				roots = append(roots, idOf(thread.Get("comments.nodes.0")))
			}
		}
		cursor := threads.Get("pageInfo.endCursor").Str
		if !threads.Get("pageInfo.hasNextPage").Bool() || cursor == variables["endCursor"] {
			return roots, nil
		}
		variables["endCursor"] = cursor
	}
}

// idOf returns the id that the REST API gives a comment. GraphQL's field may be empty past 32 bits, but the address has it too.
func idOf(comment gjson.Result) int64 {
	_, anchor, _ := strings.Cut(comment.Get("url").Str, "#discussion_r")
	id, _ := strconv.ParseInt(anchor, 10, 64)
	return cmp.Or(comment.Get("databaseId").Int(), id)
}

// requestedChanges lists the reviews that request changes in words of their own, until their authors approve or are dismissed.
func (f *Followed) requestedChanges(ctx context.Context, author string) (open []Thread, err error) {
	items, err := f.listIfOffered(ctx, "/pulls/"+f.number+"/reviews", "")
	if err != nil {
		return nil, err
	}
	var standing []gjson.Result
	for _, review := range items {
		switch review.Get("state").Str {
		case "CHANGES_REQUESTED":
			standing = append(standing, review)
		case "APPROVED", "DISMISSED":
			standing = slices.DeleteFunc(standing, func(old gjson.Result) bool { return old.Get("user.login").Str == review.Get("user.login").Str })
		}
	}
	reviews, err := f.read(ctx, standing, author)
	if err != nil || len(reviews) == 0 {
		return nil, err
	}
	remarks, err := f.remarks(ctx, author)
	for _, review := range reviews {
		key := "review-" + review.Get("id").String()
		if review.writes && !courtesy.MatchString(review.Body) && !isAnswered(remarks, key) {
			open = append(open, Thread{Key: key, URL: words(review.Result, "html_url"), Asks: []Comment{review.Comment}})
		}
	}
	return open, err
}

// Reply is Pear's answer to a thread or a check.
type Reply struct {
	Key  string // of what it answers
	Root int64  // the comment that it goes under, or 0 for the request's conversation
	Body string
}

// Answer posts those of some replies that the request does not have yet.
func (f *Followed) Answer(ctx context.Context, s Standing, replies []Reply) error {
	if len(replies) == 0 {
		return nil
	}
	comments, err := f.lineComments(ctx, s.Author)
	if err != nil {
		return err
	}
	remarks, err := f.remarks(ctx, s.Author)
	if err != nil {
		return err
	}
	for _, reply := range replies {
		if isAnswered(comments, reply.Key) || isAnswered(remarks, reply.Key) {
			continue
		}
		path := "/issues/" + f.number + "/comments"
		if slices.ContainsFunc(comments, func(p posted) bool { return p.Get("id").Int() == reply.Root }) { // It may have been deleted.
			path = fmt.Sprintf("/pulls/%s/comments/%d/replies", f.number, reply.Root)
		}
		body := f.route.ws.Secrets().Safe(reply.Body) + "\n\n<!-- pear:answers " + reply.Key + " -->"
		if err := f.post(ctx, path, map[string]any{"body": body}).err; err != nil {
			return err
		}
	}
	return nil
}
