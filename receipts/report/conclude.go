package report

import (
	"io"

	"orch/receipts"
)

// Conclude ends a run: it prints the results of its receipts and returns the error for the exit status.
func Conclude(w io.Writer, all []*receipts.Receipt) error {
	v := receipts.NewReview(all)
	if len(v.Receipts) == 0 {
		return nil
	}
	if err := Terminal(w, v); err != nil {
		return err
	}
	return v.Err()
}
