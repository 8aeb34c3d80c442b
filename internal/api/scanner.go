package api

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// anyJSON accepts all that JSON's grammar allows, since callers' payloads are
// not ours to judge. Here, invalid UTF-8 can only be a lone surrogate escape.
var anyJSON = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// scanner reads a body that carries a caller's own JSON, in one pass, and hands that out byte for byte.
type scanner struct {
	body    []byte
	source  bytes.Buffer
	decoder jsontext.Decoder
	scratch []byte
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// scan lets read consume the body's one value.
func scan(body []byte, read func(*scanner) error) error {
	s := scanners.Get().(*scanner)
	s.point(body)
	defer func() {
		s.point(nil)
		scanners.Put(s)
	}()
	err := read(s)
	if err == nil && isBlank(body[s.decoder.InputOffset():]) {
		return nil
	}
	// Bad syntax outranks a bad field, wherever in the body each is.
	if syntaxErr := checkSyntax(body); syntaxErr != nil {
		return syntaxErr
	}
	return err
}

func (s *scanner) point(body []byte) {
	s.body, s.source, s.scratch = body, *bytes.NewBuffer(body), nil
	s.decoder.Reset(&s.source, anyJSON)
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " \t\r\n")) == 0 }

func checkSyntax(body []byte) error {
	if isBlank(body) {
		return malformed("the body is empty; send a JSON object")
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), anyJSON)
	_, err := decoder.ReadValue()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return malformed("the body is not JSON: it ends in the middle of a value")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return malformed("the body is not JSON: %.200v, at byte %d", syntax.Err, syntax.ByteOffset)
	}
	if end := decoder.InputOffset(); !isBlank(body[end:]) {
		return malformed("the body is not JSON: more text follows the value that ends at byte %d", end)
	}
	return err
}

// object calls member with the name of each member, to read its value.
func (s *scanner) object(what string, fields []string, member func(field string) error) error {
	if token, err := s.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return notAnObject(what)
	}
	var seen uint
	for s.decoder.PeekKind() != '}' {
		quoted, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		s.scratch, _ = jsontext.AppendUnquote(s.scratch[:0], quoted) // a mangled name is an unknown one
		i := slices.IndexFunc(fields, func(field string) bool { return field == string(s.scratch) })
		switch {
		case i < 0:
			return unknownField(string(s.scratch), fields)
		case seen&(1<<i) != 0:
			return givenTwice(fields[i])
		}
		seen |= 1 << i
		if err := member(fields[i]); err != nil {
			return err
		}
	}
	_, err := s.decoder.ReadToken()
	return err
}

// raw returns the next value as a slice of the body.
func (s *scanner) raw() ([]byte, error) {
	value, err := s.decoder.ReadValue()
	end := int(s.decoder.InputOffset())
	return s.body[end-len(value) : end], err
}

// text returns the next value, which must be a string or null.
func (s *scanner) text(field string) (string, error) {
	value, err := s.decoder.ReadValue()
	if err != nil || value.Kind() == 'n' {
		return "", err
	}
	if value.Kind() != '"' {
		return "", domain.Invalid(field, "must be a string")
	}
	if s.scratch, err = jsontext.AppendUnquote(s.scratch[:0], value); err != nil {
		return "", loneSurrogate(field)
	}
	return string(s.scratch), nil
}

func notAnObject(what string) error {
	return domain.Errorf(domain.KindInvalid, domain.CodeInvalid, "%s must be a JSON object", what)
}

func unknownField(name string, known []string) error {
	name = domain.Printable(name, domain.MaxIDLength)
	if len(known) == 0 {
		return domain.Invalid(name, "is unknown: this request takes none")
	}
	return domain.Invalid(name, "is unknown: this request takes %s", strings.Join(known, ", "))
}

func givenTwice(field string) error { return domain.Invalid(field, "is given twice") }

func loneSurrogate(field string) error {
	return domain.Invalid(field, `holds half of a \u surrogate pair, which is not text`)
}
