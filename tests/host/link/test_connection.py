"""The host's retries and time-outs against the firmware's own link code, on a clock that waits for nobody."""

import random
import struct
from collections import deque

import pytest

from monpro.link import connection, line, uart, udp
from monpro.link.connection import Connection, LinkFailure
from monpro.link.frames import Deframer, frame
from monpro.link.message import decode_reply
from monpro.link.packet import Packet
from monpro.spec import wire
from tests.firmware.link.native_link import ECHO, LINK_KEY, NativeLink, UdpHost, echo
from tests.mutation import mutate
from tests.relays import DatagramFaults, damage_bytes

TICK = 0.05
PATIENCE = wire.PATIENCE_MS / 1000


class Bench:
    """A device whose requests take `duration` seconds, and the clock of both sides."""

    def __init__(self, link):
        self.link, self.now = link, 0.0
        self.duration, self.progress, self._started = 0, 0, None

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.tick()

    def tick(self):
        self.now += TICK
        self.link.wait(round(1000 * TICK))
        if self.link.is_running:
            self._started = self._started or self.now
            if self.now - self._started >= self.duration:
                self._started = None
                self.link.run()
            else:
                self.link.heartbeat(self.progress)


class BenchUart(uart.Uart):
    def __init__(self, bench, outward=bytes, inward=bytes):
        super().__init__(PATIENCE)
        self._bench, self.outward, self.inward = bench, outward, inward
        self.writes = 0

    def _write(self, data):
        self.writes += 1
        self._bench.link.uart(self.outward(data))

    def _read(self, timeout):
        link = self._bench.link
        if not link.uart_output:
            self._bench.tick()
        data, link.uart_output = link.uart_output, bytearray()
        return self.inward(bytes(data))

    def close(self):
        pass


class BenchUdp(udp.Udp):
    def __init__(self, bench, draw, rate):
        super().__init__("udp://127.0.0.1", LINK_KEY, PATIENCE)
        self.close()
        self._bench, self._arrived = bench, deque()
        self._outward, self._inward = DatagramFaults(draw, rate), DatagramFaults(draw, rate)

    def _write(self, datagram):
        for arriving in self._outward(datagram):
            self._bench.link.datagram(1, arriving)

    def _read(self, deadline):
        while not self._arrived and self._bench.now < deadline:
            if not self._bench.link.datagrams:
                self._bench.tick()
            for datagram in self._bench.link.datagrams.pop(1, ()):
                self._arrived.extend(self._inward(datagram))
        return self._arrived.popleft() if self._arrived else None


@pytest.fixture
def bench(monkeypatch):
    with NativeLink() as link:
        clock = Bench(link)
        for module in (connection, line, uart, udp):
            monkeypatch.setattr(module, "time", clock)
        yield clock


def assert_each_request_runs_once(transport, draw, count):
    opened = Connection(transport)
    for number in range(1, count + 1):
        data = draw.randbytes(draw.choice((0, 40, 1000, 1008, 1016, wire.BULK_BYTES)))
        message = opened.exchange(echo(data))
        assert decode_reply(ECHO, message).fields.data == data
        assert struct.unpack_from("<I", message, 4) == (number,)


def test_noisy_uart_gives_every_answer_and_runs_each_request_once(bench):
    draw = random.Random(1)

    def noise(data):
        return damage_bytes(draw, data, 1 / 1000)

    assert_each_request_runs_once(BenchUart(bench, noise, noise), draw, 100)


def test_lossy_network_gives_every_answer_and_runs_each_request_once(bench):
    draw = random.Random(2)
    assert_each_request_runs_once(BenchUdp(bench, draw, 0.05), draw, 200)


@pytest.mark.parametrize("loss", [0, 0.005, 0.05])
@pytest.mark.parametrize("kind", ["uart", "udp"])
def test_overlapping_requests_run_once_and_in_order_whatever_is_lost(bench, kind, loss):
    draw = random.Random(f"{kind} {loss}")

    def noise(data):
        return damage_bytes(draw, data, loss / 50) if loss else data

    transport = BenchUart(bench, noise, noise) if kind == "uart" else BenchUdp(bench, draw, loss or 1e-12)
    opened, flights, number = Connection(transport), deque(), 0
    for _ in range(300):
        data = draw.randbytes(draw.choice((0, 40, 40, 40, 40, 500, 1016, wire.BULK_BYTES)))
        flights.append((data, opened.submit(echo(data))))
        bench.duration = draw.choice((0, 0, 0, 2 * TICK))
        while len(flights) > draw.randrange(2, 12):
            data, flight = flights.popleft()
            message, number = opened.collect(flight), number + 1
            assert decode_reply(ECHO, message).fields.data == data
            assert struct.unpack_from("<I", message, 4) == (number,)
    opened.close()
    assert bench.link.is_erased


