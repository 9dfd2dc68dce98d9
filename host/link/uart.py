"""The device's UART, reached through a serial port, a socket or a private simulator."""

import errno
import logging
import os
import select
import socket
import sys
import time
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path

from monpro.errors import DeviceError, Error, InputError
from monpro.link.address import split_address
from monpro.link.frames import Deframer, frame
from monpro.link.ports import USB_SCHEME, find_port
from monpro.link.transport import SHORTEST_RETRY_SECONDS
from monpro.soc.config import REFERENCE, Config
from monpro.spec import wire

PORT_WAIT_SECONDS = 10.0
"""How long a second program waits for a serial port."""

_SIMULATOR_PATIENCE_SECONDS = 60.0
_READ_BYTES = 4096
_POLL_SECONDS = 0.05
_RECONNECT_SECONDS = 1.0
_RESTART_SECONDS = 1.0
_log = logging.getLogger("monpro")

if sys.platform == "win32":
    _TERMINAL_ERRORS = ()
else:
    import termios

    _TERMINAL_ERRORS = (termios.error,)


class Uart(ABC):
    """A `Transport` over any stream of bytes."""

    causes_of_silence = "the device is off, in use, or not a MonPro"
    is_private = False
    has_sessions = False
    has_baud_rate = False
    shortest_retry = SHORTEST_RETRY_SECONDS

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self._deframer = Deframer()
        self._packets: deque[bytes] = deque()

    @abstractmethod
    def _write(self, data: bytes) -> None: ...

    @abstractmethod
    def _read(self, timeout: float) -> bytes:
        """Returns what has arrived, as soon as there is anything, or nothing after about `timeout`."""

    @abstractmethod
    def close(self) -> None: ...

    def reopen(self) -> None:
        raise ConnectionError("the other end closed the link")

    def set_baud_rate(self, rate: int) -> None:
        raise OSError("the line's rate is set elsewhere")

    def begin(self, patience: float) -> None:
        self._packets.clear()
        if self.has_baud_rate:
            self.set_baud_rate(wire.BAUD_RATE)

    def send(self, packet: bytes) -> None:
        self._write(frame(packet))

    def receive(self, timeout: float) -> bytes | None:
        deadline = time.monotonic() + timeout
        while not self._packets and timeout > 0:
            self._packets.extend(self._deframer.feed(self._read(timeout)))
            timeout = deadline - time.monotonic()
        return self._packets.popleft() if self._packets else None


class SocketUart(Uart):
    def __init__(self, stream: socket.socket, patience: float) -> None:
        super().__init__(patience)
        self._use(stream)

    def _use(self, stream: socket.socket) -> None:
        self._stream, self._writer = stream, stream.dup()  # Each with a time-out of its own.
        self._writer.settimeout(self.patience)

    def _write(self, data: bytes) -> None:
        self._writer.sendall(data)

    def _read(self, timeout: float) -> bytes:
        self._stream.settimeout(timeout)
        try:
            data = self._stream.recv(_READ_BYTES)
        except TimeoutError:
            return b""
        if not data:
            raise ConnectionError("the other end closed the link")
        return data

    def close(self) -> None:
        self._writer.close()
        self._stream.close()


class ServedUart(SocketUart):
    """A UART behind a TCP server."""

    def __init__(self, url: str, patience: float) -> None:
        self._address = split_address(url)
        super().__init__(self._connect(patience), patience)

    def reopen(self) -> None:
        self.close()
        self._use(self._connect(min(self.patience, _RECONNECT_SECONDS)))

    def _connect(self, timeout: float) -> socket.socket:
        stream = socket.create_connection(self._address, timeout)
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return stream


class SimulatorUart(SocketUart):
    is_private = True

    def __init__(self, patience: float, config: Config = REFERENCE, flash: str | None = None) -> None:
        from monpro.sim.simulator import Simulator

        self._start = partial(Simulator, config, flash=Path(flash) if flash else None)
        self._simulator, self._started_at = self._start(), time.monotonic()
        # A simulator that dies closes its socket, so silence only means a loaded machine.
        super().__init__(self._simulator.uart, max(patience, _SIMULATOR_PATIENCE_SECONDS))

    def reopen(self) -> None:
        """A shared simulator that has died starts again, like a board that is plugged in again."""
        if self.is_private or time.monotonic() < self._started_at + _RESTART_SECONDS:
            raise ConnectionError("the other end closed the link")
        self.close()
        self._started_at = time.monotonic()
        try:
            self._simulator = self._start()
        except Error as error:
            raise ConnectionError(str(error)) from None
        self._use(self._simulator.uart)
        _log.warning("sim: the simulator had ended, and was started again")

    def close(self) -> None:
        super().close()
        self._simulator.close()


