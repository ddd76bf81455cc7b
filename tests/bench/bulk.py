"""Whole mailboxes. The slow peers get a sample, and all are compared by the time per message."""
import os
import statistics
import tempfile
from pathlib import Path

from bench import traffic
from bench.timing import Contender, scratch_homes
from support import mails as m
from support.home import PROGRAM, Home

LARGE, SMALL, SAMPLE, ROUNDS = 100_000, 10_000, 2000, 3
# formail splits an mbox only before headers that it knows.
TRACE = b"Return-Path: <git@apache.org>\nDelivered-To: me@example.org\n"


def write_mbox(home: Home, mails: list[bytes], count: int) -> Path:
    with open(home.path / "mbox", "wb") as file:
        file.writelines(m.enveloped(TRACE + mail) + b"\n"
                        for mail in traffic.multiply(mails, count))
    return home.path / "mbox"


def fill_inbox(home: Home, mails: list[bytes], count: int) -> None:
    for n, mail in enumerate(traffic.multiply(mails, count)):
        (home.maildir / f"cur/{n}.old.host:2,S").write_bytes(mail)


def start_afresh(home: Home, keep_mail: bool) -> None:
    # Not deleted: ext4 is then slow to create files for minutes, as it avoids their inodes.
    for used in (home.ledger.parent, home.maildir / (".notmuch" if keep_mail else "")):
        if used.exists():
            used.rename(tempfile.mkdtemp(dir=home.path.parent))
    (home.path / "urls.cache").unlink(missing_ok=True)
    home.folder("")
    os.sync()


def measure(entries: list[tuple[Contender, int]], keep_mail: bool, target: float) -> None:
    """The entries are ours on the large mailbox, ours on the small one, and any peer."""
    for _ in range(ROUNDS):
        for contender, count in entries:
            start_afresh(contender.home, keep_mail)
            contender.run(contender.home.path / "mbox")
            contender.must_have_stored(count)
    each = [statistics.median(contender.seconds) / count for contender, count in entries]
    ours = entries[0][0]
    start_afresh(ours.home, keep_mail)
    print(f"{ours.name}, {LARGE:,} messages: {each[0] * LARGE:.1f} s,",
          f"{each[0] * LARGE / (each[1] * SMALL):.1f} times {SMALL:,}, target about 10;",
          f"{ours.peak_megabytes(ours.home.path / 'mbox'):.0f} MB, target 50")
    for (peer, _), seconds in zip(entries[2:], each[2:]):
        print(f"{ours.name}: {each[0] * 1000:.3f} ms each; {peer.name}: {seconds * 1000:.2f} ms;",
              f"ratio {each[0] / seconds:.3f}, target {target}", flush=True)


def collapse(mails: list[bytes], _: Path) -> None:
    with scratch_homes(1) as (home,):
        archive = write_mbox(home, mails, LARGE)
        home.run("init", "--me", "alice")
        ours, importer = (Contender(name, home, [PROGRAM, name]) for name in ("collapse", "import"))
        for _round in range(ROUNDS):
            for contender in (ours, importer):
                start_afresh(home, keep_mail=False)
                contender.run(archive)
            importer.must_have_stored(LARGE)
        seconds, import_seconds = (statistics.median(c.seconds) for c in (ours, importer))
        print(f"collapse, {LARGE:,} messages: {seconds:.1f} s; import: {import_seconds:.1f} s;",
              f"ratio {seconds / import_seconds:.2f}, target 1;",
              f"{ours.peak_megabytes(archive):.0f} MB, target 50", flush=True)


def mailboxes(mails: list[bytes], peers: Path) -> None:
    with scratch_homes(3) as homes:
        counts = [LARGE, SMALL, SAMPLE]
        for home, count in zip(homes, counts):
            write_mbox(home, mails, count)
            home.run("init", "--me", "alice")
        recipe = peers / "keep-first.procmailrc"
        importers = [Contender("import", home, [PROGRAM, "import"]) for home in homes[:2]]
        if recipe.exists():
            importers.append(Contender("formail -s procmail", homes[2], [
                "formail", "-s", "procmail", "-m", f"BASE={homes[2].path}", recipe]))
        measure(list(zip(importers, counts)), keep_mail=False, target=0.02)

        for home, count in zip(homes, counts):
            start_afresh(home, keep_mail=False)
            fill_inbox(home, mails, count)
        (homes[2].path / ".notmuch-config").write_text(f"[database]\npath={homes[2].maildir}\n")
        sweepers = [Contender("sweep --dry-run", home, [PROGRAM, "sweep", "--dry-run"])
                    for home in homes[:2]]
        sweepers.append(Contender("notmuch new", homes[2], ["notmuch", "new", "--quiet"]))
        measure(list(zip(sweepers, counts)), keep_mail=True, target=0.04)
