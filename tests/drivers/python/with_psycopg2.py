import io
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import psycopg2.errors
import psycopg2.extras
import psycopg2.pool

from check import TARGET, equal, live

pool = psycopg2.pool.ThreadedConnectionPool(1, 5, "")


def query(sql, *params):
    conn = pool.getconn()
    try:
        with conn, conn.cursor() as cursor:
            cursor.execute(sql, params or None)
            return cursor.fetchall() if cursor.description else []
    finally:
        pool.putconn(conn)


query(Path("../schema.sql").read_text())
[(author,)] = query("INSERT INTO authors (name) VALUES (%s) RETURNING id", "Jane O'Austen")
added = datetime(2024, 2, 29, 12, 30, 0, 123456, timezone.utc)
query(
    "INSERT INTO books (author_id, title, price, binding, tags, details, cover, added) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)",
    author, "Emma", Decimal("7.50"), "cloth", ["a,b", "é"], psycopg2.extras.Json({"pages": 474}), b"\0\xff", added,
)
query("ALTER TABLE books ADD COLUMN in_print boolean NOT NULL DEFAULT true")
[(*book, cover)] = query("SELECT price, binding, tags, details, added, in_print, cover FROM books WHERE title IN %s", ("Emma", "x"))
equal(book, [Decimal("7.50"), "cloth", ["a,b", "é"], {"pages": 474}, added, True])
equal(bytes(cover), b"\0\xff")

conn = pool.getconn()
with conn, conn.cursor() as cursor:
    psycopg2.extras.execute_values(cursor, "INSERT INTO books (title, price) VALUES %s", [("Persuasion", 12)])
    cursor.execute("SAVEPOINT s")
    try:
        cursor.execute("INSERT INTO authors (name) VALUES (%s)", ["Jane O'Austen"])
        raise AssertionError("a duplicate was accepted")
    except psycopg2.errors.UniqueViolation as error:
        equal(error.diag.constraint_name, "authors_name_key")
    cursor.execute("ROLLBACK TO s")
    cursor.copy_from(io.StringIO("Lady Susan\t20\n"), "books", columns=("title", "price"))
conn.cursor().execute("DELETE FROM books")
conn.rollback()
with conn, conn.cursor("titles") as cursor:
    cursor.itersize = 2
    cursor.execute("SELECT title FROM books ORDER BY price")
    equal([title for title, in cursor], ["Emma", "Persuasion", "Lady Susan"])
pool.putconn(conn)

equal(
    query("SELECT column_name, data_type, is_nullable FROM information_schema.columns WHERE table_name = %s ORDER BY ordinal_position", "authors"),
    [("id", "integer", "NO"), ("name", "character varying", "NO")],
)

if TARGET != "postgres":
    [(subscription,)] = query("SUBSCRIBE (name = %s) SELECT title FROM books WHERE price < %s", "cheap", 10)
    live(query, subscription, lambda *book: query("INSERT INTO books (title, price) VALUES (%s, %s)", *book))
print("ok")
