package webhook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// Middleware calls next only for a verified delivery, whose body next can read
// as usual. Otherwise it answers, with the reason as text:
//
//   - 401 to a delivery that does not verify
//   - 413 to a body over MaxBodyBytes
//   - 408 if the body broke off, and 500 if there is no secret; the sender
//     retries both
func (v Verifier) Middleware(next http.Handler) http.Handler {
	limit := cmp.Or(v.MaxBodyBytes, DefaultMaxBodyBytes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
		var tooLarge *http.MaxBytesError
		if errors.As(err, &tooLarge) {
			http.Error(w, fmt.Sprintf("webhook: the body is over %d bytes", limit), http.StatusRequestEntityTooLarge)
			return
		}
		if err != nil {
			http.Error(w, "webhook: the body did not arrive in full", http.StatusRequestTimeout)
			return
		}
		switch err := v.Verify(r.Header, body); {
		case errors.Is(err, ErrNoSecret):
			http.Error(w, err.Error(), http.StatusInternalServerError)
		case err != nil:
			http.Error(w, err.Error(), http.StatusUnauthorized)
		default:
			verified := *r
			verified.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(w, &verified)
		}
	})
}
