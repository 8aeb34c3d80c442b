package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/webhook"
)

// relayVariable turns this program into the relay, so that the baseline has a process of its own.
const relayVariable = "ZAPYFLOW_BENCH_RELAY"

const (
	relayWorkers = 128
	relaySecret  = "whsec_bm90aGluZyBjaGVja3MgdGhpcywgYnV0IGl0IGNvc3Rz"
)

// relay is the baseline: a plain net/http program that takes the same requests
// as zapyflow, then signs and forwards. It stores, guards and retries nothing.
type relay struct {
	mu       sync.RWMutex
	urls     map[string][]string
	forwards chan forward
	ids      atomic.Int64
	client   *http.Client
}

type relayEvent struct {
	ID      string          `json:"id"`
	Event   string          `json:"event"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

type forward struct {
	relayEvent
	url string
}

// runRelay prints its address, and serves until its standard input closes.
func runRelay() {
	r := &relay{
		urls:     map[string][]string{},
		forwards: make(chan forward, relayWorkers),
		client:   &http.Client{Timeout: domain.DefaultAttemptTimeout, Transport: &http.Transport{MaxIdleConnsPerHost: relayWorkers}},
	}
	for range relayWorkers {
		go func() {
			for f := range r.forwards {
				if err := r.send(f); err != nil {
					log.Print("relay: ", err)
				}
			}
		}()
	}
	mux := http.NewServeMux()
	mux.HandleFunc("PUT /v1/workspaces/{workspace}", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("PUT /v1/workspaces/{workspace}/endpoints/{id}", withBody(r.addEndpoint))
	mux.HandleFunc("POST /v1/workspaces/{workspace}/events", withBody(func(w http.ResponseWriter, workspace string, event relayEvent) {
		accept(w, r.publish(workspace, event))
	}))
	mux.HandleFunc("POST /v1/workspaces/{workspace}/events/batch", withBody(r.publishBatch))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, mux)) }()
	fmt.Println(listener.Addr())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func withBody[Body any](handle func(w http.ResponseWriter, workspace string, body Body)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		var body Body
		if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		handle(w, request.PathValue("workspace"), body)
	}
}

func accept[Answer any](w http.ResponseWriter, answer Answer) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusAccepted)
	_ = json.NewEncoder(w).Encode(answer)
}

func (r *relay) addEndpoint(_ http.ResponseWriter, workspace string, endpoint struct{ URL string }) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.urls[workspace] = append(r.urls[workspace], endpoint.URL)
}

func (r *relay) publishBatch(w http.ResponseWriter, workspace string, batch struct{ Events []relayEvent }) {
	for i, event := range batch.Events {
		batch.Events[i] = r.publish(workspace, event)
	}
	accept(w, map[string][]relayEvent{"data": batch.Events})
}

// publish returns the event's receipt.
func (r *relay) publish(workspace string, event relayEvent) relayEvent {
	r.mu.RLock()
	urls := r.urls[workspace]
	r.mu.RUnlock()
	event.ID = r.newID("evt_")
	for _, url := range urls {
		r.forwards <- forward{event, url}
	}
	return relayEvent{ID: event.ID, Event: event.Event}
}

func (r *relay) newID(prefix string) string { return prefix + strconv.FormatInt(r.ids.Add(1), 10) }

func (r *relay) send(f forward) error {
	request, err := http.NewRequest(http.MethodPost, f.url, bytes.NewReader(f.Payload))
	if err != nil {
		return err
	}
	now := time.Now()
	request.Header = http.Header{
		"Content-Type":           {"application/json"},
		"X-ZapyFlow-Event":       {f.Event},
		"X-ZapyFlow-Event-Id":    {f.ID},
		"X-ZapyFlow-Delivery-Id": {r.newID("dlv_")},
		"X-ZapyFlow-Attempt":     {"1"},
		"X-ZapyFlow-Timestamp":   {strconv.FormatInt(now.Unix(), 10)},
		"X-ZapyFlow-Signature":   {webhook.Sign(relaySecret, now, f.Payload)},
	}
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
