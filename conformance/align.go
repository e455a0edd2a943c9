package conformance

import "slices"

// maxAlignCells bounds the table that aligns two traces. Past it, steps are
// paired in order, which can overstate a difference but never hides one.
const maxAlignCells = 1 << 22

// A line is one row of an alignment: the step that began it, and for each trace
// that has a step there, the step's index.
type line struct {
	step  Step
	index map[int]int
}

// align puts like steps of several traces on the same line, each trace's steps
// staying in order. The result depends on the order of traces.
func align(traces []Trace) []line {
	var lines []line
	for n, t := range traces {
		pairs := pair(lines, t.Steps)
		merged := make([]line, 0, len(lines)+len(t.Steps))
		next := 0
		for i, s := range t.Steps {
			if pairs[i] < 0 {
				merged = append(merged, line{s, map[int]int{n: i}})
				continue
			}
			lines[pairs[i]].index[n] = i
			merged = append(merged, lines[next:pairs[i]+1]...)
			next = pairs[i] + 1
		}
		lines = slices.Concat(merged, lines[next:])
	}
	return lines
}

// pair returns for each step its line, or -1, so that the summed likeness is
// greatest.
func pair(lines []line, steps []Step) []int {
	pairs := slices.Repeat([]int{-1}, len(steps))
	width := len(steps) + 1
	if (len(lines)+1)*width > maxAlignCells {
		for i := range min(len(lines), len(steps)) {
			pairs[i] = i
		}
		return pairs
	}
	best := make([]int32, (len(lines)+1)*width)
	for l := len(lines) - 1; l >= 0; l-- {
		for s := len(steps) - 1; s >= 0; s-- {
			at := l*width + s
			best[at] = max(best[at+1], best[at+width], likeness(lines[l].step, steps[s])+best[at+width+1])
		}
	}
	for l, s := 0, 0; l < len(lines) && s < len(steps); {
		at := l*width + s
		switch like := likeness(lines[l].step, steps[s]); {
		case like > 0 && best[at] == like+best[at+width+1]:
			pairs[s] = l
			l, s = l+1, s+1
		case best[at] == best[at+width]:
			l++
		default:
			s++
		}
	}
	return pairs
}

// likeness is 0 for steps that cannot be the same step, and grows with what
// they share. A position outweighs the rest, since it comes from the task and
// not from the subject.
func likeness(a, b Step) int32 {
	if a.Verb != b.Verb {
		return 0
	}
	score := int32(1)
	if a.Position == b.Position && a.Position != 0 {
		score += 4
	}
	if a.Target == b.Target {
		score += 2
	}
	if sameSeen(a, b) && sameSeen(b, a) {
		score++
	}
	return score
}

func sameSeen(a, b Step) bool {
	for name, value := range a.Seen {
		if b.Seen[name] != value {
			return false
		}
	}
	return true
}
