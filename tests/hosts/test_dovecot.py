import socket

import pytest

from support.hosts import (CRASH, Dovecot, hand_over, install_program, mailboxes, run_as_user,
                           version_of)
from support.mails import comment, github_comment, message, ordinary

LIST_RULE = '\nif header :contains "List-Id" "dev.kite" { fileinto :create "List"; }\n'
BY_REPO = 'folder = "GitBox/{repo}";'
SEEN = {"\\Seen"}


@pytest.mark.parametrize("storage", ["maildir", "mdbox"])
@pytest.mark.parametrize("separator", [".", "/"])
def test_filter_and_retire(home, storage, separator):
    dovecot = Dovecot(home, "filter.sieve", storage=storage, separator=separator, settings=BY_REPO
                      + 'rules = ({ when = { verdict = "revised"; }; tags = ["revised"]; });')
    kite, folded = f"GitBox{separator}kite", f"GitBox{separator}Folded"
    mails = comment("one"), comment("two", 1), comment("two", 2), ordinary()
    dovecot.deliver(mails[0])
    dovecot.add_flags(kite, "\\Seen \\Flagged \\Answered $label1")
    dovecot.deliver(*mails[1:])
    inherited = {"\\Flagged", "\\Answered", "$label1"}
    assert dovecot.places(*mails) == [
        (folded, inherited | SEEN), (kite, inherited | {"revised"}), (folded, SEEN),
        ("INBOX", set())]
    with dovecot.imap() as imap:
        assert {kite, folded} <= set(mailboxes(imap.lsub()[1]))
    assert "Error" not in (home.path / "dovecot.log").read_text()


def test_filter_above_list_rules(home):
    dovecot = Dovecot(home, "filter.sieve", LIST_RULE)
    mails = comment("one"), comment("two", 1), ordinary()
    dovecot.deliver(*mails)
    assert dovecot.places(*mails) == [("GitBox.Folded", SEEN), ("List", set()), ("List", set())]


def test_after_an_implicit_keep_the_next_retire_catches_up(home):
    dovecot = Dovecot(home, "filter.sieve")
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(*mails)
    run_as_user(home, "gitbox-filter", "retire")
    assert dovecot.places(*mails) == [("GitBox.Folded", SEEN), ("INBOX", set())]


@pytest.mark.parametrize("actor, place", [("alice", ("GitBox.Folded", SEEN)),
                                          ("another", ("INBOX", set()))])
def test_retire_asks_whether_keep_still_applies(home, actor, place):
    rules = 'rules = ({ when = { actor = "%s"; }; keep = "latest"; });'
    dovecot = Dovecot(home, "filter.sieve", settings=rules % "alice")
    mails = comment("one", id=1), comment("two", 1, id=2)
    dovecot.deliver(*mails)
    home.configure(home.config.read_text().replace("alice", actor))
    run_as_user(home, "gitbox-filter", "retire")
    assert dovecot.places(*mails) == [place, ("INBOX", set())]


def test_retire_keeps_off_the_statistics_socket(home):
    dovecot = Dovecot(home, "filter.sieve")
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(*mails)
    dovecot.conf.write_text(dovecot.conf.read_text().replace("stats_writer_socket_path =", ""))
    (home.path / "run").mkdir(exist_ok=True)
    with socket.socket(socket.AF_UNIX) as closed_to_users:
        closed_to_users.bind(str(home.path / "run/stats-writer"))
    (home.path / "run/stats-writer").chmod(0)
    assert run_as_user(home, "gitbox-filter", "retire").stderr == b""
    assert dovecot.places(*mails)[0] == ("GitBox.Folded", SEEN)


def test_a_script_in_doveadms_place_gets_the_bare_commands(home):
    dovecot = Dovecot(home, "filter.sieve")
    option = "--no-userdb-lookup" * (version_of("dovecot") != "2.3")
    script = home.path / "bin/wrapper"
    script.write_text(f"""#!/bin/bash
        case $1 in -f) n=3 ;; flags | mailbox) n=2 ;; move) n=1 ;; *) exit 1 ;; esac
        exec doveadm -c {dovecot.conf} "${{@:1:n}}" {option} "${{@:n+1}}"\n""")
    script.chmod(0o755)
    home.configure(f'doveadm = "{script}"; {BY_REPO}')
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(*mails)
    assert dovecot.places(*mails) == [("GitBox.Folded", SEEN), ("GitBox.kite", set())]


@pytest.mark.parametrize("recipe", ["filter.sieve", "pipe.sieve"])
@pytest.mark.parametrize("folder, mailbox", [("INBOX", "INBOX"), ("Café & Co", "Caf&AOk- &- Co")])
def test_folders(home, recipe, folder, mailbox):
    dovecot = Dovecot(home, recipe, settings=f'folder = "{folder}";')
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(*mails)
    assert dovecot.places(*mails) == [("GitBox.Folded", SEEN), (mailbox, set())]


