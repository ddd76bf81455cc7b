"""The mail that the benchmark delivers."""
import random
import re
from pathlib import Path
from typing import Iterator

from support import mails as m


def read(mbox: Path) -> list[bytes]:
    chunks = re.split(rb"(?m)^From \S+ .*\d\d:\d\d:\d\d \d{4}\n", mbox.read_bytes())[1:]
    return [chunk[:-1] for chunk in chunks]


def make_up() -> list[bytes]:
    """Like a busy list: a quarter long CI reports, a quarter reviews, and the odd edit."""
    rng = random.Random(1)
    mails = []
    for n in range(1000):
        id = n - 4 if n % 64 == 5 else n
        fields = {"at": n * 60, "id": id, "number": id // 10}
        words = "some words\n" * rng.randint(1, 40)
        mails.append(m.comment(words * 30, actor="ci[bot]", **fields) if n % 4 == 0 else
                     m.review(words, **fields) if n % 4 == 1 else m.comment(words, **fields))
    return mails


def multiply(mails: list[bytes], count: int) -> Iterator[bytes]:
    """The same traffic again and again, each time in threads of its own."""
    for n in range(count):
        prefix = b"%d" % (n // len(mails) + 100)
        yield (mails[n % len(mails)].replace(b"/pull/", b"/pull/" + prefix, 1)
               .replace(b"Message-ID: <", b"Message-ID: <" + prefix, 1)
               .replace(b"In-Reply-To: <", b"In-Reply-To: <" + prefix, 1))
