"""The Python client as tests/clients drives it. That package's doc gives the protocol."""

import asyncio
import json
import re
import sys
from dataclasses import asdict

import psycopg

import eddy


def report(**line):
    # json cannot write a Decimal as a number, so it is marked, and then its quotes are taken off.
    marked = json.dumps(line, default=lambda number: f"\0{number}")
    print(re.sub(r'"\\u0000([^"]*)"', r"\1", marked))


async def follow(client, job):
    left = job["limit"]
    if job["query"]:
        query = client.live(re.sub(r"\$\d", "%s", job["query"]), job["params"])
        async for diff in query:
            report(**asdict(diff), rows=query.rows)
            if (left := left - 1) == 0:
                break
    else:
        async for event in client.cdc.subscribe(*job["tables"] or [], name=job["name"], after=job["after"]):
            report(**asdict(event) | {"committed_at": int(event.committed_at.timestamp()), "actor": event.actor or ""})
            if (left := left - 1) == 0:
                break


async def close_at_end_of_input(client):
    await asyncio.to_thread(sys.stdin.read)
    await client.close()


async def main(job):
    closing = []
    try:
        client = await eddy.connect(job["url"])
        closing.append(asyncio.create_task(close_at_end_of_input(client)))
        await follow(client, job)
    except psycopg.Error as error:
        report(error=str(error), code=error.sqlstate)
    report(state="ended")
    await asyncio.gather(*closing)


asyncio.run(main(json.loads(sys.argv[1])))
