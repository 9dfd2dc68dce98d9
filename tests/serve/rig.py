"""Native boards behind `socket://` URLs, and `monpro serve` in front of them."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import monpro
from monpro.sim.simulator import Simulator
from tests.store.native_device import _program, blank_flash
from tests.store.people import PINS

MONPRO = Path(sys.executable).with_name("monpro")


class NativeBoard:
    """Each connection powers it up afresh, with the same flash."""

    def __init__(self, flash):
        self.flash = flash if flash.exists() else blank_flash(flash)
        self.process = None
        self._port = 0
        self.plug()
        self.url = f"socket://127.0.0.1:{self._port}"

    def plug(self):
        self._listener = socket.create_server(("127.0.0.1", self._port))
        self._port = self._listener.getsockname()[1]
        self._thread = threading.Thread(target=self._accept, args=(self._listener, _program()), daemon=True)
        self._thread.start()

    def unplug(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()
        self.reset()

    def reset(self):
        if process := self.process:
            process.kill()
            process.wait()

    def _accept(self, listener, program):
        with suppress(OSError):
            while True:
                stream, _ = listener.accept()
                self.reset()
                stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                with stream, self.flash.open("r+b") as file:
                    environment = os.environ | {"FLASH": str(file.fileno()), "ASAN_OPTIONS": "detect_leaks=0"}
                    self.process = subprocess.Popen(
                        [program], stdin=stream, stdout=stream, env=environment, pass_fds=[file.fileno()]
                    )


def simulated(flash, folder, **options):
    """The whole SoC, on this folder's copy of a flash. Unlike a native board it has Ed25519 and the ciphers."""
    copy = folder / flash.parent.name
    if not copy.exists():
        shutil.copy(flash, copy)
    return Simulator(flash=copy, **options)


@contextmanager
def daemon(*arguments, **settings):
    """Runs `monpro` until it has printed a line, which becomes its `line`. At the end SIGTERM must stop it cleanly."""
    with subprocess.Popen([MONPRO, *map(str, arguments)], stdout=subprocess.PIPE, text=True, **settings) as process:
        try:
            process.line = process.stdout.readline().strip()
            assert process.line, f"it exited with status {process.wait()}"
            yield process
        finally:
            was_running = process.poll() is None
            process.terminate()
            assert process.wait(20) == 0 or not was_running


@contextmanager
def serving(path, *urls, options=(), **settings):
    devices = [word for url in urls for word in ("--device", url)]
    with daemon(*devices, "serve", "--socket", path, *options, **settings) as process:
        process.url = process.line
        yield process


@contextmanager
def logged_in(url, user, **options):
    with monpro.open(url, **options) as device:
        device.login(user, PINS[user])
        yield device


def await_states(device, *states):
    deadline = time.monotonic() + 20
    while tuple(board["state"] for board in device.boards()) != states:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def names(device):
    keys = device.keys()
    return [key.name for key in keys]


def run(*arguments, **settings):
    return subprocess.run([MONPRO, *map(str, arguments)], capture_output=True, text=True, **settings)


def tool(folder, *command, check=True, **settings):
    """Runs another program in `folder`, with the agent whose socket is there."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "SSH_AUTH_SOCK": str(folder / "agent")}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, **settings)
    assert result.returncode == 0 or not check, result.stderr
    return result
