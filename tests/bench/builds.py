"""This build beside another, by processor time, which a busy machine disturbs less."""
import statistics
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from bench.bulk import ROUNDS, fill_inbox, start_afresh, write_mbox
from bench.timing import Contender, race, scratch_homes
from support.home import PROGRAM


@contextmanager
def both(other: Path, name: str, *arguments: str) -> Iterator[list[Contender]]:
    """Each has a home, with the configuration that it writes itself. Reports at the end."""
    with scratch_homes(2) as homes:
        builds = list(zip(homes, (PROGRAM, other)))
        for home, program in builds:
            Contender("init", home, [program, "init", "--me", "alice"]).run()
        pair = [Contender(name, home, [program, *arguments]) for home, program in builds]
        yield pair
        ours, theirs = (1000 * statistics.median(each.processor_seconds) for each in pair)
        print(f"{name}: {ours:.2f} ms of processor time; {other.parent}: {theirs:.2f} ms;",
              f"ratio {ours / theirs:.2f}", flush=True)


def run_rounds(pair: list[Contender], size: int, keep_mail: bool) -> None:
    for turn in range(ROUNDS):
        for contender in pair[::-1] if turn % 2 else pair:
            start_afresh(contender.home, keep_mail)
            contender.run(*([] if keep_mail else [contender.home.path / "mbox"]))
            contender.must_have_stored(size)


def compare(other: Path, size: int, mails: list[bytes], peers: Path) -> None:
    mails = mails[:size]
    with both(other, "deliver", "deliver") as pair:
        race(pair, mails)
        for contender in pair:
            contender.must_have_stored(len(mails))
    with both(other, "filter, notices", "filter") as pair:
        race(pair, mails)
    with both(other, "filter, ordinary mail", "filter") as pair:
        race(pair, [mail.replace(b"git@apache.org", b"a@example.org") for mail in mails])
    with both(other, f"import, {size:,} messages", "import") as pair:
        for contender in pair:
            write_mbox(contender.home, mails, size)
        run_rounds(pair, size, keep_mail=False)
    with both(other, f"sweep --dry-run, {size:,} messages", "sweep", "--dry-run") as pair:
        for contender in pair:
            fill_inbox(contender.home, mails, size)
        run_rounds(pair, size, keep_mail=True)
