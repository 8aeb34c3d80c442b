package brokertest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

const (
	// NATSStream is the name of the one stream.
	NATSStream = "EVENTS"
	// NATSSubject is in the stream, as is any other under "events.". Username may not publish to NATSForbidden.
	NATSSubject, NATSForbidden = "events.orders", "events.forbidden"
	// NATSSeed is that of a second user. It was made for these tests.
	NATSSeed   = "SUAIX5L5KYKVMLZEENFZAFYOPJ55N7LIEB5LKGAHGAID5YOM5EFC3VQBYE"
	natsPublic = "UA7POZIDGSSJIGPPN5KVOGT3H2BTOBR6DXT7XK772H3AAS6N5CQQBIF4"
)

// NATS is a real server with one stream.
type NATS struct {
	jetstream.JetStream
	dir, address, program string
	process               *process
}

// StartNATS starts a server of its own. The Queue's Client is a *NATS.
func StartNATS(ca *tlstest.CA) (*Queue, error) {
	queue, err := startNATS(ca, natsLogin{
		config: fmt.Sprintf(`authorization { users = [
			{ user: %q, password: %q, permissions: { publish: { deny: %q } } }, { nkey: %q }
		] }`, Username, Password, NATSForbidden, natsPublic),
		option: nats.UserInfo(Username, Password), userInfo: userInfo,
	})
	if err == nil {
		queue.Config["username"], queue.Config["password"] = Username, Password
	}
	return queue, err
}

func startNATS(ca *tlstest.CA, login natsLogin) (_ *Queue, err error) {
	n := &NATS{}
	if n.program, err = findProgram("nats-server", "/usr/sbin/nats-server"); err != nil {
		return nil, err
	}
	n.address, _ = freeAddress()
	config := fmt.Sprintf("listen: %q\njetstream { store_dir: \".\" }\n%s\n", n.address, login.config)
	options := []nats.Option{nats.ReconnectWait(50 * time.Millisecond),
		nats.MaxReconnects(-1), nats.Timeout(wait.Limit), nats.NoCallbacksAfterClientClose()}
	if ca != nil {
		config += `tls { cert_file: "cert.pem", key_file: "key.pem", timeout: 30` + login.tlsConfig + ` }`
		options = append(options, nats.Secure(&tls.Config{RootCAs: ca.Pool()}))
	}
	options = append(options, login.option)
	files := map[string]string{"nats.conf": config}
	maps.Copy(files, login.files)
	if n.dir, err = newFolder(ca, files); err != nil {
		return nil, err
	}
	if err := n.Start(); err != nil {
		return nil, err
	}
	conn, err := nats.Connect(n.address, options...)
	if err == nil {
		n.JetStream, err = jetstream.New(conn)
	}
	if err == nil {
		err = n.createStream()
	}
	relay, relayErr := StartRelay(loopback, n.address)
	if err := errors.Join(err, relayErr); err != nil {
		n.process.remove()
		return nil, fmt.Errorf("setting NATS up: %w", err)
	}
	scheme := schemeFor(ca, "nats", "tls")
	return &Queue{
		Type: "nats", URL: scheme + relay.Addr(),
		Source: scheme + login.userInfo + relay.Addr() + "/" + NATSStream + login.query(n.dir),
		Config: map[string]string{"subject": NATSSubject},
		Relay:  relay, Client: n,
	}, nil
}

// Start runs the server again after Kill, on the same port and files.
func (n *NATS) Start() (err error) {
	n.process, err = startProcess(n.dir, n.address, nil, n.program, "-c", "nats.conf")
	return err
}

// Kill is `kill -9`.
func (n *NATS) Kill() { n.process.kill() }

func (n *NATS) createStream() error {
	config := jetstream.StreamConfig{Name: NATSStream, Subjects: []string{"events.>"}, MaxMsgSize: MaxMessageBytes}
	_, err := n.CreateStream(context.Background(), config)
	return err
}

// Recreate deletes the stream and makes it again.
func (n *NATS) Recreate() error {
	return errors.Join(n.DeleteStream(context.Background(), NATSStream), n.createStream())
}

func (n *NATS) Put(bodies ...[]byte) error {
	answers := make([]jetstream.PubAckFuture, len(bodies))
	for i, body := range bodies {
		var err error
		if answers[i], err = n.PublishAsync(NATSSubject, body, jetstream.WithStallWait(wait.Limit)); err != nil {
			return err
		}
	}
	for _, answer := range answers {
		select {
		case <-answer.Ok():
		case err := <-answer.Err():
			return err
		}
	}
	return nil
}

func (n *NATS) Messages() (messages []Message, _ error) {
	stream, err := n.Stream(context.Background(), NATSStream)
	if err != nil {
		return nil, err
	}
	for i := range stream.CachedInfo().State.Msgs {
		stored, err := stream.GetMsg(context.Background(), i+1)
		if err != nil {
			return nil, err
		}
		message := Message{Body: stored.Data, Headers: map[string]string{}}
		message.ID = stored.Header.Get(jetstream.MsgIDHeader)
		stored.Header.Del(jetstream.MsgIDHeader)
		for name := range stored.Header {
			message.Headers[name] = stored.Header.Get(name)
		}
		messages = append(messages, message)
	}
	return messages, nil
}

func (n *NATS) Unacknowledged() (int, error) {
	consumer, err := n.Consumer(context.Background(), NATSStream, "zapyflow")
	if err != nil {
		return 0, err
	}
	return consumer.CachedInfo().NumAckPending + int(consumer.CachedInfo().NumPending), nil
}

func (n *NATS) Close() {
	n.Conn().Close()
	n.process.remove()
}
