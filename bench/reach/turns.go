package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/probe"
	roles "pear/internal/project"
	"pear/internal/reach"
	"pear/internal/syntax"
)

// timeTurns plays one conversation, in which each turn edits another function and nothing is committed.
func (p project) timeTurns(ctx context.Context, turns int) error {
	var hook, peer []cost
	if p.peer != "" {
		first := p.shell(ctx, p.peer, "")
		if first.failed {
			return fmt.Errorf("the peer fails:\n%s%s", first.output, first.progress)
		}
		peer = append(peer, first.cost)
	}
	p.tell(ctx, "SessionStart")
	for turn := range turns + 1 {
		p.tell(ctx, "UserPromptSubmit")
		file, err := p.editFunction(ctx)
		if err != nil {
			return err
		}
		answer := p.tell(ctx, "Stop")
		hook = append(hook, answer.cost)
		fmt.Printf("turn %d, %s: %s %s\n", turn, file, answer.cost, strings.TrimSpace(answer.output))
		if p.peer != "" {
			peer = append(peer, p.shell(ctx, p.peer, file).cost)
			fmt.Println("  the peer:", peer[len(peer)-1])
		}
	}
	fmt.Println("the first turn, with a whole run that records:", hook[0])
	fmt.Println("a later turn, at the median:", median(hook[1:]))
	if p.peer != "" {
		fmt.Println("  against the peer:", median(hook[1:]).against(median(peer[2:])))
		fmt.Println("all turns, against the peer's with its first run:", total(hook).against(total(peer)))
	}
	_, err := p.git(ctx, "checkout", "-q", ".")
	return err
}

func total(costs []cost) (sum cost) {
	for _, each := range costs {
		sum = sum.plus(each)
	}
	return sum
}

// tell sends the hook an event as Claude Code does.
func (p project) tell(ctx context.Context, event string) outcome {
	command := exec.CommandContext(ctx, p.pear, "hook", "run")
	command.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": %q, "session_id": "bench-%d", "prompt": "go on"}`, event, os.Getpid()))
	return p.run(command)
}

// sources lists, of some paths in git's output, the project's own code.
func (p project) sources(listing string) []string {
	return slices.DeleteFunc(strings.Split(listing, "\n"), func(name string) bool {
		return !reach.TakesProbes(name) || !roles.IsSource(name)
	})
}

// editFunction puts a statement that does nothing in a function that is picked by chance, and returns its file.
func (p project) editFunction(ctx context.Context) (string, error) {
	listing, err := p.git(ctx, "ls-files", p.under)
	if err != nil {
		return "", err
	}
	for files := p.sources(listing); len(files) > 0; {
		name := files[p.random.IntN(len(files))]
		source, err := os.ReadFile(filepath.Join(p.dir, name))
		if err != nil {
			return "", err
		}
		var returns []*syntax.Node
		for n := range syntax.Parse(name, source).Root.All() {
			if n.Is("return_statement", "ReturnStmt") && n.IsStep() {
				returns = append(returns, n)
			}
		}
		if len(returns) == 0 {
			continue
		}
		// Go's cache goes by the compiled code, so the statement must leave a trace there.
		idle := map[syntax.Language]string{syntax.Go: `print(""); `, syntax.Python: "pass; ", syntax.JavaScript: "void 0; "}[syntax.LanguageOf(name).Family()]
		edited := probe.Insert(source, []probe.Insertion{{At: returns[p.random.IntN(len(returns))].Start, Text: idle}})
		return name, os.WriteFile(filepath.Join(p.dir, name), edited, 0o600)
	}
	return "", fmt.Errorf("%s has no code", p.under)
}
