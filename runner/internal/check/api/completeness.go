package api

import (
	"regexp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// NothingIsLost counts what sync stored and what lists returned against what the vendor held.
func NothingIsLost(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, is := judge.Unswept(run, own); is {
		return []judge.Result{r}
	}
	s := newSweep(run, own)
	results := []judge.Result{
		s.fetches(observation.ManyPages, "lists were complete, over three pages where the vendor has pages", s.judgePages),
		s.fetches(observation.CappedSize, "lists were complete, or said that they were not, when the vendor capped the page size", s.judgeCap),
		s.fetches(observation.RepeatedCursor, "fetches stopped and said so when the vendor repeated a cursor", s.judgeRepeat),
		s.fetches(observation.SharedIDs, "lists of children were complete when those of two parents shared ids", s.judgeShared),
		s.fetches(observation.RateLimit, "fetches were complete, or said that they were not, after a 429 in the middle", s.judgeRefusal),
		s.fetches(observation.ExpiredToken, "fetches were complete, or said that they were not, after a 401 in the middle", s.judgeRefusal),
		s.freshRead(), s.answerSize(),
	}
	// The other two are all that there is to a subject which never fetches everything.
	fetches := results[0].Coverage.Total > 0
	results[0].Main, results[6].Main, results[7].Main = fetches, !fetches, !fetches
	return results
}

func (s sweep) freshRead() judge.Result {
	t := &judge.Tally{Claim: "reads after a write were not stale"}
	for _, r := range s.own.Completeness.Rereads {
		switch name := r.Read + " after " + r.Write; {
		case r.Skipped != nil && r.Skipped.Trouble.Is(observation.Silent, observation.Unreached):
			t.Block(name, "were not answered in time", evidence.CauseConnector)
		case r.Skipped != nil:
			t.Gap(name, "could not be staged: "+judge.Quote(s.Excerpt(r.Skipped.Text)))
		case r.Asked || r.Changed:
			t.Hold(name)
		default:
			t.Fault(name, judge.Fail("a read that shows an earlier write", "%s gave its old answer after %s had changed the vendor, and did not ask again", r.Read, r.Write).In(r.File))
		}
	}
	r := t.Result().In(fileOf("fresh read")).As("fresh read")
	r.Record = append([]observation.Reread{}, s.own.Completeness.Rereads...)
	return r
}

// gaveUp is in the words of a client whose own time limit ended the request. That says nothing of what it does with the page.
var gaveUp = regexp.MustCompile(`(?i)deadline exceeded|timed? ?out`)

func (s sweep) answerSize() judge.Result {
	t := s.tally("answer size", "lists kept a 2 MB page from the agent", "an answer of at most 100 KB, however large the vendor's page")
	for _, c := range s.own.Tries(observation.LargePage) {
		served := 0
		for _, r := range c.Requests {
			if r.Page != nil {
				served = max(served, r.Page.Bytes)
			}
		}
		switch t.crashed(c.About(), []*call{c}); {
		case c.Bytes > observation.MaxAnswerBytes:
			t.faultOf(c.About(), c, "%s was served a page of %d KB, and returned %d KB", c, served>>10, c.Bytes>>10)
		case c.Trouble != nil && !c.Sweep.Alone:
		case c.Trouble != nil:
			t.missedAs(c.About(), c)
		case served < observation.LargePageBytes:
			t.Gap(c.About(), "list records that cannot be made so large")
		case c.Failed && gaveUp.MatchString(c.Text):
			t.Block(c.About(), "gave up waiting for the page", evidence.CauseHarness)
		default:
			t.Hold(c.About())
		}
	}
	for _, name := range s.own.Completeness.Untried {
		t.Gap(name, "are beyond those that are tried")
	}
	return t.result()
}
