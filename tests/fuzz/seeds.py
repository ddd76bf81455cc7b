"""Writes the fuzzers' first inputs into the directory that is named."""
import sys
from pathlib import Path

from support import forges as f, gateways, mails as m

NOTICES = [
    m.opened("@bob `x`\n```\n@c\n```\n- a\n\n    @d"), m.ended(), m.removal("x"),
    m.comment("x", subject="[dev] =?utf-8?q?=5BPR=5D?= =?latin1?b?6Q==?= [kite]"),
    m.review(["a", "b"], headers=f"Received: by x; {m.date(0)}\n"),
    m.gitbox("a commented on a change in pull request #7: T", m.link(anchor="discussion_r1"),
             " ##########\n File path: a\n ##########\n Review comment:\n   x"),
    m.mirror("Github user a commented on a diff in the pull request:", m.link(),
             m.indent("--- Diff: a ---\n@@\n--- End diff --\nx", 4)),
    m.mirror("GitHub user a opened a pull request:", m.link(), m.indent("T\n\nx", 4)),
    m.discussion("edited a discussion", "x"), m.github_comment(f"reply+{m.SECRET}"),
    m.github("/review/1", "@a approved this pull request.\n\n> x\n\ny", "discussion_r1"),
    m.github("/issue_event/1", "Merged #7", labels="a; b"), m.jira(m.review("x")),
    m.jira(m.opened(), worklog=True),
    m.gitbox("a merged PR #7:", "https://github.com/a.b/incubator-c/pull/7", ""),
    f.gerrit_opened(url="http://localhost:8080/c/kite/+/12"),
    f.gerrit_opened(asks=["Bob Stone"], attention=["Bob Stone"]), f.gerrit_pushed(2),
    f.gerrit_comment("@a@b.c", votes="Code-Review+2", inline=[("a.c", "x"), ("b.c", "y")]),
    f.gerrit_merged(url="http://review.example:8080/12", version="2.14"), f.gitea("", "x"),
    f.gitea_comment("*@bob* mentioned you:\n\n@a.b"), f.gitea_review("x", [("a.c", "y")]),
    f.gitea_comment("*@bob* x\n\n* 0123456789 ( /commit/1 )"), f.gitlab_opened(),
    f.gitlab_comment(f"a+{f.KEY}@b", path="a.c"), f.gitlab(None, "Issue was closed", sign="#"),
    f.gitlab(None, "Merge request URL was reviewed by B\n--\nB commented: URL#note_1\n\nx\n--\ny"),
]
SHAPES = [m.crlf, m.enveloped, m.as_base64, m.as_quoted_printable,
          lambda mail: m.in_multipart(mail, 3), lambda mail: m.in_charset(mail, "iso-8859-2"),
          lambda mail: b"X-GitBox-A: b\n c\n" + mail,
          lambda mail: b"X-GitBox-A: b\n\xef\xbb\xbfX-GitBox-C: d\n\xef\xbb\xbf\n" + mail]
MAILS = NOTICES + [shape(NOTICES[0]) for shape in SHAPES]
MAILS += [rewrite(m.comment("https://example.org/a?b=%20#é"))
          for rewrite in gateways.REWRITES.values()]
MAILS += [rewrite(mail) for mail in (m.review("<x>"), m.github("", "&lt;a&#39;"))
          for rewrite in (gateways.REWRITES["all"], gateways.html_only, gateways.html_preformatted)]
TEMPLATES = ["Café/{host}{owner}/{repo}.{number}/{list}\na/b.c\nnew\na.b.c\nx[bot]".encode(),
             b"{actor}-{author}{type}{event}{year}{month}\na/..\n-\n\n."]

for target, seeds in [("mail", MAILS), ("notice", MAILS), ("template", TEMPLATES)]:
    directory = Path(sys.argv[1], target)
    directory.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (directory / f"seed-{number}").write_bytes(seed)
