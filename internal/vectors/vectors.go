// Package vectors gives Go code the published known-answer vectors.
//
// They live once, in vectors.json beside this file, where go:embed can reach
// them. The receivers in examples/ are checked against the same file.
package vectors

import (
	_ "embed"
	"encoding/json"
	"time"
)

//go:embed vectors.json
var file []byte

// Vector is a body with the signature that it must get.
type Vector struct {
	Name      string `json:"name"`
	Secret    string `json:"-"`
	Timestamp int64  `json:"timestamp"`
	Body      string `json:"body"`
	// Signature is bare hex, without "v1=".
	Signature string `json:"signature"`
}

// Time is the moment of signing.
func (v Vector) Time() time.Time { return time.Unix(v.Timestamp, 0) }

// All returns the vectors in their published order. They share one secret.
func All() []Vector {
	var published struct {
		Secret  string   `json:"secret"`
		Vectors []Vector `json:"vectors"`
	}
	if err := json.Unmarshal(file, &published); err != nil {
		panic("vectors.json: " + err.Error())
	}
	for i := range published.Vectors {
		published.Vectors[i].Secret = published.Secret
	}
	return published.Vectors
}
