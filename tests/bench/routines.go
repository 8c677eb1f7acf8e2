package main

import (
	"context"
	"fmt"
	"time"
)

const routinesSchema = `
	CREATE TABLE number (n int PRIMARY KEY);
	CREATE TABLE account (id int PRIMARY KEY, balance bigint NOT NULL);
	CREATE TABLE transfer (id bigserial PRIMARY KEY, payer int, payee int, amount int, at timestamptz DEFAULT now());
	CREATE TABLE item (id bigserial PRIMARY KEY, name text, price int);
	CREATE TABLE audit (id bigserial PRIMARY KEY, at timestamptz DEFAULT now(), operation text, new_row jsonb);
	CREATE FUNCTION arithmetic(rounds int) RETURNS bigint LANGUAGE plpgsql AS $$
	DECLARE total bigint := 0;
	BEGIN
		FOR i IN 1..rounds LOOP
			IF i % 3 = 0 THEN total := total + i; ELSE total := total - 1; END IF;
		END LOOP;
		RETURN total;
	END $$;
	CREATE FUNCTION fee(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
	BEGIN
		IF n % 2 = 0 THEN RETURN n / 100; END IF;
		RETURN 1;
	END $$;
	CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
	BEGIN
		INSERT INTO audit (operation, new_row) VALUES (TG_OP, to_jsonb(NEW));
		RETURN NULL;
	END $$;
	CREATE TRIGGER audit AFTER INSERT ON item FOR EACH ROW EXECUTE FUNCTION audit();
	CREATE FUNCTION pay(payer int, payee int, amount int) RETURNS bigint LANGUAGE plpgsql AS $$
	DECLARE funds bigint;
	BEGIN
		SELECT balance INTO STRICT funds FROM account WHERE id = payer FOR UPDATE;
		IF funds < amount THEN RAISE 'account % has only %', payer, funds; END IF;
		UPDATE account SET balance = balance - amount WHERE id = payer;
		UPDATE account SET balance = balance + amount WHERE id = payee;
		INSERT INTO transfer (payer, payee, amount) VALUES (payer, payee, amount);
		RETURN funds - amount;
	END $$`

const calledRows, payingAccounts = 1_000_000, 50_000

// measureRoutines times stored functions and triggers on the two servers in turn.
func measureRoutines(ctx context.Context, o options) ([]figure, error) {
	return onPair(ctx, o, func(p pair) (figures []figure, _ error) {
		for _, s := range p {
			if err := loadRoutines(ctx, s); err != nil {
				return nil, err
			}
		}
		if err := p[1].settle(ctx); err != nil {
			return nil, err
		}
		for _, test := range []struct {
			name    string
			measure func(server) (float64, error)
		}{
			{"ms for a loop of 5,000,000 rounds", timeOf(ctx, "SELECT arithmetic(5000000)")},
			{"ms for a function of 1,000,000 rows", timeOf(ctx, "SELECT sum(fee(n)) FROM number")},
			{"ms for one INSERT of 50,000 audited rows",
				timeOf(ctx, "INSERT INTO item (name, price) SELECT 'item ' || n, n FROM number WHERE n <= 50000")},
			{"µs for each commit of one audited row", paceOf(ctx, o, "INSERT INTO item (name, price) VALUES ('item', $1)")},
			{"µs for each transfer", paceOf(ctx, o,
				fmt.Sprintf("SELECT pay($1::int + 1, $1::int * 7 %% %d + %[1]d + 1, 1)", payingAccounts))},
		} {
			times, err := p.inTurns(o.rounds, test.measure)
			if err != nil {
				return nil, err
			}
			ratio := median(times[0]) / median(times[1])
			figures = append(figures,
				figure{measure: test.name, value: spread(times[0])},
				figure{measure: "the same, PostgreSQL", value: spread(times[1])},
				figure{"as a multiple of PostgreSQL's time", fmt.Sprintf("%.2fx", ratio), "at most 1x", ratio <= 1})
		}
		return figures, nil
	})
}

func loadRoutines(ctx context.Context, s server) error {
	return s.exec(ctx, routinesSchema,
		fmt.Sprintf("INSERT INTO number SELECT generate_series(1, %d)", calledRows),
		fmt.Sprintf("INSERT INTO account SELECT generate_series(1, %d), 1000000", 2*payingAccounts))
}

// timeOf measures one statement in milliseconds.
func timeOf(ctx context.Context, sql string) func(server) (float64, error) {
	return func(s server) (float64, error) {
		began := time.Now()
		err := s.exec(ctx, sql)
		return milliseconds(time.Since(began)), err
	}
}

// paceOf measures the microseconds from one commit to the next, while all writers run a statement on numbers below payingAccounts.
func paceOf(ctx context.Context, o options, sql string) func(server) (float64, error) {
	return paceWith(ctx, o, sql, func(n int) []any { return []any{n * stride % payingAccounts} })
}

// paceWith is paceOf with the parameters of each write.
func paceWith(ctx context.Context, o options, sql string, args func(n int) []any) func(server) (float64, error) {
	byServer := map[string]*writers{}
	return func(s server) (float64, error) {
		if byServer[s.URL()] == nil {
			w, err := s.newWriters(ctx, sql, args)
			if err != nil {
				return 0, err
			}
			byServer[s.URL()] = w
		}
		b, err := byServer[s.URL()].writeFor(ctx, o.duration)
		return 1e6 / b.rate(), err
	}
}
