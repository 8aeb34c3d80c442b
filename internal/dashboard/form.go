package dashboard

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// tidy drops what pasting brings along at either end.
func tidy(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// typed is a field as the visitor typed it, before the browser turned each line end into CRLF.
func (v *visit) typed(name string) string {
	return tidy(strings.ReplaceAll(v.Form.Get(name), "\r\n", "\n"))
}

// count reads a whole number. Blank is 0, and anything else that is no number
// is -1, which the service refuses in its own words.
func (v *visit) count(name string) int {
	if v.typed(name) == "" {
		return 0
	}
	count, err := strconv.Atoi(v.typed(name))
	if err != nil {
		return -1
	}
	return count
}

// seconds reads a length of time, or gives nil for the service's default.
func (v *visit) seconds(name string) *int64 {
	if v.typed(name) == "" {
		return nil
	}
	return new(int64(v.count(name)))
}

// since reads the field "within", a number of seconds, as the moment that long ago. Blank gives the fallback.
func (v *visit) since(fallback time.Time) (time.Time, error) {
	switch seconds := v.count("within"); {
	case seconds == 0:
		return fallback, nil
	case seconds < 0 || seconds > math.MaxInt32:
		return fallback, errUnreadable
	default:
		return v.service.Now().Add(-time.Duration(seconds) * time.Second), nil
	}
}

const pageSize = 25

func (v *visit) page() domain.Page { return domain.Page{Limit: pageSize, Cursor: v.typed("cursor")} }

// everything reads a short list to its end.
func everything[T any](read func(domain.Page) (domain.List[T], error)) (items []T, err error) {
	for page := (domain.Page{Limit: domain.MaxPageSize}); ; {
		list, err := read(page)
		if items = append(items, list.Items...); err != nil || list.NextCursor == "" {
			return items, err
		}
		page.Cursor = list.NextCursor
	}
}

// field is one input of a form, as the templates of fields.html draw it.
type field struct {
	Name, Label, Hint, Value string
	Placeholder              string
	Options                  []option
	Refusal                  *refusal
}

type option struct{ Value, Label string }

// Field describes an input. The label and the hint are keys; the hint may be empty.
func (v *visit) Field(name, label, hint string) field {
	f := field{Name: name, Label: v.text(label), Hint: v.text(hint), Value: v.Form.Get(name)}
	if v.Refusal != nil && v.Refusal.Field == name {
		f.Refusal, v.RefusalPlaced = v.Refusal, true
	}
	return f
}

// Like gives the input an example.
func (f field) Like(example string) field {
	f.Placeholder = example
	return f
}

// Preset gives the input a value, unless it has one.
func (f field) Preset(value string) field {
	f.Value = cmp.Or(f.Value, value)
	return f
}

// Or adds an option to a select.
func (f field) Or(value, label string) field {
	f.Options = append(f.Options, option{value, label})
	return f
}

// Among adds a list of options to a select.
func (f field) Among(options []option) field {
	f.Options = append(f.Options, options...)
	return f
}

// Periods are the options of the field "within".
func (v *visit) Periods() []option {
	return []option{{"3600", v.text("period.hour")}, {"86400", v.text("period.day")}, {"604800", v.text("period.week")}}
}

// Lifetimes are the options for how long a link or a replaced secret lasts.
func (v *visit) Lifetimes() []option {
	return []option{{"3600", v.text("unit.hours", 1)}, {"86400", v.text("unit.hours", 24)}, {"604800", v.text("unit.days", 7)}}
}