@pytest.mark.parametrize("stamped", [True, False])
def test_retire_after_a_sweep(home, stamped):
    dovecot = Dovecot(home, "filter.sieve", settings='folder = "Café";')
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(mails[0]) if stamped else home.place(mails[0])
    hand_over(home)
    run_as_user(home, "gitbox-filter", "sweep", "--refile", "--rebuild")
    dovecot.deliver(mails[1])
    assert dovecot.places(*mails) == [("GitBox.Folded", SEEN), ("Caf&AOk-", set())]


@pytest.mark.parametrize("fate", ["Trash", "Kosz", "\\Deleted"])
def test_retire_folds_nothing_for_a_cover_that_is_out_of_sight(home, fate):
    dovecot = Dovecot(home, "filter.sieve", storage="mdbox", settings='trash = "Kosz";')
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(*mails)
    with dovecot.imap() as imap:
        imap.create("Trash")
        imap.create("Kosz")
        imap.select("INBOX")
        imap.uid(*(("MOVE", "2", fate) if fate.isalpha() else ("STORE", "2", "+FLAGS", fate)))
    run_as_user(home, "gitbox-filter", "retire")
    assert dovecot.places(*mails)[0] == ("INBOX", set())


def test_retire_in_place(home):
    dovecot = Dovecot(home, "filter.sieve", settings=BY_REPO + 'folded = "";')
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(*mails)
    assert dovecot.places(*mails) == [("GitBox.kite", SEEN | {"folded"}), ("GitBox.kite", set())]


@pytest.mark.parametrize("settings", [BY_REPO, ""])
def test_retire_leaves_a_copy_that_the_reader_moved(home, settings):
    dovecot = Dovecot(home, "filter.sieve", LIST_RULE, settings=settings)
    folder = "GitBox.kite" if settings else "List"
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(mails[0])
    with dovecot.imap() as imap:
        imap.create(folder + "2")
        imap.select(folder)
        imap.uid("MOVE", "1", folder + "2")
    dovecot.deliver(mails[1])
    assert dovecot.places(*mails) == [(folder + "2", set()), (folder, set())]


def test_retire_waits_for_the_newer_copy_to_be_stored(home):
    dovecot = Dovecot(home, "filter.sieve", settings=BY_REPO)
    first, edit = comment("one"), comment("two", 1)
    dovecot.deliver(first)
    run_as_user(home, "gitbox-filter", "filter", input=edit)
    run_as_user(home, "gitbox-filter", "retire")
    assert dovecot.places(first) == [("GitBox.kite", set())]
    dovecot.deliver(edit)
    assert dovecot.places(first, edit) == [("GitBox.Folded", SEEN), ("GitBox.kite", set())]


@pytest.mark.parametrize("storage", ["maildir", "mdbox"])
def test_retire_brings_back_a_repeat_whose_first_copy_bounced(home, storage):
    dovecot = Dovecot(home, "filter.sieve", storage=storage, settings=BY_REPO)
    repeat, second_repeat = comment("one", 1), comment("one", 2)
    run_as_user(home, "gitbox-filter", "filter", input=comment("one"))
    dovecot.deliver(repeat)
    run_as_user(home, "gitbox-filter", "retire")
    assert dovecot.places(repeat) == [("GitBox.kite", set())]
    dovecot.deliver(second_repeat)
    run_as_user(home, "gitbox-filter", "retire")
    assert dovecot.places(repeat, second_repeat) == [
        ("GitBox.kite", set()), ("GitBox.Folded", SEEN)]


@pytest.mark.parametrize("storage", ["maildir", "mdbox"])
def test_no_report_stays_folded_for_one_that_bounced(home, storage):
    keep = 'rules = ({ when = { bot = true; }; keep = "latest"; });'
    dovecot = Dovecot(home, "filter.sieve", storage=storage, settings=BY_REPO + keep)
    older, newer = (comment(f"Build {n}", n, id=n, actor="ci[bot]") for n in (1, 2))
    run_as_user(home, "gitbox-filter", "filter", input=newer)
    dovecot.deliver(older)
    run_as_user(home, "gitbox-filter", "retire")
    assert dovecot.places(older) == [("GitBox.kite", set())]


@pytest.mark.parametrize("storage", ["maildir", "mdbox"])
def test_no_repeat_stays_folded_for_a_copy_that_was_in_the_trash(home, storage):
    dovecot = Dovecot(home, "filter.sieve", storage=storage, settings=BY_REPO)
    first, repeat = comment("one"), comment("one", 1)
    dovecot.deliver(first)
    with dovecot.imap() as imap:
        imap.create("Trash")
        imap.select("GitBox.kite")
        assert imap.uid("MOVE", "1:*", "Trash")[0] == "OK"
    dovecot.deliver(repeat)
    run_as_user(home, "gitbox-filter", "retire")
    assert dovecot.places(first, repeat) == [("Trash", set()), ("GitBox.kite", set())]


