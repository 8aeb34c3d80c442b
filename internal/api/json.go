package api

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// rawJSON is a caller's own JSON, which is never parsed or rewritten.
type rawJSON []byte

func (rawJSON) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }

func (r rawJSON) appendTo(dst []byte) ([]byte, error) {
	if len(r) == 0 {
		return append(dst, "null"...), nil
	}
	return append(dst, r...), nil
}

// appendEndingWith writes an object, whose rawJSON member must have been emptied, and then that member.
func appendEndingWith(dst []byte, object any, name string, raw rawJSON) ([]byte, error) {
	dst, err := appendJSON(dst, object)
	if err != nil {
		return nil, err
	}
	return appendMember(dst, name, raw)
}

// appendMember adds a member to the object that dst ends with.
func appendMember(dst []byte, name string, raw rawJSON) ([]byte, error) {
	dst, err := raw.appendTo(append(dst[:len(dst)-1], `,"`+name+`":`...))
	return append(dst, '}'), err
}

// Bodies that hold rawJSON read and write themselves: the library would refuse
// some of it, and change the spacing of the rest.
type (
	selfScanning  interface{ scan(*scanner) error }
	selfAppending interface {
		appendTo(dst []byte) ([]byte, error)
	}
)

func appendJSON(dst []byte, value any) ([]byte, error) {
	if own, ok := value.(selfAppending); ok {
		return own.appendTo(dst)
	}
	// A receiver's response need not be UTF-8; its stray bytes become U+FFFD.
	encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return append(dst, encoded...), err
}

func decodeJSON[B any](body []byte, into *B) error {
	if own, ok := any(into).(selfScanning); ok {
		return scan(body, own.scan)
	}
	if err := checkSyntax(body); err != nil {
		return err
	}
	if jsontext.Value(body).Kind() != '{' {
		return notAnObject("the body")
	}
	err := json.Unmarshal(body, into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		field, path := locate(semantic.JSONPointer)
		switch {
		case errors.Is(err, json.ErrUnknownName) && path != field:
			return domain.Invalid(field, "has no field %q", strings.TrimPrefix(path, field+"/"))
		case errors.Is(err, json.ErrUnknownName):
			return unknownField(field, fieldNames[B]())
		case path != field:
			return domain.Invalid(field, "must hold %s at %s", describe(semantic.GoType), path)
		}
		return domain.Invalid(field, "must be %s", describe(semantic.GoType))
	}
	// The syntax is sound, which leaves the two things that only strict decoding refuses.
	if strict, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		field, path := locate(strict.JSONPointer)
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return givenTwice(path)
		}
		return loneSurrogate(field)
	}
	return fmt.Errorf("decoding the body: %w", err)
}

// locate returns the top-level field that a pointer leads into, and the whole path.
func locate(pointer jsontext.Pointer) (field, path string) {
	path = domain.Printable(strings.TrimPrefix(string(pointer), "/"), domain.MaxIDLength)
	field, _, _ = strings.Cut(path, "/")
	return field, path
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number within its range, written without quotes, point or exponent"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}

func fieldNames[B any]() []string { return fieldNamesOf(reflect.TypeFor[B]()) }

func fieldNamesOf(object reflect.Type) []string {
	var names []string
	for _, field := range reflect.VisibleFields(object) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

// hasRequiredField reports whether a request needs a body.
func hasRequiredField(request reflect.Type) bool {
	return slices.ContainsFunc(reflect.VisibleFields(request), func(field reflect.StructField) bool {
		tag := field.Tag.Get("json")
		return tag != "" && tag != "-" && !strings.Contains(tag, ",omit")
	})
}

// setting is a field that may be left out, and for which null means the default.
type setting[T any] struct {
	given, null bool
	value       T
}

func (s *setting[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	s.given = true
	s.null = decoder.PeekKind() == 'n'
	return json.UnmarshalDecode(decoder, &s.value)
}

func (setting[T]) Schema(registry huma.Registry) *huma.Schema {
	// An object is spelled out in place, since a reference to one cannot allow null.
	schema := huma.SchemaFromType(registry, reflect.TypeFor[T]())
	schema.Nullable = true
	return schema
}

// change is nil for a setting that was left out.
func (s *setting[T]) change() *T {
	if s.given {
		return &s.value
	}
	return nil
}

// added is change for a setting that the first release did not have.
func (s *setting[T]) added() domain.Added[T] {
	if s.null {
		return domain.ToDefault[T]()
	}
	return domain.Added[T]{Given: s.given, Value: s.change()}
}

func nullIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
