"""What may happen before or after any one command: the line drops, the program dies, or the
reader's client gets there first."""
import itertools
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from support import imap_proxy as p
from support.faults import NO_SYNCS, STRIDE
from support.imap_account import contents, ok
from support.imap_kinds import DELETED, FLAGGED, SEEN, check_conduct, hosting, state, where
from support.mails import comment, ordinary

FIRST, EDIT, REPEAT, DOOMED = comment("one"), comment("two", 1), comment("two", 2), ordinary()
FOLDED = "GitBox/Folded"
CHANGES = "CREATE|SUBSCRIBE|UID (COPY|MOVE|STORE|EXPUNGE)"
RULE = 'folder = "All";'
SWEEP, UNDO = ("sweep", "--refile"), ("sweep", "--undo", "1")


class Scene:
    """A mailbox and a ledger that can be put back as they are now."""

    def __init__(self, home, server):
        self.home, self.server, self.ledger = home, server, home.path / "saved"
        self.mail, self.snapshot = self.look(), server.snapshot()
        home.ledger.parent.mkdir(parents=True, exist_ok=True)
        shutil.copytree(home.ledger.parent, self.ledger)

    def look(self):
        return state(self.server)

    def restore(self, mail=True):
        check_conduct(self.server)
        self.server.reset()
        if mail:
            self.server.restore(self.snapshot)
        shutil.rmtree(self.home.ledger.parent)
        shutil.copytree(self.ledger, self.home.ledger.parent)

    def records(self):
        """The ledger without its times. It is read from a copy, since reading repairs it."""
        copy = shutil.copytree(self.home.ledger.parent, self.home.path / "copy")
        with closing(sqlite3.connect(copy / self.home.ledger.name)) as ledger:
            rows = re.sub(r"\d{10,}", "", "".join(ledger.iterdump()))
        shutil.rmtree(copy)
        return rows

    def interrupt(self, command, side, number, kill):
        """False if it has fewer commands."""
        started = []
        death = [p.call(lambda: started[0].kill())] * kill
        fault = side(number, *death, p.cut)
        with self.home.start(*command, env=NO_SYNCS, stdin=subprocess.DEVNULL,
                             stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as program:
            started.append(program)
            errors = program.communicate()[1]
        self.server.faults.clear()
        if fault.fired and not kill and not self.server.sent("LOGOUT"):
            assert 64 <= program.returncode <= 78 and b"connection was closed" in errors, errors
        return fault.fired

    def interruptions(self, command):
        """Yields after each that leaves a mailbox and a ledger unlike any before, with the mail."""
        seen, is_dirty, text = set(), True, ""
        for number in itertools.count(1, STRIDE):
            for side, kill in itertools.product((self.server.before, self.server.after), (0, 1)):
                # After a command that changes nothing, both ends are as they were before it.
                if side == self.server.after and not re.match(CHANGES, text):
                    continue
                self.restore(is_dirty)
                if not self.interrupt(command, side, number, kill):
                    assert number > 15 and len(seen) > 5 / STRIDE
                    return
                text = self.server.commands[number - 1].text
                is_dirty = bool(self.server.sent(CHANGES))
                mail = self.look() if is_dirty else self.mail
                if (outcome := (frozenset(mail.items()), self.records())) not in seen:
                    print(side.__name__, text, "kill" * kill)
                    seen.add(outcome)
                    is_dirty = True
                    yield mail

    def run(self, *command):
        return self.home.run(*command, env=NO_SYNCS)

    def undo_all(self):
        for _ in range(4):
            if self.home.run("sweep", "--undo", env=NO_SYNCS, status=None).returncode:
                break


def check_nothing_is_lost(mail):
    kept = [(data, folder, flags) for data, folder, flags in mail if DELETED not in flags]
    assert {data for data, _, _ in kept} == {FIRST, EDIT, REPEAT}
    assert any(data == EDIT and folder != FOLDED and SEEN not in flags
               for data, folder, flags in kept)
    assert mail[DOOMED, "INBOX", frozenset([DELETED])] == 1


def fill(server):
    server.append(FIRST, flags=FLAGGED)
    server.fill([EDIT, REPEAT])
    server.append(DOOMED, flags=DELETED)


@pytest.mark.parametrize("kind", ["dovecot", "no-move"])
def test_a_sweep_that_is_interrupted_is_finished_by_the_next(home, kind):
    with hosting(home, kind, RULE) as server:
        fill(server)
        scene = Scene(home, server)
        scene.run(*SWEEP)
        assert where(server, FIRST, EDIT, REPEAT) == [
            (FOLDED, FLAGGED, SEEN), ("All", FLAGGED), (FOLDED, SEEN)]
        swept = scene.look()
        for mail in scene.interruptions(SWEEP):
            check_nothing_is_lost(mail)
            scene.run(*SWEEP)
            assert scene.look() == swept
            scene.undo_all()
            assert scene.look() == scene.mail


@pytest.mark.parametrize("kind", ["dovecot", "no-move"])
def test_so_is_an_undo(home, kind):
    with hosting(home, kind, RULE) as server:
        fill(server)
        before = state(server)
        home.run(*SWEEP)
        scene = Scene(home, server)
        for mail in scene.interruptions(UNDO):
            check_nothing_is_lost(mail)
            scene.undo_all()
            assert scene.look() == before
            scene.run(*SWEEP)
            assert scene.look() == scene.mail


@pytest.mark.parametrize("kind", ["dovecot", "no-move"])
def test_the_reader_acts_before_any_command(home, kind):
    """On one mail of each of five comments: the first wording, or the edit that covers it."""
    firsts, edits = ([comment(text, at, id=id) for id in range(1, 6)]
                     for at, text in enumerate(("one", "two")))
    moved, flagged, deleted, uncovered, covered_afar = firsts

    def act():
        with server.client() as imap:
            for folder in ("INBOX", FOLDED):
                for uid, (_, mail) in contents(imap, folder, readonly=False).items():
                    for command in deeds.pop(mail, []):
                        ok(imap.uid(command[0], str(uid), *command[1:]))

    with hosting(home, kind) as server:
        server.create("Keep", FOLDED)
        server.fill([*firsts, *edits])
        server.append(DOOMED, flags=DELETED)
        scene = Scene(home, server)
        for number in itertools.count(4, STRIDE):
            move, delete = [("MOVE", "Keep")], [("STORE", "+FLAGS", DELETED), ("EXPUNGE",)]
            deeds = {moved: move, flagged: [("STORE", "+FLAGS", FLAGGED)], deleted: delete,
                     edits[3]: delete, edits[4]: move}
            scene.restore()
            fault = server.before(number, p.call(act))
            scene.run("sweep", "INBOX")
            if not fault.fired:
                break
            so_far = [command.name for command in server.commands[:number - 1]]
            places = {mail: [] for mail in (*firsts, *edits, DOOMED)}
            scene.run("sweep", "INBOX")
            for mail, folder, flags in sorted(scene.look().elements()):
                places[mail].append((folder, *sorted(flags)))
            print("before", server.commands[number - 1].text)
            assert places[DOOMED] == [("INBOX", DELETED)] and places[edits[3]] == []
            assert [places[edit][0][0] for edit in edits[:3]] == ["INBOX"] * 3
            was_read = so_far.count("UID FETCH") >= 2
            assert places[covered_afar] == [(FOLDED, SEEN) if was_read else ("INBOX",)]
            assert places[edits[4]] == [("Keep",)]
            # Until the original is expunged, the reader can act on it and miss our copy.
            if "UID COPY" in so_far and "UID EXPUNGE" not in so_far:
                continue
            assert [place[0] for place in places[moved]] == ["Keep"] and places[deleted] == []
            assert places[flagged] == [(FOLDED, FLAGGED, SEEN)]
            # The changes begin with a look at the claim, and then a SELECT.
            has_begun = server.sent("SELECT") and server.sent("SELECT")[0].number <= number + 1
            assert has_begun or places[uncovered] == [("INBOX",)]
