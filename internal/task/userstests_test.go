package task

import (
	"testing"

	"pear/internal/testrun"
)

func TestWhichFailingTestsAreATasks(t *testing.T) {
	among := func(file, name string) usersTest { return usersTest{Test: testrun.Test{File: file, Name: name}} }
	alone := func(file, name, source string) usersTest {
		return usersTest{Test: testrun.Test{File: file, Name: name}, wholeFileFails: true, source: source}
	}
	fee := subject{task: "Add lateFee(days)", changed: []string{"loans", "lateFee"}}
	vague := subject{task: "Charge for overdue books", changed: fee.changed}
	last := subject{task: vague.task, changed: fee.changed, last: true}
	mul := subject{task: "Add mul to calc", others: []string{"Add div to calc"}, changed: []string{"calc", "mul"}}
	for name, c := range map[string]struct {
		subject subject
		test    usersTest
		want    bool
	}{
		"the task names the test":      {subject{task: fee.task}, among("test_all.py", "test_late_fee"), true},
		"the task names its file":      {subject{task: fee.task}, alone("late-fee.test.js", "is 5 a day", ""), true},
		"both name a changed function": {fee, among("loans_test.go", "TestLateFeeIsCapped"), true},
		"an old failure beside it":     {fee, among("loans_test.go", "TestRenew"), false},
		"a part of a word":             {fee, among("loans_test.go", "TestLateFeedback"), false},
		"it may be a later task's":     {vague, among("loans_test.go", "TestLateFeeIsCapped"), false},
		"there is no later task":       {last, among("all_test.go", "TestLateFeeIsCapped"), true},
		"the last task, by its import": {last, alone("wanted.test.js", "is 5", "require('./loans.js')"), true},
		"the last task, unrelated":     {last, alone("mail.test.js", "sends", "require('./mail.js')"), false},
		"its part of a shared file":    {mul, alone("calc.test.js", "mul gives 6", ""), true},
		"another's part of that file":  {mul, alone("calc.test.js", "div gives 2", ""), false},
	} {
		if got := c.subject.owns(c.test); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
