package cli

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/text"
	"pear/internal/workspace"
)

// findRequest returns what the change under review is for, or "" if nothing says. It also settles the base.
func (a *app) findRequest(ctx context.Context, ws *workspace.Workspace, q *reviewRequest) (string, error) {
	pull := sync.OnceValues(func() (forge.BranchPull, bool) { return forge.PullOfBranch(ctx, ws) })
	if q.base == "" {
		open, _ := pull()
		q.base = likelyBase(ctx, ws, open.Base)
		q.say("Reviewing the change since %s.", q.base)
	}
	if q.request != "" {
		return a.givenRequest(ctx, q.request)
	}
	if open, found := pull(); found && strings.TrimSpace(open.Title+open.Body) != "" {
		q.say("The request is the description of %s.", open.URL)
		return text.Clip(strings.TrimSpace(open.Title+"\n\n"+open.Body), longestRequest), nil
	}
	messages := commitMessages(ctx, ws, q.base)
	if len(messages) == 0 {
		q.say("Nothing says what the change is for, so the reviewer looks only for what it breaks. --request lets you describe what the change should do.")
		return "", nil
	}
	q.say("The request is taken from %s. --request lets you describe the change yourself.", text.Count(len(messages), "commit message"))
	return text.Clip(strings.Join(messages, "\n\n"), longestRequest), nil
}

// likelyBase returns the branch that the current one is to be merged into, or HEAD if there is none.
func likelyBase(ctx context.Context, ws *workspace.Workspace, ofPull string) string {
	var names []string
	for _, name := range []string{ofPull, os.Getenv("GITHUB_BASE_REF")} {
		if name != "" {
			names = append(names, "upstream/"+name, "origin/"+name, name)
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return ws.CommitNamed(ctx, name) != "" }); i >= 0 {
		return names[i]
	}
	// Of the usual main branches, the change left the one that it has the fewest commits on top of.
	best, fewest := "HEAD", -1
	for _, name := range []string{"main", "master", "origin/HEAD", "origin/main", "origin/master", "develop", "origin/develop"} {
		commits, err := ws.Log(ctx, name+"..HEAD")
		if err == nil && (fewest < 0 || len(commits) < fewest) {
			best, fewest = name, len(commits)
		}
	}
	if fewest == 0 {
		return "HEAD"
	}
	return best
}

// fileName is how a path to a ticket looks, and no sentence does.
var fileName = regexp.MustCompile(`(?i)^\S+\.(md|markdown|txt|rst)$`)

// givenRequest reads --request.
func (a *app) givenRequest(ctx context.Context, given string) (string, error) {
	info, err := os.Stat(a.path(given))
	if err != nil && fileName.MatchString(given) && !strings.Contains(given, "://") {
		return "", fault.New(fault.Input, "--request names the file %s, which is not there", filepath.Clean(a.path(given))).Hint("Correct the path, or give the request's text.")
	}
	if err != nil || info.IsDir() {
		request, _, err := a.request(ctx, given)
		return request, err
	}
	file, err := os.Open(a.path(given))
	if err != nil {
		return "", fault.New(fault.Input, "--request: %w", err).Hint("Name a text file that you can read.")
	}
	defer file.Close()
	return readRequest(file)
}

// trailers end a commit's message, and ask for nothing.
var trailers = regexp.MustCompile(`(?m)^[A-Z][A-Za-z]*(-[A-Za-z]+)+: .*\n?`)

func commitMessages(ctx context.Context, ws *workspace.Workspace, base string) (messages []string) {
	named := ws.CommitNamed(ctx, base)
	if named == "" {
		return nil
	}
	commits, _ := ws.Log(ctx, named+"..HEAD") // Without a history there are no messages.
	for _, commit := range commits {
		if message := strings.TrimSpace(trailers.ReplaceAllString(text.Clean(commit.Message), "")); message != "" {
			messages = append(messages, message)
		}
	}
	return messages
}
