package follow

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/forge"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/task"
)

// unreviewed pins the tree from which the next review starts.
const unreviewed = "unreviewed"

// round is the work on what one look at the request found.
type round struct {
	Merge *task.Merge `json:"merge,omitempty"`
	Items []item      `json:"items,omitempty"`
	Queue task.Queue  `json:"queue"`
	Ended bool        `json:"ended,omitempty"` // the queue has
	Ready bool        `json:"ready,omitempty"` // its commits are judged, and only the push is left
}

// add numbers an item, and gives it a title of its own, by which a run's records know a task.
func (f *Follow) add(it item) {
	f.Count++
	it.Task.ID = strconv.Itoa(f.Count)
	namesake := func(t report.Task) bool { return t.Title == it.Task.Title }
	if slices.ContainsFunc(f.Finished, namesake) {
		it.Context.Body = "An earlier round worked on this, and that was not enough. `git log -p` shows what it did.\n\n" + it.Context.Body
	}
	if slices.ContainsFunc(f.Tasks(), namesake) {
		it.Task.Title += " (" + it.Task.ID + ")"
	}
	f.Round.Items = append(f.Round.Items, it)
}

func (f *Follow) list() task.List { return f.listOf(func(item) bool { return true }) }

func (f *Follow) listOf(wanted func(item) bool) task.List {
	items := f.Round.Items
	var tasks []plan.Task
	for _, it := range items {
		if wanted(it) {
			tasks = append(tasks, it.Task)
		}
	}
	brief := func(t plan.Task) task.Brief {
		sections := []prompt.Section{task.Section(t)}
		if i := slices.IndexFunc(items, func(it item) bool { return it.Task.ID == t.ID }); i >= 0 {
			sections = append(sections, items[i].Context)
		}
		return task.Brief{Sections: sections}
	}
	unproven := slices.ContainsFunc(f.Finished, func(t report.Task) bool { return t.Status == string(referee.Unproven) })
	return f.Round.Queue.With(task.List{Brief: brief, Earlier: f.Earlier, AfterUnproven: unproven}, tasks...)
}

// awaitsReply reports whether an item's work has landed, and the request does not know yet.
func (it item) awaitsReply() bool { return it.Commit != "" && !it.Replied }

// measure takes the baseline, once the run is sure to need the tests.
func (f *Follow) measure(ctx context.Context, r *engine.Run) error {
	f.Measured = true
	return f.Round.Queue.Prepare(ctx, r)
}

func (f *Follow) merge(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if !f.Measured {
		return merge, f.measure(ctx, r)
	}
	m := f.Round.Merge
	ended, err := m.Advance(ctx, r, f.Earlier)
	if err != nil || !ended {
		return merge, err
	}
	f.Round.Merge = nil
	if m.Block != nil {
		if !f.unpushed(r) {
			f.Round = nil
		}
		return f.stop(m.Title() + ": this needs a person, since " + m.Block.Reason), nil
	}
	f.Finished = append(f.Finished, report.Task{Title: m.Title(), Done: true, Status: string(m.Verdict), DependsOn: []string{}, Criteria: []referee.Criterion{}})
	if f.Round.Ready {
		return push, nil
	}
	return work, nil
}

func (f *Follow) work(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if !f.Measured {
		return work, f.measure(ctx, r)
	}
	rd, list := f.Round, f.list()
	if _, inHand := rd.Queue.InHand(); inHand != nil && inHand.Block != nil && f.unpushed(r) && !rd.hasMore(list) {
		// The run may now wait long for a person. What is finished need not.
		rd.Queue.Release()
		return judge, inHand.SetAside(ctx, r)
	}
	id, inHand := rd.Queue.InHand()
	ended, err := rd.Queue.Advance(ctx, r, list)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(rd.Items, func(it item) bool { return it.Task.ID == id }); i >= 0 && rd.Queue.Landed(id) {
		rd.Items[i].Commit = r.Work.Head().Commit
		rd.Items[i].Outcome.Proof = slices.Concat(inHand.Turned, inHand.Passing)
		rd.Queue.ReviewAgain()
	}
	if rd.Ended = ended; ended {
		return judge, nil
	}
	return work, nil
}

// hasMore reports whether any task can go on without a person.
func (rd *round) hasMore(list task.List) bool {
	return slices.ContainsFunc(rd.Queue.Report(list.Tasks), func(t report.Task) bool {
		return t.Status == string(event.Pending) || t.Status == string(event.InProgress)
	})
}

