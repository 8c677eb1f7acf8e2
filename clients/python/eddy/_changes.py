"""Tables' change events."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from psycopg import sql

from ._subscription import Origin, Row, Subscription, temporary


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """A change to one row, or the truncation of a table."""

    seq: int
    """The event's position in the database's log."""
    commit_seq: int
    """Shared by a transaction's events, as is committed_at."""
    committed_at: datetime
    table: str
    """With its schema, unless that is public."""
    op: Literal["insert", "update", "delete", "truncate"]
    key: Row | None
    """The primary key before the change, or after an insert."""
    old: Row | None
    new: Row | None
    role: str
    actor: str | None
    """The setting eddy.actor of the session that made the change."""
    last_in_commit: bool
    """Marks the subscription's last event of a transaction."""


class CDC:
    """Subscribes to change events."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin

    def subscribe(self, *tables: str, name: str | None = None, after: int | None = None) -> Subscription[Event]:
        """Gives the events of tables, each once and in order, from the next commit or else after the event `after`.

        A table is written as in Event.table, without quotes. With a name, the subscription outlives its loop and the
        program: the next of that name goes on after the last event from which the reader came back for more.
        """
        statement = sql.SQL("SUBSCRIBE ({}) TO {}").format(
            sql.SQL("name = {}").format(name) if name else temporary(),
            sql.SQL(", ").join(sql.Identifier(*table.split(".", 1)) for table in tables),
        )
        if after is not None:
            statement += sql.SQL(" AFTER {}").format(after)
        return _Changes(self._origin, statement, durable=bool(name), after=after or 0)


class _Changes(Subscription[Event]):
    _form = sql.SQL("CHANGES")

    def _item(self, fetched: Row) -> Event:
        return Event(
            seq=fetched["seq"],
            commit_seq=fetched["commit_seq"],
            committed_at=fetched["committed_at"],
            table=fetched["table_name"],
            op=fetched["op"],
            key=fetched["key"],
            old=fetched["old_row"],
            new=fetched["new_row"],
            role=fetched["role_name"],
            actor=fetched["actor"],
            last_in_commit=fetched["last_in_commit"],
        )
