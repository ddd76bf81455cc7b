"""threads --where, search, bare numbers, and what show leaves out and marks."""
import re
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from support.mails import T0, blocks, comment, ended, gitbox, jira, link, opened, removal, review
from support.terminal import in_terminal

NOW, DAY = int(time.time()) - T0, 24 * 3600
PLAIN = {"NO_COLOR": "1", "PAGER": ""}


@pytest.fixture(autouse=True)
def me(home):
    home.configure('me = "me"; sources = ["gitbox", "jira"]; teams = { core = ["bob", "cy"]; };')


def numbers(home, *arguments):
    return [int(entry["thread"].split("#")[1]) for entry in home.json(*arguments)]


def shed_texts(home):
    with closing(sqlite3.connect(home.ledger)) as ledger:
        ledger.executescript("DELETE FROM revisions; UPDATE copies SET paths = NULL")


@pytest.mark.parametrize("conditions, expected", [
    ('author = "@core"', [8]), ('reviewer = "@core";', [7]), ("turn = true", [8]),
    ('title = "^tune"; number = 8', [8]), ("{ number = 7; }", [7]),
    ('( { number = 7; }, { author = "cy"; } )', [8, 7]),
    ('{ type = "pr"; }; unless = { number = 7; }', [8]),
    ('actor = "bob"; text = "socket"', [7]), ('actor = "alice"; text = "socket"', []),
    ('text = "sockt"', []), ('path = "src/*.c"', [7]), ('mentions = "@me"', [8]),
    ('verdict = "revised"', [7]), ('event = "review"; by_author = true', []),
])
def test_where_takes_a_rules_conditions(home, conditions, expected):
    home.deliver(opened(), review("The sockt.", 1), review("The socket.", 2),
                 opened("@me, why?", 3, "cy", number=8))
    assert numbers(home, "threads", "--where", conditions) == expected
    assert numbers(home, "threads", "--unless", conditions) == [
        number for number in (8, 7) if number not in expected]
    shed_texts(home)
    assert numbers(home, "threads", "--where", conditions) == expected


@pytest.mark.parametrize("conditions, message", [
    ("redy = true", "--where:1: unknown key `redy`; did you mean `ready`?"),
    ("checks = failing", 'a string needs "double quotes"'),
    ('checks = "red"', "is not one of"), ('text = "("', "is not a pattern"),
    ('label = "bug"', "`label` is for rules only"), ('author = "@me"', "needs the setting me"),
    ("ready = true; }; fold = {", "unknown key `fold`"),
])
def test_where_has_the_rules_errors(home, conditions, message):
    home.configure("")
    result = home.run("threads", "--where", conditions, status=64)
    assert message in result.err and result.stdout == b""


def test_finished_threads_go_by_the_date_of_their_end(home):
    home.deliver(ended(at=NOW - 30 * DAY), comment("Late.", NOW),
                 ended(at=NOW - DAY, number=8), ended("closed", NOW, number=9))
    assert numbers(home, "threads", "--is", "merged", "--since", "7d") == [8]
    assert numbers(home, "threads", "--is", "merged") == [8, 7]
    assert numbers(home, "threads", "--is", "closed", "--since", "7d") == [9]
    assert numbers(home, "threads", "--since", "7d") == [7, 9, 8]


def test_a_title_gets_the_room(home):
    title = "KITE-123. Retry a lost connection three times"
    home.deliver(opened(actor="a-rather-long-login", subject=f"[PR] {title} [kite]"))
    assert title in in_terminal(home, "threads", env=PLAIN)


def test_search_finds_each_comment_once_in_its_latest_words(home):
    first = comment("A socket\nleaks.", 10, 1, "bob")
    home.deliver(opened("Sockets."), first, jira(first, 11), comment("old socket", 20, 2),
                 comment("new words", 21, 2), comment("my socket", 30, 3),
                 removal("my socket", 31, id=3), review(["No.", "Hm.\n  socket \x1b[2J"], 40),
                 comment("socket", DAY * 3, 4, repo="other"))
    found = home.json("search", "SOCKET")
    assert [hit["text"][:8] for hit in found] == ["socket", "socket \ufffd", "A socket", "Sockets."]
    assert found[2] == {"thread": "apache/kite#7", "actor": "bob", "date": "2023-11-14T22:13:30Z",
                        "url": link(anchor="issuecomment-1"), "text": "A socket"}
    assert home.text("search", "^leaks").split("\t") == [*list(found[2].values())[:4], "leaks.\n"]
    assert len(home.json("search", "^Hm")) == 1
    assert len(home.json("search", "socket", "--repo", "kite")) == 3
    assert len(home.json("search", "socket", "--since", "2023-11-16")) == 1
    assert home.json("search", "absent") == []
    assert "\x1b" not in in_terminal(home, "search", "socket", env=PLAIN)
    assert "is not a pattern" in home.run("search", "(", status=64).err
    home.run("search", status=64)


