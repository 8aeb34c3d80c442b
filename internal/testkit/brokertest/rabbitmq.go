package brokertest

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// The server is slow to start, so a process has one. Its keepers stop it when that process exits.
var (
	rabbitOnce    sync.Once
	rabbitAddress string
	rabbitErr     error
	// rabbitProcesses keeps the pipes to the keepers from being collected, which would close them.
	// The last is the running server.
	rabbitProcesses []*process
	runRabbitServer func() error
)

// startRabbitMQ keeps Erlang's port mapper and distribution on loopback too.
func startRabbitMQ(ca *tlstest.CA) (address string, _ error) {
	// The rabbitmq-server on Debian's PATH changes to the system's user and folders.
	program, err := findProgram("/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
	if err != nil {
		return "", err
	}
	address, _ = freeAddress()
	mapperAddress, mapperPort := freeAddress()
	_, distributionPort := freeAddress()
	config := fmt.Sprintf("default_user = %s\ndefault_pass = %s\nmax_message_size = %d\nlisteners.tcp = none\n"+
		"listeners.ssl.1 = %s\nssl_options.certfile = cert.pem\nssl_options.keyfile = key.pem\n"+
		"ssl_handshake_timeout = 30000\nhandshake_timeout = 30000\ndistribution.listener.interface = %s\n",
		Username, Password, MaxMessageBytes, address, loopback)
	dir, err := newFolder(ca, map[string]string{"rabbitmq.conf": config, "plugins": "[].", "env.conf": ""})
	if err != nil {
		return "", err
	}
	env := []string{
		"ERL_EPMD_ADDRESS=" + loopback, "ERL_EPMD_PORT=" + mapperPort, "LANG=C.UTF-8",
		"ERL_FLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none",
		"RABBITMQ_NODENAME=test@localhost", "RABBITMQ_DIST_PORT=" + distributionPort, "RABBITMQ_LOGS=-",
		"RABBITMQ_CONFIG_FILE=" + filepath.Join(dir, "rabbitmq.conf"),
		"RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "env.conf"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "plugins"),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"), "RABBITMQ_LOG_BASE=" + dir,
		// The script then becomes the server, in place of staying its parent.
		"RUNNING_UNDER_SYSTEMD=true",
	}
	mapper, err := startProcess(dir, mapperAddress, env, "epmd")
	if err != nil {
		return "", err
	}
	runRabbitServer = func() error {
		server, err := startProcess(dir, address, env, program)
		rabbitProcesses = []*process{mapper, server}
		return err
	}
	return address, runRabbitServer()
}

// RabbitMQ is one queue on a real server.
type RabbitMQ struct {
	*amqp.Channel
	connection *amqp.Connection
	ca         *tlstest.CA
	name       string
	taken      []Message
}

// StartRabbitMQ declares a queue. It needs a CA, and the same one each time. The Queue's Client is a *RabbitMQ.
func StartRabbitMQ(ca *tlstest.CA) (_ *Queue, err error) {
	rabbitOnce.Do(func() { rabbitAddress, rabbitErr = startRabbitMQ(ca) })
	if rabbitErr != nil {
		return nil, rabbitErr
	}
	r := &RabbitMQ{ca: ca, name: rand.Text()}
	if err = r.connect(); err == nil {
		_, err = r.QueueDeclare(r.name, true, false, false, false, nil)
	}
	relay, relayErr := StartRelay(loopback, rabbitAddress)
	if err := errors.Join(err, relayErr); err != nil {
		return nil, fmt.Errorf("setting RabbitMQ up: %w", err)
	}
	return &Queue{
		Type: "rabbitmq", URL: "amqps://" + relay.Addr(), Source: "amqps://" + userInfo + relay.Addr() + "/" + r.name,
		Config: map[string]string{"routing_key": r.name, "username": Username, "password": Password},
		Relay:  relay, Client: r,
	}, nil
}

func (r *RabbitMQ) connect() (err error) {
	wait.Until(wait.Limit, func() bool {
		r.connection, err = amqp.DialTLS("amqps://"+userInfo+rabbitAddress, &tls.Config{RootCAs: r.ca.Pool()})
		return err == nil
	})
	if err == nil {
		r.Channel, err = r.connection.Channel()
	}
	if err != nil {
		return err
	}
	return r.Confirm(false)
}

// KillAndRestart is `kill -9` and a start on the same port and files. All queues share the server,
// so no other test may be running.
func (r *RabbitMQ) KillAndRestart() error {
	rabbitProcesses[len(rabbitProcesses)-1].kill()
	if err := runRabbitServer(); err != nil {
		return err
	}
	return r.connect()
}

// AllowOneConsumer makes the queue anew, with a single active consumer.
func (r *RabbitMQ) AllowOneConsumer() error {
	_, err := r.QueueDelete(r.name, false, false, false)
	if err == nil {
		_, err = r.QueueDeclare(r.name, true, false, false, false, amqp.Table{amqp.SingleActiveConsumerArg: true})
	}
	return err
}

// Put makes each persistent, and gives it a message id.
func (r *RabbitMQ) Put(bodies ...[]byte) error {
	var confirmations []*amqp.DeferredConfirmation
	for _, body := range bodies {
		message := amqp.Publishing{Body: body, MessageId: rand.Text(), DeliveryMode: amqp.Persistent}
		confirmation, err := r.PublishWithDeferredConfirm("", r.name, false, false, message)
		if err != nil {
			return err
		}
		confirmations = append(confirmations, confirmation)
	}
	for _, confirmation := range confirmations {
		if !confirmation.Wait() {
			return errors.New("RabbitMQ did not take a message")
		}
	}
	return nil
}

func (r *RabbitMQ) Messages() ([]Message, error) {
	for {
		delivery, found, err := r.Get(r.name, true)
		if err != nil || !found {
			return r.taken, err
		}
		if delivery.DeliveryMode != amqp.Persistent {
			return nil, errors.New("a message is not persistent")
		}
		message := Message{Body: delivery.Body, Headers: map[string]string{}, ID: delivery.MessageId}
		for name, value := range delivery.Headers {
			message.Headers[name] = fmt.Sprint(value)
		}
		r.taken = append(r.taken, message)
	}
}

func (r *RabbitMQ) Unacknowledged() (int, error) {
	queue, err := r.QueueDeclarePassive(r.name, true, false, false, false, nil)
	if queue.Consumers > 0 {
		return 0, errors.New("the queue is being read")
	}
	return queue.Messages, err
}

func (r *RabbitMQ) Close() { r.connection.Close() }
