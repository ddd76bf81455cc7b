"""Looking into a ledger, and the homes under tests/ledgers."""
import json
import sqlite3
from contextlib import closing

from support.home import SOURCE

LEDGERS = SOURCE / "tests/ledgers"


def query(home, sql):
    with closing(sqlite3.connect(home.ledger, timeout=60)) as database, database:
        return database.execute(sql).fetchall()


def execute(home, script):
    home.ledger.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home.ledger)) as database:
        database.executescript(script)


def unpack(home, name, path=None):
    """`path` is where the home will be used, if that is elsewhere."""
    for file, text in json.loads((LEDGERS / name / "home.json").read_text()).items():
        if file.split("/")[-2] in ("new", "cur"):
            home.folder("/".join(file.split("/")[1:-2]))
        (home.path / file).parent.mkdir(parents=True, exist_ok=True)
        (home.path / file).write_text(text)
    dump = (LEDGERS / name / "ledger.sql").read_text()
    execute(home, dump.replace("/home/alice", str(path or home.path)))
    return home
