"""Starts and ends a simulated device."""

import os
import signal
import socket
import struct
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Self

from monpro.sim.build import build, build_gateware
from monpro.sim.flash_file import open_flash
from monpro.sim.network import Bridge
from monpro.sim.waveform import Selection, is_fst, view_path
from monpro.soc.config import REFERENCE, Config, NetworkAddress
from monpro.spec.errors import DeviceError, InputError

LOOPBACK = "127.0.0.1"
TICKS_PER_SECOND = 250
"""Of the service under Zephyr."""


class Simulator:
    """The whole SoC in Verilator, running the real firmware. It ends with `close`, or with this process.

    Its UART is the socket `uart`; or, given `uart_port` (0 picks one), it is served on loopback at `urls[0]`, to one
    client after another. With `udp_port` its Ethernet is served too, under `link_key`, at the last of `urls`; with
    `raw_ethernet` each message on the socket `cable` is a frame as it is on the wire. The noise source is fed from the
    operating system, or from `seed` for runs that repeat. `trace` receives a waveform, which holds every key:
    if its name ends in .fst, of the requests alone and of `trace_parts` if there are any, and otherwise a VCD of all.
    Its flash lives in the file `flash`; without one it has none.

    With MONPRO_ALIGN_TICKS set, each request under Zephyr starts a tick afresh, so that equal work takes equal cycles.
    """

    def __init__(
        self,
        config: Config = REFERENCE,
        *,
        uart_port: int | None = None,
        udp_port: int | None = None,
        link_key: bytes | None = None,
        raw_ethernet: bool = False,
        seed: int | None = None,
        trace: Path | None = None,
        flash: Path | None = None,
        application: Sequence[Path] = (),
        application_flags: Sequence[str] = (),
        trace_parts: Sequence[str] = (),
    ) -> None:
        network = udp_port is not None or raw_ethernet
        if network and not config.ethernet:
            raise InputError("this configuration has no Ethernet")
        fst = trace if trace is not None and is_fst(trace) else None
        if trace_parts and not fst:
            raise InputError("parts can be chosen only for a waveform whose name ends in .fst")
        options: dict[str, object] = {"parent": os.getpid(), "clock": config.clock_hz}
        if fst:
            options |= _prepare_fst(fst, Selection(build_gateware(config, network, has_view=True), trace_parts))
        self.urls: list[str] = []
        self._asking = Lock()
        descriptors: dict[str, int] = {}
        with ExitStack() as ours, ExitStack() as inherited:

            def connect(name: str, kind: socket.SocketKind = socket.SOCK_STREAM) -> socket.socket:
                near, far = socket.socketpair(type=kind)
                descriptors[name] = inherited.enter_context(far).fileno()
                return ours.enter_context(near)

            if flash is not None:
                if not config.has_store:
                    raise InputError("this configuration has no flash")
                descriptors["flash"] = inherited.enter_context(open_flash(flash)).fileno()
            self.control = connect("control")
            if uart_port is None:
                self.uart = connect("uart")
            else:
                descriptors["uart-listener"] = inherited.enter_context(self._serve("socket", uart_port)).fileno()
            if network:
                self.cable = connect("ethernet", socket.SOCK_DGRAM)
            if udp_port is not None:
                server = ours.enter_context(self._serve("udp", udp_port))
                ours.callback(Bridge(server, self.cable, NetworkAddress()).close)
            if trace is not None and not fst:
                descriptors["trace"] = _create_private(trace)
                inherited.callback(os.close, descriptors["trace"])

            self.build = build(config, network, trace is not None, application, application_flags, bool(fst))
            image = inherited.enter_context(TemporaryFile())  # It has no name, since it may hold the link key.
            image.write(self.build.firmware.contents(link_key))
            image.seek(0)
            descriptors["firmware"] = image.fileno()

            options |= descriptors
            if seed is not None:
                options["seed"] = seed % 2**64
            # In a session of its own, so that Ctrl-C reaches only the caller, which then ends it in order.
            self._process = subprocess.Popen(
                [self.build.program, *(f"{name}={value}" for name, value in options.items())],
                cwd=self.build.gateware,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=list(descriptors.values()),
                start_new_session=True,
            )
            self._sockets = ours.pop_all()
        if self.build.firmware.port == "zephyr" and os.environ.get("MONPRO_ALIGN_TICKS"):
            self.ask("each_request", "fill", "probe_timer", config.clock_hz // TICKS_PER_SECOND)

    @property
    def pid(self) -> int:
        return self._process.pid

    def ask(self, *words: object) -> bytes:
        """Runs a command of `harness/probes.cpp`."""
        with self._asking, self.control.makefile("rb") as answer:
            self.control.sendall(" ".join(map(str, words)).encode() + b"\n")
            (size,) = struct.unpack("I", answer.read(4))
            return answer.read(size)

    def set_baud_rate(self, rate: int) -> None:
        """From now on the UART's bytes pass bit by bit over the SoC's pins, to and from a port that has this rate."""
        self.ask("baud", rate)

    def read_meter(self) -> tuple[int, int]:
        """The cycles from the first byte on a wire to the last since this was last asked, and those that the CPU slept.

        Time in which the device only waited for its host is left out.
        """
        total, asleep = map(int, self.ask("meter").split())
        return total, asleep

    def press_button(self) -> None:
        self._process.send_signal(signal.SIGUSR1)

    def wait(self) -> None:
        """Blocks for as long as the simulator runs."""
        if status := self._process.wait():
            raise DeviceError(f"the simulator ended with status {status}")

    def close(self) -> None:
        self._sockets.close()
        self._process.terminate()
        self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _serve(self, scheme: str, port: int) -> socket.socket:
        if not 0 <= port <= 0xFFFF:
            raise InputError(f"port {port} is not between 0 and 65535")
        server = socket.socket(type=socket.SOCK_DGRAM if scheme == "udp" else socket.SOCK_STREAM)
        try:
            server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, scheme != "udp")
            server.bind((LOOPBACK, port))
            if scheme != "udp":
                server.listen()
        except OSError as error:
            server.close()
            raise InputError(f"cannot listen on {LOOPBACK}:{port}: {error.strerror}") from error
        self.urls.append(f"{scheme}://{LOOPBACK}:{server.getsockname()[1]}")
        return server


def _prepare_fst(path: Path, selection: Selection) -> dict[str, object]:
    """Writes the view, unless the user has one, and returns the harness's options."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: an FST waveform needs an ordinary file")
    os.close(_create_private(path))
    with suppress(FileExistsError), view_path(path).open("x") as view:
        view.write(selection.view(path))
    return {"fst": path.resolve(), "scopes": " ".join(selection.scopes)}


def _create_private(path: Path) -> int:
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        if path.is_file():
            os.fchmod(descriptor, 0o600)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return descriptor
