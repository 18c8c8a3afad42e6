package forge

import (
	"bufio"
	"cmp"
	"context"
	"net/http"
	"net/textproto"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Wait sleeps for a time, and tells the person why. It fails if the run may not wait so long.
type Wait func(ctx context.Context, d time.Duration, why string) error

// client calls one repository's API through `gh api`, which has the user's login.
type client struct {
	dir     string
	home    repository
	wait    Wait            // if nil, nothing is tried again
	writers map[string]bool // by login
}

// response is what GitHub answered. Its status is 0 if it did not.
type response struct {
	status int
	header http.Header
	body   string
	err    error
}

// send makes one call.
func (c *client) send(ctx context.Context, input string, args ...string) response {
	args = append([]string{"gh", "api"}, args...)
	if c.home.named() {
		args = append(args, "--hostname", c.home.host)
	}
	output, err := call(ctx, c.dir, input, append(args, "--include")...)
	// New versions of gh withhold a log with colours in it, and old ones do not know the flag.
	const allow = "--allow-escape-sequences"
	if err != nil && strings.Contains(err.Error(), allow) {
		output, err = call(ctx, c.dir, input, append(args, "--include", allow)...)
	}
	return readResponse(output, err)
}

var statusLine = regexp.MustCompile(`^HTTP/\S+ (\d{3}).*\n`)

func readResponse(output string, err error) response {
	r := response{body: output, err: err}
	status := statusLine.FindStringSubmatch(output)
	if status == nil {
		return r
	}
	r.status, _ = strconv.Atoi(status[1])
	headers, body, _ := strings.Cut(output[len(status[0])-1:], "\n\r\n")
	header, _ := textproto.NewReader(bufio.NewReader(strings.NewReader(strings.TrimSpace(headers) + "\r\n\r\n"))).ReadMIMEHeader()
	r.header, r.body = http.Header(header), body
	return r
}

var rateLimit = regexp.MustCompile("(?i)^`gh .* failed: .*(rate limit|HTTP 429|abuse detection)")

// mostTries bounds the waits for one call. Doubled from a minute, they outlast the hour after which GitHub renews a limit.
const mostTries = 7

// limitedFor returns how long GitHub wants to be left alone, or 0 if the response is not about a rate limit.
func (r response) limitedFor(tries int) time.Duration {
	if r.err == nil {
		return 0
	}
	if seconds, err := strconv.Atoi(r.header.Get("Retry-After")); err == nil {
		return time.Duration(max(seconds, 1)) * time.Second
	}
	spent := r.header.Get("X-Ratelimit-Remaining") == "0"
	if reset, err := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64); spent && err == nil {
		now, err := http.ParseTime(r.header.Get("Date")) // This machine's clock may be wrong.
		if err != nil {
			now = time.Now()
		}
		return max(time.Unix(reset, 0).Sub(now), 0) + time.Second
	}
	if r.status == http.StatusTooManyRequests || rateLimit.MatchString(r.err.Error()) {
		return time.Minute << tries
	}
	return 0
}

var networkFault = regexp.MustCompile(`(?i)error connecting|dial tcp|connection re|timeout|\bEOF\b`)

// passing reports whether the network or the server failed, which may be over soon.
func (r response) passing() bool {
	if r.err == nil {
		return false
	}
	return r.status >= http.StatusInternalServerError || r.status == 0 && networkFault.MatchString(r.err.Error())
}

// refused reports whether GitHub has no such thing, or will not show it or do it for this user.
func (r response) refused() bool {
	if r.limitedFor(0) > 0 || r.status == http.StatusUnauthorized {
		return false
	}
	return r.status >= http.StatusBadRequest && r.status < http.StatusInternalServerError
}

