"""Prints the changes to a table of orders in the database at $DATABASE_URL."""

import asyncio
import os

import eddy


async def main() -> None:
    async with await eddy.connect(os.environ["DATABASE_URL"]) as client:
        async for event in client.cdc.subscribe("orders"):
            print(event.op, event.new)


asyncio.run(main())
