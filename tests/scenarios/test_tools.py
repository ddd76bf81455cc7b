"""explain, history, threads, stats, prune, and the command line itself."""
import re
import time

import pytest

from support.mails import T0, comment, ended, link, mbox, opened, ordinary, review
from support.terminal import in_terminal

FIRST, EDIT = comment("Fixes CVE-1 in the old parser"), comment("Fixes CVE-2 in the parser now", 60)
URL = link(anchor="issuecomment-100")


def test_explain_before_and_after(home):
    home.rules('name = "a"; when = { repo = "kite"; actor = "bob"; };',
               'name = "b"; unless = { bot = false; };', 'name = "c"; folder = "C"; stop = true;',
               'name = "d";')
    assert home.json("explain", input=FIRST)["verdict"] == "new"
    assert not home.ledger.parent.exists()
    home.deliver(FIRST)
    before = home.snapshot()
    report = home.json("explain", input=EDIT)
    text = home.text("explain", input=EDIT)
    assert home.snapshot() == before
    copy = home.find(FIRST).headers["Copy"]
    assert (report["verdict"], report["earlier"]["copy"], report["delivered"]) == (
        "revised", copy, None)
    assert [(rule["result"], rule["condition"]) for rule in report["rules"]] == [
        ("failed", "actor"), ("excepted", None), ("matched", None), ("stopped", None)]
    assert (report["outcome"]["folder"], report["outcome"]["retires"][0]["copy"]) == ("C", copy)
    assert "- a: fails on actor" in text and f"Retires   copy {copy}" in text

    home.deliver(EDIT)
    delivered = home.json("explain", home.find(FIRST).path)["delivered"]
    assert (delivered["verdict"], delivered["folded"], delivered["cover"]) == (
        "new", "superseded", home.find(EDIT).headers["Copy"])
    assert "folded: superseded by an edit" in home.text("explain", input=FIRST)


def test_explain_tells_the_second_file_of_a_message_from_the_first(home):
    home.deliver(FIRST, FIRST)
    for stored in home.stored():
        assert home.json("explain", stored.path)["verdict"] == stored.headers["Verdict"]


def test_explain_of_other_input(home):
    assert "not from a forge's robot" in home.text("explain", input=ordinary())
    assert "is not mail" in home.run("explain", input=b"hello\n", status=65).err


def test_colour_only_on_a_terminal(home):
    home.deliver(FIRST)
    path = home.paths()[0]
    assert "\033[" in in_terminal(home, "explain", path)
    assert "\033" not in in_terminal(home, "explain", path, env={"NO_COLOR": "1"})
    assert "\033" not in home.text("explain", path)


@pytest.mark.parametrize("order", [1, -1])
def test_history(home, order):
    home.deliver(*[FIRST, EDIT, comment("Fixes CVE-2 in the parser now", 99)][::order])
    text = home.text("history", URL)
    assert text == home.text("history", input=FIRST)
    assert re.findall(r"Revision (\d), 2023-11-14 22:1", text) == ["1", "2"]
    assert "Fixes [-CVE-1-] {+CVE-2+} in the [-old-] parser {+now+}" in text
    home.run("history", link(anchor="issuecomment-1"), status=66)


def test_threads(home):
    home.rules()
    now = int(time.time()) - T0
    home.deliver(opened(), review("x", 1), review("x", 2, 201, "alice"), ended(at=3),
                 comment("@me", now, repo="other", number=1))
    assert [line.rsplit("\t", 3)[0] for line in home.text("threads").splitlines()] == [
        "apache/other#1\t-\t1\t-\t-\talice\tTune it [kite]",
        "apache/kite#7\tmerged\t4\talice\tbob\tcarol\tTune it"]
    for options, thread in [(["--mine"], "other#1"), (["--since", "7d"], "other#1"),
                            (["--repo", "incubator-kite"], "kite#7")]:
        assert [t["thread"] for t in home.json("threads", *options)] == [f"apache/{thread}"]
    home.run("threads", "--since", "soon", status=64)


@pytest.mark.parametrize("learn", [[], ["--learn"]])
def test_threads_name_the_last_person_and_the_date(home, learn):
    mails = [opened(), comment("x", 60, actor="bob"), comment("ok", 7200, 101, "ci[bot]"),
             comment("ok", 0, 102, "ci[bot]", number=8)]
    home.run("import", *learn, input=mbox(mails))
    assert [(t["last_actor"], t["last_person"], t["last_person_date"])
            for t in home.json("threads")] == [
        ("ci[bot]", "bob", "2023-11-14T22:14:20Z"), ("ci[bot]", None, None)]
    assert home.text("threads").splitlines()[0].split("\t")[5:] == [
        "ci[bot]", "Tune it", "2023-11-15T00:13:20Z", "bob", "2023-11-14T22:14:20Z"]
    assert re.search(r"kite#7 +open +\d +2023-11-14 alice +bob +Tune it\n",
                     in_terminal(home, "threads", env={"TZ": "EST5"}))


