// Package webhook signs and verifies zapyflow deliveries. It uses only the
// standard library.
//
// A signature is the HMAC-SHA256 of "v1:<timestamp>:<body>", in hex, keyed
// with the whole secret string, prefix included. Most receivers need only
// [Verifier.Middleware].
package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"
)

const schemePrefix = "v1="

// Sign returns the signature of body at the given time, as "v1=<hex>". The
// timestamp header that goes with it is at.Unix().
func Sign(secret string, at time.Time, body []byte) string {
	return schemePrefix + hex.EncodeToString(digest(secret, strconv.FormatInt(at.Unix(), 10), body))
}

func digest(secret, timestamp string, body []byte) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v1:" + timestamp + ":"))
	mac.Write(body)
	return mac.Sum(nil)
}
