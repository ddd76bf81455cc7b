"""Recognising GitBox's notices of every era, and the traps in them."""
import pytest

from support import mails as m
from support.mails import FOOTER, HUNK, TRAILER, comment, gitbox, indent, link, message, review

OLD_FOOTER = "-" * 64 + "\n" + FOOTER
TEXT = "First line\n\n  second line"
COMMENT, REVIEW = link(anchor="issuecomment-5"), link(anchor="discussion_r3000000000")


def era1(lead, url, content):
    return message(f"{lead}: Tune it\nURL: {url}\n \n \n{content}\n{OLD_FOOTER}\n\n"
                   f"With regards,\nApache Git Services\n{TRAILER}", subject="cut sho...")


def era1_review(text, hunk=HUNK):
    return era1("alice commented on a change in pull request #7", REVIEW,
                f"\n ##########\n File path: a b.c\n ##########\n {hunk}\n \n Review comment:\n"
                + indent(text))


def era2(lead, url, content):
    return gitbox(f"{lead}:", url, f"\n{content}", OLD_FOOTER + TRAILER,
                  subject=f"[GitHub] [kite] {lead}: Tune it")


def era0(lead, url, content=""):
    return m.mirror(lead, url, content, subject="[GitHub] kite pull request #7: Tune it")


ERAS = [
    (era0("GitHub user alice opened a pull request:", link(), indent(f"Tune it\n\n{TEXT}", 4)
          + "\nYou can merge this pull request into a Git repository by running:\n----\nc\n----\n"),
     "opened", None, TEXT),
    (era0("Github user alice commented on the issue:", link(), indent(TEXT, 4)),
     "comment", None, TEXT),
    (era0("Github user alice commented on a diff in the pull request:", REVIEW,
          indent(f"--- Diff: a b.c ---\n{HUNK}\n--- End diff --\n\n{TEXT}", 4)),
     "review", "discussion_r3000000000", TEXT),
    (era0("Github user alice closed the pull request at:", link()), "closed", None, ""),
    (era1("alice opened a new pull request #7", link(), indent(TEXT)), "opened", None, TEXT),
    (era1("alice commented on issue #7", COMMENT, indent(TEXT)), "comment", "issuecomment-5", TEXT),
    (era1("alice edited a comment on issue #7", COMMENT, indent(TEXT)),
     "comment", "issuecomment-5", TEXT),
    (era1("alice closed pull request #7", link(),
          "   \n\nThis is a PR merged from a forked repository.\ndiff --git\n+@bob\n"),
     "closed", None, ""),
    (era1_review(TEXT), "review", "discussion_r3000000000", TEXT),
    (era2("alice merged pull request #7", link(), "   \n"), "merged", None, ""),
    (era2("alice edited a comment on pull request #7", COMMENT, ""),
     "comment", "issuecomment-5", ""),
    (era2("alice commented on a change in pull request #7", REVIEW,
          f"\n##########\nFile path: a b.c\n##########\n{HUNK}\n\nReview comment:\n    "
          + indent(TEXT)), "review", "discussion_r3000000000", TEXT),
    (m.opened(TEXT, subject="[GitHub] [kite] alice opened a new pull request, #7: Tune it"),
     "opened", None, TEXT),
    (m.opened("(no comment)"), "opened", None, ""),
    (gitbox("alice closed pull request #7: Tune it", link(), "", subject="Bye"),
     "closed", None, ""),
    (m.ended(actor="alice"), "merged", None, ""),
    (comment(TEXT, id=5), "comment", "issuecomment-5", TEXT),
    (review(TEXT, id=3000000000, actor="alice", path="a b.c"),
     "review", "discussion_r3000000000", TEXT),
]


@pytest.mark.parametrize("mail, event, anchor, text", ERAS, ids=range(len(ERAS)))
def test_every_era(home, mail, event, anchor, text):
    notice = home.notice(mail)
    assert [notice[key] for key in ("thread", "type", "event", "actor", "comment", "title")] == [
        "apache/kite#7", "pr", event, "alice", anchor, "Tune it"]
    assert (notice["text"], notice["paths"]) == (text, ["a b.c"] * (event == "review"))