def test_lists_of_marked_threads(home):
    assert home.json("mute", "--list") == []
    home.configure('aliases = ({ from = "old"; to = "kite"; });')
    home.deliver(opened(), opened(number=8), opened(number=9))
    home.run("mute", "old#7", "kite#8", "later#1")
    home.run("follow", "kite#8")
    assert [(t["thread"], t["title"], t["type"]) for t in home.json("mute", "--list")] == [
        ("apache/kite#7", "Tune it", "pr"), ("apache/later#1", None, None)]
    assert re.fullmatch(r"apache/kite#8\t.*\tTune it\t.*\n", home.text("follow", "--list"))
    assert len(home.json("threads")) == 3
    home.run("mute", "--list", "kite#7", status=64)
    home.run("mute", "--json", "kite#7", status=64)


@pytest.mark.parametrize("command", ["mute", "follow"])
def test_marking_what_the_ledger_has_never_seen(home, command):
    assert home.run(command, "kite#1").err == "" and not home.ledger.exists()
    home.deliver(opened(number=1234), opened(number=77), opened(repo="other"))
    assert home.run(command, "kite#77", link(number=1234)).err == ""
    assert home.run(command, input=opened(repo="new")).err == ""
    assert "repository apache/ktie; the nearest is apache/kite\n" in home.run(command, "ktie#7").err
    assert "the nearest is apache/kite#1234\n" in home.run(command, "kite#1243").err
    assert "apache/ktie#7\t" in home.text(command, "--list")
    assert home.run(f"un{command}", "ktie#7").err == ""


def test_stats(home):
    assert home.text("stats") == "0 notices, 0 folded (0%)\n"
    home.deliver(FIRST, EDIT, comment("older", -1), review("x"))
    stats = home.json("stats")
    assert (stats["notices"], stats["folded"]) == (4, 2)
    assert {c["name"]: c["mails"] for c in stats["causes"]} == {"superseded": 1, "stale": 1}
    assert [(a["name"], a["mails"]) for a in stats["actors"]] == [("alice", 3), ("bob", 1)]
    assert re.search(r"alice +3 #{12}\.{24}\n", home.text("stats"))


def test_prune_changes_no_verdict_and_no_mail(home):
    home.deliver(FIRST, EDIT)
    before = home.snapshot(home.maildir)
    assert home.json("prune", "--older-than", "9999w")["dropped"] == 0
    assert home.json("prune", "--older-than", "180d")["dropped"] == 1
    assert home.snapshot(home.maildir) == before
    assert not any(b"CVE-1" in data for data, _ in home.snapshot(home.ledger.parent).values())
    assert [r["text"] for r in home.json("history", URL)["revisions"]] == [
        None, "Fixes CVE-2 in the parser now"]
    later = FIRST, comment("Fixes CVE-2 in the parser now", 70), comment("x", 1), comment("y", 80)
    assert [home.filter(mail)["Verdict"] for mail in later] == [
        "duplicate", "duplicate", "stale", "revised"]
    home.run("prune", status=64)


def test_output_fits_80_columns(home):
    home.run("init", "--me", "alice")
    wide = "語 wide title " * 20
    home.deliver(opened(wide, subject=wide, repo="r" * 40, actor="a" * 39), FIRST, EDIT)
    commands = [["threads"], ["stats"], ["sweep", "--dry-run"], ["--help"], ["sweep", "--help"],
                ["init", "--help"], *(["explain", path] for path in home.paths())]
    for command in commands:
        screen = in_terminal(home, *command, env={"NO_COLOR": "1"})
        assert max(len(line) + line.count("語") for line in screen.splitlines()) <= 80, screen


@pytest.mark.parametrize("arguments, status, hint", [
    (["swep"], 64, "`sweep`"), (["sweep", "--dryrun"], 64, "--dry-run"), ([], 64, "usage"),
    (["stats", "--colour"], 64, "--colour\n"), (["stats", "--jsno=1"], 64, "--json?"),
    (["stats", "x"], 64, "unexpected"), (["stats", "-c"], 64, "needs a value"),
    (["delivr"], 75, "`deliver`"), (["deliver", "--mialdir", "x"], 75, "--maildir"),
    (["filter", "x"], 75, "unexpected"), (["-c", "x", "deliver"], 75, "comes first")])
def test_mistakes_on_the_command_line(home, arguments, status, hint):
    assert hint in home.run(*arguments, status=status).err


def test_a_report_that_cannot_be_written_fails(home):
    with open("/dev/full", "wb") as full:
        home.run("stats", stdout=full, status=74)
