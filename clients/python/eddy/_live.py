"""Queries that keep their current rows."""

from collections import Counter
from dataclasses import dataclass

import psycopg
from psycopg import sql

from ._link import Params
from ._subscription import Origin, Row, Subscription, temporary


@dataclass(frozen=True, slots=True, kw_only=True)
class Diff:
    """How a query's result has changed. An updated row is in both lists, as it is and as it was."""

    seq: int
    """The number of the commit as of which the result now stands."""
    added: list[Row]
    removed: list[Row]


class LiveQuery(Subscription[Diff]):
    """Keeps the current result of a query for as long as its diffs are read.

    The first diff adds the whole result, even if that is empty. Each later one changes it.
    """

    _form = sql.SQL("DIFFS")

    def __init__(self, origin: Origin, query: sql.Composable, params: Params) -> None:
        super().__init__(origin, sql.SQL("SUBSCRIBE ({}, format = objects) {}").format(temporary(), query), params)
        # Copies of a row are kept under its repr, which unlike == tells 1.0 from 1.00, and 1 from True.
        self._copies: dict[str, list[Row]] = {}
        self._first = True

    @property
    def rows(self) -> list[Row]:
        """The result as of the latest diff, in no particular order."""
        return [row for copies in self._copies.values() for row in copies]

    def _item(self, fetched: Row) -> Diff | None:
        added = fetched["added_rows"]
        if fetched["kind"] == "diff":
            leaving = Counter(map(repr, fetched["removed_rows"]))
        else:
            added, leaving = self._change_to(added)
        if any(count > len(self._copies.get(text, ())) for text, count in leaving.items()):
            raise psycopg.InternalError("a diff removes a row that the result does not have")
        removed = [self._remove(text) for text in leaving.elements()]
        for row in added:
            self._copies.setdefault(repr(row), []).append(row)
        first, self._first = self._first, False
        return Diff(seq=fetched["seq"], added=added, removed=removed) if first or added or removed else None

    def _change_to(self, snapshot: list[Row]) -> tuple[list[Row], Counter[str]]:
        """Returns the least that must come and go for the result to be a snapshot."""
        added = []
        leaving = Counter({text: len(copies) for text, copies in self._copies.items()})
        for row in snapshot:
            if leaving[text := repr(row)] > 0:
                leaving[text] -= 1
            else:
                added.append(row)
        return added, leaving

    def _remove(self, text: str) -> Row:
        copies = self._copies[text]
        if len(copies) == 1:
            del self._copies[text]
        return copies.pop()
