"""What change events and live queries share: a position in a stream, and its beginning and end."""

import asyncio
import uuid
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator
from typing import Any, Generic, Self, TypeVar

import psycopg
from psycopg import sql

from ._link import Link, Params, Statement, log

Row = dict[str, Any]
"""A row by column name, with values as to_json writes them. A number with a fraction is a Decimal."""

Item = TypeVar("Item")

# Seconds for the one attempt to tell the server that a subscription has ended.
RELEASE_TIMEOUT = 5.0


def temporary() -> sql.Composed:
    """Returns the options of a subscription that ends with its reader.

    The name makes SUBSCRIBE safe to repeat, and the ttl tidies up after a reader that crashes.
    """
    return sql.SQL("name = {}, ttl = '1 hour'").format(f"client-{uuid.uuid4().hex}")


class Origin:
    """What a client's subscriptions have in common."""

    def __init__(self, conninfo: str) -> None:
        self.conninfo = conninfo
        self.open: set[Subscription[Any]] = set()
        self.closed = False


class Subscription(ABC, Generic[Item]):
    """A stream of items for one task to read.

    It begins with `async for` and ends with that loop. Under `async with` it begins and ends with the block instead,
    and may be read by several loops and by `anext`. A read that is cancelled loses nothing. An error ends it.
    """

    _form: sql.SQL  # as in FETCH SUBSCRIPTION ... AS

    def __init__(
        self, origin: Origin, statement: Statement, params: Params = None, *, durable: bool = False, after: int = 0
    ) -> None:
        self._origin, self._link = origin, Link(origin.conninfo)
        self._statement, self._params, self._durable = statement, params, durable
        self._id: int | None = None
        # The reader has been given everything up to _delivered, and has come back for more after _handled.
        self._delivered = self._handled = after
        self._fetched: deque[Row] = deque()
        self._request: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None
        self._in_block = False

    @abstractmethod
    def _item(self, fetched: Row) -> Item | None:
        """Returns what the reader gets for a row of a fetch, if anything."""

    async def __aenter__(self) -> Self:
        self._in_block = True
        try:
            if self._id is None and self._closing is None:
                await self._advance()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def __aiter__(self) -> AsyncIterator[Item]:
        try:
            while (item := await anext(self, None)) is not None:
                yield item
        finally:  # after a break, asyncio runs this once the loop has let go of the generator
            if not self._in_block:
                await self.close()

    async def __anext__(self) -> Item:
        try:
            while self._closing is None:
                self._handled = self._delivered
                if not self._fetched:
                    await self._advance()
                    continue
                fetched = self._fetched.popleft()
                self._delivered = fetched["seq"]
                if (item := self._item(fetched)) is not None:
                    return item
        except Exception:
            await self.close()
            raise
        raise StopAsyncIteration

    async def close(self) -> None:
        """Ends the subscription, and any loop over it. Any task may call this."""
        if self._closing is None:
            self._closing = asyncio.create_task(self._release())
        await asyncio.shield(self._closing)

    async def _advance(self) -> None:
        """Subscribes, or else fetches. That is a task of its own, which outlives a read that is cancelled."""
        if self._request is None:
            self._request = asyncio.create_task(self._subscribe() if self._id is None else self._fetch())
        request = self._request
        await asyncio.wait([request])
        self._request = None
        if self._closing is None:
            request.result()

    async def _subscribe(self) -> None:
        if self._origin.closed:
            raise psycopg.InterfaceError("the client is closed")
        self._origin.open.add(self)
        [subscribed] = await self._link.retry(self._statement, self._params)
        self._id = subscribed["subscription_id"]

    async def _fetch(self) -> None:
        fetch = sql.SQL("FETCH SUBSCRIPTION {} AFTER {} WAIT '10 seconds' AS {}")
        self._fetched.extend(await self._link.retry(fetch.format(self._id, self._handled, self._form)))

    async def _release(self) -> None:
        """Drops a temporary subscription, and acknowledges what a durable one's reader has handled."""
        if self._request is not None:
            self._request.cancel()
            await asyncio.gather(self._request, return_exceptions=True)
        await self._link.disconnect()
        statement = sql.SQL("UNSUBSCRIBE IF EXISTS {}").format(self._id)
        if self._durable:
            statement = sql.SQL("FETCH SUBSCRIPTION {} AFTER {} LIMIT 1").format(self._id, self._handled)
        try:
            if self._id is not None:
                async with asyncio.timeout(RELEASE_TIMEOUT):
                    await self._link.run(statement)
        except (psycopg.Error, TimeoutError) as error:
            log.warning("could not release subscription %d: %r", self._id, error)
        finally:
            await self._link.disconnect()
            self._origin.open.discard(self)
