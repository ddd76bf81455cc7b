"""Texts that the ledger has shed are read from the server."""
from support.imap_kinds import hosting, state
from support.ledgers import execute
from support.mails import comment

FIRST, EDIT = comment("@me, one?"), comment("@me, two?", 1)


def test_history_show_and_status_have_them(home):
    with hosting(home, "dovecot") as server:
        server.fill([FIRST, EDIT])
        home.sweep()
        execute(home, "DELETE FROM revisions; UPDATE copies SET paths = NULL")
        before = state(server)
        revisions = home.json("history", input=EDIT)["revisions"]
        assert [revision["text"] for revision in revisions] == ["@me, one?", "@me, two?"]
        assert "two?" in home.text("show", "kite#7") and "two?" in home.text("status", "--all")
        assert state(server) == before
    revisions = home.json("history", input=EDIT)["revisions"]
    assert [revision["text"] for revision in revisions] == [None, None]


def test_search_where_and_the_unread_marks_read_the_server(home):
    with hosting(home, "dovecot") as server:
        server.fill([FIRST, EDIT])
        home.sweep()
        execute(home, "DELETE FROM revisions; UPDATE copies SET paths = NULL")
        before = state(server)
        assert [hit["text"] for hit in home.json("search", "@me")] == ["@me, two?"]
        assert len(home.json("threads", "--where", 'text = "two"; turn = true')) == 1
        assert [post["unread"] for post in home.json("show", "7", "--new")["posts"]] == [True]
        assert home.json("done", "--list") == []
        assert state(server) == before
