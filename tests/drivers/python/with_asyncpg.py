import asyncio
import json
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import asyncpg

from check import TARGET, equal, live


async def decode_json(conn):
    for name in "json", "jsonb":
        await conn.set_type_codec(name, schema="pg_catalog", encoder=json.dumps, decoder=json.loads)


async def use_standard_sql(pool):
    await pool.execute(Path("../schema.sql").read_text())
    author = await pool.fetchval("INSERT INTO authors (name) VALUES ($1) RETURNING id", "Jane O'Austen")
    added = datetime(2024, 2, 29, 12, 30, 0, 123456, timezone.utc)
    book = (author, "Emma", Decimal("7.50"), "cloth", ["a,b", "é"], {"pages": 474}, b"\0\xff", added)
    columns = "author_id, title, price, binding, tags, details, cover, added"
    async with pool.acquire() as conn, conn.transaction():  # which keeps one server connection while asyncpg looks up a type
        await conn.execute(f"INSERT INTO books ({columns}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", *book)
        equal(tuple(await conn.fetchrow(f"SELECT {columns} FROM books WHERE binding = ANY($1)", ["cloth"])), book)
    equal(len(await pool.fetchrow("SELECT * FROM authors")), 2)
    await pool.execute("ALTER TABLE authors ADD COLUMN living boolean NOT NULL DEFAULT false")
    equal(tuple(await pool.fetchrow("SELECT * FROM authors")), (author, "Jane O'Austen", False))

    async with pool.acquire() as conn, conn.transaction(isolation="serializable"):
        await conn.executemany("INSERT INTO books (title, price) VALUES ($1, $2)", [("Persuasion", 12), ("Lady Susan", 20)])
        try:
            async with conn.transaction():
                await conn.execute("DELETE FROM books")
                await conn.execute("INSERT INTO authors (name) VALUES ($1)", "Jane O'Austen")
            raise AssertionError("a duplicate was accepted")
        except asyncpg.UniqueViolationError as error:
            equal(error.constraint_name, "authors_name_key")
        await conn.copy_records_to_table("books", records=[("The Watsons", 30)], columns=["title", "price"])
        titles = conn.cursor("SELECT title FROM books ORDER BY price", prefetch=2)
        equal([title async for title, in titles], ["Emma", "Persuasion", "Lady Susan", "The Watsons"])

    async with pool.acquire() as conn, conn.transaction():
        indexes = await conn.fetch("SELECT indexname FROM pg_indexes WHERE tablename = $1 ORDER BY 1", "books")
    equal([name for name, in indexes], ["books_by_price", "books_pkey"])


async def use_live_queries(pool):
    loop = asyncio.get_running_loop()

    def query(sql, *params):
        numbered = sql % tuple(f"${n + 1}" for n in range(len(params)))
        return [tuple(row) for row in asyncio.run_coroutine_threadsafe(pool.fetch(numbered, *params), loop).result()]

    subscription = await pool.fetchval("SUBSCRIBE (name = $1) SELECT title FROM books WHERE price < $2", "cheap", 10)
    await asyncio.to_thread(live, query, subscription, lambda *book: query("INSERT INTO books (title, price) VALUES (%s, %s)", *book))


async def main():
    options = {"statement_cache_size": 0} if TARGET == "pgbouncer" else {}
    async with asyncpg.create_pool(init=decode_json, **options) as pool:
        await use_standard_sql(pool)
        if TARGET != "postgres":
            await use_live_queries(pool)
    print("ok")


asyncio.run(main())
