package card

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/features"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// fewClaims is how many features that were not judged are spelt out.
const fewClaims = 4

func (s Subject) notTried() Section {
	var notRun, unjudged, unjudgedParts, skipped, partial, declared, problems []string
	for _, f := range evidence.Features() {
		result, ran := s.Results[f.ID]
		switch {
		case !ran:
			notRun = append(notRun, f.ID)
		case result.Verdict == evidence.Skip:
			skipped = append(skipped, f.ID)
		case !s.judged(f.ID):
			unjudged = append(unjudged, f.ID)
		case result.Coverage != nil && result.Coverage.Exercised < result.Coverage.Total:
			partial = append(partial, fmt.Sprintf("%s (%d of %d)", f.ID, result.Coverage.Exercised, result.Coverage.Total))
		}
		if s.judged(f.ID) {
			for _, check := range unjudgedChecks(result) {
				unjudgedParts = append(unjudgedParts, f.ID+" / "+check)
			}
		}
	}
	for _, run := range s.Runs {
		declared, problems = append(declared, run.Declarations...), append(problems, run.HarnessProblems...)
	}
	var untried []string
	if s.Seen != nil {
		untried = slices.Concat(s.Seen.UntriedWrites, s.Seen.Untried)
	}
	return Section{Title: "What was not tried", Note: say("%s says what a check catches, and its limits.", quote("msp-verify explain NAME")), Rows: filled(
		row("Never", "", say("The real vendor, other settings and versions, and anything that it would do only later or outside a sandbox.")),
		row("Problems", Warn, quotes(problems)...),
		row("Not run", Warn, claims(notRun)...),
		row("Not judged", Warn, append(claims(unjudged), listing("%s", unjudgedParts, 2*fewNames))...),
		row("Not seen to work", "", listing("%s", untried, 2*fewNames)),
		row("Tried in part", "", ours(partial)),
		row("Did not apply, or was not set up", "", ours(skipped)),
		row("Allowed in advance", Warn, quotes(declared)...),
	)}
}

func unjudgedChecks(result evidence.FeatureResult) []string {
	return pick.Only(slices.Sorted(maps.Keys(result.Checks)), func(name string) bool { return result.Checks[name].Verdict == evidence.Error })
}

// startedAs lists the fixed variables and the command, which can change what a server offers.
func (s Subject) startedAs() (parts []string) {
	if s.Seen != nil {
		parts = slices.Clone(s.Seen.Settings)
	}
	if source := s.Runs[0].Source; source != nil && len(source.Command) > 0 {
		parts = append(parts, term.Command(append([]string{filepath.Base(source.Command[0])}, source.Command[1:]...)...))
	}
	return parts
}

func quotes(texts []string) (lines []Text) {
	texts = slices.Compact(slices.Sorted(slices.Values(texts)))
	for _, text := range pick.First(texts, fewNames) {
		lines = append(lines, quote(text))
	}
	if more := len(texts) - len(lines); more > 0 {
		lines = append(lines, say(fmt.Sprintf("and %d more", more)))
	}
	return lines
}

func ours(words []string) Text {
	if len(words) == 0 {
		return nil
	}
	return say(strings.Join(words, ", "))
}

// claims says what a few features would have caught, and only names many.
func claims(ids []string) (lines []Text) {
	if len(ids) > fewClaims {
		return []Text{ours(ids)}
	}
	for _, id := range ids {
		lines = append(lines, say(id+", which looks for this: "+features.About(id).Catches))
	}
	return lines
}

func (s Subject) files() Section {
	run := s.Runs[0]
	var files, folders []Text
	for _, name := range slices.Sorted(maps.Keys(run.Binaries)) {
		files = append(files, say("%s %s", quote(name), quote("sha256:"+run.Binaries[name])))
	}
	version := quote(cmp.Or(s.version(), "unknown"))
	if head := cmp.Or(run.Head, "unknown"); head != "unknown" {
		if strings.HasSuffix(head, "(dirty)") {
			version = say("%s, from commit %s with edits that were not committed", version, quote(cmp.Or(run.Commit, strings.Fields(head)[0])))
		} else {
			version = say("%s, from commit %s", version, quote(cmp.Or(run.Commit, head)))
		}
	}
	if source := run.Source; source != nil {
		if source.Kind != evidence.FromCommand {
			version = say("%s, of the %s", quote(cmp.Or(s.version(), "unknown")), quote(source.Kind+" "+cmp.Or(source.Name, run.Slug)))
		}
		if source.Digest != "" && !slices.Contains(slices.Collect(maps.Values(run.Binaries)), strings.TrimPrefix(source.Digest, "sha256:")) {
			files = append(files, say("All of it: %s", quote(source.Digest)))
		}
	}
	if files == nil {
		files = []Text{say("None was hashed.")}
	}
	for _, run := range pick.First(s.Runs, fewNames) {
		folders = append(folders, say("%s, under %s on %s", quote(filepath.Join(run.Slug, filepath.Base(run.RunDir))), quote(cmp.Or(run.Runtime, "unknown")), quote(run.Host)))
	}
	signature := row("Signature", Warn, say("None was checked. Anyone could have written this evidence."))
	if s.Signer != "" {
		signature = row("Signature", "", say("The evidence is signed by the key %s.", quote(s.Signer)),
			say("This page is only a copy. To check it, get the evidence and the key, and make it again with %s.", quote("msp-verify report --format card --key PUBLIC")))
	}
	return Section{Title: "Which files this is about", Rows: filled(
		row("Version", "", version), row("Files", "", files...), row("Started with", "", quotes(s.startedAs())...), row("Evidence", "", folders...), signature,
	)}
}
