"""The entry point."""

import asyncio

from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from ._changes import CDC
from ._link import Link, Params
from ._live import LiveQuery
from ._subscription import Origin

# Seconds, unless the connection string sets connect_timeout.
CONNECT_TIMEOUT = 5


class Client:
    """Makes subscriptions, and ends them when it is closed. It comes from `connect`."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self.cdc = CDC(origin)

    def live(self, query: str | sql.Composable, params: Params = None) -> LiveQuery:
        """Follows a SELECT, which has placeholders as in psycopg's `execute`."""
        return LiveQuery(self._origin, sql.SQL(query) if isinstance(query, str) else query, params)

    async def close(self) -> None:
        """Ends all of the client's subscriptions, and the loops over them."""
        self._origin.closed = True
        await asyncio.gather(*(subscription.close() for subscription in self._origin.open))

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


async def connect(conninfo: str = "") -> Client:
    """Takes any of libpq's connection strings, which may list several hosts. It fails at once if it cannot log in."""
    if "connect_timeout" not in conninfo_to_dict(conninfo):
        conninfo = make_conninfo(conninfo, connect_timeout=CONNECT_TIMEOUT)
    link = Link(conninfo)
    await link.connect()
    await link.disconnect()
    return Client(Origin(conninfo))
