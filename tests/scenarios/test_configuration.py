"""Loading, `check` and `init`."""
import subprocess

import pytest

from support.home import BUILD, SOURCE
from support.mails import comment, opened

PRESETS = sorted(path.stem for path in (SOURCE / "rules/presets").glob("*.conf"))


@pytest.mark.parametrize("text, complaint", [
    ('foldr = "a";', "did you mean `folder`"),
    ('rules = ({ when = { reveiwer = "a"; }; });', "did you mean `reviewer`"),
    ('rules = ({ repo = "a"; });', "inside when"),
    ('rules = ({ when = { subject = "a"; }; });', "did you mean `title`"),
    ('logfile = "a";', "did you mean `log`"), ("colour = 1;", "gitbox-filter.conf(5) lists"),
    ("rules = ({ when = { seen = true; }; });", "no condition"),
    ('rules = ({ seen = "true"; });', "true or false"),
    ("rules = ({ seen = 1; });", "true or false"),
    ('rules = ({ when = { number = "7"; }; });', "whole number"),
    ("rules = ({ when = { number = 4294967297; }; });", "too large"),
    ("rules = ({ when = { number = 0600; }; });", "leading zero"),
    ('rules = ({ when = { event = "merge"; }; });', "merged"),
    ('rules = ({ when = { title = "("; }; });', "not a pattern"),
    ('rules = ({ when = { title = "a\\tb"; }; });', "control character"),
    ('rules = ({ when = { idle = "soon"; }; });', "duration"),
    ("rules = ({ when = { idle = 14d; }; });", '"14d"'),
    ("rules = ({ when = { actor = []; }; });", "empty list"),
    ('rules = ({ when = { actor = "a, b"; }; });', "in a list"),
    ('rules = ({ when = { list = "a@x.org, b@x.org"; }; });', "not a list's address"),
    ('rules = ({ when = { actor = "@me"; }; });', "needs the setting me"),
    ('rules = ({ tags = "a b"; });', "IMAP keyword"), ('folder = "{rep}";', "did you mean {repo}"),
    ('folder = "{subject}";', "there are {host}, {owner}, {repo}"),
    ('folder = "a{";', "braces"), ('folder = "../a";', "not a path"),
    ('folder = "a//b";', "empty level"), ('folder = ["a", "b"];', "must be a string"),
    ('folded = "INBOX";', "cannot be INBOX"), ('maildir = "Maildir";', "must start with"),
    ('separator = "::";', "one character"), ('prefix = "INBOX";', "must end with"),
    ('aliases = ({ from = "a"; });', "`to`"),
    ('aliases = ({ from = "a"; to = "b"; }, { from = "b"; to = "a"; });', "circle"),
    ("me = ['a'];", "double quotes"), ("me = [“a”];", "double quotes"),
    ("me = alice;", "double quotes"), ("keywords = yes;", "true or false"),
    ("rules = [{ seen = true; }];", "( ), not [ ]"), ("rules = ({} {});", "comma is missing"),
    ('me = ["a" "b"];', "comma is missing"), ('folder = "a;', "closing quote"),
    ('me = ["a",, "b"];', "comma too many"), ("me = [,];", "comma too many"),
    ("rules = ({ when = { number = +010; }; });", "leading zero"),
    ("log =\nkeywords = true;", "value is missing"),
    ("/* rules", "never closed"), ('@include "/"', "not supported"), ("rules = (", "still open"),
    ("földer = 1;", "only ASCII"), ("folder = ;", "value is missing"),
    ("keywords\u00a0= true;", "no-break space"), (b'folder = "caf\xe9";', "not UTF-8")])
def test_errors_name_file_line_and_cause(home, text, complaint):
    home.configure(b"# one\n\n" + (text if isinstance(text, bytes) else text.encode()))
    error = home.run("check", status=78).err
    assert error.startswith(f"{home.config}:3: ") and complaint in error


@pytest.mark.parametrize("pattern, text, matches", [
    (r"\bCVE\b", "a CVE b", True), (r"\bCVE\b", "CVEs", False), (r"\\bCVE", "a CVE", True),
    (r"a\\\\b", r"a\b", True), (r"a\vb", "a\nb", True), (r"x\a?y", "xy", True)])
def test_backslashes_mean_the_same_under_any_libconfig(home, pattern, text, matches):
    home.rules(f'when = {{ text = "{pattern}"; }}; tags = "hit";')
    assert ("Tags" in home.filter(comment(text))) == matches


def test_a_list_may_end_with_a_comma_under_any_libconfig(home):
    home.configure('rules = (\n{ tags = ["a", "b",]; }, # c\n);')
    assert home.filter(comment("x"))["Tags"] == "a b"


@pytest.mark.parametrize("line", ["mute\u00a0kite#7", "\ufeffmute kite#7", "mute kite#7\u200b"])
def test_an_invisible_character_among_the_marks_is_named(home, line):
    home.configure("")
    home.config.with_name("threads").write_text(f"# mine\n{line}\n")
    error = home.run("check", status=78).err
    assert "threads:2: " in error and "no-break or zero-width space" in error


def test_every_error_at_once(home):
    home.configure('mee = "a";\nrules = (\n{ fold = 1; },\n{ flg = true; });')
    assert [error.split(":")[1] for error in home.json("check", status=78)["errors"]] == [
        "1", "3", "4"]


CLEAN = 'me = ["alice"];\nrules = ({ when = { actor = "@me"; }; folder = "Été 1"; });\n# end\n'


@pytest.mark.parametrize("text", [
    "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.rstrip(), CLEAN.replace("\n", " \t\n\n"),
    CLEAN.replace('e"', 'e "')], ids=["bom", "crlf", "no newline", "spaces", "spaces in strings"])
