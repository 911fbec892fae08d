package signcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/internal/attest"
	"msp-verify/internal/term"
)

// outcome is what --key --json prints.
type outcome struct {
	// Verified says that the key signed the folder, and that each file of --subject was driven. If not, Problem says why.
	Verified bool   `json:"verified"`
	Problem  string `json:"problem,omitempty"`
	Key      string `json:"key"`
	// Matches has the subject's name for each file that is one.
	Matches   map[string]string `json:"matches,omitempty"`
	Statement *attest.Statement `json:"statement,omitempty"`
}

func (f *verifyFlags) checkSignature(w io.Writer, runDir string) error {
	key, err := attest.ReadPublicKey(f.key)
	if err != nil {
		return cli.Usagef("--key: %w", err)
	}
	o := outcome{Key: key.Fingerprint()}
	if o.Statement, err = attest.Verify(runDir, key); err == nil {
		o.Matches, err = match(o.Statement, f.subjects)
	} else {
		err = fmt.Errorf("%s is not trusted: %w%s", term.Line(runDir), err, hint(runDir))
	}
	if o.Verified = err == nil; err != nil {
		o.Problem = err.Error()
	}
	if f.json {
		err = errors.Join(err, cli.JSON(w, o))
	} else if o.Statement != nil {
		o.print(w)
	}
	return failed(err)
}

func match(s *attest.Statement, files []string) (map[string]string, error) {
	var driven []string
	for _, subject := range s.Driven() {
		driven = append(driven, subject.Name)
	}
	matches := map[string]string{}
	var errs []error
	for _, file := range files {
		switch subject, err := s.Find(file); {
		case err != nil:
			errs = append(errs, fmt.Errorf("--subject: %w", err))
		case subject == nil && slices.ContainsFunc(driven, func(name string) bool { return strings.HasSuffix(name, "/") }):
			errs = append(errs, fmt.Errorf("%s is not what was verified: the run drove %s; to check a folder, run its server yourself and compare the folder's hash", file, term.Some(driven, 5)))
		case subject == nil:
			errs = append(errs, fmt.Errorf("%s is not what was verified: the run drove %s", file, cmp.Or(term.Some(driven, 5), "nothing")))
		default:
			matches[file] = subject.Name
		}
	}
	return matches, errors.Join(errs...)
}

// print gives the verdicts too, since a signed run may have failed.
func (o outcome) print(w io.Writer) {
	line := func(label, text string) { fmt.Fprintf(w, "%-9s %s\n", label+":", term.Line(text)) }
	p := o.Statement.Predicate
	line("signed", "by the key "+o.Key+", and unchanged since")
	line("run", strings.TrimSpace(p.Slug+"/"+p.Run+" "+p.Version))
	if p.Git != nil && p.Git.Dirty {
		line("commit", p.Git.Commit+", with uncommitted changes")
	} else if p.Git != nil {
		line("commit", p.Git.Commit)
	}
	line("verdicts", verdicts(p))
	for _, problem := range p.HarnessProblems {
		line("problem", term.Brief(problem, 500))
	}
	for _, file := range slices.Sorted(maps.Keys(o.Matches)) {
		line("subject", file+" is the "+o.Matches[file]+" of this run")
	}
}

// verdicts counts each kind, and names the features that did not hold.
func verdicts(p attest.Predicate) string {
	byVerdict := map[evidence.Verdict][]string{}
	for _, id := range slices.Sorted(maps.Keys(p.Features)) {
		byVerdict[p.Features[id].Verdict] = append(byVerdict[p.Features[id].Verdict], id)
	}
	var parts []string
	for _, verdict := range []evidence.Verdict{evidence.Fail, evidence.Error, evidence.Pass, evidence.Skip} {
		switch ids := byVerdict[verdict]; {
		case len(ids) == 0:
		case verdict == evidence.Fail || verdict == evidence.Error:
			parts = append(parts, fmt.Sprintf("%d %s (%s)", len(ids), verdict, term.Some(ids, 5)))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", len(ids), verdict))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
