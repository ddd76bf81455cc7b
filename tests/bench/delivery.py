"""One message at a time."""
import shutil
from pathlib import Path

from bench.ageing import age
from bench.timing import Contender, compare, race, scratch_homes
from support import forges, mails as m
from support.home import PROGRAM, Home
from support.hosts import AS_USER, DOVECOT, USER, Dovecot

TWENTY_RULES = [
    rule.replace("N", str(n)) for n in range(5) for rule in (
        'when = { title = "\\\\b(HDFS|ABFS)-N\\\\d+"; }; tags = "tN";',
        'when = { repo = "repoN"; actor = ["a", "b"]; }; folder = "A/{repo}";',
        'when = { reviewed_path = "srcN/**/*.c"; }; flag = true;',
        'when = { involved = true; number = N; }; unless = { bot = true; }; seen = true;')]


def ordinary_mail(mails: list[bytes], peers: Path) -> None:
    ordinary = [mail.replace(b"git@apache.org", b"a@example.org") for mail in mails]
    with scratch_homes(2) as (bare, ruled):
        ruled.rules(*TWENTY_RULES)
        plain = Contender("filter, ordinary mail, no configuration", bare, [PROGRAM, "filter"])
        ours = Contender("filter, ordinary mail, 20 rules", ruled, [PROGRAM, "filter"])
        peer = Contender("formail -A", bare, ["formail", "-A", "X-Tag: x"])
        race([plain, ours, peer], ordinary)
        compare(plain, peer, "1.5")
        compare(ours, peer, "1.5")
    with scratch_homes(2) as (one, every):
        one.configure("")
        every.configure(forges.SETTINGS.replace('"gitbox"', '"gitbox", "github", "jira"'))
        ours = Contender("filter, ordinary mail, all sources", every, [PROGRAM, "filter"])
        peer = Contender("one source", one, [PROGRAM, "filter"])
        race([ours, peer], ordinary)
        compare(ours, peer, "1.05")


def procmail_peer(home: Home, recipe: Path) -> list[object]:
    return ["procmail", "-m", f"BASE={home.path}", recipe]


def maildrop_peer(home: Home, recipe: Path) -> list[object]:
    private = Path(shutil.copyfile(recipe, home.path / "mailfilter"))
    private.chmod(0o600)
    return ["maildrop", private, home.path]


def sieve_peer(home: Home, recipe: Path) -> list[object]:
    shutil.copyfile(recipe, home.path / "main.sieve")
    drop = ["setpriv", f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}", "--clear-groups"]
    return [*(drop if AS_USER else []), "env", f"USER={USER.pw_name}", f"{DOVECOT}/dovecot-lda",
            "-c", Dovecot(home).conf]


RECIPES = [("keep-first.procmailrc", procmail_peer, "1"),
           ("keep-first.mailfilter", maildrop_peer, "1"),
           ("keep-first.sieve", sieve_peer, "1"), ("keep-latest.procmailrc", procmail_peer, "0.4")]


def notices(mails: list[bytes], peers: Path) -> None:
    with scratch_homes(2 + len(RECIPES)) as (own, plain, *homes):
        ours = Contender("deliver", own, [PROGRAM, "deliver"])
        rivals = [(Contender("mdeliver", plain, ["mdeliver", plain.maildir]),
                   "2")]
        rivals += [(Contender(name, home, command(home, peers / name)), target)
                   for (name, command, target), home in zip(RECIPES, homes)
                   if (peers / name).exists()]
        race([ours] + [rival for rival, _ in rivals], mails)
        for rival, target in rivals:
            rival.must_have_stored(len(mails))
            compare(ours, rival, target)
        (own.path / "mail").write_bytes(b"Message-ID: <new@x>\n" + max(mails, key=len))
        print(f"deliver, the largest notice: {ours.peak_megabytes(own.path / 'mail'):.1f} MB,",
              "target 8")


def aged(mails: list[bytes], peers: Path) -> None:
    with scratch_homes(2) as homes:
        for home in homes:
            home.configure('folder = "INBOX";')
            home.deliver(m.comment("first"))
        age(homes[0], 1_000_000)
        for n in range(100_000):
            (homes[0].maildir / f"cur/{n}.old.host:2,S").touch()

        def measure(work: str, batch: list[bytes]) -> None:
            old = Contender(f"{work}, 1,000,000 comments", homes[0], [PROGRAM, "deliver"])
            young = Contender("empty", homes[1], [PROGRAM, "deliver"])
            race([old, young], batch)
            compare(old, young, "1.25")

        measure("deliver", mails)
        for home in homes:
            home.deliver(*(m.comment("one", id=n, number=n) for n in range(300)))
            for path in (home.maildir / "new").iterdir():
                path.rename(home.maildir / f"cur/{path.name}:2,S")
        measure("retire a read copy", [m.comment("two", 1, id=n, number=n) for n in range(300)])


def sizes(mails: list[bytes], peers: Path) -> None:
    shapes = {"text": lambda n: m.comment("a line for @bob\n" * 60 * n),
              "quoted-printable": lambda n: m.as_quoted_printable(m.comment("é a line\n" * 70 * n)),
              "collated": lambda n: m.review(["text"] * 10 * n)}
    for shape, build in shapes.items():
        with scratch_homes(1) as (home,):
            large = Contender(f"filter, {shape}, 20 MB", home, [PROGRAM, "filter"])
            small = Contender("2 MB", home, [PROGRAM, "filter"])
            for contender, kilobytes in [(large, 20_000), (small, 2000)] * 5:
                shutil.rmtree(home.ledger.parent, ignore_errors=True)
                (home.path / "mail").write_bytes(build(kilobytes))
                contender.run(home.path / "mail")
            compare(large, small, "about 10")
