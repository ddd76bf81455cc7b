"""Builds the mail of Gerrit, Gitea and GitLab, as docs/formats.md describes it."""
import itertools

from support.mails import date

SETTINGS = ('sources = ["gitbox", "gerrit", "gitea", "gitlab"];\n'
            'forges = ["review.example", "forge.example", "lab.example"];\n')
KEY = "5ec2e75ec2e75ec2e75ec2e75ec2e700"
_serial = itertools.count(1)


def assemble(fields, text):
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value is not None)
    return f"{head}Content-Type: text/plain; charset=UTF-8\n\n{text}".encode()


def person(name):
    return f"{name} <{name.split()[0].lower().replace('ë', 'e')}@users.example>"


def gerrit(kind, lead, content, at=0, actor="Bob Stone", owner="Zoë Reed", reviewers=("Bob Stone",),
           attention=(), patch_set=1, number=12, project="kite", url=None, version="3.11.5",
           footers="", headers=None):
    url = url or f"https://review.example/c/{project}/+/{number}?usp=email"
    people = [("Owner", owner), *(("Reviewer", name) for name in reviewers),
              *(("Attention", name) for name in attention)]
    text = f"Attention is currently required from: {', '.join(attention)}.\n\n" if attention else ""
    text += (f"{lead.format(actor=actor, url=url)}\n\nChange subject: Tune it\n{'.' * 70}\n\n"
             f"{content}\n\n-- \nTo view, visit {url}\n"
             "To unsubscribe, visit https://review.example/settings\n\n"
             f"Gerrit-MessageType: {kind}\nGerrit-Project: {project}\n"
             f"Gerrit-PatchSet: {patch_set}\n"
             + "".join(f"Gerrit-{role}: {person(name)}\n" for role, name in people) + footers)
    return assemble({
        "Date": date(at), "From": f'"{actor} (Code Review)" <gerrit@review.example>',
        "To": "me@users.example", "Subject": f"[S] Change in {project}[main]: Tune it",
        "Message-ID": f"<{next(_serial):040x}-HTML@review.example>",
        "User-Agent": f"Gerrit/{version}", "X-Gerrit-MessageType": kind,
        "X-Gerrit-PatchSet": patch_set, "X-Gerrit-Change-Number": number,
        "X-Gerrit-Project": project, "X-Gerrit-ChangeURL": f"<{url}>", **(headers or {})}, text)


def commit(files=("src/wind.c",), words="It flies better."):
    return (f"Tune it\n\n{words}\n\nChange-Id: I0123\n---\n" + "".join(f"M {f}\n" for f in files)
            + f"{len(files)} files changed, 1 insertion(+), 0 deletions(-)\n\n\n"
            "  git pull ssh://review.example:29418/kite refs/changes/12/12/1\n\n"
            "diff --git a/src/wind.c b/src/wind.c\nindex 1..2 100644\n--- a/src/wind.c\n"
            "+++ b/src/wind.c\n@@ -1 +1,2 @@\n gust();\n+lull(); /* @nobody */\n")


def gerrit_opened(at=0, asks=(), content=None, **fields):
    lead = (f"Hello {', '.join(asks)},\n\nI'd like you to do a code review.\nPlease visit\n\n"
            "    {url}\n\nto review the following change.\n" if asks
            else "{actor} has uploaded this change for review. ( {url} )\n")
    return gerrit("newchange", lead, content or commit(), at, **{"actor": "Zoë Reed", **fields})


def gerrit_pushed(patch_set, at=0, content=None, **fields):
    return gerrit("newpatchset", "{actor} has uploaded a new patch set. ( {url} )",
                  content or commit(), at, patch_set=patch_set, **{"actor": "Zoë Reed", **fields})


def gerrit_comment(text="", at=0, votes="", inline=(), **fields):
    """`inline` has a path and a text for each comment on code."""
    content = f"\nPatch Set 1:{votes and ' '}{votes}\n\n"
    content += f"({len(inline)} comments)\n\n" if inline else ""
    content += f"{text}\n\n" + "".join(
        f"File {path}:\n\nhttps://review.example/c/kite/+/12/comment/0a_1b?usp=email :\n"
        f"PS1, Line 3: @Override\n           : gust();\n{words}\n\n\n" for path, words in inline)
    return gerrit("comment", "{actor} has posted comments on this change. ( {url} )", content, at,
                  **fields)


def gerrit_merged(at=0, **fields):
    return gerrit("merged", "{actor} has submitted this change. ( {url} )", commit(), at, **fields)


