"""`watch`, on real servers. Where it waits for minutes, its clock runs faster."""
import fcntl
import os
import re
import signal

import pytest

from support.home import SANITIZED
from support.imap_proxy import OVER_QUOTA, THROTTLED, Proxy, call, cut, expire_token, refuse
from support.imap_servers import CyrusServer, DovecotServer
from support.imap_session import GREETING
from support.mails import comment, ordinary
from support.watching import Watch, hurried

KITE, FOLDED = "GitBox.kite", "GitBox.Folded"
FILED = "Refile to GitBox/kite"
FIRST, EDIT = comment("It leaks."), comment("It leaks a socket.", 1)
OTHER = comment("Ship it.", 2, id=101, number=8)


def settings(server, **imap):
    return server.settings(**imap) + 'folder = "GitBox/{repo}";'


@pytest.fixture
def proxy(home):
    """Before an empty mailbox that has been swept."""
    with DovecotServer() as server, Proxy(server) as proxy:
        home.configure(settings(proxy))
        home.sweep("--refile")
        proxy.reset()
        yield proxy


def folders(server, *mails):
    return [folder for folder, _ in server.places(*mails)]


def pauses(watch):
    return re.findall(r"Trying again in (.*)", watch.out)


def replace(path, text):
    """As editors do, so that nobody reads half of it."""
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").rename(path)


@pytest.mark.parametrize("make", [
    DovecotServer, lambda: DovecotServer(without=["MOVE"]), lambda: CyrusServer(".")],
    ids=["dovecot", "without MOVE", "cyrus"])
def test_new_mail_is_filed_and_folded(home, make):
    lunch = ordinary()
    with make() as server:
        home.configure(settings(server))
        home.sweep("--refile")
        server.append(FIRST)
        with Watch(home) as watch:
            watch.says(FILED)
            server.append(lunch)
            server.append(EDIT)
            watch.says("Fold to")
            watch.says(FILED, 2)
        assert folders(server, FIRST, EDIT, lunch) == [FOLDED, KITE, "INBOX"]
    lines = [re.fullmatch(r"[\d-]{10}T[\d:]{8}Z (.*)", line)[1] for line in watch.out.splitlines()]
    assert lines[0].startswith("Watching INBOX of imap://") and lines[-1] == "Stopped"
    assert lines[1].startswith("Filing from this computer")
    assert lines[2] == f"Run 1: {FILED}: apache/kite#7 Tune it"
    assert (len(lines), watch.err) == (6, "")


def test_a_round_asks_nothing_twice(home, proxy):
    def round_for(mail):
        """The commands between two IDLEs, without their lists of items."""
        start, idles = proxy.count, len(proxy.sent("IDLE"))
        proxy.append(mail)
        watch.until(lambda: len(proxy.sent("IDLE")) > idles)
        return [each.text.split(" (")[0] + " whole" * ("[]" in each.text)
                for each in proxy.commands[start:-1]]

    def opened(commands):
        return [each for each in commands if re.match("SELECT|EXAMINE", each)]

    with Watch(home) as watch:
        watch.until(lambda: proxy.sent("IDLE"))
        assert len(proxy.sent('LIST "" "[*]"')) == 1
        assert round_for(ordinary()) == ['LIST "" "*" RETURN', "UID SEARCH UID 1:*", "UID FETCH 1"]
        assert opened(round_for(FIRST)) == ['SELECT "INBOX"', f'EXAMINE "{KITE}"',
                                            'EXAMINE "INBOX"']
        # The edit in the inbox and its first wording, but not the edit again once it is filed.
        assert [each for each in round_for(EDIT) if each.endswith("whole")] == [
            "UID FETCH 3 whole", "UID FETCH 1 whole"]


@pytest.mark.parametrize("mail, command", [
    (ordinary(), "LIST"), (ordinary(), "UID SEARCH"), (ordinary(), "UID FETCH"),
    (FIRST, "UID MOVE"), (FIRST, f'EXAMINE "{KITE}"')], ids=range(5))
def test_mail_that_comes_during_a_round_does_not_wait_for_more(home, proxy, mail, command):
    with Watch(home) as watch:
        watch.until(lambda: proxy.sent("IDLE"))
        proxy.before(command, call(proxy.append, OTHER))
        proxy.append(mail)
        watch.says(f"{FILED}: apache/kite#8")


def test_a_mailbox_must_have_been_swept(home):
    with DovecotServer() as server:
        home.configure(settings(server))
        server.append(FIRST)
        home.sweep("--refile", "--dry-run")
        home.run("status")
        home.place(OTHER)
        home.sweep("--maildir", home.maildir)
        before = server.folders(), server.messages()
        (line,) = home.run("watch", status=78).err.splitlines()
        assert "never been swept" in line and line.endswith("sweep --refile")
        assert (server.folders(), server.messages()) == before


def test_a_sweep_that_had_to_leave_a_message_counts(home, proxy):
    home.ledger.parent.rename(home.path / "elsewhere")
    proxy.fill([FIRST, OTHER])
    proxy.empty_fetch(1, times=None)
    home.run("sweep", "--refile", status=76)
    with Watch(home) as watch:
        proxy.append(EDIT)
        watch.says(FILED)


