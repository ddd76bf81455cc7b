"""`sweep` on real servers, and on stand-ins for the hosted services."""
import re

import pytest

from support import forges, imap_proxy as p
from support.gateways import REWRITES
from support.imap_kinds import ANSWERED, DELETED, FLAGGED, SEEN, hosting, spelt, state, where
from support.imap_servers import GERMAN
from support.mails import comment, opened, ordinary, removal

FIRST, EDIT, REPEAT, GONE, LETTER = MAILS = (
    comment("one"), comment("two", 1), comment("two", 2), removal("two", 3), ordinary())
FOLDED = "GitBox/Folded"
EVERY_KIND = ["dovecot", "no-move", "no-uidplus", "prefix", "yahoo", "microsoft", "gmail", "cyrus",
              "old-cyrus"]


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_a_sweep_does_what_its_dry_run_said_and_can_be_undone(home, kind):
    with hosting(home, kind, settings='inboxes = "Früher/*";') as server:
        old, folded = spelt(server, "Früher/R&D"), spelt(server, FOLDED)
        server.fill([GONE, REPEAT, LETTER, EDIT])
        server.append(FIRST, old, f"{FLAGGED} {ANSWERED} {SEEN}")
        before, folders = state(server), server.folders()
        plan = home.sweep("--dry-run")["summary"]
        assert (state(server), server.folders(), home.ledger.exists()) == (before, folders, False)

        summary = home.sweep()
        assert {**plan, "run": 1, "dry_run": 0} == {**summary, "dry_run": 0}
        assert (summary["read"], summary["notices"], summary["filed"]) == (5, 4, {FOLDED: 3})
        assert where(server, *MAILS) == [
            (folded, ANSWERED, FLAGGED, SEEN), ("INBOX", ANSWERED, FLAGGED), (folded, SEEN),
            (folded, SEEN), ("INBOX",)]
        assert folded in server.subscribed()
        assert home.sweep()["moves"] == 0
        home.sweep("--undo", "--dry-run")
        assert where(server, REPEAT) == [(folded, SEEN)]
        home.sweep("--undo")
        assert state(server) == before
        assert home.sweep()["folded"] == 3
        assert home.sweep("--rebuild")["moves"] == 0


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_refiling_retiring_and_unfolding(home, kind):
    rule = 'folder = "Entwürfe & Co/{repo}"; tags = "kite";'
    read, unread = opened(number=8), comment("x", id=8, number=8)
    with hosting(home, kind, rule, settings="keywords = true;") as server:
        filed, folded = spelt(server, "Entwürfe & Co/kite"), spelt(server, FOLDED)
        tag = () if kind == "microsoft" else ("kite",)
        server.fill([FIRST, LETTER, unread])
        server.append(read, flags=SEEN)
        home.sweep("--refile")
        assert where(server, FIRST, LETTER) == [(filed, *tag), ("INBOX",)]
        assert filed in server.subscribed()

        server.flag(FIRST, f"{FLAGGED} {SEEN}", filed)
        server.append(EDIT)
        assert home.sweep("--new", "--refile")["read"] == 1
        assert where(server, FIRST, EDIT) == [(folded, FLAGGED, SEEN, *tag), (filed, FLAGGED, *tag)]
        assert home.sweep("--new")["read"] == 0

        home.run("mute", "kite#8")
        home.sweep()
        assert where(server, read, unread) == [(folded, SEEN, *tag)] * 2
        home.run("unmute", "kite#8")
        home.sweep()
        assert where(server, read, unread) == [(filed, SEEN, *tag), (filed, *tag)]


@pytest.mark.parametrize("kind", ["dovecot", "yahoo"])
def test_each_of_many_moved_at_once_gets_its_own_labels(home, kind):
    """They agree in size and arrival, and some have no Message-ID."""
    mails = [comment("x", n, id=100 + n, actor=f"user{n % 3}",
                     message_id="" if n % 4 == 0 else f"n{n:02}@example.org") for n in range(12)]
    with hosting(home, kind, 'folder = "All";', 'when = { actor = "user1"; }; flag = true;'
                 ) as server:
        server.fill(mails)
        before = state(server)
        home.sweep("--refile")
        assert where(server, *mails) == [("All",), ("All", FLAGGED), ("All",)] * 4
        home.sweep("--undo")
        assert state(server) == before


