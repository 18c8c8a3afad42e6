package claude

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"pear/internal/agent"
	"pear/internal/agent/program"
)

// source is one of Claude Code's files of settings.
type source struct {
	path   string
	top    string // the folder that a rule's single leading slash stands for
	loaded bool   // Claude Code reads the same rules by itself in the step's folder
}

// Disallowed restates for the step's folder the deny and ask rules that hold in
// the user's tree. Nobody is there to be asked, so a rule that asks denies.
// They suit a flag, which counts even where managed settings void all other rules.
func Disallowed(req agent.Request) (rules []string) {
	for _, from := range sources(req) {
		for _, rule := range program.Strings(readSettings(from.path).Get("permissions.[deny,ask].@flatten")) {
			for _, carried := range from.carryRule(rule, req) {
				rules = append(rules, withoutInnerBrackets(carried))
			}
		}
	}
	return rules
}

// Asked returns the user's ask rules, for a client that would otherwise answer yes to them.
func Asked(req agent.Request) (rules []string) {
	for _, from := range sources(req) {
		for _, rule := range program.Strings(readSettings(from.path).Get("permissions.ask")) {
			rules = append(rules, withoutInnerBrackets(rule))
		}
	}
	return rules
}

var bracket = regexp.MustCompile(`\\?[()]`)

// withoutInnerBrackets widens a rule a little, as the flag ends a rule at its first closing bracket.
func withoutInnerBrackets(rule string) string {
	tool, rest, found := strings.Cut(rule, "(")
	if !found {
		return rule
	}
	return tool + "(" + bracket.ReplaceAllString(strings.TrimSuffix(rest, ")"), "*") + ")"
}

// sandboxLimits restates for the step's folder the paths that Claude Code's own sandbox denies.
func sandboxLimits(req agent.Request) map[string][]string {
	limits := map[string][]string{}
	for _, from := range sources(req) {
		for _, key := range []string{"denyRead", "denyWrite"} {
			for _, path := range program.Strings(readSettings(from.path).Get("sandbox.filesystem." + key)) {
				if carried := from.carrySandboxPath(path, req); len(carried) > 0 { // Claude Code would refuse a null.
					limits[key] = append(limits[key], carried...)
				}
			}
		}
	}
	return limits
}

func sources(req agent.Request) (all []source) {
	if len(req.Project.Trees) == 0 {
		return nil
	}
	for _, name := range []string{"settings.json", "remote-settings.json"} {
		all = append(all, source{filepath.Join(userDir(), name), userDir(), true})
	}
	for _, dir := range managedDirs() {
		dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json"))
		for _, path := range append(dropIns, filepath.Join(dir, "managed-settings.json")) {
			all = append(all, source{path, dir, true})
		}
	}
	// A blind step's folder lacks the project's files, and a worktree those that git ignores.
	for _, tree := range req.Project.Trees {
		for _, name := range []string{projectSettings, localSettings} {
			path := filepath.Join(tree, name)
			all = append(all, source{path, tree, readSettings(path).Raw == readSettings(filepath.Join(req.Dir, name)).Raw})
		}
	}
	// In a worktree, Claude Code takes the local settings from the main one.
	if main := req.Project.Main; main != "" && !slices.Contains(req.Project.Trees, main) {
		all = append(all, source{filepath.Join(main, localSettings), req.Project.Trees[0], false})
	}
	return all
}

func managedDirs() []string {
	dirs := []string{"/etc/claude-code"}
	if runtime.GOOS == "darwin" {
		dirs = []string{"/Library/Application Support/ClaudeCode"}
	}
	if dir := os.Getenv("CLAUDE_CODE_MANAGED_SETTINGS_PATH"); dir != "" {
		dirs = append(dirs, dir)
	}
	return dirs
}

var pathRule = regexp.MustCompile(`^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\((.+)\)$`)

// carryRule returns the rules that do in the step's folder what one does in the user's tree.
func (s source) carryRule(rule string, req agent.Request) (carried []string) {
	if !s.loaded {
		carried = append(carried, rule)
	}
	match := pathRule.FindStringSubmatch(rule)
	if match == nil { // A rule for commands can name a path too.
		if moved := moveInCommand(rule, req); moved != rule {
			carried = append(carried, moved)
		}
		return carried
	}
	tool, pattern := match[1], match[2]
	switch {
	case strings.HasPrefix(pattern, "//"):
		pattern = pattern[1:]
	case strings.HasPrefix(pattern, "/"):
		pattern = literal(s.top) + pattern
	case strings.HasPrefix(pattern, "~/"):
		pattern = literal(os.Getenv("HOME")) + pattern[1:]
	default: // It starts from the step's folder already.
		return carried
	}
	for _, rest := range within(pattern, req.Project.Trees) {
		for _, dir := range slices.Compact([]string{req.Dir, req.RealDir()}) {
			carried = append(carried, tool+"(/"+loosely(dir)+"/"+rest+")")
		}
	}
	return carried
}

// carrySandboxPath is carryRule for the sandbox's paths, in which one slash is the file system's top.
func (s source) carrySandboxPath(path string, req agent.Request) (carried []string) {
	switch {
	case strings.HasPrefix(path, "~/"):
		path = literal(os.Getenv("HOME")) + path[1:]
	case !strings.HasPrefix(path, "/"):
		path = filepath.Join(literal(s.top), path)
	}
	for _, rest := range within(path, req.Project.Trees) {
		if rest != "**" { // Those who deny their whole home folder allow the project again.
			carried = append(carried, req.RealDir()+"/"+rest)
		}
	}
	return carried
}

func moveInCommand(rule string, req agent.Request) string {
	for _, tree := range req.Project.Trees {
		rule = strings.ReplaceAll(rule, tree+"/", req.RealDir()+"/")
		if rest, ok := strings.CutPrefix(tree, os.Getenv("HOME")+"/"); ok {
			rule = strings.ReplaceAll(rule, "~/"+rest+"/", req.RealDir()+"/")
		}
	}
	return rule
}
