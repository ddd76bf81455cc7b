"""A random history of one mailbox, and a model of what may happen in it."""
import re
import shutil
from dataclasses import dataclass

from support.faults import NO_SYNCS
from support.home import added_headers
from support.mails import comment, mbox
from support.routes import LIST, STRANGER, gmail

FOLDED, TRASH, KEEP, LISTS = "GitBox.Folded", "Trash", "Keep", "Lists"


@dataclass(frozen=True)
class Said:
    """What one mail says."""
    thread: int
    id: int
    at: int
    text: str
    mail: bytes

    @property
    def actor(self):
        return "ci[bot]" if self.id % 2 else "alice"


class Maildir:
    """The mailbox as a history sees it. A message is known by the number in its X-Test header."""
    settings = ""

    def __init__(self, home):
        self.home = home
        home.folder("")

    def files(self):
        return {int(re.search(rb"X-Test: (-?\d+)", s.data)[1]): s for s in self.home.stored()}

    def look(self):
        found = {n: (s.dir[1:] or "INBOX", set(s.flags)) for n, s in self.files().items()}
        assert len(found) == len(self.home.paths()), "a message is there twice"
        return found

    def add(self, mail, folder="INBOX", flags=""):
        self.home.place(mail, dir="" if folder == "INBOX" else f".{folder}", flags=flags or None)

    def move(self, n, folder):
        self.files()[n].move(self.home, f".{folder}")

    def set_flags(self, n, flags):
        self.files()[n].rename("".join(sorted(flags)))

    def delete(self, n):
        self.files()[n].path.unlink()


RULES = {
    "fold": 'when = { text = "noise"; }; fold = true;',
    "keep": 'when = { bot = true; }; keep = "latest";',
    "flag": 'when = { number = 1; }; flag = true;',
    "file": 'when = { bot = false; }; folder = "People";',
}


