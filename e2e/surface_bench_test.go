//go:build bench && linux

package e2e_test

import (
	"slices"
	"testing"
	"time"

	"orch/rig"
)

func TestBenchCommands(t *testing.T) {
	b := newBed(t)
	b.Expect(0, "up", "xvfb")
	image := b.docker("inspect", "--format", "{{.Image}}", "orch-"+b.only().ID)

	ps := rig.Median(21, func() { b.docker("ps") })
	rig.Ratio(t, "orch ls / docker ps", rig.Median(21, func() { b.Expect(0, "ls") }), ps, 2)
	rig.Ratio(t, "orch --help / docker ps", rig.Median(21, func() { b.Expect(0, "--help") }), ps, 2)

	ups := make([]time.Duration, 7)
	for i := range ups {
		b.Expect(0, "down", "xvfb")
		ups[i] = rig.Median(1, func() { b.Expect(0, "up", "xvfb") })
	}
	slices.Sort(ups)
	floor := rig.Median(len(ups), func() { b.docker("run", "--rm", image, "true") })
	rig.Ratio(t, "orch up xvfb / docker run --rm IMAGE true", ups[len(ups)/2], floor, 4)
}
