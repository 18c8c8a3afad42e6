package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
	"pear/internal/workflow/sprint"
)

func (a *app) sprintCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "sprint",
		Short: "Plan and build a group of stories from the backlog",
		Long: "Have an agent plan and build several stories together. A story is a piece of\n" +
			"work in the backlog; add some first with `pear story add`. Then run the commands\n" +
			"in the order of the examples.",
		Example: "  pear sprint create 1 2 3\n  pear sprint plan\n  pear sprint approve\n  pear sprint run\n  pear sprint close",
	}, a.sprintCreate(), a.sprintAdd(), a.sprintRemove(), a.sprintShow(), a.sprintPlan(), a.sprintApprove(), a.sprintRun(), a.sprintWork(),
		a.sprintTick(), a.sprintComplete(), a.sprintClose(), a.sprintHistory())
}

func (a *app) sprintCreate() *cobra.Command {
	var title string
	command := &cobra.Command{Use: "create [STORY…]", Short: "Start a sprint with the stories that you name, or with all unfinished stories"}
	command.Flags().StringVar(&title, "title", "", "the sprint's `TITLE` (default a title made from its stories)")
	return a.onProjectOrInit(command, func(ctx context.Context, p project, args []string) (err error) {
		ids := make([]int64, len(args))
		for i, arg := range args {
			if ids[i], err = sprint.ParseID(arg); err != nil {
				return err
			}
		}
		created, dropped, err := sprint.Create(ctx, p.store, title, ids)
		if err != nil {
			return err
		}
		for _, story := range dropped {
			a.say(a.human(), "Dropped a duplicate, story %d: %s", story.ID, story.Title)
		}
		return a.tell(created, "Created sprint %d with %s: %s\nNext: pear sprint plan", created.ID, text.Count(len(created.Stories), "story"), created.Title)
	})
}

func (a *app) sprintAdd() *cobra.Command {
	command := &cobra.Command{
		Use:   "add STORY",
		Short: "Add a story to the active sprint",
		Long: "Add a story at the end of the active sprint. The other stories stay approved.\n" +
			"STORY is a number from `pear story list`.",
		Args: cobra.ExactArgs(1),
	}
	return a.onStory(command, func(ctx context.Context, p project, id int64, _ []string) error {
		if err := sprint.ToSprint(ctx, p.store, id, id); err != nil {
			return err
		}
		return a.tellOfMove(ctx, p, "Story %d is in the sprint.", id)
	})
}

func (a *app) sprintRemove() *cobra.Command {
	command := &cobra.Command{Use: "remove STORY", Short: "Move a pending story from the active sprint back to the backlog", Args: cobra.ExactArgs(1)}
	return a.onStory(command, func(ctx context.Context, p project, id int64, _ []string) error {
		if _, err := p.records().Active(ctx); err != nil {
			return err
		}
		if err := sprint.ToBacklog(ctx, p.store, id, id); err != nil {
			return err
		}
		return a.tellOfMove(ctx, p, "Story %d is in the backlog.", id)
	})
}

func (a *app) tellOfMove(ctx context.Context, p project, format string, story int64) error {
	active, err := p.records().Active(ctx)
	if err != nil {
		return err
	}
	return a.tell(active, format+"\nNext: pear sprint %s", story, sprint.Next(active))
}

// records reads stories and sprints as they stand in the project's tree.
func (p project) records() *sprint.Records { return sprint.NewRecords(p.store, p.ws) }

func (a *app) sprintShow() *cobra.Command {
	command := &cobra.Command{Use: "show [SPRINT]", Short: "Show the active sprint, or a past sprint", Args: cobra.MaximumNArgs(1)}
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		shown, err := p.findSprint(ctx, args)
		if err != nil {
			return err
		}
		page := sprint.Markdown(shown)
		if next := sprint.Next(shown); next != "" {
			page += fmt.Sprintf("\nNext: `pear sprint %s`\n", next)
		}
		return a.present(shown, page)
	})
}

// findSprint returns the sprint that args names, or else the active one.
func (p project) findSprint(ctx context.Context, args []string) (store.Sprint, error) {
	if len(args) == 0 {
		return p.records().Active(ctx)
	}
	id, err := sprint.ParseID(args[0])
	if err != nil {
		return store.Sprint{}, err
	}
	return p.records().Sprint(ctx, id)
}

func (a *app) sprintTick() *cobra.Command {
	var undo bool
	command := &cobra.Command{Use: "tick STORY N", Short: "Mark a story's acceptance criterion number N as checked by you", Args: cobra.ExactArgs(2)}
	command.Flags().BoolVar(&undo, "undo", false, "remove the mark")
	return a.onStory(command, func(ctx context.Context, p project, id int64, rest []string) error {
		n, err := strconv.Atoi(rest[0])
		if err != nil {
			return fault.New(fault.Input, "%q is not a criterion's number", rest[0]).Hint("`pear story show %d` numbers its criteria.", id)
		}
		who, did := p.ws.Who(ctx), "Ticked"
		if undo {
			who, did = "", "Unticked"
		}
		if err := sprint.Tick(ctx, p.store, id, n, who); err != nil {
			return err
		}
		entry, err := p.records().Story(ctx, id)
		if err != nil {
			return err
		}
		return a.tell(entry, "%s: %s", did, entry.Criteria[n-1].Text)
	})
}

func (a *app) sprintComplete() *cobra.Command {
	command := &cobra.Command{
		Use:   "complete STORY",
		Short: "Mark a story as completed by hand",
		Long: "Record that you completed a story yourself, without a verdict from Pear. Pear\n" +
			"still checks the story's assertions. A failed assertion is shown again when you\n" +
			"close the sprint.",
		Args: cobra.ExactArgs(1),
	}
	return a.onStory(command, func(ctx context.Context, p project, id int64, _ []string) error {
		entry, err := sprint.Complete(ctx, p.store, p.ws.Root, id, p.ws.Who(ctx))
		if err != nil {
			return err
		}
		return a.tell(entry, "Story %d is completed by hand. Assertions: %s.%s", id, sprint.Count(entry), sprint.Failures(entry))
	})
}

func (a *app) sprintHistory() *cobra.Command {
	command := &cobra.Command{Use: "history", Short: "List past sprints, newest first", Args: cobra.NoArgs}
	return a.onProject(command, func(ctx context.Context, p project, _ []string) error {
		past, err := p.records().Past(ctx)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(map[string]any{"sprints": past})
		case len(past) == 0:
			return a.tell(nil, "No sprint has been closed yet.")
		}
		var rows [][]string
		for _, s := range past {
			completed := fmt.Sprintf("%d of %d", len(sprint.Delivered(s)), len(s.Stories))
			tally := sprint.Count(s.Stories...)
			passed := fmt.Sprintf("%d of %d", tally.Passed, tally.Passed+tally.Failed+tally.NotEvaluated)
			rows = append(rows, []string{fmt.Sprint(s.ID), s.Closed.Format("2006-01-02 15:04"), completed, passed, s.Closing.Verdict, s.Title})
		}
		term.Table(a.stdout, []string{"SPRINT", "CLOSED", "STORIES", "ASSERTIONS", "VERDICT", "TITLE"}, rows)
		return nil
	})
}
