"""How processor time grows with the size of one thread, or of a list in the configuration."""
import resource
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from bench.timing import Contender, scratch_homes
from support import mails as m
from support.home import FOLDED, PROGRAM, Home

SMALL, LARGE, ROUNDS = 800, 8000, 3

# The first three never hold, so no search of the thread ends early. The last holds once `me` has
# reviewed, which is in the last mail.
FACT_RULES = ('when = { reviewer = "nobody*"; }; tags = "reviewer";',
              'when = { participant = "nobody"; }; tags = "participant";',
              'when = { reviewed_path = "docs/**"; }; tags = "docs";',
              'when = { involved = true; }; flag = true;')


@dataclass
class Shape:
    name: str
    mail: Callable[[int, int], bytes]  # the nth, of so many
    all_visible: bool                  # or else only one
    rules: tuple[str, ...] = ()
    commands: tuple[str, ...] = ("import", "sweep")
    flags_mail: bool = False


def review_mail(n: int, _count: int) -> bytes:
    actor, text = [("me", "Why?"), ("bob", "LGTM"), ("tez-yetus", "+1 overall"),
                   ("carol", "@me is it?")][n % 4]
    return m.comment(f"{text}\n\nRemark {n}", n, id=n + 1, actor=actor)


SHAPES = [
    Shape("comments by many people",
          lambda n, _: m.comment(f"Remark {n}", n, id=n + 1, actor=f"user{n}"), all_visible=True),
    Shape("edits of one comment", lambda n, _: m.comment(f"Wording {n}", n), all_visible=False),
    # A sweep has no order of arrival.
    Shape("edits of one comment, newest first",
          lambda n, count: m.comment(f"Wording {count - n}", count - n), all_visible=False,
          commands=("import",)),
    Shape("one robot under keep",
          lambda n, _: m.comment(f"Build {n}", n, id=n + 1, actor="ci[bot]"), all_visible=False,
          rules=('when = { bot = true; }; keep = "latest";',)),
    Shape("one robot under keep, with falling ids",
          lambda n, count: m.comment(f"Build {n}", n, id=10**9 + count - n, actor="ci[bot]"),
          all_visible=False, rules=('when = { bot = true; }; keep = "latest";',),
          commands=("sweep",)),
    Shape("new reviewers and paths",
          lambda n, count: m.review(f"Remark {n}", n, id=n + 1, path=f"src/{n}.c",
                                    actor="me" if n == count - 1 else f"user{n}"),
          all_visible=True, rules=FACT_RULES, flags_mail=True),
    Shape("turns, sign-offs and checks", review_mail, all_visible=True, flags_mail=True,
          rules=('when = { turn = true; }; flag = true;', 'when = { ready = true; }; tags = "a";')),
]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def check_work(home: Home, name: str, shape: Shape, count: int) -> None:
    """A run that does not do the work would look fast."""
    paths = home.paths()
    visible = sum(FOLDED not in path.parts for path in paths)
    wanted = count if shape.all_visible else 1
    if (len(paths), visible) != (count, wanted):
        raise SystemExit(f"{name}: {len(paths)} stored and {visible} visible, "
                         f"not {count} and {wanted}")
    # Where nothing is to be folded, the files alone do not show that a sweep read them.
    known = home.json("stats")["notices"]
    if known != count:
        raise SystemExit(f"{name}: the ledger has {known} notices, not {count}")
    if shape.flags_mail and not any("F" in path.name.partition(":2,")[2] for path in paths):
        raise SystemExit(f"{name}: the rules flagged nothing")


def run_once(command: str, shape: Shape, mails: list[bytes]) -> float:
    with scratch_homes(1) as (home,):
        home.rules(*shape.rules)
        if command == "import":
            (home.path / "mbox").write_bytes(m.mbox(mails))
            argument: object = home.path / "mbox"
        else:
            home.place(*mails)
            argument = "--yes"
        contender = Contender(f"{command}, {shape.name}", home, [PROGRAM, command, argument])
        before = children_seconds()
        contender.run()
        seconds = children_seconds() - before
        check_work(home, contender.name, shape, len(mails))
    return seconds


def median_seconds(command: str, shape: Shape, count: int) -> float:
    mails = [shape.mail(n, count) for n in range(count)]
    return statistics.median(run_once(command, shape, mails) for _ in range(ROUNDS))


def one_thread(_mails: list[bytes], _peers: Path) -> None:
    for shape in SHAPES:
        for command in shape.commands:
            small, large = (median_seconds(command, shape, count) for count in (SMALL, LARGE))
            print(f"{command}, {shape.name}: {SMALL:,} mails {small:.3f} s;",
                  f"{LARGE:,} mails {large:.3f} s; ratio {large / small:.1f}, target 15",
                  flush=True)


def with_aliases(home: Home, count: int) -> list[object]:
    """Half of them make one chain."""
    pairs = [(f"old{n}", f"old{n + 2}" if n % 2 else f"new{n}") for n in range(count)]
    home.configure("aliases = (" + ",\n".join(
        f'{{ from = "apache/{old}"; to = "apache/{new}"; }}' for old, new in pairs) + ");")
    return ["check"]


def with_muted_threads(home: Home, count: int) -> list[object]:
    home.rules()
    home.run("import", input=m.mbox([m.opened(number=n + 1) for n in range(count)]))
    (home.config.parent / "threads").write_text(
        "".join(f"mute kite#{n + 1}\n" for n in range(count)))
    return ["mute", "--list"]


def long_lists(_mails: list[bytes], _peers: Path) -> None:
    for name, prepare in (("aliases", with_aliases), ("muted threads", with_muted_threads)):
        medians = []
        for count in (SMALL, LARGE):
            with scratch_homes(1) as (home,):
                contender = Contender(name, home, [PROGRAM, *prepare(home, count)])
                for _ in range(ROUNDS):
                    contender.run()
                medians.append(statistics.median(contender.processor_seconds))
        print(f"{name}: {SMALL:,} take {medians[0]:.3f} s; {LARGE:,} take {medians[1]:.3f} s;",
              f"ratio {medians[1] / medians[0]:.1f}, target 15", flush=True)
