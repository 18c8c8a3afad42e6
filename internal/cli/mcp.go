package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let your own agent call Pear's checks and read reports, over MCP",
		Long: "Give your agent three tools: check, status and report. This command is a Model\n" +
			"Context Protocol (MCP) server on standard input and output. Your agent starts\n" +
			"the server, so add it to the agent as in the examples.\n\n" +
			"The tools cannot approve a change to a test, answer a run's question or start a\n" +
			"run.",
		Example: "  claude mcp add pear -- pear mcp\n  codex mcp add pear -- pear mcp",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.printed = true // Standard output carries the protocol alone.
			err := a.mcpServer().Run(command.Context(), &mcp.IOTransport{Reader: a.stdin, Writer: a.stdout})
			if err == nil || errors.Is(err, io.EOF) || command.Context().Err() != nil {
				return nil
			}
			return fault.New(fault.Input, "the MCP conversation ended: %w", err).Hint("`pear mcp` is for an agent to start; see `pear mcp --help`.")
		},
	}
}

type mcpCheck struct {
	Base         string `json:"base,omitempty" jsonschema:"a branch or commit; the work is judged from where it left that. HEAD if left out"`
	Dir          string `json:"dir,omitempty" jsonschema:"the absolute path of the folder that you work in. Always give it if that is a git worktree"`
	AllowFailing bool   `json:"allow_failing,omitempty" jsonschema:"let tests that fail at the base go on failing"`
	All          bool   `json:"all,omitempty" jsonschema:"run every test. Otherwise a slow suite runs only those that the change can affect"`
	Mutate       bool   `json:"mutate,omitempty" jsonschema:"also plant faults in the changed code, and list those that no test notices"`
}

type mcpReport struct {
	Run string `json:"run,omitempty" jsonschema:"the run's id; the latest if left out"`
}

func (a *app) mcpServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "pear", Version: version()}, &mcp.ServerOptions{
		Instructions: "Call check before you say that a change is done. Only the user can allow an existing test to change.",
	})
	var judging sync.Mutex // A project's tests may not bear running twice at once.
	server.AddReceivingMiddleware(a.withUsersEnvironment)
	addTool(a, server, &mcp.Tool{
		Name: "check",
		Description: "Run the project's tests on the work tree, and judge it against a commit: verified, unproven or rejected. " +
			"It rejects a change that leaves a test failing, or that weakens or removes one. It changes no file.",
	}, func(ctx context.Context, root string, in mcpCheck, words io.Writer) (any, error) {
		judging.Lock()
		defer judging.Unlock()
		return a.checkForAgent(ctx, root, in, words)
	})
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true}
	addTool(a, server, &mcp.Tool{
		Name: "status", Annotations: reads, Description: "List Pear's latest runs in this repository, newest first, with the question that each waits at. Only the user can answer one.",
	}, func(ctx context.Context, root string, _ struct{}, words io.Writer) (document any, err error) {
		err = a.withProject(ctx, root, func(p project) error {
			listings, err := p.listRuns(ctx)
			printRuns(words, listings, false)
			document = map[string]any{"runs": listings[:min(len(listings), listed)]}
			return err
		})
		return document, err
	})
	addTool(a, server, &mcp.Tool{
		Name: "report", Annotations: reads, Description: "Say what one of Pear's runs did, which tests prove it, and what needs the user.",
	}, func(ctx context.Context, root string, in mcpReport, words io.Writer) (any, error) {
		var r report.Report
		err := a.withProject(ctx, root, func(p project) error {
			run, err := p.findRun(ctx, strings.Fields(in.Run), "run", func(store.Run) bool { return true })
			if err == nil {
				r, err = engine.Report(ctx, p.store, run)
			}
			if err == nil {
				_, err = io.WriteString(words, r.Markdown(report.Screen))
			}
			return err
		})
		return r, err
	})
	return server
}

func (a *app) checkForAgent(ctx context.Context, root string, in mcpCheck, words io.Writer) (any, error) {
	ws, err := a.openNamed(ctx, root, in.Dir)
	if err != nil {
		return nil, err
	}
	defer ws.Close()
	request := checkRequest{base: cmp.Or(in.Base, "HEAD"), allowFailing: in.AllowFailing, mutate: in.Mutate, selecting: referee.IfSlow}
	if in.All {
		request.selecting = ""
	}
	j, err := judgeWorkTree(ctx, ws, request)
	if err != nil {
		return nil, err
	}
	j.Approval = "" // That is for a person to give.
	document, err := fieldsOf(checkDocument(j, false))
	if err != nil {
		return nil, err
	}
	document["tree"] = ws.Root
	if in.Dir == "" && hasSiblings(ctx, ws) { // No program tells a server where a subagent or a shell has gone.
		note := "This verdict is on " + ws.Root + ". If you work in another work tree, call check again with dir."
		document["note"] = note
		fmt.Fprintln(words, note)
	}
	printJudgement(words, j)
	return document, nil
}

// withUsersEnvironment has every call of a tool run in the user's environment.
func (a *app) withUsersEnvironment(next mcp.MethodHandler) mcp.MethodHandler {
	takeFromCodex := sync.OnceFunc(func() { takeCodexEnvironment(a.dir) })
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, isCall := request.(*mcp.CallToolRequest); isCall {
			if client := call.ClientInfo(); client != nil && client.Name == codexClient {
				takeFromCodex()
			}
		}
		return next(ctx, method, request)
	}
}

// addTool offers a tool that answers as its command does, in words and as the document
// of --json, each cut to resultLimit. It is given the root of the agent's work tree.
func addTool[In any](a *app, server *mcp.Server, tool *mcp.Tool, answer func(ctx context.Context, root string, in In, words io.Writer) (any, error)) {
	bounded := func(words string) string { return text.Clip(a.secrets().Safe(words), resultLimit) }
	explained := func(err error) error {
		return errors.New(bounded(strings.TrimSpace(err.Error() + "\n" + fault.HintOf(err))))
	}
	mcp.AddTool(server, tool, func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		folders, ask := agentFolders(request)
		if ask != nil {
			return ask, nil, nil
		}
		root, err := a.treeOfAgent(ctx, folders)
		if err != nil {
			return nil, nil, explained(err)
		}
		var words strings.Builder
		document, err := answer(ctx, root, in, &words)
		if err != nil {
			return nil, nil, explained(err)
		}
		if document, err = boundedDocument(document, a.secrets()); err != nil {
			return nil, nil, explained(err)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: bounded(words.String())}}}, document, nil
	})
}