class History:
    BY_OTHERS = ["append"] * 3 + ["sweep", "sweep_new", "sweep_refile"]
    ARRIVALS = BY_OTHERS + ["deliver"] * 3 + ["filter", "filter", "import_some"]
    READER = ["move", "flag", "unflag", "delete"]
    OUTSIDERS = ["forge", "forge", "append_to_own_folder", "deliver_without_ledger", "status"]
    CHANGES_OF_MIND = ["change_rules", "change_rules", "mute", "undo", "back_up"]

    def __init__(self, box, rng):
        self.box, self.home, self.rng = box, box.home, rng
        self.coming = self.make_up_mail()
        self.said = {}        # by message
        self.rules, self.muted = set(), set()
        self.known = set()    # the messages that the ledger must know of
        self.put_away = {}    # where the reader has moved such a message
        self.program_flagged, self.unflagged = set(), set()
        self.spoiled = set()  # the comments of which the reader has hidden a copy
        self.forged = set()
        self.knows_route = self.restored = False
        self.configure()

    def make_up_mail(self):
        rng, all_said = self.rng, []
        for id in range(1, 9):
            thread, text = rng.randint(1, 2), None
            for at in range(id * 100, id * 100 + rng.randint(1, 5)):
                if not text or rng.random() < 0.6:
                    text = f"<{id}.{at}>" + " noise" * (rng.random() < 0.3)
                mail = comment(text, at, id, Said(0, id, 0, "", b"").actor,
                               rng.choice(["kite", "old"]), thread)
                all_said += [Said(thread, id, at, text, mail)] * rng.choice([1, 1, 1, 1, 2])
        return sorted(all_said, key=lambda said: said.at % 100 + rng.uniform(0, 3))

    def configure(self):
        self.home.rules(*(RULES[name] for name in sorted(self.rules)), settings=self.box.settings
                        + 'aliases = ({ from = "old"; to = "kite"; });')

    def play(self, count, events):
        for _ in range(count):
            event = self.rng.choice(events)
            print(event, end=" ")
            getattr(self, event)()
            print()

    # Arrivals

    def next_mails(self, count=1):
        taken, self.coming = self.coming[:count], self.coming[count:]
        numbers = range(len(self.said), len(self.said) + len(taken))
        self.said.update(zip(numbers, taken))
        print([(n, said.thread, said.id, said.at, said.text) for n, said in zip(numbers, taken)],
              end=" ")
        return {n: b"X-Test: %d\n" % n + gmail(LIST).encode() + said.mail
                for n, said in zip(numbers, taken)}

    def append(self):
        for mail in self.next_mails(self.rng.randint(1, 2)).values():
            self.box.add(mail)

    def deliver(self):
        for n, mail in self.next_mails().items():
            stored = self.run("deliver", input=mail)
            assert n in stored or (self.restored and self.said[n] in map(self.said.get, stored))
            self.known |= {n} & set(stored)
            self.knows_route |= list(self.said.values()).count(self.said[n]) == 1

    def filter(self):
        """The host stores it as told. That rests on the ledger's word, which may be out of date."""
        for n, mail in self.next_mails().items():
            output = self.home.run("filter", input=mail, env=NO_SYNCS).stdout
            headers = added_headers(output)
            flags = "".join(c for c in "FS" if f"\\{c}" in headers.get("Flags", ""))
            self.box.add(output, headers.get("Folder", "INBOX"), flags)
            self.program_flagged |= {n} if "F" in flags else set()

    def import_some(self):
        mails = self.next_mails(self.rng.randint(1, 4))
        if mails:
            stored = self.run("import", input=mbox(mails.values()))
            assert {self.said[n] for n in mails} <= {self.said[n] for n in stored}
            self.known |= set(mails) & set(stored)

    def append_to_own_folder(self):
        for mail in self.next_mails(self.rng.randint(1, 2)).values():
            self.box.add(mail, LISTS)

    def deliver_without_ledger(self):
        for mail in self.next_mails().values():
            self.home.run("deliver", "--ledger", "/dev/null/ledger", input=mail, env=NO_SYNCS)

    def forge(self):
        """A stranger's edit. It is believed until a delivery has shown the list's route."""
        if self.knows_route:
            real, n = self.rng.choice(list(self.said.values())), -1 - len(self.forged)
            mail = b"X-Test: %d\n" % n + gmail(STRANGER).encode() + comment(
                "false", 9000 - n, real.id, real.actor, "kite", real.thread)
            self.forged.add(n)
            way = self.rng.choice(["deliver", "import", "append"])
            self.box.add(mail) if way == "append" else self.run(way, input=mail)

    def status(self):
        before = self.box.look()
        self.run("status")
        assert self.box.look() == before

    def sweep(self, *options):
        self.known |= {n for n, (folder, flags) in self.run("sweep", *options).items()
                       if folder != TRASH and "T" not in flags}

    def sweep_new(self):
        self.sweep("--new")

    def sweep_refile(self):
        self.sweep("--refile")

    # The reader

    def pick(self, wanted=lambda n, folder, flags: True):
        choices = [(n, *where) for n, where in sorted(self.box.look().items())
                   if n not in self.forged and wanted(n, *where)]
        choice = self.rng.choice(choices) if choices else None
        print(choice, end=" ")
        return [choice] if choice else []

    def move(self):
        for n, folder, _ in self.pick(lambda n, folder, _: folder not in (KEEP, TRASH)):
            target = self.rng.choice([KEEP, KEEP, TRASH] + [FOLDED] * (folder != FOLDED))
            print(target, end=" ")
            self.box.move(n, target)
            self.put_away.pop(n, None)
            if target != KEEP:
                self.spoiled.add(self.said[n].id)
            elif n in self.known:
                self.put_away[n] = target

    def flag(self):
        for n, _, flags in self.pick(lambda n, _, flags: n not in self.unflagged):
            self.box.set_flags(n, flags | {"F"})

    def unflag(self):
        for n, _, flags in self.pick(lambda n, _, has: "F" in has and n in self.program_flagged):
            self.box.set_flags(n, flags - {"F"})
            self.unflagged.add(n)

    def delete(self):
        for n, _, flags in self.pick():
            self.spoiled.add(self.said[n].id)
            self.box.delete(n) if self.rng.random() < 0.5 else self.box.set_flags(n, flags | {"T"})

    # Changes of mind

    def change_rules(self):
        self.rules ^= {self.rng.choice(sorted(RULES))}
        print(self.rules, end=" ")
        self.configure()

    def mute(self):
        self.muted ^= {2}
        print(self.muted, end=" ")
        self.home.run("mute" if self.muted else "unmute", "kite#2", env=NO_SYNCS)

    def undo(self):
        before = self.box.look()
        assert self.home.run("sweep", "--undo", env=NO_SYNCS, status=None).returncode in (0, 66)
        after = self.box.look()
        assert set(after) == set(before)
        self.unflagged.clear()  # a flag that has been taken back can be given again
        self.program_flagged.clear()

    def back_up(self):
        if self.home.ledger.exists():
            shutil.rmtree(self.home.path / "backup", ignore_errors=True)
            shutil.copytree(self.home.ledger.parent, self.home.path / "backup")

    def restore(self):
        if (self.home.path / "backup").exists():
            shutil.rmtree(self.home.ledger.parent)
            shutil.copytree(self.home.path / "backup", self.home.ledger.parent)
            self.restored = True
            self.known, self.put_away = set(), {}
            self.program_flagged, self.unflagged = set(), set()

    # The model

    def is_wished_away(self, said):
        return said.thread in self.muted or ("fold" in self.rules and "noise" in said.text)

    def may_be_hidden(self, n, now):
        own = self.said[n]
        for other, (folder, flags) in now.items():
            said = self.said[other]
            if other == n or folder == TRASH or "T" in flags:
                continue
            says_more = said.id == own.id and (said.text == own.text
                                               or self.latest_at(said) > own.at)
            outdates = ("keep" in self.rules and said.thread == own.thread
                        and own.actor == said.actor == "ci[bot]" and said.id > own.id)
            if (folder != FOLDED and (says_more or outdates)) or (
                    says_more and self.is_wished_away(said)):
                return True
        return self.is_wished_away(own)

    def may_leave_own_folder(self, n, before, now):
        """Only for the folded one, and behind another mail there. It gets no flag of ours."""
        others = [self.said[other] for other, (folder, _) in now.items()
                  if folder == LISTS and other != n
                  and self.said[other].actor == self.said[n].actor]
        if now[n][0] != LISTS:
            return now[n][0] == FOLDED and others
        return now[n] == before[n] or any("F" in flags for _, flags in before.values())

    def latest_at(self, said):
        return max(other.at for other in self.said.values() if other.text == said.text)

    def has_twin(self, n):
        return list(self.said.values()).count(self.said[n]) > 1

    def run(self, *arguments, input=b""):
        before = self.box.look()
        result = self.home.run(*arguments, input=input, env=NO_SYNCS)
        now = self.box.look()
        print({n: where for n, where in now.items() if before.get(n) != where}, end=" ")
        assert set(before) <= set(now) and (result.err == "" or arguments == ("status",))
        assert all(now.pop(n) == ("INBOX", set()) for n in self.forged & set(now))
        for n, (folder, flags) in now.items():
            was_folder, were_flags = before.get(n, (None, set()))
            assert folder != FOLDED or was_folder == FOLDED or self.may_be_hidden(n, now), n
            assert was_folder != LISTS or self.may_leave_own_folder(n, before, now), n
            assert "T" not in were_flags or now[n] == before[n], n
            assert self.has_twin(n) or folder == self.put_away.get(n, folder), n
            assert self.has_twin(n) or "F" not in flags or n not in self.unflagged, n
            self.program_flagged |= {n} if "F" in flags - were_flags else set()
        return now

    def check_the_end(self, exactly_one=False):
        """Without any wish, a sweep shows each comment's latest text, and another does nothing."""
        self.rules, self.muted = set(), {2}
        self.configure()
        self.mute()
        now = self.run("sweep")
        assert all(now[n] == where or self.has_twin(n) for n, where in self.run("sweep").items())
        for id in {said.id for said in self.said.values()} - self.spoiled:
            latest = max((said for said in self.said.values() if said.id == id), key=lambda s: s.at)
            shown = [n for n, (folder, _) in now.items()
                     if folder != FOLDED and self.said[n].id == id]
            assert self.restored or latest.text in {self.said[n].text for n in shown}, id
            # A twin in another folder may be the reader's own copying.
            assert not exactly_one or sum(not self.has_twin(n) for n in shown) <= 1, id
