package brokertest

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

// natsLogin is what a server demands, and how the test's own client and a source give it.
type natsLogin struct {
	config, tlsConfig string
	option            nats.Option
	userInfo          string
	// files go into the server's folder, each named after the source's parameter that points to it.
	files map[string]string
}

func (l natsLogin) query(dir string) string {
	if len(l.files) == 0 {
		return ""
	}
	parameters := url.Values{}
	for name := range l.files {
		parameters.Set(name, filepath.Join(dir, name))
	}
	return "?" + parameters.Encode()
}

// StartNATSWithToken is StartNATS for a source whose token is Password.
func StartNATSWithToken(ca *tlstest.CA) (*Queue, error) {
	return startNATS(ca, natsLogin{
		config: fmt.Sprintf("authorization { token: %q }", Password),
		option: nats.Token(Password), userInfo: Password + "@",
	})
}

// StartNATSWithClientCertificate is StartNATS for a source with a certificate from the CA.
func StartNATSWithClientCertificate(ca *tlstest.CA) (*Queue, error) {
	certificate, key := ca.Client(Username, time.Hour)
	pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
	if err != nil {
		return nil, err
	}
	return startNATS(ca, natsLogin{
		tlsConfig: fmt.Sprintf(", verify: true, ca_file: %q", ca.File()),
		option:    nats.Secure(&tls.Config{RootCAs: ca.Pool(), Certificates: []tls.Certificate{pair}}),
		files:     map[string]string{"client_cert": certificate, "client_key": key},
	})
}

const (
	natsUserLimits    = `"subs":-1,"data":-1,"payload":-1`
	natsAccountLimits = natsUserLimits + `,"conn":-1,"mem_storage":-1,"disk_storage":-1,"streams":-1,"consumer":-1`

	natsCredentials = `-----BEGIN NATS USER JWT-----
%s
------END NATS USER JWT------

-----BEGIN USER NKEY SEED-----
%s
------END USER NKEY SEED------
`
)

// StartNATSWithCredentials is StartNATS for a source with a .creds file, whose user an operator vouches for.
func StartNATSWithCredentials(ca *tlstest.CA) (*Queue, error) {
	operator, operatorErr := nkeys.CreateOperator()
	system, systemErr := nkeys.CreateAccount()
	account, accountErr := nkeys.CreateAccount()
	user, userErr := nkeys.FromSeed([]byte(NATSSeed))
	if err := errors.Join(operatorErr, systemErr, accountErr, userErr); err != nil {
		return nil, err
	}
	config := fmt.Sprintf("operator: %q\nresolver: MEMORY\nsystem_account: %s\nresolver_preload { %s: %q, %s: %q }",
		natsJWT(operator, operator, `"type":"operator"`), publicKey(system),
		publicKey(system), natsJWT(operator, system, `"type":"account"`),
		publicKey(account), natsJWT(operator, account, `"type":"account","limits":{`+natsAccountLimits+`}`))
	userJWT := natsJWT(account, user, `"type":"user",`+natsUserLimits)
	return startNATS(ca, natsLogin{
		config: config, option: nats.UserJWTAndSeed(userJWT, NATSSeed),
		files: map[string]string{"credentials": fmt.Sprintf(natsCredentials, userJWT, NATSSeed)},
	})
}

func natsJWT(issuer, subject nkeys.KeyPair, natsClaims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"iat":%d,"iss":%q,"sub":%q,"nats":{"version":2,%s}}`,
		time.Now().Unix(), publicKey(issuer), publicKey(subject), natsClaims)
	signed := encode([]byte(`{"typ":"JWT","alg":"ed25519-nkey"}`)) + "." + encode(claims)
	signature, _ := issuer.Sign([]byte(signed)) // A pair with a valid seed cannot fail.
	return signed + "." + encode(signature)
}

func publicKey(pair nkeys.KeyPair) string {
	key, _ := pair.PublicKey() // A pair with a valid seed cannot fail.
	return key
}
