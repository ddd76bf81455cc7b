"""Notices that did not come the way that their repository's mail comes, and those in the junk."""
import pytest

from support import routes
from support.home import FOLDED
from support.mails import comment, ended, github_comment, mbox, opened, ordinary, removal
from support.routes import GITHUB, LIST, RECEIVERS, STRANGER, forger, forwarded, gmail, postfix

WAYS = ["deliver", "import", "sweep", "sweep --new", "filter"]
SINCE = ("--since", "2020-01-01")
SERVERS = {routes.gmail: "mx.google.com", routes.fastmail: "mx1.messagingengine.com"}


def came(mail, sender=LIST, receiver=gmail):
    return receiver(sender).encode() + mail


def arrive(home, way, *mails):
    if way != "filter":
        return home.arrive(way, *mails)
    for mail in mails:
        output = home.run("filter", input=mail).stdout
        home.place(output, dir=FOLDED if b"X-GitBox-Folder: GitBox.Folded" in output else "")
    home.sweep("--new")


def turns(home):
    return [card["thread"] for card in home.json("status", *SINCE)["your_turn"]]


def asked(home):
    """My pull request, in which bob waits for me."""
    home.rules(settings="refile = true;")
    mails = came(opened(actor="me")), came(comment("@me is this real?", 10, actor="bob"))
    home.deliver(*mails)
    return mails[1]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("receiver", RECEIVERS)
def test_a_strangers_edit_is_ordinary_mail_and_the_lists_is_believed(home, receiver, way):
    real, edit = (came(comment(text, at), LIST, receiver) for at, text in enumerate(["a", "b"]))
    false = came(comment("false", 5), STRANGER, receiver)
    home.deliver(real)
    arrive(home, way, false)
    assert home.visible() == sorted([real, false])
    assert "false" not in home.text("show", "kite#7")
    warned = way in ("deliver", "import", "filter")
    assert list(home.find(false).headers) == ["Warning"] * warned
    arrive(home, way, edit)
    assert home.visible() == sorted([edit, false])


@pytest.mark.parametrize("receiver", RECEIVERS)
def test_nothing_that_a_sender_can_write_is_enough(home, receiver):
    real = came(comment("real"), LIST, receiver)
    false = came(comment("false", 5), forger(SERVERS.get(receiver, "mx.example.org")), receiver)
    home.deliver(real, false)
    assert home.visible() == sorted([real, false])


@pytest.mark.parametrize("receiver", RECEIVERS)
def test_githubs_own_mail_and_the_lists_go_together(home, receiver):
    home.configure('sources = ["gitbox", "github"];')
    own = came(github_comment("one", 1), GITHUB, receiver)
    home.deliver(came(comment("one"), LIST, receiver), own)
    assert home.visible() == [own]


@pytest.mark.parametrize("rewrites", [True, False])
@pytest.mark.parametrize("receiver", RECEIVERS)
def test_a_mailbox_behind_a_forwarder_needs_no_setting(home, receiver, rewrites):
    mails = [came(comment(str(at), at), forwarded(LIST, rewrites), receiver) for at in range(3)]
    home.deliver(*mails)
    assert home.visible() == mails[-1:]


@pytest.mark.parametrize("rewrites", [True, False])
@pytest.mark.parametrize("receiver", [gmail, postfix])
def test_a_change_of_route_is_explained_and_then_taken_in(home, receiver, rewrites):
    first = came(comment("one"), LIST, receiver)
    edit = came(comment("two", 1), forwarded(LIST, rewrites), receiver)
    home.deliver(first, edit)
    assert home.sweep()["doubted"] == len(home.json("status")["doubted"]) == 1
    assert "1 notice" in home.text("status") and "1 notice" in home.text("digest", "--stdout")
    explained = home.json("explain", input=edit)
    assert explained["doubt"] == ("authentication" if receiver is gmail else "relay")
    assert f'"{explained["forwarder"]}"' in home.text("explain", input=edit)

    home.configure(f'forwarders = ["{explained["forwarder"]}"];')
    home.sweep()
    assert home.visible() == [edit] and len(home.json("status")["doubted"]) == 0