@pytest.mark.parametrize("backwards", [False, True])
def test_a_large_move_is_checked_message_by_message(home, backwards):
    def move_backwards():
        with server.client() as imap:
            imap.select()
            for uid in range(len(mails), 0, -1):
                imap.uid("MOVE", str(uid), "All")

    mails = [comment("x", n, id=100 + n, actor="bob" if n == 7 else "amy") for n in range(40)]
    with hosting(home, "dovecot", 'folder = "All";', 'when = { actor = "bob"; }; flag = true;'
                 ) as server:
        server.fill(mails)
        before = state(server)
        if backwards:
            server.before("UID MOVE", p.call(move_backwards))
        home.sweep("--refile")
        assert where(server, *mails) == [("All",)] * 7 + [("All", FLAGGED)] + [("All",)] * 32
        assert len(server.sent("UID FETCH 1:40 .*HEADER")) == 2
        home.sweep("--undo")
        assert state(server) == before


def test_with_no_safe_way_to_move_it_only_flags_and_says_so(home):
    with hosting(home, "neither", 'folder = "All";') as server:
        server.fill(MAILS)
        before = state(server)
        assert "only labelled" in home.run("sweep", "--refile").err
        assert where(server, *MAILS) == [("INBOX", SEEN), ("INBOX",), ("INBOX", SEEN),
                                         ("INBOX", SEEN), ("INBOX",)]
        assert home.sweep("--refile")["moves"] == 0
        home.sweep("--undo")
        assert state(server) == before
        assert not server.sent("UID (COPY|MOVE|EXPUNGE)|CREATE (?!.*claim)")


def test_tags_become_keywords_only_on_request_and_the_readers_are_inherited(home):
    with hosting(home, "dovecot", 'tags = "kite";') as server:
        server.append(FIRST, flags="todo")
        server.append(EDIT)
        home.sweep()
        assert where(server, FIRST, EDIT) == [(FOLDED, SEEN, "todo"), ("INBOX", "todo")]


def test_ordinary_mail_is_not_downloaded_and_a_notice_only_once(home):
    with hosting(home) as server:
        server.fill([LETTER, opened(), LETTER, comment("x")])
        home.sweep()
        assert [command.text.split()[2] for command in server.sent(r"UID FETCH .*\[\]")] == ["2,4"]
        server.reset()
        home.sweep("--new")
        assert not server.sent("UID|SELECT|EXAMINE")


def test_large_notices_are_downloaded_once_and_need_no_temporary_file(home):
    mails = [comment(f"{word}\n" * 60_000, at) for at, word in enumerate(["one", "two", "six"])]
    with hosting(home) as server:
        server.fill(mails)
        result = home.run("sweep", env={"TMPDIR": str(home.path / "absent")})
        assert where(server, *mails) == [(FOLDED, SEEN), (FOLDED, SEEN), ("INBOX",)]
        assert (len(server.sent(r"UID FETCH .*\[\]")), result.err) == (1, "")


def test_a_notice_is_found_after_a_list_has_replaced_its_from(home):
    with hosting(home) as server:
        server.fill([REWRITES[name](comment("x", at)) for at, name in
                     enumerate(["mailman", "mailman cc", "google groups", "ezmlm", "all"])]
                    + [REWRITES["mailman"](LETTER)])
        assert home.sweep()["folded"] == 4
        assert server.sent(r"UID FETCH .*\[\]")[0].text.split()[2] == "1:5"


