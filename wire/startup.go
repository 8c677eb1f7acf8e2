package wire

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The codes that stand in place of a protocol version.
const (
	cancelRequest = 80877102
	tlsRequest    = 80877103
	gssRequest    = 80877104
)

// startup reads a connection's first messages and opens its session.
func (c *conn) startup() error {
	if err := c.acceptDirectTLS(); err != nil {
		return err
	}
	for range 3 { // each kind of encryption may be asked for once
		body, err := c.in.body(MaxStartupSize)
		if err != nil {
			return err
		}
		if len(body) < 4 {
			break
		}
		switch code := binary.BigEndian.Uint32(body); {
		case code == tlsRequest:
			if err := c.answerTLSRequest(); err != nil {
				return err
			}
		case code == gssRequest:
			c.out = append(c.out, 'N')
			if err := c.flush(); err != nil {
				return err
			}
		case code == cancelRequest:
			if len(body) >= 8 {
				c.server.cancel(int32(binary.BigEndian.Uint32(body[4:])), body[8:])
			}
			return io.EOF
		case code>>16 != 3:
			return sqlerr.New(sqlerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0", code>>16, code&0xffff)
		default:
			return c.login(code, body[4:])
		}
	}
	return errProtocol("invalid startup packet")
}

func (c *conn) login(version uint32, body []byte) error {
	var hello pgproto3.StartupMessage // which would refuse any version but its own
	asVersion3 := append(binary.BigEndian.AppendUint32(nil, pgproto3.ProtocolVersionNumber), body...)
	if err := decode(&hello, asVersion3); err != nil {
		return err
	}
	login, extensions, err := readLogin(hello.Parameters)
	if err != nil {
		return err
	}
	if version != pgproto3.ProtocolVersionNumber || len(extensions) > 0 {
		c.negotiate(extensions)
	}
	role, err := c.authenticate(login.user)
	if err != nil {
		return err
	}
	c.endPending()
	c.send(&pgproto3.AuthenticationOk{})
	login.Role = role.ID
	_, _ = rand.Read(c.secret[:]) // never fails
	if err := c.server.register(c, login.Login); err != nil {
		return err
	}
	c.reportSettings()
	c.send(&pgproto3.BackendKeyData{ProcessID: uint32(c.session.ProcessID()), SecretKey: binary.BigEndian.Uint32(c.secret[:])})
	return c.ready()
}

// negotiate tells a newer client to use version 3.0, and which extensions it must do without.
func (c *conn) negotiate(extensions []string) {
	start := c.beginMessage('v')
	c.out = binary.BigEndian.AppendUint32(c.out, pgproto3.ProtocolVersionNumber)
	c.out = binary.BigEndian.AppendUint32(c.out, uint32(len(extensions)))
	for _, name := range extensions {
		c.out = append(append(c.out, name...), 0)
	}
	c.endMessage(start)
}

// claim is a login whose user has yet to be authenticated.
type claim struct {
	engine.Login
	user string
}

func readLogin(parameters map[string]string) (login claim, extensions []string, err error) {
	login.Settings, err = readOptions(parameters["options"])
	if err != nil {
		return login, nil, err
	}
	for name, value := range parameters {
		if err := types.CheckText(name + value); err != nil {
			return login, nil, err
		}
		switch key := strings.ToLower(name); {
		case key == "user":
			login.user = types.NewName(value).Str()
		case key == "database":
			login.Database = types.NewName(value).Str()
		case key == "options":
		case key == "replication":
			if on, err := settings.ParseBool(key, value); on || err != nil {
				return login, nil, sqlerr.Unsupported("a replication connection")
			}
		case strings.HasPrefix(key, "_pq_."):
			extensions = append(extensions, name)
		default:
			login.Settings[key] = value
		}
	}
	if login.user == "" {
		return login, nil, sqlerr.New(sqlerr.InvalidAuthorization, "no user name specified in startup packet")
	}
	login.Database = cmp.Or(login.Database, login.user)
	slices.Sort(extensions)
	return login, extensions, nil
}

// In PGOPTIONS, spaces part the words and \ takes the next character as it is.
var (
	optionWord   = regexp.MustCompile(`(?s)(?:\\.|\S)+`)
	optionEscape = regexp.MustCompile(`(?s)\\(.)`)
)

// readOptions reads PGOPTIONS: "-c name=value", "-cname=value" or "--name=value".
func readOptions(options string) (map[string]string, error) {
	asked := map[string]string{}
	for words := optionWord.FindAllString(options, -1); len(words) > 0; words = words[1:] {
		word := words[0]
		if word == "-c" && len(words) > 1 {
			words = words[1:]
			word += words[0]
		}
		name, value, ok := strings.Cut(optionEscape.ReplaceAllString(word, "$1"), "=")
		if !ok || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid option \"%s\": expected -c name=value", word)
		}
		asked[strings.ToLower(strings.ReplaceAll(name[2:], "-", "_"))] = value
	}
	return asked, nil
}