def test_a_sign_is_established_by_the_last_ten(home):
    def is_doubted(id):
        return home.json("explain", input=came(comment("x", 99, id=id), STRANGER))["notice"] is None

    home.deliver(comment("no headers"))
    for id in range(1, 11):
        assert not is_doubted(id)
        home.deliver(came(comment("x", id, id=id)))
    assert is_doubted(11)
    assert home.notice(came(comment("x", repo="other"), STRANGER))


def test_what_an_archive_teaches_holds_for_that_run_alone(home):
    false = came(comment("false", 2), STRANGER)
    relayed = came(comment("two", 1), LIST._replace(client="mx.archive.example"), postfix)
    assert home.json("import", input=mbox([came(comment("one"), LIST, postfix), relayed,
                                           false]))["doubted"] == 1
    assert home.visible() == sorted([relayed, false])
    home.sweep("--rebuild")
    assert home.visible() == sorted([relayed, false])
    assert home.notice(came(comment("three", 3), forwarded(LIST)))


def test_collapse_and_learning_doubt_too(home):
    mails = [came(comment("real")), came(ended(at=1), STRANGER), came(comment("b", 2), STRANGER)]
    assert b"   real" in home.run("collapse", input=mbox(mails)).stdout
    home.run("import", "--learn", input=mbox(mails))
    assert home.json("threads")[0]["state"] == "unknown"


def test_a_recovered_from_is_doubted_even_by_the_list(home):
    real = asked(home)
    false = came(comment("false", 20, actor="bob", sender="Eve <eve@stranger.example>",
                         headers="X-Original-From: git@apache.org\n"))
    home.deliver(false)
    assert real in home.visible() and home.json("explain", input=false)["doubt"] == "From"


def test_a_doubted_notice_is_handed_back_with_other_mail(home):
    asked(home)
    home.run("deliver", "--notices-only", input=came(comment("x", 20), STRANGER), status=75)
    assert len(home.paths()) == 2 and len(home.json("status")["doubted"]) == 1


def test_a_borrowed_message_id_tags_nothing(home):
    home.deliver(ordinary(message_id="vote@x"), came(comment("one")),
                 came(comment("one", 1, message_id="vote@x"), STRANGER))
    assert "vote@x" not in home.text("tags")


FORGERIES = {
    "an edit": comment("false", 20, actor="bob"),
    "an edit from the future": comment("false", 10**9, actor="bob"),
    "a removal": removal("", 20, actor="bob"),
    "a merge": ended(at=20),
    "my own comment": comment("false", 20, id=101, actor="me"),
    "an earlier opening": opened("false", -20, actor="zed"),
    "a title": comment("false", 20, id=101, subject="Re: [PR] false [kite]"),
}


@pytest.mark.parametrize("sweep", [[], ["--new"]])
@pytest.mark.parametrize("false", FORGERIES)
def test_the_junk_withdraws_what_came_through_the_list(home, false, sweep):
    def knowledge():
        return home.json("threads"), home.json("show", "kite#7"), turns(home)

    real, false = asked(home), came(FORGERIES[false])
    before = knowledge()
    home.deliver(false)
    home.find(false).move(home, ".Junk")
    home.sweep(*sweep)
    assert (home.find(real).dir, home.find(real).flags) == (".GitBox.kite", "")
    assert knowledge() == before and before[2] == ["apache/kite#7"]
    assert home.sweep()["moves"] == 0


def test_status_withdraws_and_the_next_delivery_brings_mail_back(home):
    real, false = asked(home), came(FORGERIES["an edit"])
    home.deliver(false, false)
    next(stored for stored in home.stored() if stored.mail == false and stored.dir != FOLDED).move(
        home, ".Junk")
    assert "is this real" in home.text("status", *SINCE) and home.find(real).dir == FOLDED
    home.deliver(came(comment("other", 30, number=8)))
    assert home.find(real).dir != FOLDED
    home.sweep()
    assert home.find(real).dir != FOLDED and "false" not in home.text("show", "kite#7")


