package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"msp-verify/evidence/report/internal/timeline"
	"msp-verify/internal/textfile"
)

// decode reads one of the run's JSON records, and follows no link to it.
func (s *source) decode(name string, into any) error {
	if s.details == "" {
		return errors.New("the original of a reused result is not in the evidence roots")
	}
	root, err := os.OpenRoot(s.details)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := timeline.OpenRegular(root, name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := json.NewDecoder(io.LimitReader(file, textfile.MaxSize)).Decode(into); err != nil {
		return fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return nil
}
