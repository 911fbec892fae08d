package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
)

// jsonRow starts with the fields of the Python harness's report.
type jsonRow struct {
	Slug            string                      `json:"slug"`
	PressVersion    string                      `json:"press_version"`
	Head            string                      `json:"head"`
	RunDir          string                      `json:"run_dir"`
	HarnessProblems []string                    `json:"harness_problems"`
	Features        map[string]evidence.Verdict `json:"features"`

	Results      map[string]jsonResult `json:"results"`
	Source       *evidence.Source      `json:"source,omitempty"`
	Declarations []string              `json:"declarations,omitempty"`
	Gate         *baseline.Decision    `json:"gate,omitempty"`
	Changes      []change              `json:"changes,omitempty"`
}

type jsonResult struct {
	evidence.FeatureResult
	Head              string `json:"head"`
	RunDir            string `json:"run_dir"`
	OtherCommit       bool   `json:"other_commit"`
	ReusedFrom        string `json:"reused_from,omitempty"`
	ReprintShouldCure bool   `json:"reprint_should_cure"`
	// PassedOver is the folder of a newer run of fewer features, whose result was greener.
	PassedOver string `json:"passed_over,omitempty"`
}

func (r *Report) writeJSON(w io.Writer) error {
	rows := []jsonRow{}
	for _, row := range r.rows {
		// Readers of the plain report expect every entry to be a run.
		if row.empty() && row.decision == nil && row.changes == nil {
			continue
		}
		out := jsonRow{
			Slug: row.slug, PressVersion: row.press(), Head: row.newest().Head, RunDir: row.newest().RunDir,
			HarnessProblems: row.problems(), Features: map[string]evidence.Verdict{}, Results: map[string]jsonResult{},
			Source: row.newest().Source, Declarations: row.declarations(), Gate: row.decision, Changes: row.changes,
		}
		for id, c := range row.cells {
			result := c.FeatureResult
			result.Verdict = c.verdict()
			out.Features[id] = result.Verdict
			shown := jsonResult{result, c.from.Head, c.from.RunDir, c.from.otherCommit, c.from.ReusedFrom, c.reprintCures(id), ""}
			if c.passedOver != nil {
				shown.PassedOver = c.passedOver.RunDir
			}
			out.Results[id] = shown
		}
		rows = append(rows, out)
	}
	text, err := json.MarshalIndent(rows, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, activeInJSON.ReplaceAllStringFunc(string(text), func(match string) string {
		lead, size := utf8.DecodeRuneInString(match)
		return fmt.Sprintf(`\u%04x%s`, lead, match[size:])
	}))
	return err
}

// activeInJSON is what the encoder leaves as it is, though a terminal or a workflow's log acts on it.
var activeInJSON = regexp.MustCompile(`[\x7f-\x9f\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]|##\[`)
