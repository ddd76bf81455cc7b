"""A mailbox on a Dovecot server, over TLS on the loopback address."""
import os
import shutil
import signal
import statistics
import time
from pathlib import Path
from typing import Callable

from bench import imap_peers, traffic
from bench.timing import Contender, scratch_homes
from support import imap_proxy, mails as m
from support.home import PROGRAM, Home
from support.imap_account import Account, ok
from support.imap_delay import Delay
from support.imap_proxy import Proxy
from support.imap_servers import DovecotServer
from support.processes import wait_until
from support.watching import Watch

SMALL, LARGE = 10_000, 100_000
ROUNDS, QUIET_ROUNDS, ARRIVALS, WATCH_ROUNDS = 3, 15, 20, 10_000
FOLDERS, SHOWN, ROUND_TRIP, SLEEP = 40, 12, 0.1, 5
# The peers' three folders. Repeats go to a fourth.
RULES = ('when = { bot = true; }; folder = "Robots"; stop = true;',
         'when = { event = "review"; }; folder = "Chosen"; stop = true;',
         'folder = "Rest";')


def start_afresh(home: Home, account: Account) -> None:
    shutil.rmtree(home.ledger.parent, ignore_errors=True)
    home.rules(*RULES, settings=account.settings())


def must_have_filed(server: DovecotServer, count: int) -> None:
    if server.status() or sum(map(server.status, server.folders())) != count:
        raise SystemExit(f"the sweep did not file all {count} messages")


def sweep(home: Home, server: DovecotServer) -> float:
    start_afresh(home, server)
    seconds = Contender("sweep", home, [PROGRAM, "sweep", "--refile"]).run()
    must_have_filed(server, SMALL)
    return seconds


def first_sweep(home: Home, server: DovecotServer) -> None:
    """Leaves the mailbox swept."""
    server.create(*imap_peers.FOLDERS)
    snapshot = server.snapshot()
    ways: dict[str, Callable[[DovecotServer], float]] = {
        "sweep --refile": lambda server: sweep(home, server),
        "a bare client": imap_peers.bare_client,
        "imapfilter, contain_field": imap_peers.imapfilter_searching,
        "imapfilter, match_field": imap_peers.imapfilter_matching}
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, way in ways.items():
            server.restore(snapshot)
            os.sync()
            seconds[name].append(way(server))
    ours, *theirs = [statistics.median(each) for each in seconds.values()]
    for name, peer, target in zip(list(ways)[1:], theirs, (", target 2.5", "", "")):
        print(f"sweep --refile, {SMALL:,} messages: {ours:.1f} s; {name}: {peer:.1f} s;",
              f"ratio {ours / peer:.2f}{target}", flush=True)

    server.restore(snapshot)
    with Proxy(server) as proxy:
        sweep(home, proxy)
        print(f"commands for that: {proxy.count}, target under 100;",
              f"the longest: {proxy.longest:,} octets, target 8,000", flush=True)


def large_sweep(home: Home, server: DovecotServer) -> None:
    start_afresh(home, server)
    dry = Contender("sweep", home, [PROGRAM, "sweep", "--refile", "--dry-run"]).peak_megabytes()
    real = Contender("sweep", home, [PROGRAM, "sweep", "--refile"]).peak_megabytes()
    must_have_filed(server, LARGE)
    print(f"sweep --refile, {LARGE:,} messages: {real:.0f} MB, and {dry:.0f} MB with --dry-run;",
          "target 50", flush=True)


def nothing_new(homes: list[Home], servers: list[DovecotServer]) -> None:
    contenders, commands, fetches = [], [], 0
    for home, server in zip(homes, servers):
        with Proxy(server) as proxy:
            # Behind another port it is another mailbox, and the last sweep has itself moved mail.
            home.rules(*RULES, settings=proxy.settings())
            home.run("sweep", "--new")
            proxy.reset()
            home.run("sweep", "--new")
            commands.append(proxy.count)
            fetches += len(proxy.sent("(UID )?FETCH"))
        home.rules(*RULES, settings=server.settings())
        home.run("sweep", "--new")
        contenders.append(Contender("sweep --new", home, [PROGRAM, "sweep", "--new"]))
    for _ in range(QUIET_ROUNDS):
        for contender in contenders:
            contender.run()
    small, large = (1000 * statistics.median(each.seconds) for each in contenders)
    print(f"sweep --new with nothing new: {small:.0f} ms and {commands[0]} commands at {SMALL:,};",
          f"{large:.0f} ms and {commands[1]} at {LARGE:,}; ratio {large / small:.2f}, target 1;",
          f"{fetches} fetches, target 0", flush=True)