def test_a_better_sender_inherits_the_read_state(home):
    dovecot = Dovecot(home, "filter.sieve", settings=BY_REPO + 'sources = ["gitbox", "github"];')
    mails = comment("one"), github_comment("one")
    dovecot.deliver(mails[0])
    dovecot.add_flags("GitBox.kite", "\\Seen")
    dovecot.deliver(mails[1])
    assert dovecot.places(*mails) == [("GitBox.Folded", SEEN), ("GitBox.kite", SEEN)]


def test_names_from_mail_stay_text_for_doveadm(home):
    dovecot = Dovecot(home, "filter.sieve", settings='folder = "{actor}";')
    mails = [comment(text, at, actor="-A;$(x)*.%") for at, text in enumerate(["one", "two"])]
    dovecot.deliver(*mails)
    assert dovecot.places(*mails) == [("GitBox.Folded", SEEN), ("_A___x____", set())]


@pytest.mark.parametrize("separator", [".", "/"])
def test_pipe_above_list_rules(home, separator):
    dovecot = Dovecot(home, "pipe.sieve", separator=separator)
    script = home.path / "main.sieve"
    script.write_text('require ["fileinto", "mailbox"];\n' + script.read_text() + LIST_RULE)
    mails = (comment("one"), comment("two", 1), ordinary(),
             message('The GitHub Actions job "CI" on kite.git has failed.\n'))
    dovecot.deliver(*mails)
    assert dovecot.places(*mails) == [
        (f"GitBox{separator}Folded", SEEN), (f"GitBox{separator}kite", set()), ("List", set()),
        ("List", set())]


@pytest.mark.parametrize("recipe", ["filter.sieve", "pipe.sieve"])
@pytest.mark.parametrize("script", ["", CRASH], ids=["missing", "crashing"])
def test_a_broken_program_loses_nothing_and_trusts_nothing(home, recipe, script):
    dovecot = Dovecot(home, recipe)
    install_program(home, script)
    mail = b"X-GitBox-Verdict: new\nX-GitBox-Folder: Evil\nX-GitBox-Flags: \\Seen\n" + comment("x")
    dovecot.deliver(mail)
    assert dovecot.places(mail) == [("INBOX", set())]


def test_a_sender_cannot_steer(home):
    dovecot = Dovecot(home, "filter.sieve")
    forged = b"x-gitbox-verdict : new\nX-GitBox-Folder:\n Evil\nX-GitBox-Flags: \\Deleted\n"
    mails = ordinary(), comment("one")
    dovecot.deliver(*(forged + mail for mail in mails))
    assert dovecot.places(*mails) == [("INBOX", set())] * 2


@pytest.mark.parametrize("layout, separator", [("maildir++", "."), ("fs", "/")])
def test_deliver_sets_keywords_and_subscribes(home, layout, separator):
    dovecot = Dovecot(home, layout=layout, separator=separator)
    home.rules('tags = ["mine", "$label2", "pr-{number}"]; flag = true;',
               settings=f'keywords = true; layout = "{layout}";')
    kite, folded = f"GitBox{separator}kite", f"GitBox{separator}Folded"
    repeat = ordinary()
    with dovecot.imap() as imap:
        imap.create(folded)
        imap.subscribe(folded)
        imap.append(folded, "(other)", None, repeat)
    mails = comment("one"), comment("two", 1)
    home.deliver(mails[0])
    dovecot.add_flags(kite, "\\Seen later")
    home.deliver(mails[1])
    labels = {"\\Flagged", "mine", "$label2", "later"}
    assert dovecot.places(*mails, repeat) == [
        (folded, labels | SEEN), (kite, labels), (folded, {"other"})]
    with dovecot.imap() as imap:
        assert set(mailboxes(imap.lsub()[1])) == {kite, folded}


def test_a_connected_client_sees_keywords_added_within_one_second(home):
    dovecot = Dovecot(home)
    home.rules(*(f'when = {{ number = {n}; }}; tags = ["tag{n}"];' for n in range(5)),
               settings='keywords = true; folder = "INBOX";')
    with dovecot.imap() as imap:
        imap.select("INBOX")
        for n in range(5):
            run_as_user(home, "gitbox-filter", "deliver", input=comment("x", n, number=n))
            imap.noop()
            assert f"tag{n}".encode() in imap.fetch(str(n + 1), "FLAGS")[1][-1]


def test_a_sweep_beside_a_connected_client(home):
    dovecot = Dovecot(home)
    mails = comment("one"), comment("two", 1)
    dovecot.deliver(*mails)
    with dovecot.imap() as imap:
        imap.select("INBOX")
        imap.store("1", "+FLAGS", "(later)")
        run_as_user(home, "gitbox-filter", "sweep")
        imap.noop()
        assert imap.search(None, "KEYWORD", "later")[1] == [b"1"]
    assert dovecot.places(*mails) == [("GitBox.Folded", SEEN | {"later"}), ("INBOX", {"later"})]