def test_search_leaves_out_what_the_forge_hides(home):
    home.deliver(opened("<!--\nName the socket.\n-->\n[//]: # (socket)\n\nDone."),
                 comment("<!-- socket -->\n\nA socket <!-- hidden -->leaks.", 1, 1),
                 comment("```\n<!-- socket -->\n```", 2, 2))
    assert [hit["text"] for hit in home.json("search", "socket")] == ["<!-- socket -->",
                                                                      "A socket leaks."]


def test_search_says_what_it_could_not_search(home):
    home.deliver(comment("A socket."), comment("a" * 5000 + "!b", id=1))
    assert "too slow for 1 comment" in home.run("search", "^(a|aa)+b").err
    shed_texts(home)
    result = home.run("search", "socket")
    assert b"A socket." in result.stdout and result.err == ""
    for path in home.paths():
        path.unlink()
    assert "no longer has the text of 2 comments" in home.run("search", "socket").err


def test_a_bare_number_names_the_only_thread_that_has_it(home):
    home.configure('me = "me"; aliases = ({ from = "old"; to = "kite"; });')
    home.deliver(opened("@me?", repo="old"), comment("x"), opened(number=8),
                 opened(number=8, repo="other"))
    for command in ("show", "history", "done", "mute", "unmute", "follow", "unfollow"):
        assert "apache/kite#7" in home.text(command, "7")
        result = home.run(command, "#8", status=64)
        assert re.findall(r"(\w+#8)  Tune it", result.err) == ["kite#8", "other#8"]
        assert "no thread with the number 9" in home.run(command, "9", status=66).err


def test_done_lists_the_threads_in_which_it_still_holds(home):
    home.deliver(*(comment("@me?", NOW - 9, number=n) for n in (7, 8, 9)))
    home.run("done", "7", "8", "9")
    home.run("done", "--undo", "9")
    home.deliver(comment("@me, again?", NOW, 1, number=8))
    assert numbers(home, "done", "--list") == [7]
    home.run("done", "--list", "7", status=64)
    home.run("done", "--json", "7", status=64)


def test_the_done_folder_counts_for_lists_and_for_what_is_new(home):
    home.configure('me = "me"; done_folder = "Done";')
    asked = comment("@me?", NOW - 9)
    home.deliver(asked)
    home.find(asked).move(home, ".Done")
    assert numbers(home, "done", "--list") == [7]
    assert numbers(home, "threads", "--where", "turn = true") == []
    assert home.json("show", "--new", "7")["posts"] == []


def test_a_thread_that_began_and_ended_in_the_period_is_finished(home):
    home.deliver(opened(at=NOW - 9 * DAY), ended(at=NOW - 3 * DAY - 60))
    status = home.json("status")
    assert (len(status["new"]), len(status["finished"])) == (0, 1)
    assert re.search(r"Finished \(1\)\n.* merged +3d", home.text("status"))
    assert "Subject: Review digest: 1 finished" in home.text("digest", "--stdout")


def said(home, *options):
    return re.findall(r"(?m)^    +(.*)", home.text("show", "7", *options))


@pytest.mark.parametrize("text, shown", [
    ("A <!-- hint --> B", ["A  B"]), ("<!-- a\n\nb --> C", [" C"]), ("A <!-- a\nb -->", ["A"]),
    ("[//]: # (hint)\nA", ["A"]), ("A `<!-- code -->`", ["A `<!-- code -->`"]),
    ("A <!-- open\n\nB --> C", ["A <!-- open", "B --> C"]),
])
def test_show_leaves_out_only_what_the_forge_hides(home, text, shown):
    home.deliver(comment(text))
    assert said(home) == [line.lstrip() for line in shown]


REPORT = """\
**-1 overall**

| Vote | Subsystem | Comment |
| +1 :green_heart: | compile | no errors |
| -1 :x: | unit | see the log |

| Failed junit tests | TestOne |
|   | TestTwo |

| Powered by | Yetus |"""


def test_show_gives_a_report_as_its_verdict_and_failures(home):
    passing = REPORT.replace("-1 overall", "+1 overall")
    home.deliver(comment(passing, 0, 1, "tez-yetus"))
    assert said(home) == ["**+1 overall**", "[6 lines left out; --all shows all]"]
    home.deliver(comment(REPORT, 1, 2, "tez-yetus"), comment(REPORT, 2, 3, "bob"))
    whole = [line for line in REPORT.splitlines() if line]
    assert said(home) == [whole[0], *whole[3:6], "[3 lines left out; --all shows all]", *whole]
    assert "(failing, unread) (1 earlier report left out)" in home.text("show", "7")
    assert said(home, "--all") == ["**+1 overall**", *whole[1:], *whole, *whole]
    assert home.json("show", "7")["posts"][0]["comments"][0]["text"] == REPORT


