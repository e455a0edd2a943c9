package deal

import (
	"fmt"
	"slices"
	"sync"

	"orch/fault"
	"orch/recording"
)

// journal makes one journal of several, by leaving out what each of them repeats.
type journal struct {
	mu          sync.Mutex
	emit        Emit
	start       *recording.Start
	first       string // the machine that start is from
	calibration *recording.Calibration
	blobs       map[string]bool
}

func (j *journal) add(r recording.Record, from string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case r.Start != nil && j.start != nil:
		if describe(r.Start) != describe(j.start) || !slices.Equal(r.Start.Tasks, j.start.Tasks) {
			return fault.Machine("one receipt cannot speak for both %s (%s) and %s (%s)", j.first, describe(j.start), from, describe(r.Start)).
				Hint("Name the image by its digest, and keep to one architecture with node_selector.")
		}
		return nil
	case r.Start != nil:
		j.start, j.first = r.Start, from
	case r.Calibration != nil:
		if j.calibration != nil && (r.Calibration.OK || !j.calibration.OK) {
			return nil
		}
		j.calibration = r.Calibration
	case r.Blob != nil:
		if j.blobs[r.Blob.Name] {
			return nil
		}
		j.blobs[r.Blob.Name] = true
	}
	return j.emit(r)
}

func (j *journal) started() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.start != nil
}

func describe(s *recording.Start) string {
	return fmt.Sprintf("%s on %s, image %s", s.Label(), s.Desktop.Arch, s.Provenance.Image)
}