def test_a_real_edit_that_a_false_one_made_stale_comes_back(home):
    false, edit = came(comment("false", 100)), came(comment("two", 50))
    home.deliver(came(comment("one")), false, edit)
    home.find(false).move(home, ".Junk")
    home.sweep()
    home.sweep()
    assert home.visible() == sorted([edit, false]) and "two" in home.text("show", "kite#7")


def test_what_a_false_report_outdated_comes_back(home):
    home.rules('keep = "latest";')
    reports = [came(comment(f"Run {id}", id, id=id, actor="ci[bot]")) for id in (1, 2, 99999, 3)]
    home.deliver(*reports)
    home.find(reports[2]).move(home, ".Junk")
    home.sweep()
    assert home.visible() == sorted(reports[2:])


def test_mail_that_comes_out_of_the_junk_counts_again(home):
    real = asked(home)
    home.find(real).move(home, ".Junk")
    assert turns(home) == []
    home.find(real).move(home, "")
    assert turns(home) == ["apache/kite#7"]


def test_a_twin_in_the_junk_withdraws_nothing(home):
    home.place(asked(home), dir=".Junk")
    home.sweep()
    assert turns(home) == ["apache/kite#7"]


def test_mail_after_a_withdrawal_is_not_taken_for_done(home):
    asked(home)
    false = came(FORGERIES["a title"])
    home.deliver(false)
    home.run("done", "kite#7")
    home.find(false).move(home, ".Junk")
    home.sweep()
    home.deliver(came(comment("@me and this?", 40, id=102, actor="bob")))
    assert turns(home) == ["apache/kite#7"]


@pytest.mark.parametrize("order", ["one false two", "false one two", "one false sweep two"])
def test_the_date_of_a_withdrawn_repeat_makes_no_edit_stale(home, order):
    mails = {"one": comment("one"), "false": comment("one", 100), "two": comment("two", 50)}

    def withdraw():
        home.find(mails["false"]).move(home, ".Junk")
        home.sweep()

    for name in order.split():
        withdraw() if name == "sweep" else home.deliver(mails[name])
    withdraw()
    assert (home.find(mails["two"]).dir, home.find(mails["two"]).flags) == (".GitBox.kite", "")
    assert home.json("show", "kite#7")["posts"][0]["comments"][0]["text"] == "two"


@pytest.mark.parametrize("junk, settings, sweep", [
    (".Junk", "", ["--rebuild"]), (".Junk", 'trash = ["Junk"];', []),
    (".Spamverdacht", 'trash = ["Papierkorb", "Spamverdacht"];', [])])
def test_the_junk_withdraws_whatever_the_ledger_has_lost_or_the_folder_is_called(
        home, junk, settings, sweep):
    real, false = comment("one"), comment("false", 1)
    home.configure(settings)
    home.deliver(real, false)
    home.find(false).move(home, junk)
    home.sweep(*sweep)
    assert (home.find(real).dir, home.find(real).flags) == (".GitBox.kite", "")


@pytest.mark.parametrize("domain, is_believed", [("stranger.example", False), ("apache.org", True)])
def test_a_temporary_error_is_silence_only_for_the_senders_domain(home, domain, is_believed):
    def saying(results, mail):
        return f"Authentication-Results: mx.example.org; {results}\n".encode() + mail

    home.deliver(saying("spf=pass smtp.mailfrom=apache.org", comment("one")))
    edit = saying(f"spf=fail smtp.mailfrom=apache.org; dkim=timeout header.d={domain}",
                  comment("two", 1))
    assert bool(home.json("explain", input=edit)["notice"]) == is_believed


@pytest.mark.parametrize("real_before", [0, 3])
def test_a_withdrawn_first_notice_keeps_no_route_from_being_established(home, real_before):
    false = came(comment("x", -50, id=30), STRANGER)
    real = [came(comment("real", n, id=n + 1)) for n in range(4)]
    home.deliver(false, *real[:real_before])
    home.find(false).move(home, ".Junk")
    home.sweep()
    home.deliver(*real[real_before:])
    edit = came(comment("false", 600, id=1), STRANGER)
    assert home.json("explain", input=edit)["doubt"] == "authentication"
