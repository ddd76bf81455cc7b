"""A pull request's life on a real Gitea, as `status` shows it to its author and its reviewer."""
import base64
import time

import pytest

from support.gitea import PROGRAM, running_gitea

REPO, THREAD = "repos/bob/kite", "forge.example/bob/kite#1"
URL = "https://forge.example/bob/kite/pulls/1"


def standing(home):
    """The reason for a turn, how the thread has ended, or else the list that it is on."""
    ((name, entry),) = [(name, entry) for name, entries in home.json("status").items()
                        for entry in entries]
    assert (entry["thread"], entry["title"], entry["url"]) == (THREAD, "Tune it", URL)
    return entry.get("reason") or (name if entry["state"] == "open" else entry["state"])


@pytest.mark.skipif(not PROGRAM, reason="this test needs gitea, on PATH or in GITBOX_GITEA")
def test_the_life_of_a_pull_request(new_home):
    homes = {user: new_home() for user in ("alice", "bob")}
    for user, home in homes.items():
        home.configure(f'me = "{user}"; sources = "gitea"; forges = "forge.example";')

    with running_gitea(new_home().path, homes) as server:
        def step(mails, user, method, path, **fields):
            server.ask(user, method, f"{REPO}/{path}", **fields)
            for recipient, mail in server.take_mail(mails):
                homes[recipient].deliver(mail)
            return standing(homes["alice"]), standing(homes["bob"])

        def new_file(**where):
            return dict(content=base64.b64encode(b"gust();\nlull();\n").decode(), **where)

        server.ask("bob", "POST", "user/repos", name="kite", auto_init=True, default_branch="main")
        server.ask("bob", "PUT", f"{REPO}/collaborators/alice", permission="write")
        server.ask("alice", "POST", f"{REPO}/contents/wind.c", **new_file(new_branch="tune"))

        assert step(2, "alice", "POST", "pulls", head="tune", base="main", title="Tune it") \
            == ("waiting", "new")
        assert step(1, "alice", "POST", "pulls/1/requested_reviewers", reviewers=["bob"]) \
            == ("waiting", "review")
        assert step(2, "bob", "POST", "pulls/1/reviews", event="REQUEST_CHANGES", body="Not yet.",
                    comments=[{"path": "wind.c", "new_position": 2, "body": "Why?"}]) \
            == ("reply", "waiting")
        assert step(2, "alice", "POST", "contents/test.c", **new_file(branch="tune")) \
            == ("reply", "waiting")
        assert step(2, "alice", "POST", "issues/1/comments", body="`*@alice*` merged #1.") \
            == ("waiting", "answer")
        homes["bob"].run("done", URL)
        assert standing(homes["bob"]) == "waiting"
        server.ask("alice", "PATCH", "user/settings", language="de-DE")
        assert step(3, "bob", "POST", "pulls/1/reviews", event="APPROVED", body="Good.",
                    comments=[{"path": "wind.c", "new_position": 1, "body": "Nice, @alice."}]) \
            == ("mention", "waiting")
        assert step(2, "alice", "PATCH", "pulls/1", state="closed") == ("closed", "closed")
        time.sleep(1)  # within one second, a closing outranks a reopening
        assert step(2, "alice", "PATCH", "pulls/1", state="open") == ("mention", "waiting")
        assert step(2, "bob", "POST", "pulls/1/merge", Do="merge") == ("merged", "merged")

    assert sum(b"Nice," in mail for mail in homes["alice"].visible()) == 1
    assert homes["alice"].text("show", THREAD).count("Nice, @alice.") == 1
    events = [stored.headers["Event"] for stored in homes["bob"].stored()]
    assert sorted(events) == sorted("opened review_requested changes_requested pushed comment "
                                    "approved closed other merged".split())
