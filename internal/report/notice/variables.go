package notice

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/report"
	"pear/internal/workspace"
)

var (
	// hasDefault matches what follows a variable's name in code that can do without it.
	hasDefault = matcher(`^["']\s*,\s*[^\s)]`, `^["']?[\])]*\s*(\|\||\?|or\b|[=!]==?|\.unwrap_or|\.ok\(|\.is_|\{)`)
	// setByTools matches the variables that much code reads, and that belong in no .env.
	setByTools = matcher(`^(NODE_ENV|CI|DEV|PROD|MODE|SSR|DEBUG|HOME|PATH|USER|SHELL|TERM|TMPDIR|TZ|LANG|PWD|EDITOR|NO_COLOR|(XDG|GITHUB|LC)_\w+)$`)
	inCode     = matcher(`\.([cm]?[jt]sx?|vue|svelte|py|go|rs|java|kt|rb|php|cs|exs?|c|cc|cpp|prisma)$`)
)

const (
	variableInSample = `^(?:export\s+)?([A-Za-z_]\w*)\s*=`
	variableInCode   = `(?:\b(?:process|meta|Bun)\.env(?:\.|\[["'])|(?:\b(?:environ|ENV|_ENV)\[|\b(?:environ\.get|ENV\.fetch|env\.get|[gG]etenv|LookupEnv|env::var|` +
		`GetEnvironmentVariable|fetch_env!|get_env|env)\()["'])([A-Z][A-Z0-9_]+)`
	variablesTakenApart = `\{([^{}]*)\}\s*=\s*process\.env\b`
)

// newVariables names the variables that a sample file has gained, and those that the code has begun to need.
func newVariables(ctx context.Context, ws *workspace.Workspace, base workspace.Tree, d *diff) (items []report.Item, err error) {
	const most = 30 // Each costs a search of the tree.
	var seen []string
	finder := newVariableFinder()
	for _, f := range d.files {
		for _, line := range f.added {
			for _, name := range finder.in(f.Path, line.Text) {
				if slices.Contains(seen, name) || setByTools(name) || len(seen) == most {
					continue
				}
				seen = append(seen, name)
				earlier, err := ws.Grep(ctx, base, `(^|[^[:alnum:]_])`+name+`($|[^[:alnum:]_])`, ".")
				if err != nil {
					return nil, err
				}
				if !slices.ContainsFunc(earlier, func(file string) bool { return path.Ext(file) != ".md" }) {
					items = append(items, report.Item{Kind: report.Variable, Text: SetVariable(name, d.variablesFile(ws, f.Path))})
				}
			}
		}
	}
	return items, nil
}

// SetVariable is the text of the item for a variable. The file may be "".
func SetVariable(name, file string) string {
	if file == "" {
		return "`" + name + "` in your environment, as with `export " + name + "=…`"
	}
	return "`" + name + "` in your " + file
}

// variablesFile returns the .env that serves a file, if the project has the habit.
func (d *diff) variablesFile(ws *workspace.Workspace, name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		file := path.Join(dir, ".env")
		hasSample := slices.ContainsFunc([]string{".example", ".sample", ".template", ".dist"}, func(end string) bool { return d.after.Has(file + end) })
		if hasSample || len(workspace.VariableNames(ws.Abs(file))) > 0 {
			return file
		}
		if dir == "." {
			return ""
		}
	}
}

type variableFinder struct{ sample, code, takenApart *regexp.Regexp }

func newVariableFinder() variableFinder {
	return variableFinder{regexp.MustCompile(variableInSample), regexp.MustCompile(variableInCode), regexp.MustCompile(variablesTakenApart)}
}

// in lists the variables that a line of a file calls for.
func (v variableFinder) in(name, line string) (variables []string) {
	if !strings.Contains(line, "=") && !strings.Contains(strings.ToLower(line), "env") {
		return nil
	}
	if _, isSample := workspace.SetsVariables(name); isSample {
		if match := v.sample.FindStringSubmatch(line); match != nil {
			return match[1:]
		}
		return nil
	}
	if !strings.Contains(strings.ToLower(line), "env") || !inCode(name) || !project.IsSource(name) || isComment(line) {
		return nil
	}
	for _, at := range v.code.FindAllStringSubmatchIndex(line, -1) {
		rest := line[at[1]:]
		assigns := strings.HasPrefix(strings.TrimLeft(rest, `"'] `), "=")
		if !hasDefault(rest) && !assigns {
			variables = append(variables, line[at[2]:at[3]])
		}
	}
	if match := v.takenApart.FindStringSubmatch(line); match != nil {
		for part := range strings.SplitSeq(match[1], ",") {
			if variable, _, _ := strings.Cut(strings.TrimSpace(part), ":"); isVariable(variable) && !strings.Contains(part, "=") {
				variables = append(variables, variable)
			}
		}
	}
	return variables
}

var isVariable = matcher(`^[A-Z][A-Z0-9_]+$`)
