package functions

import (
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// ClaimsSetting holds the claims of a user's token, as JSON. PostgREST and Supabase use the same name.
const ClaimsSetting = "request.jwt.claims"

// CustomSettings are the settings with a dot in their name that a subscription has kept of its session, by lower-case name.
type CustomSettings map[string]string

func addClaims(r *Registry) {
	r.Add(
		settingReader("current_setting", types.Text, currentSetting, types.Text),
		settingReader("current_setting", types.Text, currentSetting, types.Text, types.Bool),
		settingReader("eddy.jwt", types.JSONB, claims),
		settingReader("eddy.uid", types.Text, subject),
	)
}

func settingReader(name string, result *types.Type, scalar Scalar, args ...*types.Type) Function {
	return Function{Name: name, Args: args, Result: result, Volatility: SessionBound, ReadsSettings: true, Scalar: scalar}
}

// setting returns NULL for one that does not exist, with missingOK.
func (c *Context) setting(name string, missingOK bool) (types.Value, error) {
	if c.Session != nil {
		value, err := c.Session.Setting(name)
		if missingOK && (sqlerr.Is(err, sqlerr.UndefinedObject) || sqlerr.Is(err, sqlerr.FeatureNotSupported)) {
			return types.Null, nil
		}
		return types.NewString(value), err
	}
	value, found := c.Settings[strings.ToLower(name)]
	switch {
	case found:
		return types.NewString(value), nil
	case c.Settings == nil || !strings.Contains(name, "."):
		return types.Null, sqlerr.NeedsSession("the setting %s", name)
	case missingOK:
		return types.Null, nil
	}
	return types.Null, sqlerr.New(sqlerr.UndefinedObject, "unrecognized configuration parameter \"%s\"", name)
}

func currentSetting(ctx *Context, args []types.Value) (types.Value, error) {
	return ctx.setting(args[0].Str(), len(args) == 2 && args[1].Bool())
}

// claims gives NULL if there are none. A setting that has been reset is empty.
func claims(ctx *Context, _ []types.Value) (types.Value, error) {
	text, err := ctx.setting(ClaimsSetting, true)
	if err != nil || text.IsNull() || text.Str() == "" {
		return types.Null, err
	}
	return types.JSONB.Parse(&ctx.Env, text.Str())
}

func subject(ctx *Context, _ []types.Value) (types.Value, error) {
	all, err := claims(ctx, nil)
	if err != nil || all.IsNull() {
		return types.Null, err
	}
	return jsonAsText(all.Document().Field("sub", true)), nil
}