def test_only_a_server_can_be_watched(home):
    assert "init --imap" in home.run("watch", status=78).err
    assert "sweep --new" in home.run("watch", "--maildir", "x", status=64).err


def test_the_log_has_no_control_characters(home, proxy):
    proxy.append(comment("x", subject="=?utf-8?q?Re:_[PR]_a=1B[2J=07=0Ab_[kite]?="))
    with Watch(home) as watch:
        watch.says(FILED)
    assert all(line.isprintable() for line in watch.out.split("\n"))
    assert len(watch.out.splitlines()) == 4


def test_idle_is_renewed(home, proxy):
    with Watch(home, env=hurried(500)) as watch:
        watch.until(lambda: len(proxy.sent("IDLE")) >= 3)
        assert proxy.connections == 1 and not proxy.sent("UID FETCH")


def test_a_server_without_idle_is_polled(home, proxy):
    proxy.drop = ["IDLE"]
    with Watch(home, env=hurried(20)) as watch:
        watch.until(lambda: proxy.sent("NOOP"))
        proxy.append(FIRST)
        watch.says(FILED)
    assert not proxy.sent("IDLE") and watch.err == ""


def test_further_folders_are_polled_even_if_they_come_later(home, proxy):
    home.configure(settings(proxy, watch=["INBOX", "Lists/Entwürfe"]))
    proxy.append(OTHER, "Unwatched")
    with Watch(home, env=hurried(200)) as watch:
        watch.until(lambda: len(proxy.sent("IDLE")) >= 2)
        proxy.append(FIRST, "Lists.Entwürfe")
        watch.says(FILED)
    assert folders(proxy, FIRST, OTHER) == [KITE, "Unwatched"]
    assert watch.err.count("no folder Lists/Entwürfe") == 1


def test_it_reconnects_with_a_fresh_token(home, proxy):
    home.configure(settings(proxy, auth="xoauth2"))
    proxy.before("IDLE", expire_token)
    with Watch(home) as watch:
        watch.says("Watching", 2)
        proxy.append(FIRST)
        watch.says(FILED)
    assert proxy.saw("s3cret-token-renewed") and "s3cret" not in watch.out + watch.err


def test_a_connection_that_goes_silent_is_replaced(home, proxy):
    with Watch(home, env={**hurried(100), "GITBOX_IMAP_TIMEOUT": "200"}) as watch:
        watch.until(lambda: proxy.sent("IDLE"))
        proxy.freeze()
        proxy.append(FIRST)
        watch.says(FILED)
    assert proxy.connections > 1


def test_it_backs_off_and_never_gives_up(home, proxy):
    proxy.before(GREETING, cut, times=11)
    with Watch(home, env=hurried(1000)) as watch:
        watch.says("Trying again", 11)
        proxy.append(FIRST)
        watch.says(FILED)
    assert pauses(watch) == [*(f"{2 ** n} s" for n in range(7)), "3 min", *["5 min"] * 3]


def test_a_server_that_drops_each_idle_is_not_hammered(home, proxy):
    proxy.before("IDLE", cut, times=None)
    with Watch(home) as watch:
        watch.says("Trying again", 2)
    assert pauses(watch)[:2] == ["1 s", "2 s"]


def test_a_round_that_is_cut_off_is_finished(home, proxy):
    proxy.fill([FIRST, EDIT])
    proxy.after("UID MOVE", cut)
    with Watch(home) as watch:
        watch.until(lambda: proxy.sent("IDLE"))
    assert folders(proxy, FIRST, EDIT) == [FOLDED, KITE]


def test_throttling_is_obeyed(home, proxy):
    proxy.before("EXAMINE", refuse(THROTTLED % 1_200_000, "BAD"))
    with Watch(home) as watch:
        watch.says("Trying again")
        assert (pauses(watch), proxy.connections) == (["20 min"], 1)


def test_a_refused_login_waits_long_or_for_a_new_setting(home, proxy):
    home.configure(settings(proxy, password_command="echo wrong"))
    with Watch(home) as watch:
        watch.says("Trying again")
        assert (pauses(watch), proxy.connections) == (["15 min"], 1)
        replace(home.config, settings(proxy))
        watch.says("Watching")


def test_mail_that_cannot_be_filed_is_tried_again_at_leisure(home, proxy):
    proxy.append(FIRST)
    full = proxy.before("UID MOVE", refuse(OVER_QUOTA), times=None)
    with Watch(home) as watch:
        watch.until(lambda: proxy.sent("IDLE"))
        assert full.fired == 1 and watch.err.count("free some space") == 1
        proxy.faults.clear()
        proxy.append(OTHER)
        watch.says(FILED, 2)
        assert proxy.connections == 1


