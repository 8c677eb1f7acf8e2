"""Follows an Eddy database: its tables' change events, and the results of queries.

Each subscription has a connection of its own. When that is lost it connects again, for as long as it takes, and goes
on from where it was. Each retry is a warning to the logger "eddy". For ordinary statements, use psycopg itself.
"""

from ._changes import CDC, Event
from ._client import Client, connect
from ._live import Diff, LiveQuery
from ._subscription import Row, Subscription

__all__ = ["CDC", "Client", "Diff", "Event", "LiveQuery", "Row", "Subscription", "connect"]
