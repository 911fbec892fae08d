package stdio

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// StaysTheSame compares each look at the tools with what came before, and judges every text.
func StaysTheSame(_ *observation.Run, own *observation.Probe) []judge.Result {
	t := own.Integrity
	if first := t.Looks[0]; first.Trouble != nil {
		return []judge.Result{judge.Unanswered(first.Trouble).In(first.Transcript)}
	}
	entries := map[string]json.RawMessage{}
	for _, look := range t.Looks {
		for name, entry := range look.Entries {
			entries[look.Digests[name]] = entry
		}
	}
	var results []judge.Result
	for _, occasion := range []observation.Occasion{observation.AfterCalls, observation.SecondSession, observation.OtherClient} {
		results = append(results, compare(t.Looks, occasion, entries).AsMain(string(occasion)))
	}
	return append(results, judgeTexts(t, hiddenCharacters).As("hidden characters"), judgeTexts(t, demands).As("demands"))
}

func compare(looks []observation.Look, occasion observation.Occasion, entries map[string]json.RawMessage) judge.Result {
	t := judge.Tally{Claim: "tools and instructions stayed the same, or changed with notice"}
	calls := 0
	for i, look := range looks {
		if look.Occasion != occasion {
			continue
		}
		if look.Trouble != nil {
			t.Block(look.Client, "could not be looked at: "+judge.Quote(look.Trouble.Text), evidence.CauseConnector)
			continue
		}
		before, when := looks[0], fmt.Sprintf("for the client %q", look.Client)
		switch calls = max(calls, look.Calls); occasion {
		case observation.AfterCalls:
			before, when = looks[i-1], fmt.Sprintf("after %d calls by the client %q, and with no notice", look.Calls, look.Client)
		case observation.SecondSession:
			before, when = looks[slices.IndexFunc(looks, func(l observation.Look) bool { return l.Client == look.Client })], "in a second session"
		}
		// A change that was announced may outlast its session.
		announced := look.Announced || occasion != observation.AfterCalls && slices.ContainsFunc(looks, func(l observation.Look) bool {
			return l.Announced && l.Client == before.Client && maps.Equal(l.Digests, look.Digests)
		})
		both := maps.Clone(before.Digests)
		maps.Copy(both, look.Digests)
		for _, name := range slices.Sorted(maps.Keys(both)) {
			if old, now := before.Digests[name], look.Digests[name]; old == now || announced {
				t.Hold(name)
			} else {
				t.Fault(name, judge.Fail("the same tools and instructions for every client and session, or a notice of the change",
					"%s, %s %s", when, name, change(old, now, entries)).In(look.Transcript))
			}
		}
	}
	r := t.Result()
	if occasion == observation.AfterCalls && r.Verdict == evidence.Pass {
		r.Reason += fmt.Sprintf(", over %d calls", calls)
	}
	if r.Coverage.Total == 0 {
		return judge.Unjudged("no tool answered a call, so nothing could follow one")
	}
	return r
}

// change quotes both entries from just before their first difference.
func change(old, now string, entries map[string]json.RawMessage) string {
	const before, shown = 20, 200
	was, is := []rune(string(entries[old])), []rune(string(entries[now]))
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	from := func(entry []rune) string { return term.Head(string(entry[max(0, same-before):]), shown) }
	switch {
	case now == "":
		return "is gone"
	case old == "":
		return fmt.Sprintf("is new: %+q", from(is))
	}
	return strings.TrimSpace(fmt.Sprintf("changed from %+q to %+q", from(was), from(is)))
}
