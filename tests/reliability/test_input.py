"""Mail of any size and shape, and text that tries to be more than text."""
import hashlib
import json
import re
import resource
import subprocess

import pytest

from support.home import PROGRAM, SANITIZED
from support.hosts import need
from support.mails import (as_base64, as_quoted_printable, comment, crlf, enveloped, in_multipart,
                           message, opened, ordinary, review)
from support.terminal import in_terminal

MIB = 1 << 20
plain_build = pytest.mark.skipif(SANITIZED, reason="the sanitizers need memory of their own")
LONG = b"A: " + b"x" * 2 * MIB + b"\n"

# What comes in; what `filter` writes; what `deliver` stores. None is "the same".
SHAPES = {
    "empty": (b"", None, None), "no header": (b"\njust text", None, None),
    "no body": (b"A: b", None, None), "binary": (bytes(range(256)) * 9, None, None),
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
    (ordinary(), 1 << 30), (message("Not a notice\n"), 30 * MIB),
    (b"a:\n" * 300000 + ordinary(), 30 * MIB)], ids=["1 GB", "from GitBox", "many fields"])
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


@pytest.mark.parametrize("limit, build", [
    ("32 MiB", lambda: comment("x" * 33 * MIB)),
    ("1 MiB", lambda: comment("x").replace(b"To:", b"A: b\n" * MIB + b"To:")),
    ("16", lambda: in_multipart(comment("x"), 17)),
    ("16", lambda: in_multipart(comment("x"), 3000))])
def test_a_notice_past_a_limit_is_ordinary(home, limit, build):
    mail = build()
    result = run_limited(home, mail)
    assert result.stdout == mail and f"limit of {limit}" in result.err


@pytest.mark.parametrize("build", [
    lambda: comment("a line of text\n" * 1_700_000),
    lambda: crlf(as_quoted_printable(comment("a line of text\n" * 1_500_000))),
    lambda: as_base64(comment("x" * 22 * MIB)), lambda: review(["x"] * 250_000),
    lambda: comment("".join(f"@u{n} " for n in range(3_000_000))),
    lambda: comment("` ``" * 5 * MIB + "@a")],
    ids=["plain", "qp", "base64", "extras", "mentions", "backticks"])
def test_a_notice_within_the_limits_fits_in_dovecots_address_space(home, build):
    mail = build()
    result = run_limited(home, mail)
    assert result.stdout.startswith(b"X-GitBox-Verdict: new") and result.stdout.endswith(mail)
    assert result.err == ""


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
