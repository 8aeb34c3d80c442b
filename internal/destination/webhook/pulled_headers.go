package webhook

import "github.com/zapyflow/zapyflow/internal/domain"

// PulledHeaders are SignedHeaders with the endpoint's and the event's own, for a puller to make the request from.
func (s Signer) PulledHeaders(endpoint *domain.Endpoint, message domain.Message) map[string]string {
	header := s.requestHeader(endpoint, message)
	flat := make(map[string]string, len(header))
	for _, field := range header {
		flat[field.Name] = field.Value
	}
	delete(flat, "Content-Type")
	delete(flat, "User-Agent")
	return flat
}