def shout_names(mail):
    head, body = mail.split(b"\n\n", 1)
    lines = [line.partition(b":") for line in head.split(b"\n")]
    return b"\n".join(name.upper() + colon + value for name, colon, value in lines) + b"\n\n" + body


SHAPES = {
    "crlf": m.crlf, "envelope": m.enveloped, "both": lambda mail: m.enveloped(m.crlf(mail)),
    "upper-case names": shout_names, "base64": m.as_base64, "qp": m.as_quoted_printable,
    "qp with crlf": lambda mail: m.crlf(m.as_quoted_printable(mail)),
    "base64 with a footer": lambda mail: m.as_base64(mail) + TRAILER.encode(),
    "latin-1": lambda mail: m.in_charset(mail, "iso-8859-1"),
    "utf-16": lambda mail: m.as_base64(m.in_charset(mail, "utf-16")),
    "mislabelled": lambda mail: m.rebuild(mail, "Content-Type: text/plain; charset=us-ascii\n",
                                          bytes),
    "unknown charset": lambda mail: m.rebuild(mail, "Content-Type: text/plain; charset=x\n", bytes),
    "multipart": m.in_multipart, "depth 16": lambda mail: m.in_multipart(mail, 16),
    "another trailer": lambda mail: mail + TRAILER.encode(),
    "trailing space": lambda mail: mail.replace("café".encode(), "café \r".encode()),
    "no final newline": bytes.rstrip,
    "an odd header line": lambda mail: b"A: b\nno colon here\n" + mail,
    "folded subject": lambda mail: mail.replace(b"Tune it", b"Tune\n it"),
    "encoded subject": lambda mail: mail.replace(
        b"Re: [PR] Tune it [kite]",
        b"=?utf-8?q?Re=3A_=5BPR=5D_Tu?=\n =?UTF-8?B?bmUgaXQgW2tpdGVd?="),
    "encoded sender": lambda mail: mail.replace(b"GitBox <", b"=?utf-8?q?bob_=28via?= <"),
    "unquoted sender": lambda mail: mail.replace(b"GitBox <", b"ci[bot] (via GitHub) <"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_same_notice_in_any_shape(home, shape):
    mail = review(["A café\n" + "a long line = " * 10, "and @carol"])
    assert home.notice(SHAPES[shape](mail)) == home.notice(mail)
    assert home.filter(SHAPES[shape](mail)) == home.filter(mail)


@pytest.mark.parametrize("subject, title", [
    ("[GitHub] [kite] alice commented on pull request #7: Fix #12: [x] Re: y",
     "Fix #12: [x] Re: y"),
    ("Re: [PR] [I] Fix #7: a [b] [incubator-kite]", "[I] Fix #7: a [b]"),
    ("[PR] Use (other)", "Use (other)"), ("[GH] Tune it (kite)", "Tune it"),
    ("[dev] Re: [PR] Tune it [kite]", "Tune it"), ("Commented: PR kite/#7: Tune it", "Tune it"),
    ("[PR] WHERE id=? and more [kite]", "WHERE id=? and more"),
    ("[PR] =?utf-8?q?caf=C3?= =?utf-8?q?=A9?= [kite]", "café"),
    ("=?utf-8?q?a=0Ab=1B?=", "a b\ufffd")])
def test_titles(home, subject, title):
    assert home.notice(comment("x", subject=subject))["title"] == title


def test_the_link_names_the_thread(home):
    notice = home.notice(gitbox("ci[bot] commented on PR #1:",
                                link("Incubator-Kite", 2, "issuecomment-3", "issues"), "   x"))
    assert (notice["thread"], notice["type"], notice["actor"]) == (
        "apache/kite#2", "issue", "ci[bot]")


QUOTED = f"URL: {link('other', 1)}\n##########\nb.c:\n##########\nReview Comment:\n-- \n{FOOTER}end"


@pytest.mark.parametrize("build", [comment, review, era1_review])
def test_a_comment_may_quote_any_marker(home, build):
    notice = home.notice(build(QUOTED))
    assert (notice["thread"], notice["text"], notice["extras"]) == (
        "apache/kite#7", QUOTED.replace("-- \n", "--\n"), 0)


@pytest.mark.parametrize("hunk", [
    "", "@@ -1,900 +1,900 @@\n-- \n" + "-" * 64, "@@\n File path: b.c\n Review comment:\n+x",
    "@@" + "\n+a line of code" * 2000], ids=["empty", "footer", "markers", "long"])
@pytest.mark.parametrize("build", [review, era1_review])
def test_a_hunk_may_hold_anything(home, build, hunk):
    notice = home.notice(build("text", hunk=hunk))
    assert (notice["text"], len(notice["paths"])) == ("text", 1)


def test_a_path_keeps_its_own_colons(home):
    assert home.notice(review("x", path="c: d:"))["paths"] == ["c: d:"]


def test_a_review_in_no_known_layout_counts_whole(home):
    odd = gitbox("bob commented on code in PR #7:", REVIEW, "New layout\n   text")
    assert home.notice(odd)["text"] == "New layout\ntext"


@pytest.mark.parametrize("headers", [
    "", "Content-Type: text/plain; charset=us-ascii\n",
    "Content-Type: text/plain; charset=euc-jp\n",
    "Content-Transfer-Encoding: quoted-printable\n"])
def test_undecodable_texts_stay_different(home, headers):
    texts = ["\udcff =ZZ \0 a", "\udcfe =ZZ \0 a", "\udcfe =YY \0 a", "\udcfe =YY \0 b"]
    assert [home.filter(comment(text, at, headers=headers))["Verdict"]
            for at, text in enumerate(texts)] == ["new", "revised", "revised", "revised"]


BODY = comment("x").split(b"\n\n", 1)[1].decode()


@pytest.mark.parametrize("mail", [
    m.ordinary(BODY, subject="Re: [PR] Tune it [kite]"),
    message("I agree.\n" + BODY), message(BODY.replace("\n", "\n> ")),
    message(BODY.replace("URL:", "\nURL:")), message(BODY.replace("github.com", "example.org")),
    message(BODY.replace("/kite/", "/../../")),
    message(BODY, sender='"<git@apache.org>" <someone@example.org>'),
    message(BODY, sender="git@apache.org.example.org"),
    message(BODY, headers="Content-Type: text/html\n"),
    message('The GitHub Actions job "CI" on kite.git has failed.\nReport URL: ' + link()),
    message("This is an automated email from the ASF dual-hosted git repository.\n"),
], ids=range(11))
def test_ordinary_mail_is_untouched_and_opens_no_ledger(home, mail):
    assert home.run("filter", input=mail).stdout == mail
    assert not home.ledger.parent.exists()


def received(at):
    return f"Received: from a (b; c)\n\tby d; {m.date(at)}\n"


@pytest.mark.parametrize("headers, expected", [
    ("Date: Tue, 14 Nov 2023 23:43:20 +0130\n", "22:13:20"),
    ("Date: 14 Nov 23 22:13:20 UTC\n", "22:13:20"),
    (received(2) + received(1), "22:13:21"),
    (received(2) + received(1) + "Date: Tue, 99 Nov 2023 77:00:00 +0000\n", "22:13:21"),
    (received(2) + received(10**9) + f"Date: {m.date(10**9)}\n", "22:13:22")], ids=range(5))
def test_dates(home, headers, expected):
    notice = home.notice(comment("x", None, headers=headers))
    assert notice["date"] == f"2023-11-14T{expected}Z"


@pytest.mark.parametrize("text, mentions", [
    ("@bob, (@Carol) and @apache/kite-committers.", ["bob", "Carol", "apache/kite-committers"]),
    ("a@example.org https://example.org/@bob", []), ("`@Test` ``a ` @b`` ` @bob", ["bob"]),
    ("> @carol said\n\n@bob", ["bob"]), ("```c\n@Test\n```\n~~~\n@Test\n~~~\n@bob", ["bob"]),
    ("code:\n\n    @Test\n\n- item\n\n    @bob", ["bob"])])
def test_mentions(home, text, mentions):
    assert home.notice(comment(text))["mentions"] == mentions
