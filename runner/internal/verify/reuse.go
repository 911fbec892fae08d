package verify

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/internal/selfproof"
	"msp-verify/internal/standing"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/subject"
)

// inputsKey hashes all that the verdicts depend on.
func inputsKey(run *evidence.Run, paths []string, s subject.Subject, info sandbox.Info, stepLimit time.Duration) (string, error) {
	verifier, err := selfproof.ExecutableHash()
	if err != nil {
		return "", err
	}
	files := map[string]string{}
	for _, path := range paths {
		if files[filepath.Base(path)], err = digest.File(path); err != nil {
			return "", err
		}
	}
	inputs, err := json.Marshal([]any{
		verifier, run.Binaries, files, s, run.FeaturesRequested, stepLimit,
		info.Name, info.Network, info.ImageID, info.Guard, info.Target,
	})
	return digest.Bytes(inputs), err
}

// reuse takes over the newest run with the same inputs, if that could be judged in full, its
// evidence is intact and signed as demanded, and no newer run of the same binaries disagrees.
func reuse(run *evidence.Run, s Settings) bool {
	folders, _ := evidence.FoldersOf(s.EvidenceRoot, run.Slug) // with none to read, the connector is driven
	var newer []*evidence.Run
	for _, folder := range slices.Backward(folders) {
		earlier, err := evidence.Open(folder)
		if err != nil {
			return false // it could be the newest result for these inputs
		}
		if earlier.InputsKey != run.InputsKey || earlier.ReusedFrom != "" {
			newer = append(newer, earlier)
			continue
		}
		if slices.ContainsFunc(newer, func(other *evidence.Run) bool { return standing.Disagree(earlier, other) }) {
			return false
		}
		if damage, err := evidence.VerifySeal(folder); err != nil || len(damage) > 0 || earlier.ExitCode() == 2 {
			return false
		}
		if err := s.Keys.vouchFor(folder); err != nil {
			s.Say(run.Slug, "not reusing "+filepath.Base(folder)+", which is "+err.Error())
			return false
		}
		run.ReusedFrom, run.Features, run.Surface, run.Protocol = folder, earlier.Features, earlier.Surface, earlier.Protocol
		run.Notes = slices.DeleteFunc(earlier.Notes, func(note string) bool { return note == keptNote+earlier.Scratch })
		run.EgressGuard, run.Isolation = earlier.EgressGuard, earlier.Isolation
		run.VendorRequests, run.EgressAttempts = earlier.VendorRequests, earlier.EgressAttempts
		return true
	}
	return false
}
