"""Mail is hidden only for a reason that holds, whichever way it comes in."""
import resource
import shutil
import time

import pytest

from support.home import FOLDED, SANITIZED, SOURCE
from support.hosts import with_clock
from support.mails import T0, comment, date, github_comment, mbox, opened, removal, review

FIRST, AGAIN, EDIT = comment("one"), comment("one", 1), comment("two", 2)
KITE = ".GitBox.kite"


WAYS = ["deliver", "import", "sweep", "sweep --new"]
OUT_OF_SIGHT = {
    "deleted": lambda home, stored: stored.path.unlink(),
    "marked": lambda home, stored: stored.rename("T"),
    "in the trash": lambda home, stored: stored.move(home, ".Trash"),
    "in the junk": lambda home, stored: stored.move(home, ".Junk"),
    "folded by hand": lambda home, stored: stored.move(home, FOLDED),
    "overwritten": lambda home, stored: stored.path.write_bytes(comment("other", id=5)),
    "cut short": lambda home, stored: stored.path.write_bytes(stored.data.split(b"   one")[0]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("fate", OUT_OF_SIGHT)
@pytest.mark.parametrize("repeat", [AGAIN, comment("older", -1), removal("one", 1)],
                         ids=["duplicate", "stale", "removed"])
def test_a_repeat_is_shown_if_its_cover_is_out_of_sight(home, way, fate, repeat):
    home.deliver(FIRST)
    OUT_OF_SIGHT[fate](home, home.find(FIRST))
    home.arrive(way, repeat)
    assert (home.find(repeat).dir != FOLDED, home.find(repeat).flags) == (True, "")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", [None, "1800000000.renamed"])
def test_a_cover_that_the_reader_has_filed_is_in_sight(home, way, name):
    home.deliver(FIRST)
    home.find(FIRST).move(home, ".Archive", name)
    home.arrive(way, AGAIN)
    assert (home.find(FIRST).dir, home.find(AGAIN).dir) == (".Archive", FOLDED)


@pytest.mark.parametrize("way", WAYS)
def test_a_repeat_stands_in_for_a_lost_cover(home, way):
    home.rules('when = { actor = "alice"; }; flag = true;')
    home.deliver(FIRST)
    home.find(FIRST).path.unlink()
    home.arrive(way, AGAIN)
    assert home.find(AGAIN).flags == "F"
    home.arrive(way, comment("one", 1))
    assert home.visible() == [AGAIN]
    home.arrive(way, EDIT)
    assert home.visible() == [EDIT]


@pytest.mark.parametrize("way", WAYS)
def test_the_repeat_of_mail_that_a_rule_folds(home, way):
    home.rules('when = { actor = "alice"; }; fold = true;')
    home.arrive(way, FIRST, AGAIN)
    assert home.visible() == []
    home.rules()
    later = comment("one", 5)
    home.arrive(way, later)
    assert home.visible() == [FIRST if way == "sweep" else later]


def test_the_removal_of_a_comment_whose_mail_has_not_come(home):
    gone = removal("one", 1)
    home.deliver(gone, FIRST)
    assert home.visible() == sorted([gone, FIRST])
    home.sweep()
    assert home.visible() == [FIRST]


@pytest.mark.parametrize("way", WAYS)
def test_a_ledger_of_another_mailbox_hides_nothing(home, way):
    home.run("import", "--maildir", home.path / "Trial", input=mbox([FIRST, AGAIN, EDIT]))
    home.arrive(way, FIRST)
    assert home.visible() == [FIRST]
    home.arrive(way, EDIT)
    home.sweep(*["--rebuild"] * way.startswith("sweep"))
    assert home.visible() == [EDIT]


@pytest.mark.parametrize("route, dirs",
                         [(b"Received: by another\n", [FOLDED, KITE]), (b"", ["", KITE])],
                         ids=["sent again", "copied"])
def test_a_twin_in_the_inbox(home, route, dirs):
    home.deliver(FIRST)
    copy = shutil.copy2(home.find(FIRST).path, home.maildir / "new/twin")
    if route:
        copy.write_bytes(route + FIRST)
    home.sweep("--new")
    assert sorted(stored.dir for stored in home.stored()) == dirs


def test_a_maildir_that_has_moved_keeps_its_ledger(home):
    home.deliver(FIRST)
    home.maildir = home.maildir.rename(home.path / "Moved")
    home.configure('maildir = "~/Moved";')
    home.deliver(AGAIN, EDIT)
    assert home.visible() == [EDIT]
    assert "last used with" in home.run("sweep").err and home.run("sweep").err == ""


def test_keep_hides_nothing_behind_a_deleted_report(home):
    home.rules('keep = "latest";')
    early, late = comment("failed", 1, id=1), comment("passed", 2, id=2)
    home.deliver(late)
    home.find(late).path.unlink()
    home.deliver(early)
    home.sweep()
    assert home.visible() == [early]


def test_another_senders_copy_is_not_hidden_behind_a_wish(home):
    home.rules('when = { source = "github"; }; fold = true;',
               settings='sources = ["gitbox", "github"];')
    home.place(github_comment("one"), AGAIN)
    home.sweep()
    assert home.visible() == [AGAIN]
    home.deliver(EDIT)
    assert home.visible() == [EDIT]


def test_filter_heeds_what_the_ledger_knows_of_a_cover(home):
    home.deliver(FIRST)
    home.find(FIRST).move(home, FOLDED)
    home.sweep()
    assert "Folder" not in home.filter(AGAIN)


def deliver_at(home, clock, mail):
    home.run("deliver", input=mail, env=with_clock(f"{T0 + clock - int(time.time()):+d}"))


@pytest.mark.skipif(SANITIZED, reason="faketime and the sanitizers both replace the clock")
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("clocks", [(5, -60), (-300, -295), (-300, 60), (-10**8, 4 - 10**8)])
@pytest.mark.parametrize("witness", ["clock", "received"])
def test_a_wrong_clock_hides_no_edit(home, order, clocks, witness):
    for (text, at), clock in zip([("old", 0), ("new", 120)][::order], clocks):
        if witness == "clock":
            deliver_at(home, clock, comment(text, at))
        else:
            home.deliver(comment(text, at, headers=f"Received: by x; {date(clock)}\n"))
    for _ in range(2):
        assert any(b"   new" in mail for mail in home.visible())
        home.sweep("--rebuild")


@pytest.mark.skipif(SANITIZED, reason="faketime and the sanitizers both replace the clock")
def test_undated_mail_is_not_stale_by_our_clock(home):
    deliver_at(home, 100, comment("old", None))
    deliver_at(home, 0, new := comment("new", None))
    assert new in home.visible()


@pytest.mark.parametrize("way", WAYS[:3])
@pytest.mark.parametrize("action", ["fold = true;", "seen = true;", 'folder = "Trash";',
                                    'folder = "GitBox/Folded";', 'keep = "latest";'])
def test_no_rule_hides_mail_after_one_that_was_skipped(home, way, action):
    home.rules('when = { text = "(a+)+$"; }; stop = true;', action + 'tags = "later";',
               settings="keywords = true;")
    mails = comment("a" * 60 + "!", id=1), comment("a" * 60 + "!", id=2)
    home.place(*mails * (way == "sweep"))
    for mail in mails * (way != "sweep"):
        home.run(way, input=mail)
    assert "match limit" in home.run("sweep").err
    assert [(s.dir in (KITE, ""), s.flags) for s in home.stored()] == [(True, "a")] * 2


@pytest.mark.parametrize("spoil", ["ledger", "marks"])
def test_no_rule_hides_mail_for_want_of_memory(home, spoil):
    home.rules("unless = { involved = true; }; fold = true;")
    path = home.ledger if spoil == "ledger" else home.config.with_name("threads")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("folow kite#7\n")
    home.run("deliver", input=FIRST)
    assert home.visible() == [FIRST]


def test_all_patterns_share_one_allowance(home):
    """The limit is on processor time, so a busy machine does not count."""
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (4, 4))
    home.rules(*(f'when = {{ text = "\\\\w+\\\\.java{n}"; }}; flag = true;' for n in range(30)))
    text = "a" * 650_000 + "".join(f" .java{n}" for n in range(30))
    assert "match limit" in home.run("deliver", input=comment(text), preexec_fn=limit).err


@pytest.mark.parametrize("ledger", ["sound", "damaged", "lost"])
@pytest.mark.parametrize("way", ["deliver", "import"])
@pytest.mark.parametrize("tail", [b"A list's own words\n", b"\r"])
def test_another_body_is_no_retry(home, ledger, way, tail):
    if (ledger, way) == ("damaged", "import"):
        ledger = "sound"
    home.ledger.parent.mkdir(parents=True)
    for mail in (FIRST, FIRST + tail):
        if ledger != "sound":
            shutil.rmtree(home.ledger.parent)
            home.ledger.parent.mkdir()
            home.ledger.write_text("not a database" * (ledger == "damaged"))
        home.run(way, input=mail)
    assert sorted(stored.mail for stored in home.stored()) == [FIRST, FIRST + tail]


def host_stores(home, mail, flags=None):
    output = home.run("filter", input=mail).stdout
    home.place(output, dir=FOLDED * (b"Folder: GitBox.Folded" in output), flags=flags)


@pytest.mark.parametrize("first", WAYS + ["filter"])
@pytest.mark.parametrize("second", WAYS)
@pytest.mark.parametrize("aliased", [False, True])
def test_ways_in_can_be_mixed(home, first, second, aliased):
    home.configure('aliases = ({ from = "old"; to = "kite"; });')
    one = comment("one", repo="old" if aliased else "kite")
    host_stores(home, one) if first == "filter" else home.arrive(first, one)
    home.run("filter", input=one)
    home.arrive(second, AGAIN)
    assert home.visible() == [one]
    home.arrive(second, comment("between", 1.5), EDIT)
    assert home.visible() == [EDIT]


def test_a_sweep_joins_the_copies_that_an_alias_has_brought_together(home):
    home.deliver(comment("a", repo="old"), comment("b", 1, repo="old"), EDIT)
    home.configure('aliases = ({ from = "old"; to = "kite"; });')
    home.deliver(comment("two", 3))
    home.sweep()
    assert home.visible() == [EDIT]


@pytest.mark.parametrize("name", range(4))
def test_a_rebuild_takes_the_twin_that_is_in_sight(home, name):
    mail = comment("one", message_id=f"{name}@x")
    home.deliver(mail, mail)
    assert home.sweep("--rebuild")["moves"] == 0 and "-inbox" not in home.text("tags")
    home.deliver(EDIT)
    assert home.visible() == [EDIT]


@pytest.mark.parametrize("way", ["deliver", "sweep"])
@pytest.mark.parametrize("second",
                         [FIRST, FIRST.replace(b"   one", b"   two").replace(b":20 ", b":21 ")],
                         ids=["twin", "edit"])
@pytest.mark.parametrize("read", ["", "S"])
def test_folding_marks_no_namesake_read(home, way, second, read):
    home.arrive(way, FIRST)
    home.find(FIRST).rename(read)
    home.arrive(way, second)
    home.sweep()
    assert [s.flags for s in home.stored() if s.dir == FOLDED] == [read]


@pytest.mark.parametrize("way", ["deliver", "import", "sweep", "filter"])
@pytest.mark.parametrize("then", [[], ["--refile"], ["--rebuild"]])
def test_a_label_that_the_reader_removed_stays_removed(home, way, then):
    home.rules('flag = true; seen = true; tags = "mine";', settings="keywords = true;")
    host_stores(home, FIRST, "FS") if way == "filter" else home.arrive(way, FIRST)
    home.find(FIRST).rename("")
    for _ in range(2):
        assert home.sweep(*then)["moves"] == 0
        then = []


def test_a_label_that_the_host_could_not_set_is_owed(home):
    home.rules("flag = true;")
    host_stores(home, FIRST)
    home.sweep()
    assert home.find(FIRST).flags == "F"


def test_a_label_that_the_reader_removed_is_not_inherited_again(home):
    home.deliver(review("a"), review("b"))
    for stored in home.stored():
        stored.rename("F")
    obstacle = home.folder(FOLDED) / f"cur/{home.stored()[0].path.name}S"
    obstacle.write_bytes(opened())
    home.run("deliver", input=(last := review("c", 1)))
    assert (len(home.visible()), home.find(last).flags) == (2, "F")
    home.find(last).rename("")
    obstacle.unlink()
    home.sweep()
    assert (home.visible(), home.find(last).flags) == ([last], "")


@pytest.mark.parametrize("sender, trusted", [
    ("dev-return-1-me=example.org@kite.apache.org", True), ("git@apache.org", True),
    ("apache.org", True), ("x@kite.apache.org.stranger.example", False),
    ("x.apache.org@stranger.example", False), ("x@a.apache.org-mail.example", False),
    ("x@notapache.org", False), ('"a smtp.mailfrom=apache.org "@stranger.example', False),
    ("x@stranger.example; dkim=fail smtp.mailfrom=apache.org", False)])
def test_the_manuals_trust_example(home, sender, trusted):
    home.configure("trust = (" + (SOURCE / "docs/rules.md").read_text().split("trust = (")[1]
                   .split("```")[0])
    results = ("Authentication-Results: mx.example.org; dkim=none;\n"
               f" spf=pass smtp.mailfrom={sender}\n")
    assert bool(home.filter(comment("x", headers=results))) == trusted


@pytest.mark.parametrize("rule", ['folder = "GitBox/Folded";', 'folder = "GitBox.Folded";',
                                  "fold = true; flag = true;", 'folder = "A"; seen = true;'])
def test_check_and_explain_foresee_what_deliver_does(home, rule):
    home.rules(rule)
    outcome = home.json("explain", input=FIRST)["outcome"]
    home.deliver(FIRST)
    stored = home.find(FIRST)
    assert (bool(outcome["folded"]), "\\Seen" in outcome["flags"]) == (
        stored.dir == FOLDED, "S" in stored.flags)
    expect = (f'fold = {stored.dir == FOLDED}; seen = {"S" in stored.flags};'
              f'flag = {"F" in stored.flags}; folder = "{outcome["folder"]}";')
    home.rules(rule, settings=f"tests = ({{ expect = {{ {expect} }}; }});")
    home.run("check")


def test_explain_looks_for_the_cover_too(home):
    home.deliver(FIRST)
    assert home.json("explain", input=AGAIN)["outcome"]["folded"] == "repeat"
    home.find(FIRST).path.unlink()
    assert "no copy that could stand for it" in home.text("explain", input=AGAIN)


def test_stored_mail_that_is_filtered_again_is_no_twin(home):
    home.place(home.run("filter", input=FIRST).stdout)
    home.sweep()
    assert home.filter(home.stored()[0].data)["Verdict"] == "new"


@pytest.mark.parametrize("at", [None, 10**9], ids=["undated", "decades ahead"])
def test_a_wording_without_a_credible_date_does_not_hide_its_edit(home, at):
    home.run("import", input=mbox([comment("one", at), EDIT]))
    home.sweep()
    assert home.find(EDIT).dir == KITE


@pytest.mark.parametrize("way", ["deliver", "sweep"])
@pytest.mark.parametrize("options", [[], ["--rebuild"]])
@pytest.mark.parametrize("second", [FIRST, EDIT], ids=["twin", "edit"])
@pytest.mark.parametrize("flags", [("S", "F"), ("F", "S")])
def test_marks_of_folding_in_place_are_given_once(home, way, options, second, flags):
    home.rules(settings='folded = "";')
    home.arrive(way, FIRST, second)
    for stored, left in zip(home.stored(), flags, strict=True):
        stored.rename(left)
    before = home.snapshot(home.maildir)
    home.sweep(*options)
    assert home.snapshot(home.maildir) == before


def test_an_undo_remembers_that_the_reader_removed_a_flag(home):
    home.rules("flag = true;")
    home.place(FIRST)
    home.sweep()
    home.find(FIRST).rename("S")
    home.sweep("--undo")
    home.sweep()
    assert home.find(FIRST).flags == "S"
