package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"go.yaml.in/yaml/v3"

	"pear/internal/toolchain"
)

// tryAction runs the action's last step on a pull request's merge, with the variables that GitHub would set.
func (p sample) tryAction() {
	p.sh(0, `git switch -qc change && `+breakSum+` && git commit -qam Subtract && git switch -q --detach main && git merge -q --no-ff -m Merge change`)
	temp := p.TempDir()
	p.env = append(p.env, "RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+temp+"/summary", "GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=pull_request",
		"GITHUB_BASE_REF=main", "GITHUB_ACTION_PATH="+toolchain.Root())
	const step = `GITHUB_SHA=${GITHUB_SHA:-$(git rev-parse HEAD)} ACTION_PEAR=$(echo "$DIST"/*.tar.gz) bash "$GITHUB_ACTION_PATH/tools/action/run.sh"`

	p.demand(p.sh(1, step, "ACTION_COMMAND=check"), "file=sum.test.js,line=1::")
	p.demand(p.sh(0, `cat "$GITHUB_STEP_SUMMARY"`), "rejected")
	p.demand(p.sh(2, step, "ACTION_COMMAND=undo"), "must be check or review")
	p.demand(p.sh(2, step, "ACTION_COMMAND=check", "GITHUB_SHA=another"), "fetch-depth: 0")

	p.sh(0, `git switch -q -C change main && echo 'module.exports = (a, b) => b + a;' > sum.js && git commit -qam Swap`)
	p.sh(0, `git switch -q --detach main && git merge -q --no-ff -m Merge change`)
	const title = `Swap "a" and $(b)`
	p.sh(0, step, "ACTION_COMMAND=review", "ACTION_TITLE="+title, "ACTION_ARGS=--agent\ncommand\n", `PEAR_AGENT_COMMAND=sh -c 'cat > "$RUNNER_TEMP/prompt"'`)
	p.demand(p.sh(0, `cat "$RUNNER_TEMP/prompt"`), title)
}

// TestWorkflowsPassActionlint covers the release, the action, and the workflows in the manual.
func TestWorkflowsPassActionlint(t *testing.T) {
	shellcheck := toolchain.Need(t, "shellcheck")
	actionlint := filepath.Join(toolchain.Root(), ".tools", "actionlint")
	if _, err := os.Stat(actionlint); err != nil {
		toolchain.Missing(t, "actionlint")
	}
	project := t.TempDir()
	action := readSource(t, "action.yml")
	files := map[string]string{
		".git/HEAD":                       "", // Actionlint finds a project's actions from its root.
		".github/actions/pear/action.yml": action,
		".github/workflows/release.yml":   readSource(t, ".github/workflows/release.yml"),
		".github/workflows/action.yml":    asWorkflow(t, action),
	}
	examples := regexp.MustCompile("(?s)```yaml\n# (\\.github/workflows/\\S+)\n(.*?)```").FindAllStringSubmatch(readSource(t, "docs/github-actions.md"), -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no workflow")
	}
	for _, example := range examples {
		files[example[1]] = example[2]
	}
	for name, contents := range files {
		if err := os.MkdirAll(filepath.Join(project, filepath.Dir(name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(project, name), []byte(contents), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	script := filepath.Join(toolchain.Root(), "tools", "action", "run.sh")
	for _, cmd := range []*exec.Cmd{exec.Command(actionlint), exec.Command(shellcheck, script)} {
		cmd.Dir = project
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", cmd, err, output)
		}
	}
}

// asWorkflow restates a composite action, whose steps actionlint would not read.
func asWorkflow(t *testing.T, source string) string {
	var action struct {
		Inputs map[string]map[string]any
		Runs   struct{ Steps []any }
	}
	if err := yaml.Unmarshal([]byte(source), &action); err != nil {
		t.Fatal(err)
	}
	for _, input := range action.Inputs {
		input["type"] = "string"
	}
	type object = map[string]any
	workflow, err := yaml.Marshal(object{
		"on":   object{"workflow_call": object{"inputs": action.Inputs}},
		"jobs": object{"action": object{"runs-on": "ubuntu-latest", "steps": action.Runs.Steps}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return string(workflow)
}

func readSource(t *testing.T, name string) string {
	source, err := os.ReadFile(filepath.Join(toolchain.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}
