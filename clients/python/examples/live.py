"""Counts the pending orders in the database at $DATABASE_URL, as they change."""

import asyncio
import os

import eddy


async def main() -> None:
    async with await eddy.connect(os.environ["DATABASE_URL"]) as client:
        pending = client.live("SELECT id FROM orders WHERE status = %s", ["pending"])
        async for diff in pending:
            print(len(pending.rows), "pending, new:", diff.added)


asyncio.run(main())
