"""Servers that depart from the specification, or use its rarer forms."""
import re

import pytest

from support import imap_proxy as p
from support.imap_kinds import SEEN, hosting, state, where
from support.imap_servers import DovecotServer
from support.imap_session import numbers
from support.mails import comment, ordinary

FIRST, EDIT, REPEAT = comment("one"), comment("two", 1), comment("two", 2)
FOLDED = "GitBox/Folded"


@pytest.fixture
def server(home):
    with hosting(home) as server:
        yield server


def replacing(pattern, replacement, command=""):
    return lambda text, response: (re.sub(pattern, replacement, response, 1, re.S)
                                   if re.match(command, text) else response)


def esearch(text, response):
    if not response.startswith(b"* SEARCH"):
        return response
    uids = b",".join(b"%s:%s" % (uid, uid) for uid in response.split()[2:])
    return b'* ESEARCH (TAG "x") UID%s\r\n' % (uids and b" ALL " + uids)


FETCH = rb"^(\* \d+ FETCH \()(UID \d+ )(.*?) (BODY\[.*)\)\r\n$"
ODD = {
    "bare COPYUID": replacing(rb"^\* OK (\[COPYUID.*?\]).*", rb"\1\r\n"),
    "no EXISTS": replacing(rb"^\* \d+ EXISTS.*", b"", "SELECT|EXAMINE"),
    "no UIDNEXT": replacing(rb"^\* OK \[UIDNEXT.*| UIDNEXT \d+", b""),
    "long UIDVALIDITY": replacing(rb"(UIDVALIDITY \d+)", rb"\g<1>123456"),
    "ESEARCH": esearch,
    "empty searches": replacing(rb"^\* SEARCH.*", rb"* SEARCH\r\n"),
    "facts first": replacing(FETCH, rb"\1\2\3)\r\n\1\2\4)\r\n"),
    "text first": replacing(FETCH, rb"\1\4)\r\n\1\2\3)\r\n"),
    "unknown items": replacing(rb"FETCH \(", rb'FETCH (X-A (1 ("b)" NIL)) MODSEQ (7) X-C "\\"" '),
    "odd flags": replacing(rb"(FETCH \(.*?FLAGS \()", rb"\1\\* a]b "),
    "odd date": replacing(rb'INTERNALDATE ".*?"', b'INTERNALDATE "yesterday"'),
    "no size": replacing(rb" RFC822.SIZE \d+", b""),
    "odd list": replacing(rb'^\* LIST \((.*?)\) "/" INBOX', rb'* LIST (odd \1) "/" inbox'),
}


@pytest.mark.parametrize("name", ODD)
def test_an_odd_answer_is_understood(home, server, name):
    server.fill([FIRST, EDIT])
    before, server.rewrite = state(server), ODD[name]
    assert home.run("sweep").err == ""
    assert where(server, FIRST, EDIT) == [(FOLDED, SEEN), ("INBOX",)]
    home.sweep("--undo")
    assert state(server) == before


def test_a_name_that_should_have_been_quoted(home, server):
    server.fill([FIRST, EDIT], "To do")
    server.rewrite = replacing(rb'"To do"', b"To do")
    assert home.sweep()["folded"] == 1


@pytest.mark.parametrize("name", [b"Gone", b"a\tb\t"])
def test_a_folder_that_is_listed_but_is_not_there(home, server, name):
    server.fill([FIRST, EDIT])
    server.before("LIST", p.say(b'* LIST () "/" %s\r\n' % name), times=None)
    assert home.run("sweep").err.count("but cannot open it") == 1
    assert server.status(FOLDED) == 1


def test_a_folder_is_not_taken_for_empty_in_silence(home, server):
    server.fill([FIRST, EDIT])
    server.rewrite = replacing(rb"^\* (SEARCH|\d+ FETCH).*", b"")
    assert "counts mail in INBOX" in home.run("sweep", status=76).err


def test_a_list_with_status_that_is_refused_is_asked_for_without(home, server):
    server.fill([FIRST, EDIT])
    server.before("LIST .*STATUS", p.refuse("One is broken"), times=None)
    assert home.sweep()["folded"] == 1


def test_the_client_names_itself_before_it_opens_a_folder(home, server):
    home.run("check")
    assert [each.name for each in server.sent("ID|SELECT")] == ["ID", "SELECT"]


@pytest.mark.parametrize("status, reply, logins", [
    ("NO", "AUTHENTICATE failed.", 1), ("BAD", "What?", 1),
    ("NO", "[AUTHENTICATIONFAILED] AUTHENTICATE failed.", 0)])
