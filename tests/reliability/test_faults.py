"""A failure or a kill at every call that changes a file, and then a retry."""
import errno
import json
import os
import resource
import signal
import subprocess

import pytest

from support.faults import NO_SYNCS, each_fault, fault, ledger_is_sound, restore, trace
from support.home import FOLDED
from support.mails import comment, mbox, ordinary

FIRST, EDIT, REPEAT = comment("one"), comment("two", 1), comment("one", 1)
LATER = comment("later", 1, id=10**10)
CHATTER = [comment(f"filler {n}", id=n) for n in range(60)]
# What is there already, what arrives, and what must be visible afterwards.
DELIVERIES = {"new": ([], FIRST, FIRST), "revised": ([FIRST], EDIT, EDIT),
              "folded": ([FIRST], REPEAT, FIRST), "outdating": ([FIRST], LATER, LATER),
              "ordinary": ([], ordinary(), None)}
FAULTS = {"ENOSPC": errno.ENOSPC, "EIO": errno.EIO, "EACCES": errno.EACCES, "short": "short",
          "nomem": "nomem", "kill": "kill"}


@pytest.mark.parametrize("delivery", DELIVERIES)
@pytest.mark.parametrize("name, lasts", [(name, False) for name in FAULTS] + [("ENOSPC", True)])
def test_deliver(home, new_home, delivery, name, lasts):
    earlier, mail, latest = DELIVERIES[delivery]
    saved = new_home()
    saved.rules('tags = "tag";', 'when = { text = "later"; }; keep = "latest";',
                settings="keywords = true;")
    (saved.folder("") / "subscriptions").touch()
    saved.deliver(*earlier)
    for stored in saved.stored():
        stored.rename("FSa")
    statuses = set()
    for result in each_fault(home, saved, FAULTS[name], "deliver", input=mail, lasts=lasts):
        statuses.add(result.returncode)
        on_disk = [stored.mail for stored in home.stored()]
        assert set(earlier) <= set(on_disk) <= {*earlier, mail}
        assert set(earlier + [latest]) & set(home.visible()) or not earlier
        if result.returncode == 0:
            assert on_disk.count(mail) == 1
        else:
            assert name in ("kill", "nomem") or mail not in on_disk
            home.run("deliver", input=mail, env=NO_SYNCS)
        assert (latest or mail) in home.visible()
        assert name in ("kill", "nomem") or not list(home.maildir.rglob("tmp/*"))
        if name == "kill" and latest:
            assert home.visible() == [latest]
            assert not earlier or "F" in home.find(latest).flags
        assert home.run("deliver", input=comment("x", id=1), env=NO_SYNCS).err == ""
        assert ledger_is_sound(home)
    assert statuses <= {0, 75} or (name, statuses) == ("kill", {-signal.SIGKILL})
    assert statuses != {0} or name == "short" or (not lasts and latest)


@pytest.mark.parametrize("name", ["EIO", "kill"])
def test_deliver_while_it_shortens_the_log(home, new_home, name):
    saved = new_home()
    saved.deliver(FIRST)
    saved.deliver(comment("x" * 300_000, id=1))
    before = len(saved.visible())
    restore(home, saved)
    assert ("write", str(home.ledger)) in trace(home, "deliver", input=EDIT)
    for result in each_fault(home, saved, FAULTS[name], "deliver", input=EDIT):
        if result.returncode:
            home.run("deliver", input=EDIT, env=NO_SYNCS)
        assert EDIT in home.visible() and ledger_is_sound(home)
        assert name != "kill" or len(home.visible()) == before


@pytest.mark.parametrize("name", FAULTS)
def test_filter(home, new_home, name):
    saved = new_home()
    saved.filter(FIRST)
    for result in each_fault(home, saved, FAULTS[name], "filter", input=EDIT):
        assert result.returncode in (0, 75, -signal.SIGKILL)
        assert result.returncode or result.stdout.endswith(EDIT)
        assert home.filter(EDIT)["Verdict"] == "revised"


def test_the_order_of_work(home):
    home.deliver(FIRST)
    calls = [(call, path.removeprefix(f"{home.maildir}/"))
             for call, path in trace(home, "deliver", input=EDIT)]
    steps = [("sync", ".GitBox.kite/tmp/"), ("rename", ".GitBox.kite/new/"),
             ("sync", ".GitBox.kite/new"), ("write", f"{home.ledger}-wal"),
             ("sync", f"{home.ledger}-wal"), ("rename", f"{FOLDED}/cur/"),
             ("sync", f"{FOLDED}/cur")]
    firsts = [next(n for n, (call, path) in enumerate(calls) if call == c and path.startswith(p))
              for c, p in steps]
    assert firsts == sorted(firsts)


