"""The `imap` and `ledger` settings, and `init --imap`.

Some of these configurations name real providers, so `check` gets --maildir to stay offline.
"""
import re

import pytest

GOOD = {"host": '"127.0.0.1"', "user": '"alice"', "password_command": '"false"'}
INIT = ("init", "--me", "alice", "--password-command", "pass show mail")


def check(home, status=0):
    return home.json("check", "--maildir", home.maildir, status=status)


def account(**changes):
    return "imap = {\n%s};" % "".join(
        f"{name} = {value};\n" for name, value in {**GOOD, **changes}.items() if value)


@pytest.mark.parametrize("text, words", [
    (account(host=None), ":1: `imap` needs `host`"), (account(user=None), "needs `user`"),
    (account(password_command=None), "needs `password_command`"),
    (account(user='" "'), ":3: `user` must not be empty"), (account(host="1"), "a string"),
    (account(host='"imap://x.invalid"'), "only a name"),
    (account(host='"x.invalid:993"'), "`port`"),
    (account(port="0"), "1 to 65535"), (account(port="65536"), "1 to 65535"),
    (account(security='"none"'), "no plain text"), (account(ssl="false"), "no plain text"),
    (account(verify="false"), "always verified"), (account(auth='"login"'), "xoauth2"),
    (account(password='"s3cret"'), "no secret is stored"), (account(ca_file='"ca.pem"'), "~/"),
    (account(watch="[]"), "empty list"), (account(watch='["INBOX", "a//b"]'), "empty level"),
    (account(watch='"{repo}"'), "no variables"), (account(watch='"*"'), "must not hold"),
    ('ledger = "work.db";', "~/"), ('ledger = "~/state/";', "not a directory")])
def test_a_mistake_gets_one_error(home, text, words):
    home.configure(text)
    (error,) = check(home, 78)["errors"]
    assert words in error and "s3cret" not in error


def test_an_ipv6_address_is_a_host(home):
    home.configure(account(host='"::1"', port="65535"))
    assert check(home)["ok"]


@pytest.mark.parametrize("address, setting, secret", [
    ("a@GMail.com", '"imap.gmail.com"', "app password"),
    ("a@outlook.com", '"outlook.office365.com"', "OAuth token"),
    ("a@corp.onmicrosoft.com", 'auth = "xoauth2"', "OAuth token"),
    ("a@icloud.com", '"imap.mail.me.com"', "app-specific"),
    ("a@yahoo.com", '"imap.mail.yahoo.com"', "app password"),
    ("a@fastmail.com", '"imap.fastmail.com"', "app password"),
    ("a@mailbox.org", '"imap.mailbox.org"', "account's password"),
    ("a@proton.me", 'port = 1143;\n  security = "starttls";\n  ca_file', "Bridge"),
    ("a@example.org --host outlook.office365.com", 'auth = "xoauth2"', "OAuth token"),
    ("a@example.org --host 127.0.0.1", "# port", "Most servers"),
    ("a@gmail.com --host relay.example", '"relay.example"', "Most servers")])
def test_init_knows_the_provider(home, address, setting, secret):
    output = home.text(*INIT, "--imap", *address.split())
    assert secret in " ".join(output.split()) and "procmail" not in output
    assert re.findall(r"(?m)^    gitbox-filter (.*)", output) == [
        "sweep --refile", "watch", "status"]
    assert setting in home.config.read_text() and check(home)["ok"]
    assert 'ledger = "~/.local/state/gitbox-filter/a@' in home.config.read_text()


@pytest.mark.parametrize("preset", ["contributor", "reviewer", "maintainer", "archiver"])
def test_proton_gets_its_folders_where_bridge_allows_them(home, preset):
    home.run(*INIT, "--imap", "a@pm.me", "--preset", preset)
    named = re.findall(r'folde[rd] = "(.*?)"', home.config.read_text())
    assert all(name.startswith("Folders/") or name in ("", "INBOX") for name in named)
    assert "\nfolded = " in home.config.read_text() and check(home)["ok"]


def test_init_quotes_what_it_is_given(home):
    home.run("init", "--me", "alice", "--imap", 'DOM\\../"al"', "--host", "x.invalid",
             "--password-command", 'sed -n "s/\\x00\\"; #//p" ü')
    text = home.config.read_text()
    assert r'user = "DOM\\../\"al\"";' in text
    assert r'password_command = "sed -n \"s/\\x00\\\"; #//p\" ü";' in text
    assert check(home)["ok"]
    home.run("prune", "--older-than", "1d")
    assert len(list(home.ledger.parent.glob("DOM*.db"))) == 1


def test_init_names_its_file_in_the_next_commands(home):
    output = home.text(*INIT, "--imap", "a@gmail.com", "-c", "my work", cwd=home.path)
    assert f"gitbox-filter watch -c '{home.path}/my work'\n" in output


@pytest.mark.parametrize("arguments, words", [
    ([*INIT, "--imap", "a@example.org"], "--host"), (INIT, "--imap"),
    (["init", "--me", "a", "--imap", "a@gmail.com"], "app password"),
    ([*INIT, "--imap", "a@gmail.com", "--agent", "sieve"], "--agent"),
    ([*INIT, "--imap", "a\n@gmail.com"], "one line"),
    ([*INIT, "--imap", "a", "--host", "imaps://x.invalid"], "only a name")])
def test_init_asks_for_what_it_lacks(home, arguments, words):
    assert words in home.run(*arguments, status=64).err and not home.config.exists()
