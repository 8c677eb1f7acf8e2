"""What is particular to asyncio. It needs a server at $DATABASE_URL, which tests/clients starts."""

import asyncio
import os
import unittest
from decimal import Decimal
from unittest import mock

import psycopg

import eddy


class AsyncioTest(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        url = os.environ["DATABASE_URL"]
        self.db = self.enterContext(psycopg.connect(url, autocommit=True))
        self.db.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (n numeric)")
        self.client = await self.enterAsyncContext(await eddy.connect(url))

    def subscriptions(self):
        return self.db.execute("SELECT count(*) FROM eddy.subscriptions").fetchone()[0]

    async def test_block_subscribes_at_once_and_outlasts_a_loop(self):
        async with self.client.cdc.subscribe("t") as events:
            self.db.execute("INSERT INTO t VALUES (1), (2.50)")
            async for event in events:
                self.assertEqual(event.new, {"n": 1})
                break
            await asyncio.sleep(0.01)
            self.assertEqual((await anext(events)).new, {"n": Decimal("2.50")})
        self.assertEqual(self.subscriptions(), 0)

    async def test_read_that_times_out_loses_nothing(self):
        async with self.client.cdc.subscribe("t") as events:
            for n in range(3):
                with self.assertRaises(asyncio.TimeoutError):
                    await asyncio.wait_for(anext(events), 0.01)
                self.db.execute("INSERT INTO t VALUES (%s)", [n])
                await asyncio.sleep(0.01)
                self.assertEqual((await anext(events)).new, {"n": n})

    async def test_close_stops_retries_though_the_driver_loses_the_cancellation(self):
        connecting = asyncio.Event()

        async def connect(*args, **kwargs):
            if connecting.is_set():
                raise AssertionError("connected again")
            connecting.set()
            try:
                await asyncio.Future()
            except asyncio.CancelledError:
                raise psycopg.OperationalError("connection failed") from None

        with mock.patch.object(psycopg.AsyncConnection, "connect", side_effect=connect) as attempts:
            query = self.client.live("TABLE t")
            reading = asyncio.ensure_future(anext(query, None))
            await connecting.wait()
            await query.close()
            self.assertIsNone(await reading)
        self.assertEqual(attempts.call_count, 1)

    async def test_cancelled_loop_unsubscribes(self):
        started = asyncio.Event()

        async def read():
            async for _ in self.client.live("SELECT * FROM t"):
                started.set()

        reader = asyncio.create_task(read())
        await started.wait()
        self.assertEqual(self.subscriptions(), 1)
        reader.cancel()
        with self.assertRaises(asyncio.CancelledError):
            await reader
        self.assertEqual(self.subscriptions(), 0)

    async def test_closed_client_refuses(self):
        await self.client.close()
        with self.assertRaisesRegex(psycopg.InterfaceError, "closed"):
            await anext(self.client.cdc.subscribe("t"))