def test_an_import_is_on_disk_before_it_is_named_or_recorded(home):
    home.deliver(FIRST)
    calls = [call if "ledger" not in path else "ledger " + call
             for call, path in trace(home, "import", input=mbox(CHATTER[:3])) if "-shm" not in path]
    assert calls[:10] == ["write", "sync", "write", "write", "syncfs"] + ["rename"] * 3 + [
        "sync", "ledger write"]


@pytest.mark.parametrize("output", ["closed", "full", "broken pipe"])
@pytest.mark.parametrize("mail", [FIRST, ordinary()], ids=["notice", "ordinary"])
def test_filter_without_a_standard_output(home, output, mail):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full:
        options = {"closed": {"preexec_fn": lambda: os.close(1)}, "full": {"stdout": full},
                   "broken pipe": {"stdout": writer}}[output]
        assert "standard output" in home.run("filter", input=mail, status=75, **options).err
    os.close(writer)
    assert home.filter(FIRST)["Verdict"] == "new"


def test_a_file_size_limit(home):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    for size in (200_000, 2_000_000):
        home.run("deliver", input=ordinary("x" * size), status=75, preexec_fn=limit)
    assert not home.snapshot(home.maildir)


@pytest.mark.parametrize("wanted", ["-shm", "/tmp/"], ids=["while opening", "while storing"])
def test_a_stopped_holder_of_the_ledger_holds_up_no_mail(home, new_home, wanted):
    saved = new_home()
    saved.deliver(FIRST)
    restore(home, saved)
    calls = trace(home, "deliver", input=EDIT)
    at = next(n for n, (_, path) in enumerate(calls, 1)
              if wanted in path.removeprefix(str(home.path)))
    restore(home, saved)
    (home.path / "mail").write_bytes(EDIT)
    with open(home.path / "mail") as mail:
        holder = home.start("deliver", stdin=mail, env=fault("stop", at))
    os.waitpid(holder.pid, os.WUNTRACED)
    sleeps = home.path / "sleeps"  # a clock would also count what else the machine is doing
    result = home.run("deliver", input=REPEAT, env={**NO_SYNCS, "FAULT_SLEEPS": str(sleeps)})
    holder.send_signal(signal.SIGCONT)
    assert holder.wait() == 0 and "stopped process" in result.err
    assert home.visible() == sorted([EDIT, REPEAT])
    assert 0 < sum(map(int, sleeps.read_text().split())) / 1e9 < 4


BATCH = [FIRST, ordinary(), EDIT, comment("two", 2), comment("other", id=1), comment("three", 3)]
BATCH_VISIBLE = sorted(BATCH[n] for n in (1, 4, 5))


@pytest.mark.parametrize("name", ["kill", "ENOSPC"])
def test_import(home, new_home, name):
    for _ in each_fault(home, new_home(), FAULTS[name], "import", input=mbox(BATCH)):
        assert {stored.mail for stored in home.stored()} <= set(BATCH)
        home.run("import", input=mbox(BATCH), env=NO_SYNCS)
        assert sorted(stored.mail for stored in home.stored()) == sorted(BATCH)
        assert set(BATCH_VISIBLE) <= set(home.visible())
        assert name != "kill" or home.visible() == BATCH_VISIBLE


@pytest.mark.parametrize("name", ["kill", "EIO"])
@pytest.mark.parametrize("then", ["sweep", "undo"])
def test_sweep(home, new_home, name, then):
    saved = new_home()
    saved.place(*BATCH, flags="F")
    names = [path.relative_to(saved.path) for path in saved.paths()]
    for _ in each_fault(home, saved, FAULTS[name], "sweep"):
        assert sorted(stored.mail for stored in home.stored()) == sorted(BATCH)
        assert set(BATCH_VISIBLE) <= set(home.visible())
        if then == "sweep":
            home.run("sweep", "--new", env=NO_SYNCS)
            assert home.visible() == BATCH_VISIBLE
        else:
            assert home.run("sweep", "--undo", env=NO_SYNCS, status=None).returncode in (0, 66)
            assert [path.relative_to(home.path) for path in home.paths()] == names


def test_ctrl_c_stops_a_sweep_cleanly(home):
    home.place(*BATCH)
    sweep = home.start("sweep", "--json", env=fault("stop", 1), stdout=subprocess.PIPE)
    os.waitpid(sweep.pid, os.WUNTRACED)
    sweep.send_signal(signal.SIGINT)
    sweep.send_signal(signal.SIGCONT)
    assert json.load(sweep.stdout)["interrupted"] and sweep.wait() == 75
    home.sweep("--new")
    assert home.visible() == BATCH_VISIBLE


def test_undo(home, new_home):
    saved = new_home()
    saved.place(*BATCH)
    names = [path.relative_to(saved.path) for path in saved.paths()]
    saved.sweep()
    for _ in each_fault(home, saved, "kill", "sweep", "--undo"):
        home.run("sweep", "--undo", "1", env=NO_SYNCS)
        assert [path.relative_to(home.path) for path in home.paths()] == names