class SerialUart(Uart):
    """Any port that pyserial can name, held exclusively."""

    def __init__(self, url: str, patience: float) -> None:
        import serial

        super().__init__(patience)
        self._url = url
        self.has_baud_rate = "://" not in url.removeprefix(USB_SCHEME) or url.startswith("rfc2217://")
        deadline = time.monotonic() + PORT_WAIT_SECONDS
        while True:
            try:
                self._open()
                break
            except ValueError as error:
                raise InputError(f"{url}: {error}") from None
            except serial.SerialException as error:
                if not _is_in_use(error):
                    raise DeviceError(f"{url}: {_explain(error)}") from None
                if time.monotonic() > deadline:
                    raise DeviceError(f"{url}: in use by another program (waited {PORT_WAIT_SECONDS:g} s)") from None
                time.sleep(_POLL_SECONDS)

    def reopen(self) -> None:
        self.close()  # While it is held, a board that is plugged in again gets another name.
        try:
            self._open()
        except DeviceError as error:
            raise ConnectionError(str(error).removeprefix(f"{self._url}: ")) from None
        except OSError as error:
            raise ConnectionError("in use by another program" if _is_in_use(error) else _explain(error)) from None

    def set_baud_rate(self, rate: int) -> None:
        try:
            self._port.baudrate = rate
        except (ValueError, NotImplementedError, *_TERMINAL_ERRORS) as error:
            raise OSError(f"the port cannot run at {rate} baud: {error}") from None

    def _open(self) -> None:
        import serial

        name = find_port(self._url) if self._url.startswith(USB_SCHEME) else self._url
        self._port = serial.serial_for_url(name, wire.BAUD_RATE, timeout=_POLL_SECONDS, exclusive=True)
        if not self._url.startswith("rfc2217://"):  # pyserial has no write time-out there.
            self._port.write_timeout = self.patience
        # An FTDI bridge otherwise holds a short reply for 16 ms. pyserial can ask on Linux, and not every port listens.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._port.set_low_latency_mode(True)

    def _write(self, data: bytes) -> None:
        self._port.write(data)

    def _read(self, timeout: float) -> bytes:
        if not self._port.is_open:
            raise ConnectionError("the port is unplugged")
        # Changing pyserial's time-out reconfigures the port, so it stays short and fixed.
        return self._port.read(max(1, self._port.in_waiting))

    def close(self) -> None:
        self._port.close()


class PolledUart(SerialUart):
    """A terminal on Linux. pyserial would wait with `select`, which fails in a process with over 1,024 open files."""

    def _write(self, data: bytes) -> None:
        while data:
            if not self._wait(select.POLLOUT, self.patience):
                raise TimeoutError(f"the port takes no data for {self.patience:g} s")
            with suppress(BlockingIOError):
                data = data[os.write(self._port.fileno(), data) :]

    def _read(self, timeout: float) -> bytes:
        with suppress(BlockingIOError):
            if self._wait(select.POLLIN, timeout):
                if not (data := os.read(self._port.fileno(), _READ_BYTES)):
                    raise ConnectionError("the port is unplugged, or another program reads it")
                return data
        return b""

    def _wait(self, event: int, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self._port.fileno(), event)
        return bool(poll.poll(1000 * seconds))


def open_serial(url: str, patience: float) -> SerialUart:
    # macOS cannot poll a terminal, and pyserial's own URLs need its own reading and writing.
    can_poll = sys.platform == "linux" and "://" not in url.removeprefix(USB_SCHEME)
    return (PolledUart if can_poll else SerialUart)(url, patience)


def _is_in_use(error: OSError) -> bool:
    # Windows says "access denied", and pyserial passes only the text on.
    return error.errno in (errno.EAGAIN, errno.EBUSY) or (os.name == "nt" and "PermissionError" in str(error))


def _explain(error: OSError) -> str:
    if error.errno == errno.EACCES:
        return "permission denied; join the group that owns the port (often dialout)"
    return f"cannot open the serial port: {os.strerror(error.errno) if error.errno else error}"
