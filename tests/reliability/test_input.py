"""Mail of any size and shape, and text that tries to be more than text."""
import hashlib
import json
import re
import resource
import subprocess

import pytest

from support.faults import STRIDE
from support.home import PROGRAM, SANITIZED
from support.hosts import need
from support.mails import (as_base64, as_quoted_printable, comment, crlf, enveloped, gitbox,
                           github_comment, in_multipart, jira, link, message, opened, ordinary,
                           rebuild, review)
from support.terminal import in_terminal

MIB = 1 << 20
plain_build = pytest.mark.skipif(SANITIZED, reason="the sanitizers need memory of their own")
LONG = b"A: " + b"x" * 2 * MIB + b"\n"

# What comes in; what `filter` writes; what `deliver` stores. None is "the same".
SHAPES = {
    "empty": (b"", None, None), "no header": (b"\njust text", None, None),
    "no body": (b"A: b", None, None), "binary": (bytes(range(256)) * 9, None, None),
    "forged behind a byte order mark": (
        b"X-GitBox-A: b\n\xef\xbb\xbfX-GitBox-Folder: Trash\nA: b\n\nx", *[b"A: b\n\nx"] * 2),
    "envelope": (enveloped(b"A: b\n\nFrom x\n"), None, b"A: b\n\nFrom x\n"),
    "an old-style From field": (b"From : a@example.org\n\nx", None, None),
    "crlf": (b"A: b\r\n\r\nx\ry\r\r\n\r", None, b"A: b\n\nx\ry\r\n\r"),
    "crlf with a nul": (b"A: b\r\n\r\n" + b"x\r\n" * MIB + b"\0", None, None),
    "large crlf": (b"A: b\r\n\r\n" + b"x\r\n" * MIB, None, b"A: b\n\n" + b"x\n" * MIB),
    "crlf only in the body": (b"A: b\n\nx\r\n", None, None),
    "our headers": (b"x-gitbox-a: b\n c\nA: b\nX-GitBox-B : c\nX-Label: d\n\nX-GitBox-C: e\n",
                    *[b"A: b\nX-Label: d\n\nX-GitBox-C: e\n"] * 2),
    "our headers, deep down": (LONG + b"X-GitBox-" + LONG + b"\t" + LONG + b"B: c\n\nx",
                               *[LONG + b"B: c\n\nx"] * 2),
    "a nested comment": (b"From: " + b"(" * 500000 + b"\n\n", None, None),
    "a boundary of one quote": (message("--\n", headers='Content-Type: multipart/mixed; '
                                        'boundary="\\""\n'), None, None),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_ordinary_mail_is_not_altered(home, shape):
    mail, filtered, stored = SHAPES[shape]
    assert home.run("filter", input=mail).stdout == (mail if filtered is None else filtered)
    home.deliver(mail)
    assert [file.data for file in home.stored()] == [mail if stored is None else stored]


def test_headers_go_after_the_envelope_in_the_mails_own_line_ends(home):
    mail = crlf(comment("x"))
    output = home.run("filter", input=enveloped(mail)).stdout
    assert output.startswith(enveloped(b"X-GitBox-Verdict: new\r\n")) and output.endswith(mail)
    assert output.count(b"\n") == output.count(b"\r\n") + 1


def peak_kib(home, command, source, output):
    need("time")
    with open(source) as stdin, open(output, "w") as stdout:
        result = subprocess.run(["/usr/bin/time", "-f", "%M", PROGRAM, command], stdin=stdin,
                                stdout=stdout, stderr=subprocess.PIPE, env=home.env, check=True)
    return int(result.stderr)


def digest(path):
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha1").digest()


@plain_build
@pytest.mark.parametrize("head, size", [
    (ordinary(), (1 << 30) // STRIDE ** 2), (message("Not a notice\n"), 30 * MIB),
    (b"a:\n" * 300000 + ordinary(), 30 * MIB)], ids=["up to 1 GB", "from GitBox", "many fields"])
def test_large_ordinary_mail_takes_little_memory(home, head, size):
    source, output = home.path / "in", home.path / "out"
    with open(source, "wb") as file:
        file.write(head)
        file.truncate(size)
    assert peak_kib(home, "filter", source, output) < 16000
    assert digest(output) == digest(source)
    assert peak_kib(home, "deliver", source, output) < 16000
    assert digest(*home.paths()) == digest(source)


def run_limited(home, mail):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
    return home.run("filter", input=mail, preexec_fn=None if SANITIZED else limit)


QUOTED = "Content-Transfer-Encoding: quoted-printable\n"
HEADING = b"##########\np\n##########\n"
REVIEW = gitbox("bob commented on code in PR #7:", link(anchor="discussion_r1"), "FILL")


def charset(name):
    return f"Content-Type: text/plain; charset={name}\n"


def filled(unit, mib=32, headers="", mail=comment("@a FILL.")):
    """Just under `mib` MiB, with `unit` repeated in place of FILL."""
    return headers.encode() + mail.replace(b"FILL", unit * ((mib * MIB - 4096) // len(unit)))


def in_utf16(text):
    return as_base64(rebuild(comment(text), charset("utf-16"),
                             lambda body: body.decode().encode("utf-16")))


def after_blank_parts(mail, size, headers):
    """The last of 100 parts is the notice."""
    blank = b"--b\n" + headers.encode() + b"\n" * size
    return rebuild(mail, "Content-Type: multipart/mixed; boundary=b\n",
                   lambda body: blank * 99 + b"--b\n\n" + body + b"--b--\n")


@pytest.mark.parametrize("limit, build", [
    ("4 MiB", lambda: filled(b"\x80", 20, charset("windows-1252"))),
    ("4 MiB", lambda: filled(b"\x1b$B$\"\x1b(B", 5, charset("iso-2022-jp"))),
    ("4 MiB", lambda: in_utf16("\u20ac" * 10 * MIB)),
    ("32 MiB", lambda: comment("x" * 33 * MIB)),
    ("1 MiB", lambda: comment("x").replace(b"To:", b"A: b\n" * MIB + b"To:")),
    ("16", lambda: in_multipart(comment("x"), 17)),
    ("16", lambda: in_multipart(comment("x"), 3000))])
def test_a_notice_past_a_limit_is_ordinary(home, limit, build):
    mail = build()
    result = run_limited(home, mail)
    assert result.stdout == mail and f"limit of {limit}" in result.err


LARGE = {
    "plain": lambda: comment("a line of text\n" * 1_700_000),
    "qp": lambda: crlf(as_quoted_printable(comment("a line of text\n" * 1_500_000))),
    "qp of bare newlines": lambda: filled(b"\n", headers=QUOTED),
    "qp of bad escapes": lambda: filled(b"=", headers=QUOTED),
    "base64": lambda: as_base64(comment("x" * 22 * MIB)),
    "a charset that triples": lambda: filled(b"\x80", 4, charset("windows-1252")),
    "the charset that grows most":
        lambda: filled(b"\n" * 2 + b"\x82" * 3, 4, charset("tscii") + QUOTED),
    "a stateful charset": lambda: filled(b"\x1b$B$\"\x1b(B", 4, charset("iso-2022-jp")),
    "utf-16": lambda: in_utf16("\u20ac" * MIB),
    "deep multipart": lambda: filled(b"--b\n", mail=in_multipart(comment("aFILL"), 16)),
    "blank parts": lambda: after_blank_parts(filled(b"x", 31), 8192, charset("latin1") + QUOTED),
    "extras": lambda: review(["x"] * 250_000),
    "empty extras": lambda: filled(HEADING, headers=QUOTED, mail=REVIEW),
    "an extra without a marker":
        lambda: filled(b"x", headers=QUOTED, mail=REVIEW.replace(b"FILL", HEADING * 2 + b"FILL")),
    "long paths": lambda: filled(HEADING.replace(b"p", b"\xff" * 4096), 32, QUOTED, REVIEW),
    "jira": lambda: filled(b"x", headers=QUOTED, mail=jira(review(["FILL", "y"]))),
    "a footer of links": lambda: filled(
        b"https://github.com/a/b\n", mail=github_comment("x").replace(b"Reply to", b"FILL")),
    "mentions": lambda: comment("".join(f"@u{n} " for n in range(3_000_000))),
    "backticks": lambda: comment("` ``" * 5 * MIB + "@a"),
}


@pytest.mark.parametrize("shape", LARGE)
def test_a_notice_within_the_limits_fits_in_dovecots_address_space(home, shape):
    home.configure('sources = ["gitbox", "github", "jira"];')
    mail = LARGE[shape]()
    result = run_limited(home, mail)
    assert result.stdout.startswith(b"X-GitBox-Verdict: new") and result.stdout.endswith(mail)
    assert result.err == ""


@pytest.mark.parametrize("headers", [QUOTED, charset("latin1") + QUOTED], ids=["qp", "latin1"])
def test_large_blank_parts_make_mail_ordinary(home, headers):
    """A large mail is loaded only if text is found near its start."""
    mail = after_blank_parts(comment("x"), MIB // 4, headers)
    result = run_limited(home, mail)
    assert (result.stdout, result.err) == (mail, "")


def test_a_large_notice_can_be_compared_with_its_large_cover(home):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
    for at, word in enumerate("aab"):
        mail = as_quoted_printable(comment(f"{word * 70}\n" * 420_000, at))
        assert home.run("deliver", input=mail, preexec_fn=None if SANITIZED else limit).err == ""
    assert [path.parts[-3] for path in home.paths()] == [".GitBox.Folded"] * 2 + [".GitBox.kite"]


NASTY = ["../../x", "a/b.c", "';DROP/**/TABLE/**/copies;--", "\x1b[31m\x9b\u202e\x07",
         "$(id)`id`%s",
         "\\Deleted", "a\0b", "\udcff", "=?utf-8?q?=0AX-Evil:_1?=", "é" * 45, "-x", ".", "a\x0bb"]


@pytest.mark.parametrize("layout", ["maildir++", "fs"])
@pytest.mark.parametrize("text", NASTY, ids=range(len(NASTY)))
def test_text_from_mail_stays_text(home, layout, text):
    home.rules('folder = "Top/{actor}/{list}"; tags = ["{actor}", "{list}"];',
               settings=f'layout = "{layout}"; separator = "/"; log = "~/log";')
    fields = {"actor": text, "subject": text, "headers": f"List-Id: <{text}>\n"}
    mails = [opened(text, **fields), review(text, path=text, message_id=text, **fields),
             review(text + " again", 1, path=text, **fields)]
    home.deliver(*mails)

    stored = home.find(mails[2])
    level = r"[/.][\w][\w.-]*" if layout == "fs" else r"\.\w[\w-]*"
    assert re.fullmatch(rf"\.?Top{level}{level}", stored.dir, re.ASCII)
    assert re.fullmatch(r"\w[\w.-]{0,49}( \w[\w.-]{0,49})?", stored.headers["Tags"], re.ASCII)
    assert all(value.isprintable() for value in stored.headers.values())
    assert home.json("stats")["folded"] == 1
    log = (home.path / "log").read_text()
    assert [line.count("\t") for line in log.split("\n")] == [5, 5, 5, 0]

    url = "https://github.com/apache/kite/pull/7#discussion_r200"
    for command in (["explain", stored.path], ["threads"], ["stats"], ["history", url], ["tags"]):
        screen = in_terminal(home, *command, env={"NO_COLOR": "1"}) + log.replace("\t", "")
        assert screen.replace("\n", "").isprintable()
        assert json.loads(home.run(*command, "--json").stdout.decode("ascii"))