// judge holds what is about to be pushed to every test, and has it reviewed.
func (f *Follow) judge(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	rd := f.Round
	if !slices.ContainsFunc(rd.Items, item.awaitsReply) {
		rd.Ready = true
		return push, nil
	}
	r.Heading("Judging the round")
	landed := f.listOf(item.awaitsReply)
	final, more, err := rd.Queue.JudgeAll(ctx, r, landed)
	if err != nil {
		return "", err
	}
	r.Referee.Announce(engine.WholeRun, final)
	if final.Verdict != referee.Rejected {
		subject := rd.Queue.Subject(r, rd.requests(), landed.Tasks)
		subject.Base = r.Work.Pinned(unreviewed)
		more, err = rd.Queue.ReviewAll(ctx, r, subject)
		f.Reviewed = rd.Queue.Reviewed()
	}
	switch {
	case more || err != nil:
		return work, err
	case final.Verdict == referee.Rejected:
		return f.stop("nothing was pushed, since the round's work as a whole is rejected: " + report.Gist(report.Describe(final.Findings))), nil
	}
	rd.Ready = true
	return push, nil
}

// requests tells the reviewer what the round's commits were for.
func (rd *round) requests() prompt.Section {
	var body string
	for _, it := range rd.Items {
		if it.awaitsReply() {
			body += task.Request(it.Task) + "\n\n" + it.Context.Body + "\n\n"
		}
	}
	return prompt.Section{Title: "The requests", Body: body, Rank: prompt.Important}
}

// push only ever adds to the request's branch. If somebody else has added to it meanwhile, that is merged in first.
func (f *Follow) push(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s, err := f.request.Look(ctx)
	if err != nil {
		return "", err
	}
	ws, ours := r.Workspace, r.Work.Head().Commit
	switch {
	case s.Ended != "":
		return f.end(ctx, r, "The request is "+s.Ended+"."), nil
	case !f.unpushed(r), ws.Contains(ctx, s.Head, ours): // A kill may have come just after the push.
	case !ws.Contains(ctx, s.Head, f.Watch.Head):
		r.Warn("Somebody has rewritten the request's branch. Pear drops this round's commits, up to %.7s, and starts from theirs.", ours)
		f.Round = nil
		return watch, nil
	case !ws.Contains(ctx, ours, s.Head):
		f.Round.Merge = &task.Merge{Name: "the latest commits of " + r.Options.Follows.Branch, Theirs: s.Head}
		return merge, nil
	default:
		if err := f.request.Push(ctx, ours); err != nil {
			return "", err
		}
		r.Say("Pushed %.7s to %s.", ours, r.Options.Follows.Branch)
	}
	r.BringAlong(ctx, ours)
	if err := f.reply(ctx, r, s); err != nil {
		return "", err
	}
	if f.unpushed(r) {
		f.Watch.moveTo(ours)
	}
	r.Work.Pin(unreviewed, r.Work.Tree())
	f.Round.Ready = false
	if !f.Round.Ended {
		return work, nil
	}
	f.endRound()
	return watch, nil
}

func (f *Follow) reply(ctx context.Context, r *engine.Run, s forge.Standing) error {
	rd := f.Round
	var replies []forge.Reply
	for i, outcome := range rd.Queue.Report(f.list().Tasks)[:len(rd.Items)] {
		it := &rd.Items[i]
		if said, declined := rd.declined(*it); declined {
			it.Replied = true
			replies = append(replies, it.replyUnchanged(said))
		}
		if !it.awaitsReply() {
			continue
		}
		if !slices.ContainsFunc(outcome.Criteria, func(c referee.Criterion) bool { return len(c.Tests) > 0 }) {
			outcome.Proof = it.Outcome.Proof
		}
		it.Outcome, it.Replied = outcome, true
		replies = append(replies, it.reply())
		r.Say("Replying to %s.", it.About)
	}
	return f.request.Answer(ctx, s, replies)
}

// declined returns the implementer's words on a comment for which it changed nothing, such as a question.
// The reviewer gets them, but they prove nothing, so the task is still left to a person.
func (rd *round) declined(it item) (said string, is bool) {
	t := rd.Queue.Begun[it.Task.ID]
	if !rd.Ended || it.IsCheck || t == nil || t.Block == nil {
		return "", false
	}
	return engine.Reply{Text: t.Notes}.Prose(), t.Block.Kind == task.Unchanged
}

// endRound keeps what the report needs of the round.
func (f *Follow) endRound() {
	rd := f.Round
	for i, outcome := range rd.Queue.Report(f.list().Tasks) {
		switch {
		case outcome.Done:
			f.Finished = append(f.Finished, outcome)
		case i < len(rd.Items):
			left := rd.Items[i]
			outcome.Reason = cmp.Or(outcome.Reason, "it was "+outcome.Status)
			left.Outcome, left.Context = outcome, prompt.Section{}
			f.Left = append(f.Left, left)
		}
	}
	f.Round = nil
}