// patiently repeats a call after a rate limit and, if it only reads, after a passing fault.
func (w Wait) patiently(ctx context.Context, reads bool, send func() response) response {
	const mostFaults = 5
	for tries := 0; ; tries++ {
		r := send()
		pause, why := r.limitedFor(tries), "GitHub's rate limit is reached"
		if pause == 0 && reads && r.passing() && tries < mostFaults {
			pause, why = time.Second<<tries, "GitHub does not answer"
		}
		if pause == 0 || w == nil || tries == mostTries {
			return r
		}
		if err := w(ctx, pause, why); err != nil {
			return response{err: err}
		}
	}
}

// Through waits out the rate limits that stop some work with gh. The work must be safe to repeat.
func (w Wait) Through(ctx context.Context, work func() error) error {
	return w.patiently(ctx, false, func() response { return response{err: work()} }).err
}

func (c *client) path(below string) string {
	if !c.home.named() {
		return "repos/{owner}/{repo}" + below
	}
	return "repos/" + c.home.fullName() + below
}

// get reads a path below the repository's.
func (c *client) get(ctx context.Context, below string) response {
	return c.wait.patiently(ctx, true, func() response { return c.send(ctx, "", c.path(below)) })
}

func (c *client) post(ctx context.Context, below string, fields map[string]any) response {
	return c.wait.patiently(ctx, false, func() response {
		return c.send(ctx, encode(fields), c.path(below), "--method", http.MethodPost, "--input", "-")
	})
}

var nextPage = regexp.MustCompile(`<[^>?]*\?([^>]*)>;\s*rel="next"`)

// list reads every page of a list, which is the whole answer or else one of its fields.
// It turns the pages itself, so that a rate limit costs only the page that it stops.
func (c *client) list(ctx context.Context, below, field string) (items []gjson.Result, last response) {
	below, filter, _ := strings.Cut(below, "?")
	for query := strings.TrimPrefix(filter+"&per_page=100", "&"); ; {
		if last = c.get(ctx, below+"?"+query); last.err != nil {
			return nil, last
		}
		if page := gjson.Get(last.body, cmp.Or(field, "@this")); page.IsArray() {
			items = append(items, page.Array()...)
		}
		next := nextPage.FindStringSubmatch(last.header.Get("Link"))
		if next == nil || next[1] == query {
			return items, last
		}
		query = next[1]
	}
}

// listIfOffered is list for what a token may not read or a server may not have, and which is then empty.
func (c *client) listIfOffered(ctx context.Context, below, field string) ([]gjson.Result, error) {
	items, last := c.list(ctx, below, field)
	if last.refused() {
		return nil, nil
	}
	return items, last.err
}

func (c *client) graphQL(ctx context.Context, query string, variables map[string]any) (gjson.Result, error) {
	r := c.wait.patiently(ctx, true, func() response {
		return c.send(ctx, encode(map[string]any{"query": query, "variables": variables}), "graphql", "--input", "-")
	})
	return gjson.Get(r.body, "data"), r.err
}

// writes reports whether somebody has write access. GitHub tells that only to those who have it
// themselves. For others it goes by the author's association, which may be a reader's too.
func (c *client) writes(ctx context.Context, login, association string) (bool, error) {
	if login == "" { // The account is gone.
		return false, nil
	}
	if writes, known := c.writers[login]; known {
		return writes, nil
	}
	r := c.get(ctx, "/collaborators/"+url.PathEscape(login)+"/permission")
	writes := slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, association)
	if r.err != nil && !r.refused() {
		return writes, r.err
	}
	if permission := gjson.Get(r.body, "permission").Str; permission != "" {
		writes = slices.Contains([]string{"admin", "maintain", "write"}, permission)
	}
	if c.writers == nil {
		c.writers = map[string]bool{}
	}
	c.writers[login] = writes
	return writes, nil
}

// seemsToWrite is writes, where the association must do if GitHub cannot be asked.
func (c *client) seemsToWrite(ctx context.Context, login, association string) bool {
	writes, _ := c.writes(ctx, login, association)
	return writes
}
