package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pear/internal/text"
)

// maxDependencies bounds what ranges such as "Tasks 1-900" add up to.
const maxDependencies = 1_000_000

// reference names a task, or a range of them, that another must wait for.
type reference struct {
	id, through string
	byTitle     bool // id is prose, which counts only if it is some task's title
	line        int
}

// arrange settles ids and dependencies, and puts the entries in the order they run.
func (r *reading) arrange(f file) error {
	for i, e := range r.entries {
		if e.Title == "" {
			e.Title = "Task " + cmp.Or(e.ID, strconv.Itoa(i+1))
		}
	}
	var names names
	if slices.ContainsFunc(r.entries, func(e *entry) bool { return e.needs != nil }) {
		names = r.names()
	}
	r.makeIDsUnique()
	waits, total := make([][]int, len(r.entries)), 0
	for i, e := range r.entries {
		for _, ref := range e.needs {
			found, ok := names.resolve(ref, i)
			if !ok {
				return f.errorAt(ref.line, "task %s has an unknown dependency: %s", e.ID, strings.TrimSuffix(ref.id+" to "+ref.through, " to ")).
					Hint("Name a task that the plan has, or remove the dependency.")
			}
			if total += len(found); total > maxDependencies {
				return f.errorAt(ref.line, "the plan has more than %d dependencies", maxDependencies).Hint("Name only the tasks that each one needs directly.")
			}
			waits[i] = append(waits[i], found...)
		}
		slices.Sort(waits[i])
		waits[i] = slices.Compact(waits[i])
	}
	if cycle := findCycle(waits); cycle != nil {
		return f.errorAt(r.entries[cycle[0]].line, "the dependencies form a cycle: %s", text.Clip(strings.Join(r.ids(cycle), " → "), 400)).
			Hint("Remove one of these dependencies.")
	}
	waits = r.withImplied(waits)
	for i, e := range r.entries {
		e.DependsOn = r.ids(waits[i])
	}
	r.entries = r.runOrder(waits)
	return nil
}

// withImplied adds what phases and waves imply, unless the plan's own dependencies say otherwise.
func (r *reading) withImplied(stated [][]int) [][]int {
	positions, waits := make(map[*entry]int, len(r.entries)), slices.Clone(stated)
	for i, e := range r.entries {
		positions[e] = i
	}
	for i, e := range r.entries {
		all := slices.Clone(stated[i])
		for _, earlier := range e.after {
			all = append(all, positions[earlier])
		}
		slices.Sort(all)
		waits[i] = slices.Compact(all)
	}
	if findCycle(waits) != nil {
		r.Doubts = append(r.Doubts, "Its dependencies contradict the order of its phases, so only the dependencies count.")
		return stated
	}
	return waits
}

func (r *reading) ids(positions []int) []string {
	ids := make([]string, len(positions))
	for i, at := range positions {
		ids[i] = r.entries[at].ID
	}
	return ids
}

// makeIDsUnique numbers the tasks without an id, and adds -2, -3… to repeats.
func (r *reading) makeIDsUnique() {
	owner, repeats := make(map[string]*entry, len(r.entries)), map[string]int{}
	for _, e := range slices.Backward(r.entries) {
		owner[e.ID] = e
	}
	for i, e := range r.entries {
		base := cmp.Or(e.ID, strconv.Itoa(i+1))
		for e.ID = base; owner[e.ID] != nil && owner[e.ID] != e; {
			repeats[base]++
			e.ID = fmt.Sprintf("%s-%d", base, repeats[base]+1)
		}
		owner[e.ID] = e
	}
}

// names finds tasks by what a dependency may call them.
type names struct {
	tasks, steps, titles map[string][]int
	leftOut              map[string]bool
}

func (r *reading) names() names {
	n := names{map[string][]int{}, map[string][]int{}, map[string][]int{}, map[string]bool{}}
	note := func(in map[string][]int, name string, at int) { in[key(name)] = append(in[key(name)], at) }
	for i, e := range r.entries {
		note(n.tasks, cmp.Or(e.ID, strconv.Itoa(i+1)), i)
		note(n.titles, e.Title, i)
		for _, id := range e.stepIDs {
			note(n.steps, id, i)
		}
	}
	for _, id := range r.leftOut {
		n.leftOut[key(id)] = true
	}
	return n
}

// key makes "T004", "t4" and "4" the same name.
func key(name string) string {
	name = strings.ToLower(name)
	if number := strings.TrimLeft(name, "t-0"); number != "" && '1' <= number[0] && number[0] <= '9' {
		return number
	}
	return name
}

// resolve returns the positions that a reference from the given position means.
func (n names) resolve(ref reference, from int) (found []int, ok bool) {
	if ref.byTitle {
		if at, ok := nearest(n.titles[key(ref.id)], from); ok && at != from {
			return []int{at}, true
		}
		return nil, true
	}
	if at, ok := nearest(n.tasks[key(ref.id)], from); ok && ref.through == "" {
		return []int{at}, true
	}
	first, hasFirst := n.holder(ref.id, from)
	last, hasLast := n.holder(cmp.Or(ref.through, ref.id), from)
	if !hasFirst || !hasLast {
		return nil, n.leftOut[key(ref.id)]
	}
	for at := min(first, last); at <= max(first, last); at++ {
		if at != from {
			found = append(found, at)
		}
	}
	return found, true
}

// holder finds the task that has this id, or a step with it.
func (n names) holder(id string, from int) (int, bool) {
	if at, ok := nearest(n.tasks[key(id)], from); ok {
		return at, true
	}
	return nearest(n.steps[key(id)], from)
}

// nearest picks the last candidate before a position, or else the first. Plans
// that number their tasks afresh in each phase need it.
func nearest(candidates []int, from int) (int, bool) {
	if len(candidates) == 0 {
		return 0, false
	}
	after, _ := slices.BinarySearch(candidates, from)
	return candidates[max(after-1, 0)], true
}

// findCycle returns positions that wait for each other, with the first repeated last.
func findCycle(waits [][]int) []int {
	var path []int
	entered, cleared := make([]bool, len(waits)), make([]bool, len(waits))
	var loops func(int) bool
	loops = func(at int) bool {
		if cleared[at] {
			return false
		}
		path = append(path, at)
		if entered[at] {
			return true
		}
		entered[at] = true
		if slices.ContainsFunc(waits[at], loops) {
			return true
		}
		path, cleared[at] = path[:len(path)-1], true
		return false
	}
	for at := range waits {
		if loops(at) {
			return path[slices.Index(path, path[len(path)-1]):]
		}
	}
	return nil
}

// runOrder takes, again and again, the first task that waits for no open one.
func (r *reading) runOrder(waits [][]int) []*entry {
	blockers, followers := make([]int, len(waits)), make([][]int, len(waits))
	var ready []int
	for at := range waits {
		for _, other := range waits[at] {
			if !r.entries[other].Done {
				blockers[at]++
				followers[other] = append(followers[other], at)
			}
		}
		if blockers[at] == 0 {
			ready = append(ready, at)
		}
	}
	order := make([]*entry, 0, len(waits))
	for len(ready) > 0 {
		next := ready[0]
		order, ready = append(order, r.entries[next]), ready[1:]
		for _, at := range followers[next] {
			if blockers[at]--; blockers[at] == 0 {
				place, _ := slices.BinarySearch(ready, at)
				ready = slices.Insert(ready, place, at)
			}
		}
	}
	return order
}
