// Package sprint takes stories from the backlog to an archived sprint.
//
// The instant actions are functions, which the terminal and the board share:
//
//	pear story add|edit|remove|import     Add, Edit, Remove, Import
//	pear sprint create [STORY…] [--title] Create
//	pear sprint tick STORY N              Tick
//	pear sprint complete STORY            Complete
//	pear sprint show, history             Active, Next, Count, Markdown, and the store
//
// The other commands are goals of one workflow, and decide everything at gates:
//
//	pear sprint plan         analyse ─▶ questions ─▶ draft ─▶ approve, or modify
//	pear sprint approve      specify each story ─▶ approve, modify or drop
//	pear sprint run [STORY]  the build loop
//	pear sprint work STORY   the build loop, with a gate after every step
//	pear sprint close        judge ─▶ review ─▶ name ─▶ commit ─▶ archive
//
// A sprint has one run, store.Sprint.Run, which each of these takes up again,
// so that its log and its evidence cover the whole sprint.
package sprint
