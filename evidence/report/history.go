package report

import (
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/compare"
	"msp-verify/internal/pick"
)

// historyRuns is how many of a connector's runs the page shows.
const historyRuns = 12

// history is a connector's runs, newest first.
type history struct {
	Runs []pastRun
	// Older counts those that are not shown.
	Older int
}

type pastRun struct {
	When, Version, Commit, Folder string
	// Verdicts has one for each column, which is empty where the feature was not run.
	Verdicts []pastVerdict
	// New and Cured count findings, against each feature's result before this one.
	Findings, New, Cured int
	// Doubt says why the run cannot be believed. It then has no verdicts.
	Doubt string
}

type pastVerdict struct {
	Feature string
	Verdict evidence.Verdict
}

func (r *Report) history(row *row, columns []evidence.Feature) history {
	runs := pick.First(row.past, historyRuns+1)
	h, before := history{Older: max(0, len(row.past)-historyRuns)}, map[string]*cell{}
	for _, run := range slices.Backward(runs) {
		past := pastRun{
			When: run.StartedAt.UTC().Format("2006-01-02 15:04"), Version: line(run.ConnectorVersion, nameLimit), Commit: line(strings.TrimPrefix(run.Head, "unknown"), nameLimit),
			Folder: line(filepath.Base(run.RunDir), nameLimit), Doubt: prose(r.doubtOf(row, run), remarkLimit),
		}
		for _, feature := range columns {
			result, ran := run.Features[feature.ID]
			past.Verdicts = append(past.Verdicts, pastVerdict{Feature: line(feature.ID, nameLimit)})
			if !ran || past.Doubt != "" {
				continue
			}
			now := &cell{FeatureResult: result, from: &source{Run: run}}
			past.Verdicts[len(past.Verdicts)-1].Verdict = now.verdict()
			past.Findings += len(now.Findings)
			if was := before[feature.ID]; was != nil && len(was.Findings)+len(now.Findings) > 0 {
				past.count(was.index(feature.ID), now.index(feature.ID))
			}
			before[feature.ID] = now
		}
		h.Runs = slices.Insert(h.Runs, 0, past)
	}
	h.Runs = pick.First(h.Runs, historyRuns)
	return h
}

func (p *pastRun) count(was, now *compare.Result) {
	for _, c := range findingChanges(was, now) {
		switch c.Change {
		case "new":
			p.New++
		case "cured":
			p.Cured++
		}
	}
}

// doubtOf hashes the files of a run that gives no standing result only where a signature is demanded, since there may be very many.
func (r *Report) doubtOf(row *row, run *evidence.Run) string {
	if i := slices.IndexFunc(row.sources, func(s *source) bool { return s.Run == run }); i >= 0 {
		return row.sources[i].damage
	}
	if r.signature == nil {
		return ""
	}
	return r.signature.doubt(run)
}
