"""Builds mail in each layout that docs/formats.md describes."""
import base64
import itertools
import quopri
import re
from email.utils import formatdate

T0 = 1_700_000_000
_serial = itertools.count(1)

FOOTER = """This is an automated message from the Apache Git Service.
To respond to the message, please log on to GitHub and use the
URL above to go to the specific comment.

For queries about this service, please contact Infrastructure at:
users@infra.apache.org
"""
TRAILER = "\n" + "-" * 69 + """
To unsubscribe, e-mail: dev-unsubscribe@kite.apache.org
For additional commands, e-mail: dev-help@kite.apache.org
"""
HUNK = "@@ -1,2 +1,3 @@\n context\n+added"


def date(at):
    return formatdate(T0 + at)


def message(body, at=0, sender="GitBox <git@apache.org>", subject="Re: [PR] Tune it [kite]",
            message_id=None, headers=""):
    """`at` is seconds after T0, or None for no Date; a `message_id` of "" means none."""
    if message_id is None:
        message_id = f"m{next(_serial)}@gitbox.apache.org"
    head = headers + f"From: {sender}\nTo: dev@kite.apache.org\nSubject: {subject}\n"
    head += "List-Id: <dev.kite.apache.org>\n"
    head += f"Message-ID: <{message_id}>\n" if message_id else ""
    head += f"Date: {date(at)}\n" if at is not None else ""
    return (head + "\n" + body).encode(errors="surrogateescape")


def ordinary(text="Lunch?\n", **fields):
    return message(text, **{"sender": "A Friend <friend@example.org>", "subject": "Hi", **fields})


def indent(text, by=3):
    return "".join(" " * by + line + "\n" for line in text.split("\n"))


def link(repo="kite", number=7, anchor="", kind="pull"):
    return f"https://github.com/apache/{repo}/{kind}/{number}" + (f"#{anchor}" if anchor else "")


def gitbox(lead, url, content, footer="-- \n" + FOOTER, **fields):
    return message(f"\n{lead}\nURL: {url}\n\n{content}\n\n{footer}", **fields)


def comment(text, at=0, id=100, actor="alice", repo="kite", number=7, verb="commented on",
            **fields):
    return gitbox(f"{actor} {verb} PR #{number}:", link(repo, number, f"issuecomment-{id}"),
                  indent(text), at=at, **fields)


def removal(text, at=0, **fields):
    return comment(text, at, verb="removed a comment on", **fields)


def blocks(comments):
    return "\n\n\n".join(f"\n##########\n{path}:\n##########\n{hunk}\n\nReview Comment:\n"
                         + indent(text) for path, hunk, text in comments)


def review(texts, at=0, id=200, actor="bob", repo="kite", number=7, path="src/main.c", hunk=HUNK,
           **fields):
    texts = [texts] if isinstance(texts, str) else texts
    return gitbox(f"{actor} commented on code in PR #{number}:",
                  link(repo, number, f"discussion_r{id}"),
                  blocks((path, hunk, text) for text in texts), at=at, **fields)


def opened(text="Please look.", at=0, actor="alice", repo="kite", number=7, **fields):
    return gitbox(f"{actor} opened a new pull request, #{number}:", link(repo, number),
                  indent(text), at=at, **fields)


def ended(verb="merged", at=0, actor="carol", repo="kite", number=7, **fields):
    return gitbox(f"{actor} {verb} PR #{number}:", link(repo, number), "", at=at, **fields)


def mirror(lead, url, content, **fields):
    return message(f"{lead}\n\n    {url}\n  \n{content}\n\n---\n{TRAILER}",
                   sender="alice <git@git.apache.org>", **fields)


def discussion(phrase, text, at=0, id=None, actor="alice", **fields):
    url = link("kite", 9, f"discussioncomment-{id}" if id else "", "discussions")
    return message(f"\nGitHub user {actor} {phrase}: Which string?\n\n{text}\n\n"
                   f"GitHub link: {url}\n\n----\nThis is an automatically sent email for a list.\n",
                   at=at, **fields)


SECRET = "TOKEN0123456789SECRET0123456789"


