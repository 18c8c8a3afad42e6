package experiment

import (
	"context"
	"strings"

	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/text"
)

// Judge runs the experiments that the referee asks for, and returns its judgement.
// Where the referee puts a failure down to the machine, the error is a fault.Environment.
func (l *Lab) Judge(ctx context.Context, claim referee.Claim) (referee.Judgement, error) {
	if len(referee.Next(claim, nil)) == 0 {
		return l.conclude(referee.Decide(claim, nil), claim, nil), nil
	}
	b, err := l.openBench(ctx, claim)
	if err != nil {
		return referee.Judgement{}, err
	}
	defer b.close()
	j, evidence, err := b.gather(ctx)
	if err != nil {
		j = referee.Decide(claim, evidence)
	}
	j = l.conclude(j, claim, evidence)
	if err != nil && (j.Verdict != referee.Rejected || ctx.Err() != nil) {
		return referee.Judgement{}, err
	}
	l.noteSpecs(j.Report)
	b.concludeAll(ctx, j)
	for _, s := range j.Suites {
		if s.Suspect {
			b.cache.drop(b.reportKey(claim.Base, s.Suite))
			l.ForgetRuns()
		} else if j.Verdict != referee.Undecided {
			b.remember(claim.Head, s.Suite, s.Report, s.Carried)
		}
	}
	if j.Verdict == referee.Undecided {
		return j, machineFault(j.Findings[0])
	}
	return j, nil
}

// gather returns the evidence that it has, with an error too.
func (b *bench) gather(ctx context.Context) (_ referee.Judgement, evidence referee.Evidence, _ error) {
	hearing := referee.NewHearing(b.claim)
	for {
		j, experiments := hearing.Weigh(evidence)
		if len(experiments) == 0 {
			return j, evidence, nil
		}
		for _, x := range experiments {
			result, err := b.run(ctx, x)
			if err != nil {
				return j, evidence, err
			}
			evidence = evidence.With(x, result)
		}
	}
}

// conclude adds a judgement's record, and takes secrets out of its findings, which may quote any file.
func (l *Lab) conclude(j referee.Judgement, claim referee.Claim, evidence referee.Evidence) referee.Judgement {
	j.Record = &referee.Record{Claim: claim, Evidence: evidence}
	secrets := l.ws.Secrets()
	for _, findings := range [][]referee.Finding{j.Findings, j.Warnings, j.Survivors} {
		for i, f := range findings {
			findings[i].Message, findings[i].Detail = secrets.Redact(f.Message), secrets.Redact(f.Detail)
		}
	}
	return j
}

func machineFault(f referee.Finding) error {
	message := strings.TrimSpace(f.Message + "\n" + text.Clip(f.Detail, 1500))
	return fault.New(fault.Environment, "%s", message).Hint("%s", f.Fix)
}
