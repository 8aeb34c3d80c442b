package service_test

import (
	"io"
	"testing"

	"github.com/zapyflow/zapyflow/internal/auth"
	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/service"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
)

func TestAnAnswerThatCannotBeWrittenCostsNoAttempt(t *testing.T) {
	need.Time(t)
	onBothDatabases(t, func(t *testing.T, n *node) {
		mustSave(n.PutWorkspace(n.ctx, admin, "acme", domain.WorkspaceInput{}))
		var change domain.EndpointChange
		change.Type = domain.SetTo("pull")
		made := must(n.CreateEndpoint(n.ctx, admin, "acme", change))
		shown := must(n.Endpoint(n.ctx, auth.Visitor("acme", true), "acme", made.ID))
		if shown.Secrets[0].PullToken != "" {
			t.Error("a read-only visitor is given the pull token")
		}
		must(n.Publish(n.ctx, admin, "acme", publication(eventName)))
		puller := must(n.IdentifyPuller(n.ctx, made.Secrets[0].PullToken))

		for _, failure := range []error{io.ErrClosedPipe, nil} {
			err := puller.Pull(n.ctx, service.PullRequest{}, func(messages []domain.Pulled) error {
				if len(messages) != 1 || messages[0].Attempt != 1 {
					t.Errorf("got %+v", messages)
				}
				return failure
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}