def github(tail, text, anchor="", at=0, actor="alice", repo="apache/kite", number=7, kind="pull",
           reason="subscribed", labels=""):
    """`tail` is what follows the number in the Message-ID."""
    url = f"https://github.com/{repo}/{kind}/{number}" + (f"#{anchor}" if anchor else "")
    plain = (f"{text}\n\n-- \nReply to this email directly or view it on GitHub:\n{url}\n"
             "You are receiving this because you are subscribed to this thread.\n")
    body = (f"\n--part\nContent-Type: text/plain;\n charset=UTF-8\n\n{plain}\n"
            "--part\nContent-Type: text/html\n\n"
            f'<a href="https://github.com/notifications/unsubscribe-auth/{SECRET}">x</a>\n'
            "--part--\n")
    headers = (f"Reply-To: <reply+{SECRET}@reply.github.com>\n"
               f"List-Unsubscribe: <mailto:unsub+{SECRET}@reply.github.com>\n"
               'Content-Type: multipart/alternative;\n boundary="part"\n'
               f"X-GitHub-Sender: {actor}\nX-GitHub-Reason: {reason}\nX-GitHub-Labels: {labels}\n")
    return message(body, at, f"{actor} <notifications@github.com>",
                   f"Re: [{repo}] Tune it (PR #{number})",
                   f"{repo}/{kind}/{number}{tail}@github.com", headers)


def github_comment(text, at=0, id=100, actor="alice", **fields):
    return github(f"/c{id}", f"{actor} left a comment (apache/kite#7)\n\n{text}",
                  f"issuecomment-{id}", at, actor, **fields)


def jira(notice, at=0, worklog=False, **fields):
    """Jira's copy of a GitBox notice, cut at the first "-- " as GitBox cuts it."""
    copy = notice.decode().split("\n\n", 1)[1].lstrip("\n").split("-- ")[0]
    if worklog:
        copy = ("ASF GitHub Bot logged work on KITE-1:\n" + "-" * 37 + "\n\n"
                "                Author: ASF GitHub Bot\n"
                "            Created on: 14/Nov/23 22:13\n"
                "    Worklog Time Spent: 10m \n"
                f"      Work Description: {copy}\n\nIssue Time Tracking\n" + "-" * 19 + "\n\n"
                "    Worklog Id:     (was: 1)\n")
    else:
        copy = "ASF GitHub Bot commented on KITE-1:\n" + "-" * 35 + f"\n\n{copy}"
    body = (f"\n    [ https://issues.apache.org/jira/browse/KITE-1?page=x ] \n\n{copy}\n\n"
            "> A ticket\n> --------\n>\n>                 Key: KITE-1\n\n\n\n"
            "--\nThis message was sent by Atlassian Jira\n(v8.20.10#820010)\n")
    return message(body, at, '"ASF GitHub Bot (Jira)" <jira@apache.org>',
                   "[jira] [Commented] (KITE-1) A ticket", **fields)


def rebuild(mail, headers, transform):
    head, body = mail.split(b"\n\n", 1)
    return head + b"\n" + headers.encode() + b"\n" + transform(body)


def crlf(mail):
    return mail.replace(b"\n", b"\r\n")


def enveloped(mail):
    return b"From git@apache.org Tue Nov 14 22:13:20 2023\n" + mail


def as_base64(mail):
    return rebuild(mail, "Content-Transfer-Encoding: base64\n", base64.encodebytes)


def as_quoted_printable(mail):
    return rebuild(mail, "Content-Transfer-Encoding: quoted-printable\n", quopri.encodestring)


def in_charset(mail, charset):
    return rebuild(mail, f"Content-Type: text/plain; charset={charset}\n",
                   lambda body: body.decode().encode(charset))


def in_multipart(mail, depth=1):
    def wrap(body):
        part = b"\n" + body
        for level in range(depth, 0, -1):
            head = b"Content-Type: multipart/mixed; boundary=b%d\n\n" % level if level > 1 else b""
            part = head + b"--b%d\n%s\n--b%d\n\nA list's footer\n--b%d--\n" % (
                level, part, level, level)
        return part
    return rebuild(mail, 'Content-Type: multipart/mixed; boundary="b1"\n', wrap)


def mbox(mails):
    def quoted(mail):
        return b"".join(b">" + line if line.lstrip(b">").startswith(b"From ") else line
                        for line in mail.splitlines(keepends=True))
    return b"".join(enveloped(quoted(mail)) + b"\n" for mail in mails)


def split(mboxrd):
    return [re.sub(rb"(?m)^>(?=>*From )", b"", chunk[:-1])
            for chunk in re.split(rb"(?m)^From \S+ .*\d\d:\d\d:\d\d \d{4}\n", mboxrd)[1:]]
