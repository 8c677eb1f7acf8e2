from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import psycopg
from psycopg.types import TypeInfo
from psycopg.types.enum import EnumInfo
from psycopg.types.json import Jsonb
from psycopg_pool import ConnectionPool

from check import TARGET, equal, live

pool = ConnectionPool(kwargs={"prepare_threshold": None} if TARGET == "pgbouncer" else {})


def query(sql, *params):
    with pool.connection() as conn:
        cursor = conn.execute(sql, params or None)
        return cursor.fetchall() if cursor.description else []


query(Path("../schema.sql").read_text())
[(author,)] = query("INSERT INTO authors (name) VALUES (%s) RETURNING id", "Jane O'Austen")
book = (author, "Emma", Decimal("7.50"), "cloth", ["a,b", "é"], {"pages": 474}, b"\0\xff", datetime(2024, 2, 29, 12, 30, 0, 123456, timezone.utc))
columns = "author_id, title, price, binding, tags, details, cover, added"
query(f"INSERT INTO books ({columns}) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)", *book[:5], Jsonb(book[5]), *book[6:])
query("ALTER TABLE books ADD COLUMN in_print boolean NOT NULL DEFAULT true")
for _ in range(30):  # until the pool's connections have prepared it
    equal(query(f"SELECT {columns}, in_print FROM books WHERE title = ANY(%s)", ["Emma", "x"]), [(*book, True)])

with pool.connection() as conn:
    equal(conn.execute("SELECT price, tags, added FROM books", binary=True).fetchall(), [(book[2], book[4], book[7])])
    conn.cursor().executemany("INSERT INTO books (title, price) VALUES (%s, %s)", [("Persuasion", 12), ("Lady Susan", 20)])
    try:
        with conn.transaction():
            conn.execute("DELETE FROM books")
            conn.execute("INSERT INTO authors (name) VALUES (%s)", ["Jane O'Austen"])
        raise AssertionError("a duplicate was accepted")
    except psycopg.errors.UniqueViolation as error:
        equal(error.diag.constraint_name, "authors_name_key")
    with conn.cursor().copy("COPY books (title, price) FROM STDIN") as copy:
        copy.write_row(("The Watsons", 30))
with pool.connection() as conn, conn.cursor("titles") as cursor:
    cursor.itersize = 2
    cursor.execute("SELECT title FROM books WHERE price > %s ORDER BY price", [10])
    equal([title for title, in cursor], ["Persuasion", "Lady Susan", "The Watsons"])

with pool.connection() as conn:
    equal(TypeInfo.fetch(conn, "text").array_oid, 1009)
    equal(EnumInfo.fetch(conn, "binding").labels, ["paper", "cloth"])

if TARGET != "postgres":
    [(subscription,)] = query("SUBSCRIBE (name = %s) SELECT title FROM books WHERE price < %s", "cheap", 10)
    live(query, subscription, lambda *book: query("INSERT INTO books (title, price) VALUES (%s, %s)", *book))
pool.close()
print("ok")
