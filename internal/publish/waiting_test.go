package publish

import (
	"slices"
	"testing"
)

func TestAQuietWorkspaceBehindAFloodEntersTheFirstGroup(t *testing.T) {
	for kind, rows := range map[commitKind]int{commitQuick: 2, commitLocking: smallRows, commitBulk: groupRows / 4} {
		line := newWaitingLines()[kind]
		join := func(workspace string) *submission {
			sub := &submission{request: request{workspace: workspace}, rows: rows}
			line.waiting.Push(workspace, sub)
			return sub
		}
		for range 2 * groupRows {
			join("noisy")
		}
		quiet := join("quiet")

		group := line.take(t.Context(), groupRows)
		if place := slices.Index(group, quiet); place != 1 {
			t.Errorf("kind %d: the quiet workspace has place %d in a group of %d", kind, place, len(group))
		}
		if flood := (len(group) - 1) * rows; flood > line.perWorkspace {
			t.Errorf("kind %d: it shares its commit with %d rows of the flood", kind, flood)
		}
	}
}
