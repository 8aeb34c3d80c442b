package api

import (
	"fmt"
	"net/http"
	"reflect"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

func (a *api) describe(add func(*document)) { a.descriptions = append(a.descriptions, add) }

// describeRoute is for a route that is not added with handle.
func describeRoute[Body, Answer any](a *api, r route, mediaType string, headers ...*huma.Param) {
	a.describe(func(d *document) {
		operation := d.add(r, mediaType, reflect.TypeFor[Answer]())
		d.addBody(operation, reflect.TypeFor[Body]())
		operation.Parameters = append(operation.Parameters, headers...)
	})
}

func (a *api) document() *document {
	made := newDocument()
	for _, add := range a.descriptions {
		add(made)
	}
	made.finish()
	return made
}

func (a *api) addDocumentation(version string) {
	a.servePage("GET /openapi.json", jsonType, func() ([]byte, error) { return a.document().MarshalJSON() })
	a.servePage("GET /docs", "text/html; charset=utf-8", func() ([]byte, error) {
		return renderReference(a.document(), version)
	})
}

// servePage builds its page on first use, to keep that out of the start-up time.
func (a *api) servePage(pattern, contentType string, build func() ([]byte, error)) {
	built := sync.OnceValues(build)
	a.serve(route{pattern: pattern, public: true}, func(c *call) error {
		body, err := built()
		if err != nil {
			return fmt.Errorf("building the documentation: %w", err)
		}
		c.w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
		send(c.w, http.StatusOK, contentType, body)
		return nil
	})
}