def test_special_folders_are_known_by_role_and_swept_only_if_named(home):
    with hosting(home, "prefix") as server:
        for role in ("\\Trash", "\\Junk", "\\Sent", "\\Drafts"):
            server.fill([FIRST, EDIT], "INBOX." + GERMAN[role])
        assert home.sweep()["read"] == 0
        assert home.sweep("Gelöschte Elemente")["folded"] == 0
        assert "did you mean Entwürfe" in home.run("sweep", "Entwurfe", status=66).err


def test_the_trash_setting_serves_where_the_server_gives_no_role(home):
    with hosting(home, "prefix") as server:
        server.fill([FIRST])
        server.fill([EDIT], "INBOX.Wyrzucić")
        home.configure(home.config.read_text() + 'trash = "Wyrzucić";')
        assert home.sweep()["read"] == 1
        assert home.sweep("INBOX", "Wyrzucić")["folded"] == 0


def test_a_folder_is_named_as_in_the_configuration(home):
    with hosting(home, "prefix") as server:
        server.fill([FIRST, EDIT], "INBOX.Listen.Büro")
        server.fill([REPEAT])
        assert (home.sweep("Listen/Büro")["read"], where(server, REPEAT)) == (2, [("INBOX",)])


@pytest.mark.parametrize("kind, fate", [
    ("prefix", "trashed"), ("prefix", "marked"), ("prefix", "deleted"), ("gmail", "archived")])
def test_nothing_is_folded_for_a_copy_that_is_out_of_sight(home, kind, fate):
    with hosting(home, kind) as server:
        server.fill([EDIT])
        home.sweep()
        if fate == "trashed":
            server.move(EDIT, "INBOX." + GERMAN["\\Trash"])
        elif fate == "marked":
            server.flag(EDIT, DELETED)
        else:
            server.delete(EDIT, "INBOX")
        server.fill([FIRST, REPEAT])
        home.sweep()
        assert where(server, FIRST, REPEAT) == [("INBOX",)] * 2
        assert not server.sent("(SELECT|EXAMINE) .*(Alle|Markiert|Wichtig)")


def test_a_cover_is_found_where_the_reader_has_put_it(home):
    with hosting(home) as server:
        server.fill([EDIT])
        home.sweep()
        server.move(EDIT, "Keep")
        server.append(REPEAT)
        home.sweep("--new", "INBOX")
        assert where(server, EDIT, REPEAT) == [("Keep",), (FOLDED, SEEN)]


@pytest.mark.parametrize("kind", ["dovecot", "no-move"])
def test_one_message_three_times(home, kind):
    with hosting(home, kind) as server:
        server.fill([FIRST] * 3)
        before = state(server)
        home.sweep()
        assert (server.status(), server.status(FOLDED), home.sweep()["moves"]) == (1, 2, 0)
        home.sweep("--undo")
        assert state(server) == before


@pytest.mark.parametrize("label", ["Lists", FOLDED])
def test_on_gmail_a_message_is_not_marked_read_through_its_other_label(home, label):
    with hosting(home, "gmail", 'folder = "Lists";') as gmail:
        gmail.fill([EDIT])
        gmail.copy(EDIT, label, "INBOX")
        for _ in range(2):
            home.sweep("--refile")
            assert all(SEEN not in flags for _, flags, _ in gmail.messages())
            assert "Lists" in gmail.labels(EDIT)


def test_on_gmail_an_undo_leaves_the_labels_that_were_there(home):
    with hosting(home, "gmail", 'folder = "Lists";') as gmail:
        gmail.fill([EDIT, opened()])
        gmail.copy(EDIT, "Lists", "INBOX")
        before = state(gmail)
        assert home.sweep("--refile", "INBOX")["moves"] == 2 and gmail.labels(EDIT) == {"Lists"}
        home.sweep("--undo")
        assert state(gmail) == before


def test_a_message_that_the_server_withholds_is_left_for_the_next_sweep(home):
    with hosting(home) as server:
        server.fill([FIRST, EDIT, REPEAT])
        server.empty_fetch(2, times=None, when=r"UID FETCH .*\[\]")
        server.empty_fetch(3)
        result = home.run("sweep", "--new", status=None)
        assert result.returncode and "withholds 1" in result.err
        assert where(server, FIRST, EDIT, REPEAT) == [(FOLDED, SEEN), ("INBOX",), ("INBOX",)]
        server.reset()
        home.sweep("--new")
        assert sorted(where(server, EDIT, REPEAT)) == [(FOLDED, SEEN), ("INBOX",)]


