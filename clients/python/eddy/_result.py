"""The current rows of a live query, in its order."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import psycopg

from ._subscription import Row


class Held(NamedTuple):
    """A row with its repr, which unlike == tells 1.0 from 1.00, and 1 from True."""

    text: str
    row: Row


class Effect(NamedTuple):
    """The least that a change adds and removes. Rows that only move are in neither list."""

    added: list[Row]
    removed: list[Row]
    changed: bool


class Result:
    def __init__(self) -> None:
        self._held: list[Held] = []

    def __len__(self) -> int:
        return len(self._held)

    def rows(self) -> list[Row]:
        return [held.row for held in self._held]

    def apply(self, rows: list[Row], added_at: Sequence[int], removed_at: Sequence[int]) -> Effect:
        """Takes out the rows at removed_at, and then puts each of rows at its index in added_at. Indexes ascend."""
        start, end = _span(added_at, removed_at)
        if end > len(self._held):
            raise psycopg.InternalError("a diff does not fit the result")
        added = [Held(repr(row), row) for row in rows]
        removed = [self._held[index] for index in removed_at]
        before = self._held[start:end]
        leaving = set(removed_at)
        kept = (held for index, held in enumerate(before, start) if index not in leaving)
        after: list[Held] = []
        for index, held in zip(added_at, added, strict=True):
            after.extend(islice(kept, index - start - len(after)))
            after.append(held)
        after.extend(kept)
        self._held[start:end] = after
        changed = len(before) != len(after) or any(old.text != new.text for old, new in zip(before, after))
        return Effect(_without(added, removed), _without(removed, added), changed)


def _span(added_at: Sequence[int], removed_at: Sequence[int]) -> tuple[int, int]:
    """Returns the part of the result in which all of a change happens."""
    lists = [indexes for indexes in (added_at, removed_at) if indexes]
    start = min((indexes[0] for indexes in lists), default=0)
    untouched = max((indexes[-1] + 1 - len(indexes) for indexes in lists), default=0)
    return start, untouched + len(removed_at)


def _without(rows: list[Held], others: list[Held]) -> list[Row]:
    """Returns the rows that others has no copy for."""
    copies = Counter(held.text for held in others)
    rest = []
    for held in rows:
        if copies[held.text] > 0:
            copies[held.text] -= 1
        else:
            rest.append(held.row)
    return rest
