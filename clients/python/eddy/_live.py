"""Queries that keep their current rows."""

from dataclasses import dataclass

from psycopg import sql

from ._link import Params
from ._result import Result
from ._subscription import Origin, Row, Subscription, temporary


@dataclass(frozen=True, slots=True, kw_only=True)
class Diff:
    """How a query's result has changed.

    An updated row is in both lists, as it is and as it was. One that has only moved is in neither.
    """

    seq: int
    """The number of the commit as of which the result now stands."""
    added: list[Row]
    removed: list[Row]


class LiveQuery(Subscription[Diff]):
    """Keeps the current result of a query for as long as its diffs are read.

    The first diff adds the whole result, even if that is empty. Each later one changes it.
    """

    _form = sql.SQL("POSITIONS")

    def __init__(self, origin: Origin, query: sql.Composable, params: Params) -> None:
        statement = sql.SQL("SUBSCRIBE ({}, format = objects, positions = on) {}").format(temporary(), query)
        super().__init__(origin, statement, params)
        self._result = Result()
        self._first = True

    @property
    def rows(self) -> list[Row]:
        """The result as of the latest diff, in the query's order."""
        return self._result.rows()

    def _item(self, fetched: Row) -> Diff | None:
        removed_at = fetched["removed_positions"] if fetched["kind"] == "diff" else range(len(self._result))
        effect = self._result.apply(fetched["added_rows"], fetched["added_positions"], removed_at)
        if not self._first and not effect.changed:
            return None
        self._first = False
        return Diff(seq=fetched["seq"], added=effect.added, removed=effect.removed)