def on_code(actor, id, *comments):
    return gitbox(f"{actor} commented on code in PR #7:", link(anchor=f"discussion_r{id}"),
                  blocks((path, f"@@ -{line} +{line} @@\n+x", text)
                         for path, line, text in comments), at=id)


def test_show_puts_a_reply_under_what_it_answers(home):
    home.deliver(on_code("bob", 1, ("a.c", 1, "A?"), ("b.c", 1, "B1?"), ("b.c", 9, "B9?")),
                 comment("Between.", 2),
                 on_code("alice", 3, ("a.c", 1, "A."), ("b.c", 9, "B9."), ("b.c", 1, "B1.")),
                 on_code("bob", 4, ("a.c", 1, "Good.")))
    assert said(home) == ["A?", "A.", "Good.", "B1?", "B1.", "B9?", "B9.", "Between."]
    assert re.search(r"A\?\n\n  alice replied, .*#discussion_r3\n      A\.", home.text("show", "7"))
    shutil.rmtree(home.maildir)
    assert said(home) == ["A?", "A.", "Good.", "B1?", "B9?", "Between.", "B9.", "B1."]


def test_a_single_comment_answers_only_one_on_the_same_hunk(home):
    home.deliver(on_code("bob", 1, ("a.c", 1, "One?")), on_code("cy", 2, ("a.c", 9, "Nine?")),
                 on_code("alice", 3, ("a.c", 1, "One.")))
    assert said(home) == ["One?", "One.", "Nine?"]
    assert home.text("show", "7").count(" replied, ") == 1


def test_show_marks_what_is_unread(home):
    read = comment("Read.", 0, 1)
    home.deliver(read, comment("Typo.", 1, 2), comment("Unread.", 2, 2))
    home.find(read).rename("S")
    assert [post["unread"] for post in home.json("show", "7")["posts"]] == [False, True]
    assert re.findall(r"\((.*)\)", home.text("show", "7")) == ["edited, unread"]


def test_show_new_starts_after_my_post_or_done(home):
    home.deliver(opened("One."), comment("Two.", 1, 1, "me"), comment("Three.", 2, 2))
    assert said(home, "--new") == ["Three."]
    home.deliver(comment("Two, edited.", 3, 1, "me"))
    assert said(home, "--new") == ["Three."]
    home.run("done", "7")
    assert "Nothing new." in home.text("show", "7", "--new")
    home.deliver(comment("Four.", 4, 3))
    assert said(home, "--new") == ["Four."]
    home.deliver(comment("Three. @me, why?", 5, 2))
    assert said(home, "--new") == ["Three. @me, why?", "Four."]
    home.deliver(comment("Because.", 6, 4, "me"))
    assert said(home, "--new") == []


def test_show_wraps_prose_at_words_and_keeps_code(home):
    words = " ".join(["word"] * 20)
    home.deliver(comment(f"> {words}\n\n- a\n  - {words}\n\n```\n{words}\n```"))
    lines = in_terminal(home, "show", "7", env=PLAIN).splitlines()
    assert [line for line in lines if len(line) > 80] == [f"    {words}"]
    assert sum(line.startswith("    > word") for line in lines) == 2
    assert link(anchor="issuecomment-100") in lines


def test_a_second_filter_does_not_replace_the_first(home):
    said = home.run("threads", "--where", "bot = true", "--where", "draft = true", status=64).err
    assert "given twice; put both in one" in said


@pytest.mark.parametrize("command, expected", [
    (["threads", "--is", "merged"], "kite#7"), (["search", "socket"], "socket"),
    (["show", "8"], "socket"), (["done", "8"], "no longer waits")])
def test_reports_learn_from_new_mail_first(home, command, expected):
    home.configure('me = "me"; done_folder = "Done";')
    home.deliver(opened())
    home.place(ended(at=5), comment("@me, the socket?", number=8))
    assert expected in home.text(*command)


def test_so_does_the_very_first(home):
    home.place(opened())
    assert numbers(home, "threads") == [7]


def test_done_says_what_it_has_only_just_learned(home):
    home.configure('me = "me"; done_folder = "Done";')
    home.deliver(comment("@me?"))
    home.place(comment("@me, and this?", 1, id=2))
    assert "covers 1 new mail" in home.text("done", "7")


def test_a_report_on_another_ledger_leaves_the_mailbox_out(home):
    home.run("import", "--learn", "--ledger", home.path / "other.db", input=opened())
    home.place(opened(number=8))
    assert len(home.json("threads", "--ledger", home.path / "other.db")) == 1


def test_search_says_so_if_it_knows_no_mail(home):
    assert "knows no mail yet" in home.run("search", "socket").err


def test_a_long_name_keeps_its_number(home):
    home.deliver(opened(repo="shardingsphere-elasticjob", number=12345))
    assert "elasticjob#12345" in in_terminal(home, "threads", env=PLAIN)