def test_login_follows_a_refusal_of_the_mechanism_alone(home, server, status, reply, logins):
    server.before("AUTHENTICATE", p.refuse(reply, status))
    home.run("check", status=0 if logins else 77)
    assert len(server.sent("LOGIN")) == logins


@pytest.mark.parametrize("misses", ['"[^<]', '"<', '"'], ids=["bare", "bracketed", "all"])
def test_a_cover_is_found_whatever_the_search_misses(home, server, misses):
    server.fill([ordinary() for _ in range(120)], "Keep")
    server.fill([EDIT])
    home.sweep()
    server.move(EDIT, "Keep")
    server.append(REPEAT)
    server.before(f"UID SEARCH .*Message-ID {misses}", p.refuse("Done", "OK"), times=None)
    home.sweep("--new", "INBOX")
    assert where(server, EDIT, REPEAT) == [("Keep",), (FOLDED, SEEN)]


@pytest.mark.parametrize("broken", [{1}, {1, 2, 4}])
def test_a_message_that_ends_each_fetch_holds_up_no_other(home, server, broken):
    def stop_at_it(session):
        bad = broken & set(numbers(session.command.text.split()[2].encode()))
        if bad and session.folder == "INBOX":
            session.held = [response for response in session.held[:-1] if int(
                re.search(rb"UID (\d+)", response[0])[1]) < min(bad)] + session.held[-1:]
            session.answer("NO cannot load it")

    server.fill([ordinary(), ordinary(), FIRST, ordinary(), EDIT])
    server.after(r"UID FETCH \d.*BODY", stop_at_it, times=None)
    said = home.run("sweep", status=76).err
    assert f"withholds {len(broken)} " in said and "UID 1 on (cannot load it)" in said
    assert where(server, FIRST, EDIT) == [(FOLDED, SEEN), ("INBOX",)]


@pytest.mark.parametrize("command, actions, status, reason, can_wait", [
    ("CREATE", [p.refuse("[OVERQUOTA] Too many mailboxes")], 73, "Too many mailboxes", False),
    ("SELECT", [p.refuse("[NOPERM] Not yours")], 76, "Not yours", False),
    ("SELECT", [p.refuse("[UNAVAILABLE] Moving house")], 75, "Moving house", True),
    ("LIST", [p.refuse("[UNAVAILABLE] Moving house")], 75, "Moving house", True),
    ("LIST", [p.say(b"* NO Disk on fire\r\n"), p.cut], 75, "Disk on fire", True),
    ("LIST", [p.say(b"* NO [LIMIT] Too many requests\r\n"), p.cut], 75, "wait 300", False)])
def test_the_servers_reason_is_given(home, server, command, actions, status, reason, can_wait):
    server.fill([FIRST, EDIT])
    server.before(command, *actions, times=None)
    said = home.run("sweep", status=status).err
    assert reason in said and ("later" in said) == can_wait and "space" not in said


@pytest.mark.parametrize("last_words", [b"", b"* BYE Connection closed. 14\r\n"])
def test_a_login_that_may_do_nothing(home, server, last_words):
    server.before("ID|NAMESPACE", p.refuse("Authenticated but not connected", "BAD"), times=None)
    server.before("LIST", p.say(last_words), p.cut)
    said = home.run("check", status=76).err
    assert "but not connected" in said and "later" not in said


@pytest.mark.parametrize("room", [1, 9])
def test_without_move_a_tight_quota_makes_smaller_batches(home, room):
    mails = [comment("x", n, id=100 + n, repo=["kite", "lark"][n % 2]) for n in range(40)]
    sizes = [len(mail) + mail.count(b"\n") for mail in mails]
    with DovecotServer(["MOVE"], "/", quota=sum(sizes) + room * max(sizes) + 10) as server:
        home.rules('folder = "{repo}";', settings=server.settings())
        server.fill(mails)
        assert home.run("sweep", "--refile").err == ""
        assert where(server, *mails) == [("kite",), ("lark",)] * 20


def test_new_mail_is_not_passed_over_where_a_search_is_cut_short(home, server):
    server.fill([ordinary()])
    home.sweep()
    server.rewrite = replacing(rb"^(\* SEARCH \d+ \d+) .*", rb"\1\r\n")
    server.fill([ordinary(), ordinary(), FIRST, EDIT])
    home.sweep("--new")
    assert where(server, FIRST, EDIT) == [(FOLDED, SEEN), ("INBOX",)]
