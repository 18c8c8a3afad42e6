package referee

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pear/internal/environment"
	"pear/internal/testrun"
)

// This file is about servers that run from the user's tree, and so have other code than the claim's.

const serverCheck = "server"

// refused matches the errors of a client that finds nothing at a port.
var refused = regexp.MustCompile(`(?i)ECONNREFUSED|connection.?refused|fetch failed|could not connect|failed to (connect|establish)|ConnectError`)

// runsTests matches a command that, unlike a linter, may speak to a server.
var runsTests = regexp.MustCompile(`(?i)test|e2e|smoke|playwright|cypress|curl|wget`)

// servers lists those that any experiment met.
func (q *inquiry) servers() (servers []environment.Server) {
	for _, result := range q.results {
		servers = append(servers, result.Servers...)
	}
	// The results come in no order, and a server that restarted comes with several ids.
	slices.SortFunc(servers, func(a, b environment.Server) int {
		return strings.Compare(fmt.Sprint(a.Port, a.Tests, a.String()), fmt.Sprint(b.Port, b.Tests, b.String()))
	})
	return servers
}

// weighServers returns all the checks' findings as they stand, given the servers. One that could answer
// the tests leaves neither a pass nor a failure to be trusted, and any experiment may have met it.
func (q *inquiry) weighServers(findings []Finding) []Finding {
	servers := q.servers()
	exposed := filter(servers, func(s environment.Server) bool { return s.Exposed != "" })
	findings = excuse(findings, exposed)
	for _, server := range slices.CompactFunc(servers, func(a, b environment.Server) bool { return a.Port == b.Port }) {
		if server.Exposed != "" {
			findings = append(findings, mayHaveAnswered(server).as(doubting))
		} else {
			findings = append(findings, q.missedServer(server)...)
		}
	}
	return findings
}

func mayHaveAnswered(server environment.Server) Finding {
	return Finding{
		Check:   serverCheck,
		Message: server.String() + " runs from your tree, and may have answered the tests in place of the change",
		Fix:     "Stop that server, and try again. Pear cannot hide it, as " + server.Exposed + ".",
	}
}

// excuse takes the blame out of the findings that a server may have caused. If they were all that rejected the change, there is no verdict.
func excuse(findings []Finding, exposed []environment.Server) (kept []Finding) {
	var noVerdict []Finding
	for _, f := range findings {
		at := slices.IndexFunc(exposed, f.mayStemFrom)
		if at < 0 {
			kept = append(kept, f)
			continue
		}
		instead := mayHaveAnswered(exposed[at])
		instead.Detail = Finding{Check: f.Check, Path: f.Path, Message: f.Message}.String()
		noVerdict = append(noVerdict, instead.as(undeciding))
	}
	if rejects(kept) {
		return kept
	}
	return append(kept, noVerdict...)
}

// mayStemFrom reports a rejection that rests on how tests went, where those may speak to a server.
func (f Finding) mayStemFrom(server environment.Server) bool {
	if f.weight != rejecting || f.cause == tampering {
		return false
	}
	switch f.Check {
	case censusCheck:
		return len(server.Tests) == 0 || slices.ContainsFunc(server.Tests, func(file string) bool { return testrun.Within(f.Path, file) })
	case commandsCheck:
		return runsTests.MatchString(f.Message) || strings.Contains(f.Detail, ":"+strconv.Itoa(server.Port))
	}
	return slices.Contains([]string{"holdout", "mutation", "reach"}, f.Check)
}

// missedServer doubts a change whose tests fail for want of a hidden server. They fail at the base too, and so check nothing.
func (q *inquiry) missedServer(server environment.Server) []Finding {
	if q.known.runs == nil {
		return nil
	}
	for _, test := range filter(q.known.runs.head.Tests, failed) {
		names := slices.Contains(server.Tests, test.File) || strings.Contains(test.Output, strconv.Itoa(server.Port))
		if !names || !refused.MatchString(test.Output) {
			continue
		}
		return []Finding{Finding{
			Check: serverCheck, Path: test.File,
			Message: test.Name + " finds no server: " + server.String() + " is hidden from the tests, as it does not run this change",
			Fix:     "Have the tests start the server. If it serves none of this project's code, name the variable with its address under environment.shared.",
		}.as(doubting)}
	}
	return nil
}
