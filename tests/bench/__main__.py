"""Measures the program beside its peers. docs/performance.md has the method and the results."""
import argparse
import os
import shutil
from pathlib import Path
from typing import Callable

from bench import traffic
from support import home

SHARED = home.SOURCE.parent / "shared"


def parts_for(program: Path) -> dict[str, Callable[[list[bytes], Path], None]]:
    home.PROGRAM = program  # before the parts import it
    from bench import bulk, delivery, growth, imap, reading
    return {"filter": delivery.ordinary_mail, "deliver": delivery.notices, "aged": delivery.aged,
            "sizes": delivery.sizes, "bulk": bulk.mailboxes, "growth": growth.one_thread,
            "collapse": bulk.collapse, "imap": imap.hosted, "status": reading.reports,
            "refile": reading.refiling}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help="such as filter, deliver or bulk; all by default")
    parser.add_argument("--program", default=str(home.PROGRAM),
                        help="the one to measure, such as the package's; by default this build's")
    parser.add_argument("--mbox", type=Path, default=SHARED / "corpus/hadoop-2025.mbox",
                        help="real notices; if there is no such file, some are made up")
    parser.add_argument("--peers", type=Path, default=SHARED / "peers",
                        help="a directory of keep-first.* and keep-latest.* recipes")
    options = parser.parse_args()
    program = shutil.which(options.program)
    if not program:
        parser.error(f"{options.program} is not a program")
    parts = parts_for(Path(program).resolve())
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
