"""Connections, stored replies and turns, packet by packet."""

import struct

import pytest

from monpro.link.frames import frame
from monpro.link.message import STATUS_CODES
from monpro.link.packet import Packet
from monpro.spec import wire
from monpro.spec.wire import Busy
from monpro.spec.wire import Packet as Kind
from tests.firmware.link.native_link import OFFER, UartHost, UdpHost, echo

HELLO = echo(b"hello")


def summary(packets):
    return [(packet.kind, packet.detail) for packet in packets]


def refusal(status):
    return [(Kind.REFUSED, STATUS_CODES[status])]


def runs_and_client(reply):
    return struct.unpack_from("<II", reply.data, 4)


@pytest.fixture(params=[UartHost, UdpHost])
def host(request, link):
    return request.param(link, 1).open()


def test_repeated_request_gets_the_stored_reply_and_does_not_run_again(link, host):
    reply = host.call(1, HELLO)
    assert host.request(1, HELLO) == [reply]
    assert not link.is_running


def test_release_erases_the_workspace_and_a_late_copy_still_does_not_run(link, host):
    host.call(1, HELLO)
    assert not link.is_erased
    assert host.send(Kind.RELEASE, 1) == []
    assert link.is_erased
    assert summary(host.request(1, HELLO)) == refusal("reply_lost")


def test_request_that_is_overtaken_by_its_release_never_runs(host):
    host.send(Kind.RELEASE, 1)
    assert summary(host.request(1, HELLO)) == refusal("reply_lost")


def test_older_request_is_ignored(link, host):
    host.call(2, HELLO)
    assert host.request(1, HELLO) == []
    assert not link.is_running


def test_repeated_open_keeps_the_connection(link, host):
    reply = host.call(1, HELLO)
    host.open()
    assert link.ended_clients == []
    assert host.request(1, HELLO) == [reply]


def test_fragments_count_only_in_order(link, host):
    message = echo(bytes(range(40)))

    def offset_after(start, end, total=None):
        (answer,) = host.send(Kind.REQUEST, 1, offset=start, total=total or len(message), data=message[start:end])
        return answer.offset

    assert offset_after(10, 20) == 0
    assert offset_after(0, 10, total=wire.MESSAGE_BYTES + 1) == 0
    assert [offset_after(0, 10), offset_after(0, 10), offset_after(20, 30)] == [10, 10, 10]
    assert offset_after(10, 20, total=20) == 10
    host.send(Kind.REQUEST, 1, offset=10, total=len(message), data=message[10:], detail=16)
    link.run()
    (first,) = host.received()
    (rest,) = host.send(Kind.FETCH, 1, offset=16)
    assert (len(first.data), rest.data) == (16, bytes(range(40)))


def test_close_ends_the_client(link, host):
    _, client = runs_and_client(host.call(1, HELLO))
    assert summary(host.send(Kind.CLOSE, 2)) == [(Kind.DONE, 0)]
    assert link.ended_clients == [client]
    assert link.is_erased


def test_new_program_on_the_uart_ends_the_old_connection(link):
    old = UartHost(link, 1).open()
    _, old_client = runs_and_client(old.call(1, HELLO))
    new = UartHost(link, 2).open()
    assert link.ended_clients == [old_client]
    assert summary(old.request(1, HELLO)) == refusal("no_connection")
    assert runs_and_client(new.call(1, HELLO)) == (2, old_client + 1)


def test_other_version_is_refused_with_the_devices_own(host):
    (answer,) = host.send(Kind.OPEN, version=wire.VERSION + 1)
    assert (summary([answer]), answer.version) == (refusal("wrong_version"), wire.VERSION)


def test_echo_of_the_devices_own_packet_is_not_answered(host):
    assert host.send(Kind.REFUSED) == []


def test_every_flipped_bit_of_a_frame_drops_it(link):
    host = UartHost(link, 0xC0DB)
    intact = frame(Packet(Kind.OPEN, host.connection, data=OFFER).encode())
    for bit in range(8, 8 * len(intact) - 8):
        link.uart((int.from_bytes(intact) ^ 1 << bit).to_bytes(len(intact)))
    assert host.received() == []
    host.open()


def test_waiting_hosts_get_their_turns_in_order(link):
    first, second, third = UartHost(link, 1).open(), UdpHost(link, 2).open(), UdpHost(link, 3).open()
    first.call(1, HELLO)
    for waiting in (third, second):
        assert summary(waiting.request(1, HELLO)) == [(Kind.BUSY, Busy.WAITING)]
    assert summary(first.request(2, HELLO)) == [(Kind.BUSY, Busy.WAITING)]
    for next_host, sequence in ((third, 1), (second, 1), (first, 2)):
        assert summary(next_host.received()) == [(Kind.CONTINUE, 0)]
        next_host.call(sequence, HELLO)
        next_host.send(Kind.RELEASE, sequence)


def test_silent_holder_loses_its_turn_only_to_a_waiting_host(link):
    silent, other = UdpHost(link, 1).open(), UdpHost(link, 2).open()
    reply = silent.call(1, HELLO)
    link.wait(2 * wire.PATIENCE_MS)
    assert silent.send(Kind.FETCH, 1) == [reply]
    link.wait(wire.PATIENCE_MS)
    assert summary(other.request(1, HELLO)) == [(Kind.BUSY, Busy.WAITING)]
    link.wait(1)
    assert summary(other.received()) == [(Kind.CONTINUE, 0)]
    assert link.is_erased
    assert summary(silent.request(1, HELLO)) == refusal("reply_lost")


def test_heartbeat_answers_other_hosts(link, host):
    other = UdpHost(link, 2).open()
    host.request(1, HELLO)
    other.request(1, HELLO)
    link.heartbeat()
    assert summary(host.received()) == [(Kind.BUSY, Busy.RUNNING)]
    assert summary(other.received()) == [(Kind.BUSY, Busy.WAITING)]


@pytest.mark.parametrize("kind", [Kind.RELEASE, Kind.CLOSE])
def test_search_is_abandoned_when_its_host_gives_up(link, host, kind):
    host.request(1, HELLO)
    link.heartbeat(progress=7)
    assert [packet.data for packet in host.received()] == [struct.pack("<I", 7)]
    assert not link.is_abandoned
    host.send(kind, 1)
    link.heartbeat(progress=8)
    assert link.is_abandoned
    link.run()
    assert link.is_erased


def test_search_is_abandoned_when_its_host_falls_silent(link, host):
    host.request(1, HELLO)
    for _ in range(3):
        link.wait(wire.PATIENCE_MS)
        assert not link.is_abandoned
        host.send(Kind.FETCH, 1)
        link.heartbeat(progress=1)
    link.wait(wire.PATIENCE_MS + 1)
    assert link.is_abandoned


def test_lease_ends_only_network_hosts_that_vanished(link):
    hosts = uart, idle, _ = UartHost(link, 1).open(), UdpHost(link, 2).open(), UdpHost(link, 3).open()
    link.wait(wire.LEASE_MS)
    idle.send(Kind.RELEASE)
    assert link.ended_clients == []
    link.wait(1)
    assert link.ended_clients == [len(hosts)]
    assert runs_and_client(uart.call(1, HELLO)) == (1, 1)
