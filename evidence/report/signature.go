package report

import "msp-verify/evidence"

// Signature is a demand that every run be signed by one key.
type Signature struct {
	// Signer names the key, and Verify checks a run folder's signature, its name and every file.
	Signer string
	Verify func(runDir string) error
}

// doubt says why a run cannot be trusted, or nothing. With no demand, its manifest decides.
func (s *Signature) doubt(run *evidence.Run) string {
	if s == nil {
		return damage(run)
	}
	if err := s.Verify(run.RunDir); err != nil {
		return "untrusted evidence: " + err.Error()
	}
	return ""
}

func (s *Signature) signer() string {
	if s == nil {
		return ""
	}
	return s.Signer
}