def arrivals(home: Home, server: DovecotServer) -> None:
    """From the start of an APPEND until another client sees the mail in its folder."""
    seconds = []
    with Watch(home) as watch, server.client() as imap:
        def filed() -> list[bytes]:
            return ok(imap.status("Rest", "(MESSAGES)"))

        watch.says("Watching")
        for n in range(ARRIVALS):
            time.sleep(0.3)  # for it to idle again
            before, start = filed(), time.perf_counter()
            ok(imap.append("INBOX", None, None, m.comment("news", id=n + 1)))
            watch.until(lambda: filed() != before)
            seconds.append(time.perf_counter() - start)
    must_have_filed(server, SMALL + ARRIVALS)
    print(f"watch, from arrival to filed: {statistics.median(seconds):.2f} s,",
          f"at most {max(seconds):.2f} s, target 1", flush=True)


def long_watch(home: Home) -> None:
    """Each notice arrives just before an IDLE, where Dovecot announces it without delay."""
    kilobytes: list[int] = []

    def arrive() -> None:
        kilobytes.append(watch.kilobytes)
        if (n := len(kilobytes)) <= WATCH_ROUNDS:
            mail = m.comment(f"wording {n % 2}", n, id=n // 2 + 1, number=n // 20 + 1)
            ok(imap.append("INBOX", None, None, mail))

    with DovecotServer() as server, Proxy(server) as proxy, server.client() as imap:
        start_afresh(home, proxy)
        home.run("sweep")
        with Watch(home) as watch:
            proxy.before("IDLE", imap_proxy.call(arrive), times=None)
            server.append(m.opened())
            wait_until(lambda: len(kilobytes) > WATCH_ROUNDS or watch.process.poll(), 3600)
        must_have_filed(server, WATCH_ROUNDS + 1)
    early, late = kilobytes[WATCH_ROUNDS // 10], kilobytes[WATCH_ROUNDS]
    print(f"watch: {early:,} kB after {WATCH_ROUNDS // 10:,} rounds, {late:,} kB after",
          f"{WATCH_ROUNDS:,}; ratio {late / early:.2f}, target 1", flush=True)


def slow_status(home: Home) -> None:
    """Each of the threads that are shown lies in another folder."""
    def measure(what: str, target: int) -> None:
        link.round_trip, link.turns = ROUND_TRIP, 0
        contender = Contender("status", home, [PROGRAM, "status", "--all"])
        seconds = statistics.median(contender.run() for _ in range(ROUNDS))
        print(f"status, {FOLDERS} folders, a round trip of {1000 * ROUND_TRIP:.0f} ms, {what}:",
              f"{seconds:.1f} s, target {target}", flush=True)

    asked = [m.review("@me?", 1, id=n, number=n) for n in range(1, SHOWN + 1)]
    with DovecotServer() as server, Delay(server, 0) as link:
        shutil.rmtree(home.ledger.parent, ignore_errors=True)
        home.rules(settings=link.settings() + 'mute_folder = "Mute"; done_folder = "Done";')
        server.append(m.opened(number=SHOWN + 1), "Mute")
        server.append(m.opened(number=SHOWN + 2), "Done")
        for n in range(FOLDERS - 3):
            server.fill([m.ordinary() for _ in range(150)] + asked[n:n + 1], f"Folder {n}")
        home.run("sweep")
        if len(home.json("status", "--all")["your_turn"]) != SHOWN:
            raise SystemExit(f"status does not show all {SHOWN} threads")
        measure("nothing new", 2)
        server.delete(asked[0])
        measure("one notice deleted", 2)
        link.is_silent = True
        measure("the server silent", 5)


def after_sleep(home: Home) -> None:
    """The process is stopped, and its connection forgotten meanwhile."""
    with DovecotServer() as server, Proxy(server) as proxy:
        start_afresh(home, proxy)
        home.run("sweep")
        with Watch(home) as watch:
            watch.until(lambda: proxy.sent("IDLE"))
            time.sleep(0.5)
            watch.process.send_signal(signal.SIGSTOP)
            proxy.freeze()
            server.append(m.opened())
            time.sleep(SLEEP)
            watch.process.send_signal(signal.SIGCONT)
            start = time.perf_counter()
            watch.says("Refile")
            seconds = time.perf_counter() - start
    print(f"watch, from waking to filed: {seconds:.0f} s, target 30", flush=True)


def hosted(mails: list[bytes], peers: Path) -> None:
    with scratch_homes(2) as homes, DovecotServer() as small, DovecotServer() as large:
        small.fill(traffic.multiply(mails, SMALL))
        first_sweep(homes[0], small)
        large.fill(traffic.multiply(mails, LARGE))
        large_sweep(homes[1], large)
        nothing_new(homes, [small, large])
        arrivals(homes[0], small)
        long_watch(homes[1])
        slow_status(homes[0])
        after_sleep(homes[0])