def test_files_as_people_save_them(home, text):
    home.configure(text)
    home.run("deliver", input=comment("x"), env={"LC_ALL": "tr_TR.UTF-8", "TZ": "Asia/Tokyo"})
    assert home.stored()[0].dir == ".&AMk-t&AOk- 1"


@pytest.mark.parametrize("file", ["config", "threads"])
@pytest.mark.parametrize("data, cause", [("# a\n".encode("utf-16"), "UTF-16"), (b"# a\rb", "CR")])
def test_a_file_that_is_not_lines_of_text_is_named(home, file, data, cause):
    home.configure("")
    (home.config.parent / file).write_bytes(data)
    assert cause in home.run("check", status=78).err


def test_a_bad_configuration_in_the_mail_path(home):
    home.configure('maildir = "~/Other"; typo = 1;')
    mail = comment("x")
    result = home.run("filter", input=b"X-GitBox-Folder: Evil\n" + mail)
    warned = (f"X-GitBox-Warning: not sorted: {home.config}:1: ".encode()
              + home.run("check", status=78).stderr.split(b":1: ")[1].rstrip()
              + b" (see `gitbox-filter check`)\n" + mail)
    assert result.stdout == warned and "typo" in result.err
    home.run("deliver", input=mail, status=75)
    assert home.paths() == []
    home.run("deliver", "--maildir", home.maildir, input=mail)
    assert [(s.dir, s.data) for s in home.stored()] == [("", warned)]


def test_a_named_configuration_must_exist(home):
    assert "No such file" in home.run("check", "-c", home.path / "typo", status=78).err
    home.run("check")


@pytest.mark.parametrize("first, second, warns", [
    ("stop = true;", "seen = true;", True),
    ('when = { repo = ["a", "b"]; }; stop = true;', 'when = { repo = "a"; bot = true; };', True),
    ("", 'when = { repo = "a"; }; unless = { repo = "a"; };', True),
    ("stop = true;", 'when = { verdict = "stale"; };', False),
    ("unless = { bot = true; }; stop = true;", "seen = true;", False),
    ('when = { repo = "a"; }; stop = true;', 'when = ({ repo = "a"; }, { repo = "b"; });', False)])
def test_unreachable_rules(home, first, second, warns):
    home.rules(first, second)
    assert (':5: warning: rule "line 5" is never reached' in home.run("check").err) == warns


def test_the_configurations_own_tests(home):
    home.rules('when = { reviewer = "@me"; }; folder = "R"; tags = ["a", "b"];', settings="""
        tests = ({ notice = { reviewer = "@me"; }; expect = { folder = "R"; tags = ["b", "a"]; }; },
                 { name = "wrong"; expect = { folder = "R"; tags = "a"; seen = true; }; },
                 { name = "idle"; });""")
    assert [failure.split(":", 1)[1] for failure in home.json("check", status=78)["failures"]] == [
        '4: test "wrong": `folder` is "", not "R"', '4: test "wrong": `tags` is [], not [a]',
        '4: test "wrong": `seen` is false, not true', '5: test "idle" expects nothing']


@pytest.mark.parametrize("preset", PRESETS)
def test_init_writes_a_preset_that_passes_its_tests(home, preset):
    home.run("init", "--me", "alice", "--preset", preset)
    report = home.json("check")
    assert report["tests"] >= 2 and report["warnings"] == []
    assert home.config.read_text() == (SOURCE / f"rules/presets/{preset}.conf").read_text().replace(
        "your-login", "alice").replace("# me = ", "me = ")


@pytest.mark.parametrize("preset", sorted(set(PRESETS) - {"archiver"}))
def test_the_readers_presets(home, preset):
    home.run("init", "--me", "alice", "--preset", preset)
    mails = [opened(), comment("1", 1, 1, "ci[bot]"), comment("2", 2, 2, "ci[bot]"),
             comment("thanks", 3, 3)]
    home.deliver(*mails)
    assert [(s.dir, "S" in s.flags) for s in map(home.find, mails)] == [
        (".GitBox.Mine", True), (".GitBox.Folded", True), (".GitBox.Mine", False),
        (".GitBox.Mine", True)]


def test_init_prints_the_recipe_and_never_overwrites(home):
    output = home.text("init", "--me", "alice", "--sources", "gitbox,github", "--agent", "sieve")
    links = subprocess.check_output(["make", "-sC", BUILD, "--eval=show: ; @echo $(sievedir)",
                                     "--no-print-directory", "show"], text=True).strip()
    assert output.count(f"sieve_filter_bin_dir = {links}/sieve-filter\n") == 2
    assert ":0" not in output
    written = home.config.read_text()
    assert '\nsources = ["gitbox", "github"];' in written
    assert "exists already" in home.run("init", "--me", "bob", status=73).err
    assert home.config.read_text() == written


def test_init_writes_down_the_maildir_and_ledger_that_it_is_given(home):
    output = home.text("init", "--me", "alice", "--maildir", 'my "mail"', "--ledger", "~/l.db",
                       cwd=home.path)
    assert f'The Maildir is {home.path}/my "mail";' in output
    home.deliver(opened())
    assert len(list(home.path.glob('my "mail"/.GitBox.*/*/*'))) == 1
    assert (home.path / "l.db").exists() and not home.ledger.exists()


@pytest.mark.parametrize("arguments", [
    [], ["--me", 'a"; x = "'], ["--me", "a b"], ["--me", "a", "--preset", "x"],
    ["--me", "a", "--sources", "x"], ["--me", "a", "--agent", "x"]])
def test_init_refuses_bad_options(home, arguments):
    home.run("init", *arguments, status=64)
    assert not home.config.exists()
