"""Several computers and a phone on one account."""
import fcntl
import re
import signal
import subprocess
import time
from contextlib import ExitStack

import pytest

from support import imap_proxy as p
from support.hosts import with_clock
from support.imap_delay import Delay
from support.imap_kinds import FLAGGED, SEEN, hosting, second, state, where
from support.imap_servers import DovecotServer
from support.mails import comment, opened, ordinary, review
from support.processes import wait_until
from support.watching import Watch, hurried

FOLDED, KITE, MUTE, DONE = "GitBox/Folded", "GitBox/kite", "GitBox/Mute", "GitBox/Done"
FILING = 'folder = "GitBox/{repo}";'
MARKING = f'mute_folder = "{MUTE}"; done_folder = "{DONE}"; refile = true;'
FLAGGING = 'when = { mentions = "me"; }; flag = true;'
FIRST, EDIT = comment("one"), comment("two", 1)
ASKED = review("@me?", 1, id=1, number=8)
BOTH = pytest.mark.parametrize("kind", ["dovecot", "no-move"])


def turns(home):
    return [(turn["thread"], turn["unread"]) for turn in home.json("status")["your_turn"]]


def burst(count):
    """Comments with two wordings each, and where each belongs."""
    return ([comment(f"wording {n % 2}", n, id=n // 2 + 1, number=n // 10 + 1)
             for n in range(count)], [(FOLDED, SEEN), (KITE,)] * (count // 2))


def kill(watch):
    watch.process.kill()
    watch.process.wait()


def start(stack, home, **options):
    """A `watch` that the test may kill."""
    watch = Watch(home, **options)
    stack.callback(kill, watch)
    return watch


@pytest.mark.parametrize("without", [[], ["MOVE"]], ids=["move", "no-move"])
def test_three_that_watch_over_a_slow_link_come_to_the_result_of_one(home, without):
    mails, places = burst(40)
    with DovecotServer(without, "/") as server, Delay(server, 0.01) as link:
        home.rules(settings=link.settings() + FILING)
        home.sweep("--refile")
        homes = [home, second(home), second(home, "tablet")]
        with ExitStack() as stack:
            watches = [stack.enter_context(Watch(each)) for each in homes]
            server.fill([ASKED, *mails])
            watches[0].until(lambda: sum(each.out.count("Fold to") for each in watches) == 20
                             and not server.status())
            for watch in watches:
                watch.until(lambda: re.search("Filing from|Only learning", watch.out))
            assert sorted("Run " in watch.out for watch in watches) == [False, False, True]
        assert where(server, *mails) == places
        assert [turns(each) for each in homes] == [[("apache/kite#8", 1)]] * 3
        assert [each.sweep("--refile")["moves"] for each in homes] == [0] * 3
        assert [watch.err for watch in watches] == [""] * 3


@BOTH
def test_sweeps_at_once_double_nothing(home, kind):
    mails, places = burst(40)
    with hosting(home, kind, settings=FILING) as server:
        server.fill(mails)
        sweeps = [each.start("sweep", "--refile", "--yes", stdout=subprocess.DEVNULL)
                  for each in (home, second(home), second(home, "tablet"))]
        assert {sweep.wait(60) for sweep in sweeps} <= {0, 75}
        home.sweep("--refile")
        assert where(server, *mails) == places


def test_the_log_and_check_say_who_files_and_a_sweep_elsewhere_only_learns(home):
    with hosting(home, settings=FILING) as server:
        home.sweep("--refile")
        laptop = second(home)
        server.append(FIRST)
        assert laptop.sweep("--refile")["moves"] == 1
        assert "no computer at present" in laptop.text("check")
        with Watch(home) as watch:
            watch.says("Filing from this computer")
            name = re.search(r"this computer, (\S+)", watch.out)[1]
            assert f"{name}, which is another computer" in " ".join(laptop.text("check").split())
            assert [each.json("check")["server"]["filing_here"] for each in (home, laptop)] == [
                True, False]
            server.fill([ASKED, EDIT], "Archive")
            assert name in laptop.run("sweep", "--refile").err
            assert "apache/kite#8" in laptop.text("threads")
            assert name in laptop.run("sweep", "--undo", status=75).err
            assert where(server, FIRST) == [(KITE,)]
            home.sweep()
            assert laptop.json("check")["server"]["filing"] == name
        assert laptop.json("check")["server"]["filing"] is None


def test_a_dry_run_leaves_the_claim_alone(home):
    with hosting(home, settings=FILING + MARKING) as server:
        server.append(FIRST)
        home.sweep("--refile", "--dry-run")
        assert not server.sent("CREATE|RENAME")


def test_where_the_server_allows_no_claim_it_files_all_the_same(home):
    with hosting(home, settings=FILING) as server:
        server.append(FIRST)
        server.before("CREATE .*claim", p.refuse("[CANNOT] No"), times=None)
        assert "on one only" in home.run("sweep", "--refile").err
        with Watch(home) as watch:
            server.append(EDIT)
            watch.says("Fold to")


@BOTH
def test_another_takes_over_after_a_clean_exit_and_retires_what_the_first_has_filed(home, kind):
    with hosting(home, kind, settings=FILING) as server, ExitStack() as stack:
        home.sweep("--refile")
        server.append(FIRST)
        laptop = second(home)
        laptop.run("status")  # so it has seen that mail in the inbox
        with Watch(home) as first:
            first.says("Refile to")
            later = stack.enter_context(Watch(laptop))
            later.says("Only learning")
        server.append(EDIT)
        later.says("Fold to")
        assert where(server, FIRST, EDIT) == [(FOLDED, SEEN), (KITE,)]


@pytest.mark.parametrize("kind, command", [
    ("dovecot", "UID MOVE"), ("no-move", "UID COPY"), ("no-move", "UID STORE")])
def test_another_takes_over_from_one_that_is_killed_in_a_move(home, kind, command):
    mails, places = burst(10)
    with hosting(home, kind, settings=FILING) as server, ExitStack() as stack:
        home.sweep("--refile")
        first = start(stack, home)
        first.says("Filing from")
        server.after(command, p.call(first.process.kill), p.cut)
        server.fill(mails)
        first.process.wait(60)
        with Watch(second(home), env=hurried(200)) as later:
            later.says("Filing from")
            later.until(lambda: not server.status() and server.status(FOLDED) == 5)
        times = [line.split()[0] for line in later.out.splitlines()[1:3]]
        assert "Only learning" in later.out and times[0] < times[1]
        assert [place[0] for place in where(server, *mails)] == [place[0] for place in places]
        home.sweep("--refile")
        assert where(server, *mails) == places


@BOTH
def test_one_that_was_stalled_moves_nothing_once_another_has_taken_over(home, kind):
    mails, places = burst(10)
    with hosting(home, kind, settings=FILING) as server, ExitStack() as stack:
        home.sweep("--refile")
        server.fill(mails)
        stall = server.after(r"UID FETCH .*\[\]",
                             p.call(lambda: first.process.send_signal(signal.SIGSTOP)))
        first = start(stack, home)
        assert wait_until(lambda: stall.fired, 60)
        with Watch(second(home), env=hurried(200)) as later:
            later.says("Fold to", 5)
            first.process.send_signal(signal.SIGCONT)
            server.append(ordinary())  # which begins its next round
            first.says("Only learning")
        assert "Run " not in first.out and where(server, *mails) == places


def test_a_holder_that_lives_keeps_the_claim(home):
    with hosting(home) as server:
        home.sweep()
        with Watch(home, env=hurried(100)) as first:
            first.says("Filing from")
            with Watch(second(home), env=hurried(100)) as later:
                later.until(lambda: len(server.sent("RENAME")) > 10)
        assert "Only learning" in later.out and "Filing from" not in later.out


def test_the_claim_is_renewed_during_a_long_read(home):
    with hosting(home) as server:
        server.append(FIRST)
        server.after("UID FETCH", p.call(time.sleep, 0.7))
        home.run("sweep", env=hurried(100))
        headers, whole = server.sent("UID FETCH")[:2]
        assert any(headers.number < each.number < whole.number for each in server.sent("RENAME"))


def test_a_sweep_from_cron_takes_over_from_one_that_has_vanished(home):
    with hosting(home, settings=FILING) as server, ExitStack() as stack:
        home.sweep("--refile")
        first = start(stack, home)
        first.says("Filing from")
        kill(first)
        server.append(FIRST)
        laptop = second(home)
        assert [laptop.json("sweep", "--new", "--refile", env=with_clock(later))["moves"]
                for later in ("+0", "+2m", "+5m")] == [0, 0, 1]


@pytest.mark.parametrize("folder", ["INBOX", "Lists"])
@pytest.mark.parametrize("has_learned", [False, True])
def test_a_flag_that_the_reader_has_removed_stays_off(home, folder, has_learned):
    news = review("@me!", 2, id=2, number=9)
    with hosting(home, "dovecot", FLAGGING, settings='inboxes = "Lists";') as server:
        laptop = second(home)
        server.append(ASKED, folder)
        if has_learned:
            laptop.run("status")
        home.sweep("--refile")
        assert where(server, ASKED) == [(folder, FLAGGED)]
        server.flag(ASKED, FLAGGED, remove=True)
        server.append(news, folder)
        for _ in range(2):
            laptop.sweep("--refile")
            assert where(server, ASKED, news) == [(folder,), (folder, FLAGGED)]


def test_the_first_sweep_of_a_new_computer_changes_nothing(home):
    muted, back = opened(number=9), opened(number=10)
    reply = comment("x", 1, id=9, number=9)
    with hosting(home, "dovecot", FLAGGING, settings=FILING + MARKING) as server:
        server.fill([FIRST, EDIT, ASKED, muted, reply, back])
        home.sweep("--refile")
        server.flag(ASKED, FLAGGED, remove=True)
        server.move(muted, MUTE)
        server.move(back, "INBOX")
        home.run("done", "kite#8")
        home.sweep("--refile")
        before, laptop = state(server), second(home)
        assert laptop.sweep("--refile", "--dry-run")["summary"]["moves"] == 0
        laptop.sweep("--refile")
        assert state(server) == before and turns(laptop) == turns(home) == []


@pytest.mark.parametrize("swept_since", [False, True])
@pytest.mark.parametrize("has_slept", [False, True])
@pytest.mark.parametrize("arrival, filing, shown", [
    ("INBOX", FILING, KITE), ("INBOX", "", "INBOX"), ("Lists", FILING, "Lists")])
def test_a_repeat_that_the_reader_has_rescued_stays_shown(
        home, arrival, filing, shown, has_slept, swept_since):
    repeat, news = comment("two", 2), [comment(text, at, id=5) for at, text in enumerate("ab")]
    with hosting(home, settings=filing) as server:
        laptop = second(home)
        server.append(FIRST, arrival)
        if has_slept:
            laptop.sweep("--refile")
        server.fill([EDIT, repeat], arrival)
        home.sweep("--refile")
        assert where(server, FIRST, repeat) == [(FOLDED, SEEN)] * 2
        server.move(FIRST, shown)
        server.move(repeat, shown)
        if swept_since:
            home.sweep("--new", "--refile")
        before = state(server)
        assert [laptop.sweep("--refile")["moves"] for _ in range(2)] == [0, 0]
        assert state(server) == before
        home.sweep("--refile")
        server.fill(news, arrival)
        laptop.sweep("--new", "--refile")
        assert where(server, FIRST, repeat, *news) == [
            (shown, SEEN), (shown, SEEN), (FOLDED, SEEN), (shown,)]


def test_a_new_computer_leaves_what_was_rescued_from_a_wish_and_folds_what_is_new(home):
    rescued, news = comment("noise", id=1), comment("noise", 1, id=2)
    with hosting(home, "dovecot", 'when = { text = "noise"; }; fold = true;') as server:
        server.append(rescued)
        home.sweep()
        server.move(rescued, "INBOX")
        server.append(news)
        second(home).sweep()
        assert where(server, rescued, news) == [("INBOX", SEEN), (FOLDED, SEEN)]


def test_mail_that_was_read_meanwhile_is_folded_for_an_edit_that_is_new(home):
    with hosting(home, settings=FILING) as server:
        server.append(FIRST)
        home.sweep("--refile")
        server.flag(FIRST, SEEN)
        server.append(EDIT)
        second(home).sweep("--refile")
        assert where(server, FIRST, EDIT) == [(FOLDED, SEEN), (KITE,)]


@pytest.mark.parametrize("filing, shown", [(FILING, KITE), ("", "INBOX")], ids=["filed", "inbox"])
def test_what_another_has_folded_by_a_wish_comes_back_when_that_ends(home, filing, shown):
    opening = opened()
    with hosting(home, settings=filing + MARKING) as server:
        laptop = second(home)
        server.fill([opening, FIRST])
        for source, target in (shown, MUTE), (MUTE, shown), (shown, MUTE), (MUTE, shown):
            home.sweep("--refile")
            laptop.run("status")
            server.move(opening, target, source)
        assert where(server, FIRST) == [(FOLDED, SEEN)]
        laptop.sweep("--new", "--refile")
        assert where(server, FIRST) == [(shown,)]


def test_the_readers_moves_stay_theirs_on_a_computer_that_only_learns(home):
    with hosting(home, settings=FILING) as server:
        laptop = second(home)
        server.fill([FIRST, EDIT, ASKED])
        laptop.sweep("--refile")
        home.sweep("--refile")
        server.move(FIRST, KITE)
        server.move(ASKED, "INBOX")
        laptop.sweep("--refile")
        assert where(server, FIRST, ASKED) == [(KITE, SEEN), ("INBOX",)]


def test_done_and_mute_work_beside_another_computer_that_files(home):
    with hosting(home, settings=FILING + MARKING) as server:
        server.fill([ASKED, FIRST])
        home.sweep("--refile")
        laptop = second(home)
        with Watch(home) as watch:
            watch.says("Filing from")
            assert "no longer waits" in laptop.text("done", "kite#8")
            assert where(server, ASKED) == [(DONE,)] and turns(home) == []
            assert "waits for you again" in home.text("done", "--undo", "kite#8")
            assert where(server, ASKED) == [(KITE,)] and turns(laptop) == [("apache/kite#8", 1)]
            assert "left to a sweep" in laptop.run("mute", "kite#7").err
            assert where(server, FIRST) == [(KITE,)]
            home.run("mute", "kite#7")
            assert where(server, FIRST) == [(FOLDED, SEEN)]
            assert home.json("check")["server"]["filing_here"]


def test_done_waits_for_a_round(home):
    with hosting(home, settings=MARKING) as server:
        server.append(ASKED)
        home.sweep()
        with open(f"{home.ledger}-sweep") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            done = home.start("done", "kite#8", env=hurried(10), stdout=subprocess.DEVNULL)
            with pytest.raises(subprocess.TimeoutExpired):
                done.wait(1)
        assert done.wait(60) == 0 and where(server, ASKED) == [(DONE,)]


def test_a_phone_mutes_and_ends_turns_by_folder_under_watch(home):
    opening = opened()
    rule = 'when = { turn = true; }; folder = "ToDo";'
    asked_again = review("@me, and this?", 2, id=2, number=8)
    with hosting(home, "dovecot", rule, settings=FILING + MARKING) as server:
        server.fill([opening, FIRST, ASKED, asked_again])
        home.sweep("--refile")
        assert {MUTE, DONE} <= set(server.subscribed())
        with Watch(home, env=hurried(50)) as watch:
            server.move(opening, MUTE)
            watch.says("Fold to")
            server.move(asked_again, DONE)
            watch.says(f"Refile to {KITE}")
            assert turns(home) == []
            server.move(asked_again, "INBOX")
            watch.says("Refile to ToDo")
        assert where(server, FIRST, ASKED) == [(FOLDED, SEEN), ("ToDo",)]


def test_a_reply_that_is_binned_at_once_ends_my_turn(home):
    with hosting(home) as server:
        server.append(ASKED)
        home.sweep()
        with Watch(home, env=hurried(50)) as watch:
            server.append(comment("Done.", 5, id=5, number=8, actor="me"), "Trash")
            watch.until(lambda: "Done." in home.text("show", "kite#8"))
        assert turns(home) == []


def test_a_list_that_the_provider_files_is_collapsed_where_it_lies(home):
    with hosting(home, settings=FILING) as server:
        home.sweep("--refile")
        with Watch(home, env=hurried(50)) as watch:
            server.fill([ASKED, FIRST, EDIT], "Lists/Kite")
            watch.says("Fold to")
        assert where(server, FIRST, EDIT) == [(FOLDED, SEEN), ("Lists/Kite",)]
        assert "apache/kite#8" in home.text("threads")


def test_what_is_undone_stays_undone_on_every_computer(home):
    mails, _ = burst(20)
    news = [comment("news", 30, id=50 + n, number=n) for n in (1, 2)]
    with hosting(home, "dovecot", settings=FILING + "refile = true;") as server:
        server.fill(mails)
        home.sweep("--refile")
        laptop = second(home)
        laptop.run("status")
        home.sweep("--undo")
        for computer, mail in zip((home, laptop), news):
            with Watch(computer) as watch:
                server.append(mail)
                watch.says("Refile to")
            assert where(server, *mails) == [("INBOX",)] * 20


def test_a_round_with_nothing_new_costs_few_commands(home):
    with hosting(home, settings=FILING + MARKING) as server:
        server.fill([FIRST, EDIT, ASKED])
        home.sweep("--refile")
        server.move(ASKED, DONE)
        with Watch(home, env=hurried(50)) as watch:
            watch.until(lambda: len(server.sent("IDLE")) > 4)
        idles = [each.number for each in server.sent("IDLE")]
        # The list; the inbox; three for the done folder; the inbox again; and IDLE.
        assert min(b - a for a, b in zip(idles, idles[1:])) <= 7
