package session

import (
	"crypto/tls"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// EncryptionView is pg_stat_ssl. Clients show no certificates, so the last three columns are NULL.
var EncryptionView = &schema.View{
	Header: schema.Header{ID: schema.SessionIDs + 1, Name: schema.Name{Database: schema.Shared, Schema: schema.PGCatalog, Name: "pg_stat_ssl"}},
	Columns: []schema.Column{
		schema.NewColumn("pid", types.Int4), schema.NewColumn("ssl", types.Bool),
		schema.NewColumn("version", types.Text), schema.NewColumn("cipher", types.Text), schema.NewColumn("bits", types.Int4),
		schema.NewColumn("client_dn", types.Text), schema.NewColumn("client_serial", types.Numeric), schema.NewColumn("issuer_dn", types.Text),
	},
}

// ListEncryption yields the rows of EncryptionView.
func (b *Backend) ListEncryption(ctx *functions.Context, emit func([]types.Value) error) error {
	for _, c := range b.roster.all() {
		if !c.isOpenTo(ctx.Rights) {
			continue
		}
		row := make([]types.Value, len(EncryptionView.Columns))
		row[0], row[1] = types.NewInt(int64(c.session.processID)), types.NewBool(c.TLS != nil)
		if c.TLS != nil {
			cipher, bits := tls.CipherSuiteName(c.TLS.CipherSuite), int64(256)
			if strings.Contains(cipher, "AES_128") {
				bits = 128
			}
			row[2], row[3], row[4] = types.NewString(strings.Replace(tls.VersionName(c.TLS.Version), " ", "v", 1)), types.NewString(cipher), types.NewInt(bits)
		}
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}
