package domain

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// AuditedSettings are those of an endpoint, a workspace or an event type at one moment, to tell what an edit changed.
//
// They cover every field of the struct, so a new one is never missed. But only a field that has been given a text
// shows its values, so a new one never leaks either.
type AuditedSettings []auditedSetting

type auditedSetting struct {
	field string
	// digest is zero for a setting that is not set.
	digest   [sha256.Size]byte
	text     string
	withheld bool
}

// ChangesSince lists what differs from earlier settings, which are nil for something new.
func (s AuditedSettings) ChangesSince(earlier AuditedSettings) (changes []Change) {
	for i, now := range s {
		var before auditedSetting
		if earlier != nil {
			before = earlier[i]
		}
		if now.digest != before.digest {
			changes = append(changes, Change{Field: now.field, From: before.text, To: now.text, Withheld: now.withheld})
		}
	}
	return changes
}

// AuditedSettings withholds the filter and the transformation, since people write tags and tokens into them.
func (e *Endpoint) AuditedSettings() AuditedSettings {
	settings := settingsOf(*e, map[string]string{
		"url":               SchemeAndHost(e.URL),
		"type":              string(e.Type.OrDefault()),
		"description":       e.Description,
		"event_types":       strings.Join(e.EventTypes, ", "),
		"max_concurrency":   countText(e.MaxConcurrency),
		"rate_limit":        countText(e.RateLimit),
		"ordered":           strconv.FormatBool(e.Ordered),
		"retry_schedule":    e.ScheduleLine(),
		"timeout_seconds":   countText(e.TimeoutSeconds),
		"batch":             e.Batch.text(),
		"encoding":          string(e.Encoding.OrDefault()),
		"standard_webhooks": strconv.FormatBool(e.StandardWebhooks),
		"legacy_signature":  e.LegacySignature.String(),
		"allow_weak_secret": strconv.FormatBool(e.AllowWeakSecret),
		"allow_http":        strconv.FormatBool(e.AllowHTTP),
		"headers":           strings.Join(slices.Sorted(maps.Keys(e.Headers)), ", "),
	}, "WorkspaceKey", "WorkspaceID", "Sending", "Unreadable", "Health", "Pending", "Recovery", "UpdatedAt",
		"DataKey", "HasWeakSecret", "CappedAt")
	return append(settings, shownSetting("status", string(e.Status())))
}

// AuditedSettings are the workspace's.
func (w Workspace) AuditedSettings() AuditedSettings {
	settings := settingsOf(w, map[string]string{
		"name":        w.Name,
		"owner_email": w.OwnerEmail,
		"locale":      string(w.Locale),
		"sending":     string(w.Sending),

		"notify_emails":      w.NotifyEmails.Line(),
		"publish_rate_limit": countText(w.PublishRateLimit),
	}, "MailFailure", "Retention")
	return append(settings, w.Retention.Log.audited(logRetentionField), w.Retention.Bodies.audited(bodyRetentionField))
}

// AuditedSettings withholds the example, which may have been copied from a real body.
func (t EventType) AuditedSettings() AuditedSettings {
	return settingsOf(t, map[string]string{
		"name":        t.Name,
		"description": t.Description,
		"deprecated":  strconv.FormatBool(t.Deprecated),
	})
}

// settingsOf takes the texts of the fields that are safe to keep, and the Go names of those that are no settings.
func settingsOf[T any](thing T, texts map[string]string, leftOut ...string) (settings AuditedSettings) {
	leftOut = append(leftOut, "Key", "ID", "CreatedAt")
	var add func(reflect.Value)
	add = func(group reflect.Value) {
		for field, value := range group.Fields() {
			switch {
			case !field.IsExported() || slices.Contains(leftOut, field.Name):
			case field.Anonymous && value.Kind() == reflect.Struct:
				add(value)
			default:
				name := strings.ToLower(wordStart.ReplaceAllString(field.Name, "${1}_${2}"))
				text, shown := texts[name]
				settings = append(settings,
					auditedSetting{field: name, digest: digestOf(value, text), text: text, withheld: !shown})
			}
		}
	}
	add(reflect.ValueOf(thing))
	return settings
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// digestOf takes an empty list for none, unless its text tells the two apart.
func digestOf(value reflect.Value, text string) (digest [sha256.Size]byte) {
	isList := value.Kind() == reflect.Map || value.Kind() == reflect.Slice
	if value.IsZero() || isList && value.Len() == 0 && text == "" {
		return digest
	}
	encoded, _ := json.Marshal(value.Interface()) // settings are plain data, which always encodes
	return sha256.Sum256(encoded)
}

func shownSetting(field, text string) auditedSetting {
	return auditedSetting{field: field, digest: sha256.Sum256([]byte(text)), text: text}
}

func countText(count int) string {
	if count == 0 {
		return ""
	}
	return strconv.Itoa(count)
}
