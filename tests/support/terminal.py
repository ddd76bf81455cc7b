import fcntl
import os
import pty
import struct
import termios


def in_terminal(home, *arguments, typed=b"", status=0, env=None, stdout=None):
    """Runs the program on an 80-column terminal, and returns what it showed.

    It reads until the terminal closes: what was written can still be on its way after the exit.
    """
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    process = home.start(*arguments, stdin=slave, stdout=stdout or slave, stderr=slave, env=env)
    os.close(slave)
    os.write(master, typed)
    screen = b""
    try:
        while chunk := os.read(master, 65536):
            screen += chunk
    except OSError:  # how Linux says that the other side has closed
        pass
    os.close(master)
    assert process.wait() == status, screen
    return screen.decode().replace("\r\n", "\n")
