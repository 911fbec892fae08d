package bench

import (
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/internal/enginetest"
	"msp-verify/runner/internal/selftest"
	"msp-verify/runner/internal/subject/checkout"
)

// BenchmarkSteadyResults fails unless ten runs of all features have the same verdicts, findings and coverage.
func BenchmarkSteadyResults(b *testing.B) {
	enginetest.Need(b)
	p := newProgram(b)
	eachConnector(b, func(b *testing.B, tree *checkout.Checkout, slug string) {
		results := func() map[string]result {
			return resultsOf(verdictsOf(b, p.run(b, tree.Root, "--slug", slug, "--runtime", "docker", "--features", "all"))[0])
		}
		first := results()
		for n := 2; n <= 10; n++ {
			if diff := cmp.Diff(first, results()); diff != "" {
				b.Errorf("run %d differs from the first:\n%s", n, diff)
			}
		}
	})
}

type result struct {
	Verdict  evidence.Verdict
	Coverage *evidence.Coverage
	Findings []string
}

// resultsOf has each feature and sub-check. Findings go by their identity, since their words may hold a port or a stand-in.
func resultsOf(run *evidence.Run) map[string]result {
	all := map[string]result{}
	for id, feature := range run.Features {
		r := result{Verdict: feature.Verdict, Coverage: feature.Coverage}
		for _, found := range feature.Findings {
			r.Findings = append(r.Findings, fmt.Sprint(found.Check, ": ", found.About, " ", found.Severity, " ", found.ShownBy))
		}
		all[id] = r
		for name, check := range feature.Checks {
			all[id+"/"+name] = result{Verdict: check.Verdict, Coverage: check.Coverage}
		}
	}
	return all
}

// BenchmarkSteadyUnderLoad deals the cases to four selftests at once, each of which takes the whole machine for its own.
func BenchmarkSteadyUnderLoad(b *testing.B) {
	enginetest.Need(b)
	p := newProgram(b)
	var names []string
	for _, c := range must(selftest.Choose(evidence.Features(), nil)) {
		if !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	var hands [4][]string
	for i, name := range names {
		hands[i%len(hands)] = append(hands[i%len(hands)], "--case", name)
	}
	var selftests sync.WaitGroup
	for _, hand := range hands {
		selftests.Go(func() {
			if output, err := exec.Command(p.path, append([]string{"selftest", "--runtime", "docker"}, hand...)...).CombinedOutput(); err != nil {
				b.Errorf("%v\n%s", err, output)
			}
		})
	}
	selftests.Wait()
}
