package activity

import (
	"crypto/tls"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// EncryptionView is pg_stat_ssl. Clients show no certificates, so the last three columns are NULL.
var EncryptionView = &schema.View{
	Header: catalogName(schema.SessionIDs+1, "pg_stat_ssl"),
	Columns: []schema.Column{
		schema.NewColumn("pid", types.Int4),
		schema.NewColumn("ssl", types.Bool),
		schema.NewColumn("version", types.Text),
		schema.NewColumn("cipher", types.Text),
		schema.NewColumn("bits", types.Int4),
		schema.NewColumn("client_dn", types.Text),
		schema.NewColumn("client_serial", types.Numeric),
		schema.NewColumn("issuer_dn", types.Text),
	},
}

// ListEncryption yields the rows of EncryptionView.
func (r *Registry) ListEncryption(ctx *functions.Context, emit func([]types.Value) error) error {
	for _, p := range r.all() {
		if !p.isOpenTo(ctx) {
			continue
		}
		if err := emit(encryptionRow(p)); err != nil {
			return err
		}
	}
	return nil
}

func encryptionRow(p *Process) []types.Value {
	row := make([]types.Value, len(EncryptionView.Columns))
	row[0] = types.NewInt(int64(p.ID))
	row[1] = types.NewBool(p.TLS != nil)
	if p.TLS == nil {
		return row
	}
	version := strings.Replace(tls.VersionName(p.TLS.Version), " ", "v", 1)
	cipher := tls.CipherSuiteName(p.TLS.CipherSuite)
	bits := int64(256)
	if strings.Contains(cipher, "AES_128") {
		bits = 128
	}
	row[2] = types.NewString(version)
	row[3] = types.NewString(cipher)
	row[4] = types.NewInt(bits)
	return row
}
