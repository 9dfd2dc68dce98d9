import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from ctypes import byref, c_ulong
from pathlib import Path

import pkcs11
import pytest

from monpro.sim.simulator import Simulator
from monpro.toolchain.pkcs11_library import build_library
from tests.pkcs11.bare import Code, Library, Session
from tests.pkcs11.rig import PIN, Rig, fill_flash, store_with_certificate
from tests.serve.rig import NativeBoard, logged_in, serving


@pytest.fixture(scope="session")
def flash(tmp_path_factory):
    return fill_flash(tmp_path_factory.mktemp("flash") / "flash")


@pytest.fixture(scope="session")
def whole_flash(tmp_path_factory, flash):
    copy = Path(shutil.copy(flash, tmp_path_factory.mktemp("flash")))
    with Simulator(flash=copy, uart_port=0) as board, logged_in(board.urls[0], "alice") as device:
        store_with_certificate(device, "ed25519")
    return copy


@pytest.fixture
def board_kind():
    return "native"


@pytest.fixture
def rig(request, board_kind, monkeypatch):
    """`serve` for alice, in front of a board with her keys. The environment leads the library only there."""
    flash = request.getfixturevalue("flash" if board_kind == "native" else "whole_flash")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        copy = Path(shutil.copy(flash, folder / "flash"))
        if board_kind == "native":
            board = NativeBoard(copy)
            stack.callback(board.unplug)
            url = board.url
        else:
            board = stack.enter_context(Simulator(flash=copy, uart_port=0))
            url = board.urls[0]
        monkeypatch.delenv("MONPRO_USER", raising=False)
        monkeypatch.setenv("MONPRO_SOCKET", str(folder / "serve"))
        log, variables = stack.enter_context((folder / "serve.log").open("w")), os.environ | {"MONPRO_USER": "alice"}
        stack.callback(lambda: sys.stderr.write(Path(log.name).read_text()))
        serve = stack.enter_context(serving(folder / "serve", url, env=variables, stderr=log))
        yield Rig(folder, str(build_library()), board, url, serve, stack)


@pytest.fixture
def token(rig):
    library = pkcs11.lib(rig.module)
    library.reinitialize()
    yield library.get_token(token_label="alice")
    library.finalize()


@pytest.fixture
def session(token):
    with token.open(rw=True, user_pin=PIN) as opened:
        yield opened


@pytest.fixture
def library(rig, capfd):
    loaded = Library(rig.module)
    assert loaded.Initialize(None) == Code.OK
    yield loaded
    assert loaded.Finalize(None) == Code.OK
    assert loaded.GetSlotList(0, None, byref(c_ulong())) == Code.CRYPTOKI_NOT_INITIALIZED
    assert capfd.readouterr().out == ""


@pytest.fixture
def bare(library):
    return Session(library)
