"""Measures the program beside its peers. docs/performance.md has the method and the results."""
import argparse
import os
from pathlib import Path

from bench import bulk, delivery, growth, imap, reading, traffic
from support.home import SOURCE

SHARED = SOURCE.parent / "shared"
PARTS = {"filter": delivery.ordinary_mail, "deliver": delivery.notices, "aged": delivery.aged,
         "sizes": delivery.sizes, "bulk": bulk.mailboxes, "growth": growth.one_thread,
         "collapse": bulk.collapse, "imap": imap.hosted, "status": reading.reports,
         "refile": reading.refiling}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--mbox", type=Path, default=SHARED / "corpus/hadoop-2025.mbox",
                        help="real notices; if there is no such file, some are made up")
    parser.add_argument("--peers", type=Path, default=SHARED / "peers",
                        help="a directory of keep-first.* and keep-latest.* recipes")
    options = parser.parse_args()
    mails = traffic.read(options.mbox) if options.mbox.exists() else traffic.make_up()
    print(f"{len(mails)} notices, {'real' if options.mbox.exists() else 'made up'};",
          f"{os.cpu_count()} processors")
    if not options.peers.is_dir():
        print("no recipes to compare with: see --peers")
    for name in options.parts or PARTS:
        PARTS[name](mails, options.peers)


main()
