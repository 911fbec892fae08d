package report

import (
	"slices"

	"msp-verify/evidence"
)

// Signature is a demand that every run be signed by one key.
type Signature struct {
	// Signer names the key, and Verify checks a run folder's signature, its name and every file.
	Signer string
	Verify func(runDir string) error
}

const untrusted = "untrusted evidence"

// doubt says why a run cannot be trusted, or nothing. With no demand, its manifest decides.
func (s *Signature) doubt(run *evidence.Run) string {
	if s == nil {
		return damage(run)
	}
	if err := s.Verify(run.RunDir); err != nil {
		return untrusted + ": " + err.Error()
	}
	return ""
}

// weighed leaves out each untrusted run that gives no result. Nothing would name it, yet it could clear an older FAIL or add findings to it.
func (s *Signature) weighed(all, shown []*source) []*source {
	return slices.DeleteFunc(all, func(from *source) bool {
		return s != nil && !slices.Contains(shown, from) && s.Verify(from.RunDir) != nil
	})
}

// Doubts has a line for each connector whose results, or those that they are compared with, come from evidence that cannot be trusted.
func (r *Report) Doubts() (lines []string) {
	for _, row := range r.rows {
		if doubt := row.doubt(); doubt != "" {
			lines = append(lines, row.slug+": "+doubt)
		}
		for _, c := range row.changes {
			if c.Subject == "connector" && c.Change == "not compared" {
				lines = append(lines, row.slug+": "+c.String())
			}
		}
	}
	return lines
}

func (s *Signature) signer() string {
	if s == nil {
		return ""
	}
	return s.Signer
}
