package receipts_test

import (
	"testing"

	"orch/receipts"
)

func TestPublishedReceiptsOpenWholeWithTheirVerdicts(t *testing.T) {
	all, err := receipts.Open("published")
	if err != nil || len(all) == 0 {
		t.Fatalf("%d receipts: %v", len(all), err)
	}
	for _, r := range all {
		if !r.Complete || len(r.Damage) > 0 || len(r.Rejudged) > 0 {
			t.Errorf("%s: complete %v, damage %q, judged otherwise today %q; run make publish", r.Dir, r.Complete, r.Damage, r.Rejudged)
		}
	}
}
