"""What the Python programs share. See ../doc.go for what each one does."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

TARGET = sys.argv[1]


def equal(got, want):
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


def live(query, subscription, add_book):
    """Follows a subscription to the titles of the books that cost under 10.

    query(sql, *params) takes %s placeholders, and returns a list of tuples.
    """

    def fetch(after):
        sql = "FETCH SUBSCRIPTION %s AFTER %s WAIT %s"
        [(_, seq, *change)] = query(sql, subscription, after, timedelta(seconds=30))
        return seq, change

    start, change = fetch(0)
    equal(change, ["snapshot", [["Emma"]], []])

    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(fetch, start)
        while not waiting.done() and not query("SELECT pid FROM pg_stat_activity WHERE wait_event = %s", "SubscriptionFetch"):
            time.sleep(0.005)
        add_book("Sanditon", 5)
        seq, change = waiting.result()
    equal(change, ["diff", [["Sanditon"]], []])
    equal(fetch(start), (seq, change))

    query("SCHEDULE %s ONCE AFTER %s SECONDS AS %s", "sell", 0, "DELETE FROM books WHERE title = 'Emma'")
    equal(fetch(seq)[1], ["diff", [], [["Emma"]]])
    equal(query("SELECT name, run_count, last_error FROM eddy.tasks"), [("sell", 1, None)])

    query("UNSUBSCRIBE %s", subscription)
    equal(query("SELECT id FROM eddy.subscriptions"), [])
