package subject

import (
	"fmt"
	"os"
	"runtime"
)

// mostCrowding bounds how far a busy machine can stretch a wait.
const mostCrowding = 20

// Crowding is how many times longer than on an idle machine a program may need now: the runnable
// threads for each core. It is 1 where that is not known.
func Crowding() float64 {
	data, _ := os.ReadFile("/proc/loadavg")
	var minute, five, fifteen float64
	var runnable int
	_, _ = fmt.Sscan(string(data), &minute, &five, &fifteen, &runnable) // the count ends at a slash
	return min(max(max(minute, float64(runnable))/float64(runtime.NumCPU()), 1), mostCrowding)
}