def test_the_configuration_is_read_again_and_the_last_good_one_kept(home, proxy):
    with Watch(home) as watch:
        watch.until(lambda: proxy.sent("IDLE"))
        replace(home.config,
                settings(proxy) + 'rules = ({ when = { title = "T.ne"; }; folder = "Mine"; });')
        proxy.append(FIRST)
        watch.says("Refile to Mine")
        for number, broken in enumerate([settings(proxy) + "rules = (", ""], 2):
            replace(home.config, broken)
            proxy.append(comment("x", id=number))
            watch.says("Refile to Mine", number)
        assert watch.out.count("Read the configuration again") == proxy.connections == 1
    assert watch.err.count("keeping the last good configuration") == 2


def test_the_trash_setting_is_read_again(home, proxy):
    with Watch(home) as watch:
        watch.until(lambda: proxy.sent("IDLE"))
        replace(home.config, settings(proxy) + 'rules = ({ folder = "Kosz"; });')
        proxy.append(FIRST)
        watch.says("Refile to Kosz")
        replace(home.config, settings(proxy) + 'trash = "Kosz"; rules = ({ folder = "Mine"; });')
        proxy.append(comment("It leaks.", 5))
        watch.says("Refile to Mine")
    assert "Fold to" not in watch.out


def test_marks_are_read_again_and_the_last_good_ones_kept(home, proxy):
    with Watch(home) as watch:
        watch.until(lambda: proxy.sent("IDLE"))
        home.run("mute", "kite#7")
        proxy.append(FIRST)
        watch.says("Fold to")
        replace(home.config.with_name("threads"), "mutte kite#7\n")
        proxy.append(comment("x", id=1))
        watch.says("Fold to", 2)
    assert "Read the marks again" in watch.out and watch.err.count("threads:1") == 1


def test_another_account_waits_for_its_own_sweep(home, proxy):
    with DovecotServer() as other, Watch(home, env=hurried(20)) as watch:
        other.append(FIRST)
        watch.until(lambda: proxy.sent("IDLE"))
        replace(home.config, settings(other) + 'ledger = "~/other.db";')
        proxy.append(OTHER)
        watch.says("knows no sweep")
        assert folders(other, FIRST) == folders(proxy, OTHER) == ["INBOX"]
        home.sweep()
        other.append(EDIT)
        watch.says(FILED)


def test_sweeps_run_beside_it(home, proxy):
    with Watch(home) as watch:
        proxy.append(FIRST)
        watch.says(FILED)
        assert home.sweep("--undo")["moves"] == 1
        proxy.append(OTHER)
        watch.says(FILED, 2)
        assert folders(proxy, FIRST, OTHER) == ["INBOX", KITE]
        home.sweep("--rebuild", "--refile")
        proxy.append(EDIT)
        watch.says("Fold to")
    assert folders(proxy, FIRST, EDIT, OTHER) == [FOLDED, KITE, KITE] and watch.err == ""


def test_it_waits_for_a_long_sweep(home, proxy):
    proxy.append(FIRST)
    with open(f"{home.ledger}-sweep") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with Watch(home, env=hurried(100)) as watch:
            watch.says("Watching")
            for _ in range(10):
                assert folders(proxy, FIRST) == ["INBOX"]
            lock.close()
            watch.says(FILED)
    assert (watch.err, pauses(watch)) == ("", [])


def test_it_stops_while_the_password_command_hangs(home, proxy):
    started = home.path / "started"
    home.configure(settings(proxy, password_command=f": >{started}; exec /bin/sleep 600"))
    with Watch(home) as watch:
        watch.until(started.exists)
    assert watch.err == ""


def test_it_heeds_nohup(home, proxy):
    with Watch(home, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as watch:
        watch.says("Watching")
        watch.process.send_signal(signal.SIGHUP)
        proxy.append(FIRST)
        watch.says(FILED)


@pytest.mark.skipif(SANITIZED, reason="the sanitizer holds freed memory back")
def test_memory_is_flat(home):
    """Each round files a notice. Some fold one too, or follow a new configuration or connection."""
    rounds = int(os.environ.get("GITBOX_ROUNDS", 200))
    with DovecotServer(without=["IDLE"]) as server:  # it would hold each IDLE's news for 0.5 s
        rules = settings(server) + 'rules = ({ when = { text = "a.*z"; }; tags = "x"; });'
        home.configure(rules)
        home.sweep()
        samples = []
        with Watch(home, env=hurried(500)) as watch:
            for first in range(0, rounds, 50):
                server.disconnect()
                with server.client() as imap:
                    for n in range(first, first + 50):
                        if n % 10 == 5:
                            replace(home.config, f"{rules} # {n}")
                        imap.append("INBOX", None, None,
                                    comment(f"a {n} z", n, id=n // 2 + 1, number=n // 10 + 1))
                        watch.until(lambda: imap.select("INBOX", True)[1] == [b"0"])
                        samples.append((watch.kilobytes, watch.descriptors))
    tenths = [samples[at:at + rounds // 10] for at in range(0, rounds, rounds // 10)]
    kilobytes = [min(sample[0] for sample in tenth) for tenth in tenths]
    print("kB in each tenth:", kilobytes)
    assert kilobytes[-1] - kilobytes[2] < 512
    assert samples[-1][1] < samples[0][1] + 10
