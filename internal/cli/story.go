package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/plan"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
	"pear/internal/workflow/sprint"
)

func (a *app) storyCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "story",
		Short: "Keep a backlog of work for sprints",
		Long: "Keep a list of work to do. Each item is a story, with a title, a description and\n" +
			"acceptance criteria. `pear sprint` plans and builds the stories.",
		Example: "  pear story add \"Discount codes\" --criterion \"SAVE10 takes 10% off\"\n  pear story import PLAN.md\n  pear story list",
	}, a.storyAdd(), a.storyList(), a.storyShow(), a.storyEdit(), a.storyRemove(), a.storyImport())
}

// onStory is onProject for a command whose first argument is a story's id.
func (a *app) onStory(command *cobra.Command, action func(ctx context.Context, p project, id int64, rest []string) error) *cobra.Command {
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		id, err := sprint.ParseID(args[0])
		if err != nil {
			return err
		}
		return action(ctx, p, id, args[1:])
	})
}

func addDraftFlags(command *cobra.Command, d *sprint.Draft) {
	command.Flags().StringVarP(&d.Description, "description", "d", "", "`TEXT` that says what you want, and why")
	command.Flags().StringArrayVarP(&d.Criteria, "criterion", "c", nil, "an acceptance criterion: `TEXT` that must be true when the story is done (repeatable)")
}

func (a *app) storyAdd() *cobra.Command {
	var d sprint.Draft
	command := &cobra.Command{Use: "add TITLE", Short: "Add a story to the backlog", Args: cobra.ExactArgs(1)}
	addDraftFlags(command, &d)
	return a.onProjectOrInit(command, func(ctx context.Context, p project, args []string) error {
		d.Title = args[0]
		story, err := sprint.Add(ctx, p.store, d)
		if err != nil {
			return err
		}
		return a.tell(story, "Added story %d: %s", story.ID, story.Title)
	})
}

func (a *app) storyList() *cobra.Command {
	var only string
	command := &cobra.Command{Use: "list", Short: "List the stories, with their numbers", Args: cobra.NoArgs}
	command.Flags().StringVar(&only, "status", "", "list only stories with this `STATUS`: pending, in-progress or completed")
	return a.onProject(command, func(ctx context.Context, p project, _ []string) error {
		stories, err := p.records().Stories(ctx)
		if err != nil {
			return err
		}
		if only != "" {
			status, err := sprint.ParseStatus(only)
			if err != nil {
				return err
			}
			stories = slices.DeleteFunc(stories, func(story store.Entry) bool { return story.Status != status })
		}
		if a.json {
			return a.printJSON(map[string]any{"stories": stories})
		} else if len(stories) == 0 {
			return a.tell(nil, "No stories. `pear story add TITLE` adds one.")
		}
		var rows [][]string
		for _, story := range stories {
			rows = append(rows, []string{fmt.Sprint(story.ID), listedStatus(story), fmt.Sprint(len(story.Criteria)), story.Title})
		}
		term.Table(a.stdout, []string{"STORY", "STATUS", "CRITERIA", "TITLE"}, rows)
		return nil
	})
}

// listedStatus is a story's status, with whatever stands against it.
func listedStatus(story store.Entry) string {
	status := string(story.Status)
	switch {
	case story.Why != "":
		return status + ", now " + story.Outcome
	case story.Changed:
		return status + ", changed since"
	case story.Blocked != "":
		return status + ", blocked"
	}
	return status
}

func (a *app) storyShow() *cobra.Command {
	command := &cobra.Command{Use: "show STORY", Short: "Show a story, its specification and the tests that prove it", Args: cobra.ExactArgs(1)}
	return a.onStory(command, func(ctx context.Context, p project, id int64, _ []string) error {
		entry, err := p.records().Story(ctx, id)
		if err != nil {
			return err
		}
		return a.present(entry, sprint.StoryMarkdown(entry))
	})
}

func (a *app) storyEdit() *cobra.Command {
	var given sprint.Draft
	command := &cobra.Command{
		Use:   "edit STORY",
		Short: "Change a story's title, description, criteria or status",
		Long: "Change the fields that you give flags for. The other fields stay the same.\n" +
			"--criterion replaces all of the story's criteria.\n\n" +
			"If you reword a story in the active sprint, you must approve that story again.\n" +
			"The other stories stay approved.",
		Example: "  pear story edit 3 --title \"Gift cards\"\n  pear story edit 3 --status pending",
		Args:    cobra.ExactArgs(1),
	}
	flags := command.Flags()
	addDraftFlags(command, &given)
	flags.StringVar(&given.Title, "title", "", "the new `TITLE`")
	flags.StringVar(&given.Status, "status", "", "the new `STATUS`: pending, in-progress or completed")
	return a.onStory(command, func(ctx context.Context, p project, id int64, _ []string) error {
		if !slices.ContainsFunc([]string{"title", "description", "criterion", "status"}, flags.Changed) {
			return fault.New(fault.Input, "nothing to change was given").Hint("Give --title, --description, --criterion or --status.")
		}
		story, err := p.store.Story(ctx, id)
		if err != nil {
			return err
		}
		d := sprint.DraftOf(story)
		if d.Status = given.Status; flags.Changed("title") {
			d.Title = given.Title
		}
		if flags.Changed("description") {
			d.Description = given.Description
		}
		if flags.Changed("criterion") {
			d.Criteria = given.Criteria
		}
		if story, err = sprint.Edit(ctx, p.store, id, d); err != nil {
			return err
		}
		return a.tell(story, "Changed story %d: %s", story.ID, story.Title)
	})
}

func (a *app) storyRemove() *cobra.Command {
	command := &cobra.Command{Use: "remove STORY", Short: "Remove a story from the backlog", Args: cobra.ExactArgs(1)}
	return a.onStory(command, func(ctx context.Context, p project, id int64, _ []string) error {
		story, err := sprint.Remove(ctx, p.store, id)
		if err != nil {
			return err
		}
		return a.tell(story, "Removed story %d: %s", story.ID, story.Title)
	})
}

func (a *app) storyImport() *cobra.Command {
	var tag string
	command := &cobra.Command{
		Use:   "import PLAN",
		Short: "Add a story for each task in a task list",
		Long: "Add a story for each task in the file PLAN. The file can have any format that\n" +
			"`pear build` reads.\n\n" +
			"Pear skips, and lists, each task that has the same text as an open story. It\n" +
			"also skips tasks that you imported before, even if you have removed their\n" +
			"stories.",
		Args: cobra.ExactArgs(1),
	}
	addTag(command, &tag)
	return a.onProjectOrInit(command, func(ctx context.Context, p project, args []string) error {
		data, err := text.ReadBytes(a.path(args[0]))
		if err != nil {
			return err
		}
		imported, err := sprint.Import(ctx, p.store, args[0], data, cmp.Or(tag, plan.CurrentTag(a.path(args[0]))))
		if err != nil {
			return err
		}
		return a.tell(imported, "%s", imported)
	})
}