def test_full_window_costs_one_packet_a_request(bench):
    transport = BenchUart(bench)
    opened = Connection(transport)
    flights = [opened.submit(echo(bytes(60))) for _ in range(50)]
    assert transport.writes == 1 + wire.WINDOW
    for flight in flights:
        opened.collect(flight)
    assert transport.writes == len(["open", *flights, "release"])


def test_interruption_gives_up_every_request_in_flight(bench):
    opened = Connection(BenchUart(bench))
    opened.abandon([opened.submit(echo(bytes(60))) for _ in range(20)])
    assert decode_reply(ECHO, opened.exchange(echo(b"next"))).fields.data == b"next"
    assert bench.link.is_erased


def test_host_waits_for_a_full_device_and_says_so_once(bench, caplog):
    for number in range(2, wire.CONNECTIONS + 1):
        UdpHost(bench.link, number).open()
    opened = Connection(BenchUdp(bench, random.Random(1), 1e-12))
    assert wire.LEASE_MS / 1000 < bench.now < wire.LEASE_MS / 1000 + 2
    assert caplog.messages == ["the device has no free connection; waiting for one"]
    assert decode_reply(ECHO, opened.exchange(echo(b"at last"))).fields.data == b"at last"


def test_long_request_outlasts_the_time_out_undisturbed(bench):
    transport = BenchUart(bench)
    opened = Connection(transport)
    bench.duration = 4 * transport.patience
    assert decode_reply(ECHO, opened.exchange(echo(b"slow"))).fields.data == b"slow"
    assert bench.now > bench.duration
    assert transport.writes == len(["open", "request", "release"])


def test_search_reports_progress_and_hears_from_its_host(bench):
    opened, reports = Connection(BenchUart(bench)), []
    bench.duration, bench.progress = 20, 7
    opened.exchange(echo(b""), lambda count: reports.append((count, bench.link.is_abandoned)))
    assert set(reports) == {(7, False)}


def test_interrupted_search_is_stopped_and_the_connection_goes_on(bench):
    def interrupt(count):
        raise KeyboardInterrupt

    opened = Connection(BenchUart(bench))
    bench.duration, bench.progress = 20, 7
    with pytest.raises(KeyboardInterrupt):
        opened.exchange(echo(b"first"), interrupt)
    bench.tick()
    assert bench.link.is_abandoned
    assert decode_reply(ECHO, opened.exchange(echo(b"second"))).fields.data == b"second"


def test_new_host_waits_for_a_dead_hosts_long_request(bench):
    dead = BenchUart(bench)
    opened = Connection(dead)
    bench.duration = 12
    dead.inward = lambda data: b""
    with pytest.raises(LinkFailure):
        opened.exchange(echo(b"never collected"))
    Connection(BenchUart(bench))
    assert bench.link.ended_clients == [1]


@pytest.mark.parametrize("inward", [lambda data: b"", lambda data: b"login: "], ids=["silent", "other device"])
def test_no_answer_is_an_error_within_seconds(bench, inward):
    with pytest.raises(LinkFailure, match="no answer for 5 s"):
        Connection(BenchUart(bench, inward=inward))
    assert 5 < bench.now < 6


def test_line_that_passes_only_short_frames_is_an_error(bench):
    opened = Connection(BenchUart(bench, outward=lambda data: data[:50]))
    with pytest.raises(LinkFailure, match="loses too much"):
        opened.exchange(echo(bytes(500)))


def rewriting(change):
    deframer = Deframer()
    return lambda data: b"".join(frame(change(packet)) for packet in deframer.feed(data))


def test_newer_device_is_named_as_such(bench):
    newer = rewriting(lambda packet: Packet.decode(packet)._replace(version=wire.VERSION + 1).encode())
    with pytest.raises(LinkFailure, match="upgrade monpro on this host"):
        Connection(BenchUart(bench, inward=newer))


def test_nonsense_in_intact_frames_never_hangs_or_crashes_the_host(bench):
    draw, transport, failures = random.Random(3), BenchUart(bench), 0
    for _ in range(300):
        transport.inward = bytes
        opened, started = Connection(transport), bench.now
        transport.inward = rewriting(lambda packet: mutate(draw, packet) if draw.random() < 0.5 else packet)
        try:
            opened.exchange(echo(bytes(2000)))
        except LinkFailure:
            failures += 1
        assert bench.now - started < 60
    assert 0 < failures < 300
