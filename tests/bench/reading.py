"""The reader's commands on large ledgers, and what `refile` costs a delivery."""
import sqlite3
import statistics
import time
from contextlib import closing
from email import message_from_bytes
from email.utils import parsedate_to_datetime
from pathlib import Path

from bench import traffic
from bench.ageing import age
from bench.bulk import fill_inbox
from bench.timing import Contender, compare, race, scratch_homes
from support import mails as m
from support.home import PROGRAM, Home

REAL_MAILS = 5000


def busiest_person(home: Home) -> str:
    with closing(sqlite3.connect(home.ledger)) as database:
        return str(database.execute("SELECT actor FROM copies WHERE event = 'review'"
                                    " GROUP BY actor ORDER BY count(*) DESC").fetchone()[0])


def reports(mails: list[bytes], peers: Path) -> None:
    latest = max(parsedate_to_datetime(str(message_from_bytes(mail)["Date"])).timestamp()
                 for mail in mails)
    since = time.strftime("%Y-%m-%d", time.gmtime(latest - 14 * 24 * 3600))
    with scratch_homes(2) as homes:
        for home, size in zip(homes, (100_000, 1_000_000)):
            home.run("import", input=m.mbox(traffic.multiply(mails, REAL_MAILS)))
            home.run("init", "--me", busiest_person(home), "--preset", "maintainer")
            home.run("sweep", "--refile")
            longest = max(home.json("threads"), key=lambda thread: thread["mails"])["thread"]
            age(home, size - REAL_MAILS)
        for command in (["status", "--since", since], ["show", longest]):
            small = Contender("100,000 mails", homes[0], [PROGRAM, *command])
            large = Contender(f"{command[0]}, 1,000,000 mails", homes[1], [PROGRAM, *command])
            race([large, small], [b""] * 21)
            compare(large, small, "2")
            print(f"{command[0]}, 100,000 mails: {statistics.median(small.seconds):.3f} s,",
                  "target 0.1")


def searching(size: int, mails: list[bytes], peers: Path) -> None:
    """The ledger has the text of every mail. The patterns go from rare to common."""
    with scratch_homes(1) as (home,):
        fill_inbox(home, mails, size)
        home.run("sweep", "--yes")
        for pattern in ("no such words", "checksum", r"\bCVE-\d+", "LGTM", "the"):
            search = Contender("search", home, [PROGRAM, "search", pattern])
            race([search], [b""] * 5)
            found = home.text("search", pattern).count("\n")
            print(f"search for {pattern!r} in {size:,} mails, {found:,} found:",
                  f"{statistics.median(search.seconds):.3f} s, target 1", flush=True)


def nothing_new(size: int, mails: list[bytes], peers: Path) -> None:
    """`status` must look at the mailbox too. The first run after the sweep does not count."""
    with scratch_homes(1) as (home,):
        fill_inbox(home, mails, size)
        home.run("init", "--me", "alice", "--preset", "maintainer")
        home.run("sweep", "--refile", "--yes")
        time.sleep(2)  # a directory that has only just changed may have to be read again
        status = Contender("status", home, [PROGRAM, "status"])
        race([status], [b""] * 22)
        print(f"status, nothing new in a Maildir of {size:,}:",
              f"{statistics.median(status.seconds[1:]):.3f} s, target 0.1", flush=True)


def refiling(mails: list[bytes], peers: Path) -> None:
    """Only the deliveries that move no earlier mail count."""
    with scratch_homes(2) as homes:
        for home in homes:
            home.run("init", "--me", "alice", "--preset", "maintainer")
        homes[1].configure(homes[1].config.read_text().replace("refile = true", "refile = false"))
        on = Contender("deliver, nothing to refile", homes[0], [PROGRAM, "deliver"])
        off = Contender("without `refile`", homes[1], [PROGRAM, "deliver"])
        for mail in mails:
            before = set(homes[0].paths())
            race([on, off] if len(before) % 2 else [off, on], [mail])
            if before - set(homes[0].paths()):
                del on.seconds[-1], off.seconds[-1]
        compare(on, off, "1.1")
