package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/workflow/sprint"
	"pear/internal/workspace"
)

// backlog returns the active sprint, or nil, and all the stories as they stand.
func (b *Board) backlog(ctx context.Context) (card *sprintCard, stories []store.Entry, err error) {
	active, err := b.records.Current(ctx)
	if err != nil {
		return nil, nil, err
	}
	if active != nil {
		if card, err = b.sprintCard(ctx, *active); err != nil {
			return nil, nil, err
		}
	}
	stories, err = b.records.StoriesWith(ctx, active)
	return card, stories, err
}

func (b *Board) storyPage(r *http.Request) (p page, err error) {
	var data struct {
		storyCard
		Diff []*fileDiff
	}
	id, err := sprint.ParseID(r.PathValue("story"))
	if err != nil {
		return p, err
	}
	story, err := b.store.Story(r.Context(), id)
	if err != nil {
		return p, err
	}
	active, stories, err := b.backlog(r.Context())
	for _, entry := range stories {
		if entry.ID == id {
			data.storyCard = newStoryCard(entry, active)
		}
	}
	if data.Proof != nil {
		data.Diff = b.showDiff(b.storyDiff(r.Context(), *data.Proof), paintedAtOnce)
	}
	return page{Template: "story", Section: "board", Title: story.Title, Data: data}, err
}

// storyDiff returns a story's work, or nothing if git no longer has it.
func (b *Board) storyDiff(ctx context.Context, proof store.Proof) string {
	if len(proof.Files) == 0 {
		return ""
	}
	diff, err := b.ws.Diff(ctx, workspace.Tree(proof.Before), workspace.Tree(proof.After))
	if err != nil && proof.Commit != "" {
		diff, _ = b.ws.Diff(ctx, workspace.Tree(proof.Commit+"^"), workspace.Tree(proof.Commit))
	}
	return diff
}

func draft(r *http.Request) sprint.Draft {
	return sprint.Draft{
		Title: field(r, "title"), Description: field(r, "description"), Status: field(r, "status"), Version: field(r, "version"),
		Criteria: strings.Split(field(r, "criteria"), "\n"),
	}
}

func (b *Board) addStory(r *http.Request) (string, error) {
	_, err := sprint.Add(r.Context(), b.store, draft(r))
	return "", err
}

func (b *Board) importStories(r *http.Request) (string, error) {
	file, header, err := r.FormFile("plan")
	if err != nil {
		return "", fault.New(fault.Input, "no plan was sent").Hint("Choose its file.")
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	imported, err := sprint.Import(r.Context(), b.store, header.Filename, data, field(r, "tag"))
	if err == nil && len(imported.Stories)+len(imported.Removed) == 0 {
		err = fault.New(fault.Input, "the backlog has every task of %s already", header.Filename)
	}
	return withNotice(b.back(r), imported.String()), err
}

// onStory makes an action of one on the story that the path names.
func onStory(act func(r *http.Request, story int64) (string, error)) action {
	return func(r *http.Request) (string, error) {
		id, err := sprint.ParseID(r.PathValue("story"))
		if err != nil {
			return "", err
		}
		return act(r, id)
	}
}

func (b *Board) editStory(r *http.Request, story int64) (string, error) {
	_, err := sprint.Edit(r.Context(), b.store, story, draft(r))
	return "", err
}

func (b *Board) reopenStory(r *http.Request, id int64) (string, error) {
	story, err := b.store.Story(r.Context(), id)
	if err != nil {
		return "", err
	}
	d := sprint.DraftOf(story)
	d.Status = string(store.Pending)
	_, err = sprint.Edit(r.Context(), b.store, id, d)
	return "", err
}

func (b *Board) removeStory(r *http.Request, story int64) (string, error) {
	_, err := sprint.Remove(r.Context(), b.store, story)
	return b.link(), err
}

func (b *Board) tickCriterion(r *http.Request, story int64) (string, error) {
	var who string
	if field(r, "undo") == "" {
		who = b.ws.Who(r.Context())
	}
	n, _ := strconv.Atoi(field(r, "criterion")) // Tick knows that there is no criterion 0.
	return "", sprint.Tick(r.Context(), b.store, story, n, who)
}

func (b *Board) completeStory(r *http.Request, story int64) (string, error) {
	_, err := sprint.Complete(r.Context(), b.store, b.ws.Root, story, b.ws.Who(r.Context()))
	return "", err
}

func (b *Board) dropAssertion(r *http.Request, story int64) (string, error) {
	return "", sprint.Drop(r.Context(), b.store, story, field(r, "assertion"))
}

func (b *Board) runStory(r *http.Request, story int64) (string, error) {
	return b.pursue(r, []sprint.Goal{sprint.Run, sprint.Work}, fmt.Sprint(story))
}
