"""status, digest, `refile` and `mute_folder` on a server."""
import email

import pytest

from support.imap_kinds import SEEN, hosting, spelt, state, where
from support.mails import comment, ended, opened, review
from support.watching import Watch

OPENING, ASKED, LATER = opened(), review("@me?", 1), comment("Ping.", 2)


@pytest.mark.parametrize("kind", ["dovecot", "no-move", "prefix", "gmail", "cyrus"])
def test_status_counts_and_the_digest_is_uploaded_once(home, kind):
    with hosting(home, kind, 'folder = "Work";', digests=1) as server:
        server.fill([OPENING, ASKED, LATER])
        home.sweep("--refile")
        server.create(spelt(server, "Later"))
        server.flag(OPENING, SEEN, spelt(server, "Work"))
        server.move(LATER, spelt(server, "Later"), spelt(server, "Work"))
        before = state(server)
        (turn,) = home.json("status")["your_turn"]
        assert (turn["reason"], turn["unread"]) == ("mention", 2)
        assert "src/main.c\n    @me?" in home.text("show", input=ASKED)
        assert state(server) == before

        home.run("digest")
        home.run("digest")
        assert server.status() == 1
        assert home.sweep("--refile")["moves"] == 0
        (digest,) = {data for _, _, data in server.messages() if b"Review digest" in data}
        text = email.message_from_bytes(digest).get_payload(0).get_payload(decode=True)
        assert b"2 unread" in text


def test_without_the_server_status_shows_the_rest(home):
    with hosting(home, "dovecot") as server:
        server.fill([ASKED])
        home.sweep()
    result = home.run("status", "--all")
    assert b"mention from bob" in result.stdout and "is not counted" in result.err
    assert "@me?" in home.text("show", "kite#7")
    home.run("digest", status=75)
    home.run("done", "kite#7")


def test_watch_refiles_and_minds_the_mute_folder(home):
    rule = 'when = { state = "merged"; }; folder = "Done";'
    other, muted = opened(number=8), comment("x", 1, number=8)
    with hosting(home, "dovecot", rule, settings='refile = true; mute_folder = "Mute";') as server:
        server.fill([OPENING, LATER, other])
        server.create("Mute")
        home.sweep("--refile")
        with Watch(home) as watch:
            server.append(ended(at=3))
            watch.says("Refile to Done", 3)
            server.move(other, "Mute", "INBOX")
            server.append(muted)
            watch.says("Fold to")
        assert where(server, OPENING, LATER, other, muted) == [
            ("Done",), ("Done",), ("Mute",), (spelt(server, "GitBox/Folded"), SEEN)]
        assert "apache/kite#8" in home.text("mute", "--list")