def gitea(tail, text, at=0, actor="bob", kind="pulls", number=1, site="https://forge.example",
          headers=None):
    """`tail` is what follows the number in the Message-ID."""
    url = f"{site}/carol/kite/{kind}/{number}"
    anchor = tail.replace("/comment/", "#issuecomment-") if "comment" in tail else ""
    return assemble({
        "Date": date(at), "From": f'"{actor.title()}" <gitea@forge.example>',
        "To": "me@users.example", "Reply-To": f"incoming+{KEY}@forge.example",
        "Subject": f"{tail and 'Re: '}[carol/kite] Tune it (#{number})",
        "Message-ID": f"<carol/kite/{kind}/{number}{tail}@forge.example>",
        "References": f"<carol/kite/{kind}/{number}@forge.example> <reply-{KEY}@forge.example>",
        "X-GitHub-Sender": actor, "X-GitHub-Reason": "pull", "X-GitLab-Issue-IID": number,
        "X-GitLab-Project-Path": "carol/kite", "X-Gitea-Issue-ID": number,
        "X-Gitea-Issue-Link": url, "X-Gitea-Recipient": "me",
        "X-Gitea-Repository-Path": "carol/kite", "X-Gitea-Sender": actor, **(headers or {})},
        f"{text}\n\n---\nView it on Forge ( {url}{anchor} ).\n")


def gitea_comment(text, at=0, id=2, **fields):
    return gitea(f"/comment/{id}", text, at, **fields)


def gitea_review(text, inline, at=0, id=8, lead="*@bob* commented on this pull request.", **fields):
    return gitea_comment(f"{lead}\n\n{text}" + "".join(
        f"\n\nIn {path}:\ndiff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
        f"@@ -1 +1,2 @@\n+@Override\n\n{words}" for path, words in inline), at, id, **fields)


def gitlab(id, text, at=0, actor="bob", sign="!", number=2, site="https://lab.example", state=None,
           reason="", headers=None):
    """`id` starts the Message-ID: "note_N", "first" for the opening's, or None for a random one."""
    model, segment, root = {"!": ("MergeRequest", "merge_requests", "merge_request_900"),
                            "#": ("Issue", "issues", "issue_901")}[sign]
    url = f"{site}/sky/toys/kite/-/{segment}/{number}"
    anchor = f"#{id}" if id and id != "first" else ""
    own = root if id == "first" else id or f"{next(_serial):032x}"
    return assemble({
        "Date": date(at), "From": f'"{actor.title()} Stone (@{actor})" <gitlab@lab.example>',
        "To": "me@users.example", "Reply-To": f"Sky / kite <incoming+{KEY}@lab.example>",
        "Subject": f"{'' if id == 'first' else 'Re: '}kite | Tune it ({sign}{number})",
        "Message-ID": f"<{own}@lab.example>",
        "In-Reply-To": None if id == "first" else f"<{root}@lab.example>",
        "References": f"<reply-{KEY}@lab.example> <{root}@lab.example>",
        "List-Unsubscribe": f"<{site}/-/sent_notifications/{KEY}/unsubscribe?force=true>",
        "X-GitLab-Project": "kite", "X-GitLab-Project-Id": 5,
        "X-GitLab-Project-Path": "sky/toys/kite", f"X-GitLab-{model}-IID": number,
        f"X-GitLab-{model}-State": state, "X-GitLab-NotificationReason": reason,
        "X-GitLab-Reply-Key": KEY, **(headers or {})},
        f"\n\n{text.replace('URL', url)}\n\n-- \nView it on GitLab: "
        f"{url}{anchor}\nYou're receiving this email because of your account on lab.example. "
        f"Unsubscribe from this thread: {site}/-/sent_notifications/{KEY}/unsubscribe\n")


def gitlab_opened(text="Please look.", at=0, actor="alice", **fields):
    return gitlab("first", f"{actor.title()} Stone created a merge request: URL\n\n"
                  f"Branches: tune to main\nAuthor: {actor.title()} Stone\nReviewer: Bob Stone\n\n"
                  f"{text}", at, actor, **fields)


def gitlab_comment(text, at=0, id=5, path=None, **fields):
    lead = (f"Bob Stone started a new discussion on {path}: URL#note_{id}\n\n> +@Override\n" if path
            else f"Bob Stone commented: URL#note_{id}\n")
    return gitlab(f"note_{id}", f"{lead}\n{text}", at, **fields)
