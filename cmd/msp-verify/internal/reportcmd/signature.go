package reportcmd

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"msp-verify/evidence/report"
	"msp-verify/internal/attest"
	"msp-verify/internal/pick"
)

// signedBy hashes each folder once, though a report asks again for its history and for each result that reuses it.
func signedBy(key *attest.PublicKey) *report.Signature {
	answers := map[string]error{}
	return &report.Signature{Signer: key.Fingerprint(), Verify: func(runDir string) error {
		err, known := answers[runDir]
		if !known {
			if err = attest.VerifyInPlace(runDir, key); err != nil {
				err = fmt.Errorf("the run %s is %w", filepath.Base(runDir), err)
			}
			answers[runDir] = err
		}
		return err
	}}
}

// checkSigned keeps a script from taking exit 0 to mean that the key vouches for what it does not.
func (s *selection) checkSigned(results *report.Report) error {
	switch doubts := results.Doubts(); {
	case s.key == "":
	case len(doubts) > 0:
		return fmt.Errorf("%s does not vouch for all the results:\n  %s", s.key, strings.Join(pick.First(doubts, 10), "\n  "))
	case results.Empty() && s.changedSince == "":
		return errors.New("there is no result whose signature could be checked")
	}
	return nil
}
