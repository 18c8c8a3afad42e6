package cli

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// rootsQuestion is the id under which a call asks the agent's program where it works.
const rootsQuestion = "roots"

// agentFolders returns the folders in which the agent works now, the main one first. The program
// is asked anew at each call, as Claude Code does not announce a move. Until it has been, ask is the call's result.
//
//nolint:staticcheck // The protocol is retiring roots, but nothing else tells of Claude Code's moves.
func agentFolders(request *mcp.CallToolRequest) (folders []string, ask *mcp.CallToolResult) {
	capabilities := request.ClientCapabilities()
	if capabilities == nil || capabilities.RootsV2 == nil {
		return nil, nil
	}
	response, asked := request.Params.InputResponses[rootsQuestion]
	if !asked {
		return nil, &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{rootsQuestion: &mcp.ListRootsParams{}}}
	}
	if listed, ok := response.(*mcp.ListRootsResult); ok {
		for _, root := range listed.Roots {
			if address, err := url.Parse(root.URI); err == nil && address.Scheme == "file" {
				folders = append(folders, address.Path)
			}
		}
	}
	return folders, nil
}

// treeOfAgent returns the root of the work tree to use for an agent that works in some folders.
// That is the server's own, unless the agent has moved to another work tree of the repository.
func (a *app) treeOfAgent(ctx context.Context, folders []string) (string, error) {
	home, notInRepository := workspace.Open(ctx, a.dir)
	for _, folder := range folders {
		tree, err := workspace.Open(ctx, folder)
		switch {
		case err != nil:
		case notInRepository != nil: // Some editors start every server in the home folder.
			return tree.Root, nil
		case tree.StateDir() != home.StateDir():
		case startedIn(ctx, tree): // It has not moved, so -C counts.
			return home.Root, nil
		default:
			return tree.Root, nil
		}
	}
	if notInRepository != nil {
		return "", notInRepository
	}
	return home.Root, nil
}

func startedIn(ctx context.Context, tree *workspace.Workspace) bool {
	start, err := workspace.Open(ctx, ".")
	return err == nil && start.Root == tree.Root
}

// openNamed opens the work tree that an agent names, which must be of the same repository as the one at root.
// A server runs outside the agent's sandbox, so it must not run the tests of any folder whatever.
func (a *app) openNamed(ctx context.Context, root, dir string) (*workspace.Workspace, error) {
	ws, err := a.open(ctx, root)
	if err != nil || dir == "" {
		return ws, err
	}
	if !filepath.IsAbs(dir) {
		dir = ws.Abs(dir)
	}
	named, err := workspace.Open(ctx, dir)
	if err != nil || named.StateDir() != ws.StateDir() {
		return nil, fault.New(fault.Input, "%s is not in a work tree of %s", dir, root).Hint("Give a folder that `git worktree list` shows, or leave out dir.")
	}
	return a.open(ctx, named.Root)
}

// hasSiblings reports whether the repository has other work trees.
func hasSiblings(ctx context.Context, ws *workspace.Workspace) bool {
	listed, _ := ws.Git(ctx, "worktree", "list", "--porcelain") // If git cannot say, there is no advice to give.
	return strings.Contains(listed, "\nworktree ")
}