def test_bodies_that_are_rewritten_between_sweeps(home):
    with hosting(home, "dovecot", 'folder = "All";') as server:
        server.fill([FIRST, EDIT, opened("Grüße")])
        before = state(server)
        home.sweep("--refile")
        server.rewrite_bodies = True
        assert home.sweep("--refile")["moves"] == 0
        server.append(REPEAT)
        assert home.sweep("--new")["folded"] == 1
        for _ in range(2):
            assert home.sweep("--undo")["skipped"] == 0
        server.delete(REPEAT)
        assert state(server) == before


def test_an_expired_token_is_asked_for_again(home):
    with hosting(home) as server:
        home.rules(settings=server.settings("starttls", "xoauth2"))
        server.fill([FIRST, EDIT])
        server.before("UID MOVE", p.expire_token)
        result = home.run("sweep", status=None)
        assert result.returncode and re.search("AccessTokenExpired", result.err)
        assert home.sweep()["folded"] == 1 and server.saw(server.token)


@pytest.mark.parametrize("kind", ["dovecot", "no-move"])
def test_new_uids_between_sweeps_and_before_an_undo(home, kind):
    last = comment("three", 9)
    with hosting(home, kind, 'folder = "All";') as server:
        def renumber():
            for folder in server.folders():
                server.reset_uidvalidity(folder)

        server.fill([*MAILS, opened(), last])
        before = state(server)
        server.delete(last)
        home.sweep("--refile")
        renumber()
        server.append(last)
        assert home.sweep("--new", "--refile", "INBOX")["moves"] == 2
        assert where(server, EDIT, last) == [(FOLDED, SEEN), ("All",)]
        renumber()
        assert home.sweep("--refile")["moves"] == 0
        for _ in range(2):
            renumber()
            assert home.sweep("--undo")["skipped"] == 0
        assert state(server) == before


@pytest.mark.parametrize("kind", ["dovecot", "gmail"])
def test_check_counts_matches_on_the_server(home, kind):
    with hosting(home, kind, 'when = { text = "two"; }; folder = "Two"; seen = true;') as server:
        server.fill([comment("one"), comment("two", 1), comment("two", 2), comment("x", id=5)])
        before = state(server), server.folders(), home.snapshot(home.path / ".config")
        (rule,) = home.json("check", "--matches")["matches"]["rules"]
        assert (rule["matched"], rule["tried"]) == (1, 3)
        assert (state(server), server.folders(), home.snapshot(home.path / ".config")) == before
        assert not home.ledger.parent.exists()


@pytest.mark.parametrize("kind", ["dovecot", "cyrus"])
def test_mail_that_only_its_fields_mark_is_swept(home, kind):
    with hosting(home, kind) as server:
        home.configure(home.config.read_text() + forges.SETTINGS)
        server.fill([forges.gerrit_opened(), forges.gerrit_pushed(2, 1), forges.gitea_comment("x"),
                     forges.gitlab_comment("x"), forges.gitlab_comment("x", sign="#"), LETTER])
        summary = home.sweep()
        assert (summary["notices"], summary["filed"]) == (5, {FOLDED: 1})


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_restoring_leaves_the_account_as_it_was_found(home, kind):
    with hosting(home, kind, 'folder = "Filed"; flag = true; tags = "kite";',
                 settings="keywords = true;") as server:
        server.fill([REPEAT, LETTER, EDIT, opened()])
        server.append(FIRST, "INBOX", f"{ANSWERED} {SEEN}")
        before = state(server)
        home.sweep("--refile")
        assert where(server, EDIT)[0][0] == spelt(server, "Filed")
        home.sweep("--restore")
        assert state(server) == before
