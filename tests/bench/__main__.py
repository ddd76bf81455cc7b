"""Measures the program beside its peers. docs/performance.md has the method and the results."""
import argparse
import os
import shutil
from functools import partial
from pathlib import Path
from typing import Callable

from bench import traffic
from support import home

SHARED = home.SOURCE.parent / "shared"


def parts_for(program: Path, other: Path | None,
              size: int) -> dict[str, Callable[[list[bytes], Path], None]]:
    home.PROGRAM = program  # before the parts import it
    from bench import builds, bulk, delivery, growth, imap, reading
    compared = {"against": partial(builds.compare, other, size)} if other else {}
    return {"filter": delivery.ordinary_mail, "deliver": delivery.notices, "aged": delivery.aged,
            "sizes": delivery.sizes, "bulk": bulk.mailboxes, "growth": growth.one_thread,
            "lists": growth.long_lists,
            "collapse": bulk.collapse, "imap": imap.hosted, "status": reading.reports,
            "refile": reading.refiling, "search": partial(reading.searching, size),
            "idle": partial(reading.nothing_new, size), **compared}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help="such as filter, deliver or bulk; all by default")
    parser.add_argument("--program", default=str(home.PROGRAM),
                        help="the one to measure, such as the package's; by default this build's")
    parser.add_argument("--mbox", type=Path, default=SHARED / "corpus/hadoop-2025.mbox",
                        help="real notices; if there is no such file, some are made up")
    parser.add_argument("--peers", type=Path, default=SHARED / "peers",
                        help="a directory of keep-first.* and keep-latest.* recipes")
    parser.add_argument("--against", type=Path, metavar="DIR",
                        help="a second build; adds the part `against`, which compares with it")
    parser.add_argument("--size", type=int, default=100_000,
                        help="the messages in a mailbox, for `against`, `search` and `idle`")
    options = parser.parse_args()
    other = options.against and options.against.resolve() / "gitbox-filter"
    if other and not shutil.which(other):
        parser.error(f"{other} is not a program")
    program = shutil.which(options.program)
    if not program:
        parser.error(f"{options.program} is not a program")
    parts = parts_for(Path(program).resolve(), other, options.size)
    if not set(options.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    mails = traffic.read(options.mbox) if options.mbox.exists() else traffic.make_up()
    print(f"{home.PROGRAM}; {os.cpu_count()} processors;",
          f"{len(mails)} notices, {'real' if options.mbox.exists() else 'made up'}")
    if not options.peers.is_dir():
        print("no recipes to compare with: see --peers")
    for name in options.parts or parts:
        parts[name](mails, options.peers)


main()
