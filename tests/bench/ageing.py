"""Making a ledger as large as years of mail would."""
import sqlite3
from contextlib import closing

from support.home import Home

ABANDONED_THREADS = 2000


def clone(database: sqlite3.Connection, table: str, rows: int, **values: str) -> None:
    """Adds copies of a table's first row, in which `values` can use a number `i` from 1."""
    columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
    database.execute(
        f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows}),"
        f" first AS MATERIALIZED (SELECT * FROM {table} LIMIT 1) INSERT INTO {table}"
        f" SELECT {', '.join(values.get(name, name) for name in columns)} FROM n, first")


def age(home: Home, mails: int) -> None:
    """With old threads of ten mails, by other people. The same number are open at any size."""
    threads, thread = mails // 10, f"1000001 + i % {mails // 10}"
    with closing(sqlite3.connect(home.ledger)) as database, database:
        clone(database, "threads", threads, id="1000000 + i", number="100000000 + i",
              state=f"iif(i <= {ABANDONED_THREADS}, 'open', 'merged')", last_date="i")
        clone(database, "copies", mails, seq="1000000 + i", id="random()", thread=thread,
              post="'issuecomment-' || i", date="i")
        clone(database, "facts", mails, thread=thread, kind="'participant'",
              value="'login' || (i % 7)", copy="i")
        clone(database, "revisions", mails, copy="1000000 + i", text="hex(randomblob(150))")
