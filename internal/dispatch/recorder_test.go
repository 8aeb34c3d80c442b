package dispatch

import (
	"slices"
	"testing"

	"github.com/zapyflow/zapyflow/internal/domain"
)

func TestAQuietWorkspacesResultBehindAFloodEntersTheFirstWrite(t *testing.T) {
	r := newRecorder(nil, nil, recordRows, recordGap)
	add := func(workspace domain.Key) *domain.Result {
		result := &domain.Result{Job: domain.Job{Endpoint: &domain.Endpoint{WorkspaceKey: workspace}}}
		r.add(result)
		return result
	}
	var flood []*domain.Result
	for range 3 * recordRows {
		flood = append(flood, add(1))
	}
	quiet := add(2)

	batch, left := r.take()
	place := slices.Index(batch, quiet)
	if place < 0 || left != len(flood)+1-recordRows {
		t.Fatalf("the quiet result has place %d of %d, and %d are left", place, len(batch), left)
	}
	if !slices.Equal(slices.Delete(batch, place, place+1), flood[:recordRows-1]) {
		t.Error("the rest of the write is not the start of the flood, in its order")
	}
}
