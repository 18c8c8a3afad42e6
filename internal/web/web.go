// Package web is the board: it draws what the store remembers as live pages,
// and passes a person's answers on. It decides nothing.
package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/workflow/sprint"
	"pear/internal/workspace"
)

// Board serves one repository.
type Board struct {
	ws       *workspace.Workspace
	store    *store.Store
	records  *sprint.Records
	listener net.Listener
	token    string

	pages       map[string]*template.Template
	markdown    markdown
	transcripts transcripts
	launcher    launcher
	painter     painter
	commenting  sync.Mutex
	pulls       sync.Map // the address of each pull request that the board has opened, by run

	versions memo[versionsKey, versions]
	landed   memo[landedKey, engine.Landed]
	sizes    memo[[2]workspace.Tree, diffSize]
	proofs   memo[string, map[string][]testCode]
	findings memo[string, []testCode]
}

// Listen opens a board on a loopback port, or on a free one for port 0.
// Whatever needs an agent, it leaves to the pear program at the given path.
func Listen(ctx context.Context, ws *workspace.Workspace, s *store.Store, port int, program string) (*Board, error) {
	b := &Board{ws: ws, store: s, token: strings.ToLower(rand.Text()), markdown: newMarkdown()}
	b.records = sprint.NewRecords(s, ws)
	b.launcher.program, b.launcher.root, b.launcher.store = program, ws.Root, s
	var err error
	if b.pages, err = b.parsePages(); err != nil {
		return nil, err
	}
	if b.listener, err = new(net.ListenConfig).Listen(ctx, "tcp4", fmt.Sprintf("127.0.0.1:%d", port)); err != nil {
		return nil, fault.New(fault.Environment, "cannot open the board: %w", err).Hint("Choose another --port, or leave it out to take a free one.")
	}
	return b, nil
}

// Address is what to open, token included.
func (b *Board) Address() string { return "http://" + b.listener.Addr().String() + b.link() }

// link is the way to a page. Every link carries the token, because a cookie
// would also be sent to every other server on this host, whatever its port.
func (b *Board) link(path ...any) string {
	segments := make([]string, len(path))
	for i, segment := range path {
		segments[i] = url.PathEscape(fmt.Sprint(segment))
	}
	return "/" + strings.Join(segments, "/") + "?token=" + b.token
}

// Serve answers until ctx ends, and then waits for the runs that it started to stop.
func (b *Board) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	server := &http.Server{
		Handler:           b.routes(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
	}
	context.AfterFunc(ctx, func() { server.Close() })
	defer b.launcher.close()
	defer stop()
	if err := server.Serve(b.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (b *Board) routes() http.Handler {
	private := http.NewServeMux()
	for pattern, view := range map[string]view{
		"/":                        notFound,
		"/{$}":                     b.boardPage,
		"/stories/{story}":         b.storyPage,
		"/sprints":                 b.historyPage,
		"/sprints/{sprint}":        b.sprintPage,
		"/runs":                    b.runsPage,
		"/evals":                   b.evalsPage,
		"/evals/compare":           b.comparePage,
		"/evals/{batch}":           b.batchPage,
		"/runs/{run}":              b.runPage,
		"/runs/{run}/files":        b.filesPage,
		"/runs/{run}/activity":     b.activityPage,
		"/runs/{run}/steps/{step}": b.stepPage,
	} {
		private.Handle("GET "+pattern, b.show(view))
	}
	for pattern, action := range map[string]action{
		"/stories":                  b.addStory,
		"/stories/import":           b.importStories,
		"/stories/{story}":          onStory(b.editStory),
		"/stories/{story}/remove":   onStory(b.removeStory),
		"/stories/{story}/move":     onStory(b.moveStory),
		"/stories/{story}/reopen":   onStory(b.reopenStory),
		"/stories/{story}/tick":     onStory(b.tickCriterion),
		"/stories/{story}/drop":     onStory(b.dropAssertion),
		"/stories/{story}/complete": onStory(b.completeStory),
		"/stories/{story}/run":      onStory(b.runStory),
		"/sprints":                  b.createSprint,
		"/sprints/active":           b.advanceSprint,
		"/runs":                     b.startRun,
		"/runs/{run}/resume":        b.resumeRun,
		"/runs/{run}/stop":          b.stopRun,
		"/runs/{run}/comments":      b.addComment,
		"/runs/{run}/follow-up":     b.sendComments,
		"/runs/{run}/pull":          b.openPull,
		"/runs/{run}/review":        b.startReview,
		"/runs/{run}/mend":          b.mendFindings,
		"/runs/{run}/gates/{gate}":  b.answerGate,
	} {
		private.Handle("POST "+pattern, b.do(action))
	}
	private.Handle("POST /runs/{run}/comments/{comment}/remove", b.do(b.removeComment))
	private.HandleFunc("GET /runs/{run}/pictures/{file}", b.servePicture)
	all := http.NewServeMux()
	all.Handle("/static/{file}", http.FileServerFS(files))
	all.Handle("/", b.withToken(private))
	return b.guard(all)
}
