package config

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

const someKey = "0123456789abcdef"

func parse(t *testing.T, args ...string) Serve {
	t.Helper()
	serve, err := parseServe(args)
	if err != nil {
		t.Fatal(err)
	}
	return serve
}

func TestDefaults(t *testing.T) {
	want := Serve{
		Listen: "127.0.0.1:8080", Store: Store{Folder: Folder{"zapyflow-data"}}, Retention: 720 * time.Hour,
		RetrySchedule: domain.DefaultSchedule, AttemptTimeout: 10 * time.Second, DisableAfter: 20, MaxInFlight: 4096,
		Headers: Headers{"X-ZapyFlow"}, MaxEventBytes: 1 << 20, MaxEndpoints: 100,
		DestinationTypes: []domain.DestinationType{domain.TypeHTTP, domain.TypePull},
		WarnAfter:        time.Hour, BrandName: "ZapyFlow", LogFormat: LogText,
		ValidateEvents: domain.ValidateOff,
		AuditRetention: 8760 * time.Hour, OIDC: OIDC{GroupsClaim: "groups"},
	}
	if got := parse(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}

	for _, name := range []string{"LISTEN", "DEV", "RETRY_SCHEDULE", "DISABLE_AFTER", "PROXY_URL", "API_KEY"} {
		t.Setenv("ZAPYFLOW_"+name, " ")
	}
	if got := parse(t, "--public-url=", "--data-dir", "", "--retry-schedule=,"); !reflect.DeepEqual(got, want) {
		t.Errorf("blank values did not count as unset: %+v", got)
	}
}

func TestFlagBeatsVariable(t *testing.T) {
	t.Setenv("ZAPYFLOW_DISABLE_AFTER", "not even a number")
	t.Setenv("ZAPYFLOW_OWN_HOSTS", "variable.example")
	t.Setenv("ZAPYFLOW_DEV", "TRUE\r")
	got := parse(t, "--disable-after=3", "--own-hosts=a.example", "--own-hosts=b.example")
	if got.DisableAfter != 3 || !got.Dev || !slices.Equal(got.OwnHosts, []string{"a.example", "b.example"}) {
		t.Errorf("got %+v", got)
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	t.Setenv("ZAPYFLOW_API_KEY", " "+someKey+" ,, "+someKey+"2,\r\n")
	got := parse(t, "--retry-schedule= 1S, 2m ,", "--allow-cidr=10.1.2.3/8, 192.168.0.7",
		"--own-hosts=*.Example.COM., ação.example",
		"--public-url=HTTPS://Hooks.Example.com/base/ ",
		"--frame-ancestors=https://App.example.com/", "--dns-server=10.0.0.2",
		"--header-prefix=X-Acme-", "--log-level=WARN", "--log-format=JSON", "--retention=0",
		"--proxy-url=http://u:p@proxy:3128")
	want := parse(t, "--api-key="+someKey+","+someKey+"2", "--public-url=https://hooks.example.com/base",
		"--proxy-url=http://u:p@proxy:3128")
	want.RetrySchedule = domain.Schedule{time.Second, 2 * time.Minute}
	want.AllowCIDRs = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.168.0.7/32")}
	want.OwnHosts = []string{"example.com", "xn--ao-siap.example"}
	want.FrameAncestors = []string{"https://app.example.com"}
	want.DNSServer = "10.0.0.2:53"
	want.HeaderPrefix = "X-Acme"
	want.LogLevel, want.LogFormat = slog.LevelWarn, LogJSON
	want.Retention = 0
	if !reflect.DeepEqual(got, want) || got.PublicURL.String() != "https://hooks.example.com/base" {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestBadValueNamesItsFlagAndNoSecret(t *testing.T) {
	for _, given := range []string{
		"listen=8080", "portal-listen=http://host:1", "metrics-listen=host:70000", "dns-server=:53",
		"public-url=example.com", "public-url=https://u:hunter2@example.com", "public-url=https://example.com/?a",
		"api-key=hunter2", "api-key=hunter2 hunter2 hunter2", "publish-key=hunter2", "encryption-key=hunter2",
		"database-url=mysql://u:hunter2@host/db", "database-url=postgres://u:hunter2@host/db",
		"smtp-url=smtp://u:hunter2%@host", "smtp-url=smtp://u:hunter2@host", "proxy-url=ftp://u:hunter2@host",
		"retry-schedule=30", "retry-schedule=1s,0s", "attempt-timeout=0", "retention=30d", "retention=-1h",
		"disable-after=0", "max-in-flight=many", "max-endpoints=-1", "max-event-bytes=16777217",
		"own-hosts=https://example.com", "allow-cidr=10.0.0.0/33", "dev=maybe",
		"frame-ancestors=https://a.example; script-src *",
		"header-prefix=X Acme", "header-prefix=Webhook", "brand-name=A\nB", "mail-from=nobody",
		"manage-url=javascript:alert(1)",
		"no-proxy=example.com:443", "no-proxy=example.com", "proxy-resolves=true", "smtp-helo=two words",
		"max-idle-connections=0", "max-tls-sessions=all", "log-level=loud", "log-format=xml",
	} {
		t.Run(given, func(t *testing.T) {
			name, value, _ := strings.Cut(given, "=")
			_, fromFlag := parseServe([]string{"--" + given})
			t.Setenv("ZAPYFLOW_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_")), value)
			_, fromVariable := parseServe(nil)
			for _, err := range []error{fromFlag, fromVariable} {
				if err == nil || !strings.Contains(err.Error(), "--"+name) || strings.Contains(err.Error(), "hunter2") {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestPublishKeyMustDifferFromAPIKey(t *testing.T) {
	_, err := ParseServeFlags("--api-key", someKey, "--publish-key", someKey)
	if err == nil || strings.Contains(err.Error(), someKey) {
		t.Errorf("got %v", err)
	}
}

func TestLogger(t *testing.T) {
	var out bytes.Buffer
	log := parse(t, "--log-level=warn", "--log-format=json").Logger(&out)
	log.Info("quiet")
	log.Warn("loud", "due", time.Unix(0, 0).In(time.FixedZone("BRT", -3*3600)))
	var line struct{ Msg, Due string }
	err := json.Unmarshal(out.Bytes(), &line)
	if err != nil || line.Msg != "loud" || line.Due != "1970-01-01T00:00:00Z" {
		t.Errorf("got %s (%v)", &out, err)
	}
}

func TestAMissingCertificateOfTheDatabaseIsNamed(t *testing.T) {
	_, err := ParseServeFlags("--database-url=postgres://u:hunter2@db/app?sslmode=verify-full&sslrootcert=absent.pem")
	if err == nil || !strings.Contains(err.Error(), "open absent.pem") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want the file's name and no password", err)
	}
}
