import subprocess
import time

from support.hosts import CONTRIB, install_program, need, user_env
from support.mails import comment


def test_tags_and_macros(home):
    need("mutt", "tmux", "less")
    install_program(home)
    home.rules('tags = ["mine"];')
    home.deliver(comment("a small typo"), comment("a large typo", 1))

    def tmux(*arguments):
        return subprocess.check_output(["tmux", "-S", home.path / "tmux", *arguments], text=True,
                                       env={**user_env(home), "SHELL": "/bin/sh"})

    def await_screen(text):
        deadline = time.monotonic() + 30
        while text not in (screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)

    tmux("new-session", "-d", "-x", "80", "-y", "24", "mutt", "-n", "-F", CONTRIB / "mutt/muttrc",
         "-e", f"set folder={home.maildir} nowait_key", "-f", home.maildir / ".GitBox.kite")
    try:
        await_screen("[mine] Re: [PR] Tune it")
        tmux("send-keys", ",h")
        await_screen("a [-small-] {+large+} typo")
        tmux("send-keys", "q")
        await_screen("Mutt:")
        tmux("send-keys", ",m", ",e")
        await_screen("muted)")
    finally:
        tmux("kill-session")
