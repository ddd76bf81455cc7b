import subprocess

from support.hosts import CONTRIB, install_program, need, user_env
from support.mails import comment
from support.processes import wait_until


def test_tags_and_macros(home):
    need("mutt", "tmux", "less")
    install_program(home)
    home.rules('tags = ["mine"];')
    home.deliver(comment("a small typo, @me"), comment("a large typo, @me", 1))
    assert home.json("status")["your_turn"]

    def tmux(*arguments):
        return subprocess.check_output(["tmux", "-S", home.path / "tmux", *arguments], text=True,
                                       env={**user_env(home), "SHELL": "/bin/sh"})

    def screen():
        return tmux("capture-pane", "-p")

    def await_screen(text):
        assert wait_until(lambda: text in screen(), 30), screen()

    tmux("new-session", "-d", "-x", "80", "-y", "24", "mutt", "-n", "-F", CONTRIB / "mutt/muttrc",
         "-e", f"set folder={home.maildir} nowait_key", "-f", home.maildir / ".GitBox.kite")
    try:
        await_screen("[mine] Re: [PR] Tune it")
        tmux("send-keys", ",h")
        await_screen("a [-small-] {+large+} typo")
        tmux("send-keys", "q")
        await_screen("Mutt:")
        tmux("send-keys", ",s")
        await_screen("alice commented")
        tmux("send-keys", "q")
        await_screen("Mutt:")
        tmux("send-keys", ",d")
        assert wait_until(lambda: home.json("status")["your_turn"] == [], 30)
        tmux("send-keys", ",m", ",e")
        await_screen("muted)")
    finally:
        tmux("kill-session")
