package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/report/internal/card"
	"msp-verify/internal/cause"
	"msp-verify/internal/observed"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// onlyCard is that of the one connector which has results.
func (r *Report) onlyCard() (card.Card, error) {
	rows := pick.Only(r.rows, func(row *row) bool { return !row.empty() })
	if len(rows) == 1 {
		return r.cardOf(rows[0], r.comparedWith != "")
	}
	var slugs []string
	for _, row := range rows {
		slugs = append(slugs, row.slug)
	}
	if len(rows) == 0 {
		return card.Card{}, errors.New("there is no result to make a card of; run the server first, with --features all")
	}
	return card.Card{}, fmt.Errorf("a card is about one server; choose one with --slug: %s", line(term.Some(slugs, 10), reasonLimit))
}

// cardOf refuses evidence that is in doubt, since a card travels without it.
func (r *Report) cardOf(row *row, compared bool) (card.Card, error) {
	now, err := row.cardSubject(r.signature.signer())
	if err != nil {
		return card.Card{}, fmt.Errorf("no card for %s: %w", line(row.slug, nameLimit), err)
	}
	if !compared {
		return card.Of(now, nil), nil
	}
	if row.before == nil { // its one change then says why
		return card.Card{}, fmt.Errorf("%s cannot be compared with %s: %s", line(row.slug, nameLimit), r.comparedWith, line(cmp.Or(row.changes[0].Detail, "that has no result for it"), reasonLimit))
	}
	older, err := row.before.cardSubject(r.signature.signer())
	if err != nil {
		return card.Card{}, fmt.Errorf("no card for the older %s: %w", line(row.slug, nameLimit), err)
	}
	return card.Of(now, &older), nil
}

// cardSubject leaves out each result that is about other files than the newest run drove.
func (r *row) cardSubject(signer string) (card.Subject, error) {
	if doubt := r.doubt(); doubt != "" {
		return card.Subject{}, errors.New(doubt)
	}
	s := card.Subject{Results: map[string]evidence.FeatureResult{}, Signer: signer}
	var records []observed.Record
	for _, from := range r.sources {
		if !sameFiles(from.Run, r.newest()) {
			continue
		}
		s.Runs = append(s.Runs, from.Run)
		maps.Copy(s.Results, r.resultsOf(from).Features)
		switch record, err := from.observed(); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return s, err
		default:
			records = append(records, record)
		}
	}
	var findings []cause.Finding
	for _, feature := range evidence.Features() {
		if _, stands := s.Results[feature.ID]; stands {
			findings = append(findings, r.findings(feature.ID)...)
		} else if len(r.findings(feature.ID)) > 0 {
			s.LeftOut = append(s.LeftOut, feature.ID)
		}
	}
	// A run with no record may have seen more than the others say.
	if s.Findings = cause.Groups(findings); len(records) == len(s.Runs) {
		s.Seen = new(observed.Merge(records...))
	}
	return s, nil
}

// sameFiles also wants the same command, since a flag such as --read-only makes another server of them.
func sameFiles(a, b *evidence.Run) bool {
	one, other := cmp.Or(a.Source, &evidence.Source{}), cmp.Or(b.Source, &evidence.Source{})
	return a == b || maps.Equal(a.Binaries, b.Binaries) && one.Digest == other.Digest && len(a.Binaries)+len(one.Digest) > 0 && slices.Equal(one.Command, other.Command)
}

func (s *source) observed() (record observed.Record, err error) {
	if err := s.decode(observed.File, &record); err != nil {
		return record, err
	}
	if record.FormatVersion != observed.FormatVersion {
		return record, fmt.Errorf("%s has format %d and this msp-verify reads %d; upgrade it", observed.File, record.FormatVersion, observed.FormatVersion)
	}
	return record, nil
}
