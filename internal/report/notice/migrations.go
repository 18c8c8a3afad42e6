package notice

import (
	"path"
	"slices"
	"strings"

	"pear/internal/environment/migration"
	"pear/internal/project"
	"pear/internal/report"
	"pear/internal/text"
)

var (
	migratingScript = matcher(`^((db|database)[:_-])?migrat(e|ions?)([:_-](up|run|latest|db|deploy))?$`)
	mayBeSchema     = matcher(`\.prisma$`, `(^|/)schema(\.\w+|/[^/]+)$`)
	rollsBack       = matcher(`(^|[/._])down\.sql$`)
)

// migrations gives the command that applies the new migrations, for each tool that has some.
func migrations(d *diff) (items []report.Item) {
	files := slices.DeleteFunc(slices.Clone(d.files), func(f *file) bool { return !isNewMigration(f) && (f.isGone() || !mayBeSchema(f.Path)) })
	if len(files) == 0 {
		return nil
	}
	tree := migration.Project{Files: d.after.Files(), Read: d.after.Read}
	steps := migration.Detect(tree)
	var names [][]string
	var unmigrated []report.Item
	for _, f := range files {
		step, detected := stepFor(steps, f.Path)
		var command string
		switch {
		case !isNewMigration(f) && f.isEdited() && isPlainSchema(f.Path) && !slices.ContainsFunc(d.files, isNewMigration):
			unmigrated = append(unmigrated, report.Item{Kind: report.Migrate, Path: f.Path, Text: "has changed, and no migration comes with it. Make the same change in your database"})
			continue
		case !isNewMigration(f) && !step.AppliesSchema(f.Path):
			continue
		case detected:
			command = inFolder(step.Dir, step.ByHand(d.after.RunnerIn))
		default:
			command = d.ownMigrator(tree, f.Path)
		}
		i := slices.IndexFunc(items, func(item report.Item) bool { return item.Command == command })
		if i < 0 {
			i, items, names = len(items), append(items, report.Item{Kind: report.Migrate, Command: command, Path: f.Path}), append(names, nil)
		}
		names[i] = append(names[i], f.Path)
	}
	for i := range items {
		items[i].Text = "to apply " + text.Some(names[i])
		if items[i].Command == "" {
			items[i].Text = "is a new migration, which you must apply to your database"
		}
		if items[i].Command == "" && len(names[i]) > 1 {
			items[i].Text += ", with " + text.Some(names[i][1:])
		}
	}
	return append(items, unmigrated...)
}

func isPlainSchema(name string) bool { return path.Ext(name) == ".sql" && !project.IsTest(name) }

func isNewMigration(f *file) bool { return f.isNew() && isMigration(f.Path) && !rollsBack(f.Path) }

// stepFor returns the tool whose folder is nearest above a file. Only Prisma and Drizzle keep plain SQL.
func stepFor(steps []migration.Step, name string) (nearest migration.Step, found bool) {
	for _, step := range steps {
		if path.Ext(name) == ".sql" && step.Tool != "Prisma" && step.Tool != "Drizzle" {
			continue
		}
		within := step.Dir == "." || strings.HasPrefix(name, step.Dir+"/")
		if within && len(step.Dir) > len(nearest.Dir) {
			nearest, found = step, true
		}
	}
	return nearest, found
}

// ownMigrator is for a project whose tool Pear does not run itself.
func (d *diff) ownMigrator(tree migration.Project, name string) string {
	dir, command := d.after.Script(path.Dir(name), func(script, _ string) bool { return migratingScript(script) })
	if command == "" {
		dir, command = migration.OtherTool(tree, name)
	}
	return inFolder(dir, command)
}
