package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/docker/go-units"

	"github.com/eddydb/eddy/wire/web"
	"github.com/eddydb/eddy/wire/webtoken"
)

func tokenFlags(flags *flag.FlagSet, config *webtoken.Config) {
	flags.StringVar(&config.Keys, "jwt-keys", "",
		"accept JSON Web Tokens signed by a key at this `URL or file`; for HS256, set EDDY_JWT_SECRET")
	flags.StringVar(&config.Audience, "jwt-audience", "", "the `audience` that tokens must have")
	flags.StringVar(&config.Issuer, "jwt-issuer", "", "the `issuer` that tokens must have")
	flags.StringVar(&config.Role, "jwt-role", "", "the `role` for tokens that name none")
}

func quotaFlags(flags *flag.FlagSet, quotas *web.Quotas) {
	*quotas = web.DefaultQuotas()
	count := func(into *int, name, usage string) {
		positiveFlag(flags, into, name, usage, *into, func(text string) (int, error) {
			n, err := strconv.Atoi(text)
			return min(n, math.MaxInt32), err
		})
	}
	count(&quotas.AllConnections, "jwt-connections", "the `number` of connections for all holders of tokens")
	count(&quotas.Connections, "user-connections", "the `number` of connections for each holder of a token")
	count(&quotas.Subscriptions, "user-subscriptions", "the `number` of subscriptions for each")
	count(&quotas.Calls, "user-calls", "the `number` of calls a second for each")
	positiveFlag(flags, &quotas.Memory, "user-memory", "the `size` of each one's subscriptions, and of its calls",
		fmt.Sprint(quotas.Memory>>20, "MB"), units.RAMInBytes)
	positiveFlag(flags, &quotas.StatementTime, "user-statement-time", "the `time` for each call and each run of a live query",
		quotas.StatementTime, time.ParseDuration)
}

// positiveFlag refuses 0, which would read as no limit.
func positiveFlag[T ~int | ~int64](flags *flag.FlagSet, into *T, name, usage string, usual any, parse func(string) (T, error)) {
	flags.Func(name, fmt.Sprintf("%s (default %v)", usage, usual), func(text string) (err error) {
		*into, err = parse(text)
		if err == nil && *into <= 0 {
			return errors.New("it must be above zero")
		}
		return err
	})
}
