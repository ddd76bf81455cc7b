"""Mail that a gateway or a list has rewritten."""
import html

import pytest

from support import gateways as g
from support import mails as m
from support.home import FOLDED

ALL = 'sources = ["gitbox", "github", "jira"];'
TEXT = "@me, see [this](https://example.org/a_b-c?d=e%20f&g=+#é) or https://example.org/h."
NOTICES = [
    m.comment(TEXT, 1), m.review([TEXT, "more"], 2), m.opened(TEXT, 3),
    m.mirror("Github user alice commented on the issue:", m.link(), m.indent(TEXT, 4),
             subject="[GitHub] kite issue #7: Tune it"),
    m.discussion("added a comment to the discussion", TEXT, 4, 5),
    m.jira(m.comment(TEXT, id=101), 5), m.github("/c102", TEXT, "issuecomment-102", 6),
    m.github("/review/3", "@alice approved this pull request.", "pullrequestreview-3", 7),
]


@pytest.fixture(autouse=True)
def all_sources(home):
    home.configure(ALL)


@pytest.mark.parametrize("name", g.REWRITES)
def test_a_rewritten_notice_is_read_as_the_clean_one_and_repeats_it(home, name):
    rewritten = [g.REWRITES[name](mail) for mail in NOTICES]
    assert list(map(home.notice, rewritten)) == list(map(home.notice, NOTICES))
    home.place(*NOTICES)
    home.sweep()
    home.run("import", input=m.mbox(rewritten[:4]))
    home.deliver(*rewritten[4:])
    assert home.visible() == sorted(NOTICES)
    assert all(home.find(mail).dir == FOLDED for mail in rewritten[4:])


def test_only_a_new_target_is_an_edit(home):
    wrap = g.REWRITES["all"]
    mails = [wrap(m.comment(TEXT, 1)), wrap(m.comment(TEXT, 2)), m.comment(TEXT, 3),
             wrap(m.comment(TEXT.replace("/h", "/i"), 4))]
    assert [home.filter(mail)["Verdict"] for mail in mails] == [
        "new", "duplicate", "duplicate", "revised"]


def test_a_sweep_finds_relayed_mail(home):
    mails = [g.REWRITES[name](m.comment("x", at))
             for at, name in enumerate(["mailman", "mailman cc", "google groups", "ezmlm"])]
    home.place(*mails)
    assert home.sweep()["folded"] == 3
    assert home.visible() == mails[:1]


def test_trust_sees_the_header_as_it_came(home):
    relayed = g.REWRITES["google groups"](m.comment("x"))
    home.configure('trust = ({ From = "<git@apache.org>"; });')
    assert home.filter(relayed) == {}
    home.configure(f'trust = ({{ From = "<{g.LIST}>"; }});')
    assert home.filter(relayed)["Verdict"] == "new"


@pytest.mark.parametrize("name", ["mailman", "mailman cc", "google groups", "ezmlm", "all"])
def test_a_persons_reply_or_forward_stays_ordinary(home, name):
    body = m.comment("x").split(b"\n\n", 1)[1].decode()
    for text in [body, "GitBox wrote:" + body.replace("\n", "\n> ")]:
        for page in (bytes, g.html_only):
            mail = m.ordinary(text).replace(b"\nTo:", b"\nCc: GitBox <git@apache.org>\nTo:")
            assert home.filter(page(g.REWRITES[name](mail))) == {}


@pytest.mark.parametrize("page", [g.html_only, g.html_preformatted, g.html_from_outlook])
def test_html_alone_is_filed(home, page):
    fields = ["thread", "event", "actor", "comment", "title", "mentions"]
    for mail in NOTICES:
        clean, read = home.notice(mail), home.notice(page(g.REWRITES["safe links"](mail)))
        assert [read[field] for field in fields] == [clean[field] for field in fields]


def test_html_alone_is_never_folded_and_never_a_cover(home):
    home.rules('when = { actor = "alice"; }; keep = "latest";',
               'when = { actor = "bob"; }; fold = true;',
               'when = { actor = "cy"; }; folder = "GitBox/Folded";', settings=ALL)
    home.run("mute", "kite#8")
    unreadable = [g.html_only(mail) for mail in [
        m.github_comment("a"), m.comment("a", 2), m.comment("b", 3), m.removal("a", 4),
        m.comment("c", 5, id=101), m.comment("d", 6, id=99), m.comment("e", actor="bob"),
        m.comment("f", actor="cy"), m.comment("g", number=8)]]
    mails = unreadable[:1] + [m.comment("a", 1)] + unreadable
    home.deliver(*mails)
    home.sweep()
    assert home.visible() == sorted(mails)
    assert {(stored.dir, stored.flags) for stored in home.stored()} == {(".GitBox.kite", "")}
    assert "never folded" in home.text("explain", input=unreadable[1])


def test_an_escaped_opening_is_the_same_as_gitboxs(home):
    text = "It's \"a\" < b &amp; c.\n\n> @nobody said"
    mails = [m.opened(text), m.github("", html.escape(text), at=1)]
    home.deliver(*mails)
    assert home.visible() == mails[1:]
    assert home.notice(mails[1])["mentions"] == []
