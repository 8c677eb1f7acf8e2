"""A connection that is made again whenever it is lost."""

import asyncio
import json
import logging
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from typing import Any

import psycopg
from psycopg import sql
from psycopg.rows import DictRow, dict_row
from psycopg.types.json import set_json_loads

log = logging.getLogger("eddy")

Statement = sql.Composed
Params = Sequence[Any] | Mapping[str, Any] | None

# Seconds that a server may stay silent. It doubles each time that it runs out, so that a result that is merely slow
# arrives in the end.
FIRST_PATIENCE = 15.0
# The pause before a retry doubles from the one to the other.
MIN_BACKOFF, MAX_BACKOFF = 0.05, 5.0
# The SQLSTATEs, or their beginnings, that blame the connection or the node and not the statement.
INTERRUPTIONS = ("08", "57P", "40003")


@contextmanager
def staying_cancelled() -> Iterator[None]:
    """Raises a cancellation that psycopg has lost, as it can when its socket becomes ready at the same moment."""
    task = asyncio.current_task()
    assert task is not None
    before = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > before:
            raise asyncio.CancelledError


class Link:
    def __init__(self, conninfo: str) -> None:
        self._conninfo = conninfo
        self._conn: psycopg.AsyncConnection[DictRow] | None = None

    async def connect(self) -> psycopg.AsyncConnection[DictRow]:
        if self._conn is None:
            with staying_cancelled():
                self._conn = await psycopg.AsyncConnection.connect(
                    self._conninfo, autocommit=True, prepare_threshold=None, row_factory=dict_row
                )
                set_json_loads(partial(json.loads, parse_float=Decimal), self._conn)
        return self._conn

    async def disconnect(self) -> None:
        conn, self._conn = self._conn, None
        if conn is not None:
            await conn.close()

    async def run(self, statement: Statement, params: Params = None) -> list[DictRow]:
        conn = await self.connect()
        with staying_cancelled():
            cursor = await conn.execute(statement, params)
            return await cursor.fetchall() if cursor.description else []

    async def retry(self, statement: Statement, params: Params = None) -> list[DictRow]:
        """Repeats a statement, which must be idempotent, until the server has accepted or refused it."""
        patience, backoff = FIRST_PATIENCE, MIN_BACKOFF
        while True:
            try:
                async with asyncio.timeout(patience):
                    return await self.run(statement, params)
            except TimeoutError:
                log.warning("reconnecting: no answer in %g seconds", patience)
                patience *= 2
            except psycopg.Error as error:
                if not self._interrupted_by(error):
                    raise
                log.warning("reconnecting: %s", error)
            await self.disconnect()
            await asyncio.sleep(random.uniform(backoff / 2, backoff))
            backoff = min(2 * backoff, MAX_BACKOFF)

    def _interrupted_by(self, error: psycopg.Error) -> bool:
        if self._conn is None or self._conn.closed:
            return True
        if error.sqlstate is None:
            return isinstance(error, psycopg.OperationalError)
        return error.sqlstate.startswith(INTERRUPTIONS)
