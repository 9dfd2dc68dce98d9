"""Several requests in flight, short leases and crowds, packet by packet."""

import struct

import pytest

from monpro.link.message import STATUS_CODES, decode_reply
from monpro.spec import wire
from monpro.spec.wire import Busy, Datagram
from monpro.spec.wire import Packet as Kind
from tests.firmware.link.native_link import ECHO, NoiseClient, UartHost, UdpHost, echo

OFFER = struct.pack("<I", wire.SHORT_LEASE_MS)


@pytest.fixture(params=[UartHost, UdpHost])
def host(request, link):
    return request.param(link, 1).open()


def stream(host, sequence, lacking, data, skip=None):
    message, answers = echo(data), []
    for at in range(0, len(message), wire.FRAGMENT_BYTES):
        if at != skip:
            fragment = message[at : at + wire.FRAGMENT_BYTES]
            answers += host.send(Kind.STREAM, sequence, detail=lacking, offset=at, total=len(message), data=fragment)
    return answers


def run(host):
    host.link.run()
    return host.received()


def echoed(packets):
    assert {packet.kind for packet in packets} == {Kind.REPLY}
    return decode_reply(ECHO, b"".join(packet.data for packet in packets)).fields.data


def test_host_must_offer_a_lease_and_is_then_told_the_terms(link):
    assert [packet.kind for packet in UartHost(link, 1).send(Kind.OPEN, data=b"")] == [Kind.REFUSED]
    (done,) = UartHost(link, 2).send(Kind.OPEN, data=OFFER)
    assert struct.unpack("<IIII", done.data) == (
        wire.WINDOW,
        wire.WINDOW_BYTES,
        wire.FAST_BAUD_RATE,
        wire.MESSAGE_BYTES,
    )


def test_long_request_and_its_reply_need_no_round_trip(host):
    data = bytes(range(256)) * 16
    assert stream(host, 1, 0, data) == []
    assert echoed(run(host)) == data


def test_stream_with_a_gap_is_told_where_to_go_on(host):
    (answer,) = stream(host, 1, 0, bytes(4000), skip=1024)
    assert (answer.kind, answer.offset) == (Kind.CONTINUE, 1024)


def test_unconfirmed_replies_are_kept_and_nothing_runs_twice(link, host):
    replies = {}
    for sequence in range(1, 200):
        oldest = max(1, sequence - wire.WINDOW + 1)
        assert stream(host, sequence, sequence - oldest, bytes([sequence]) * (sequence * 37 % 500)) == []
        replies[sequence] = run(host)
        assert struct.unpack_from("<I", replies[sequence][0].data, 4) == (sequence,)
        assert host.send(Kind.FETCH, oldest) == replies[oldest] == stream(host, oldest, 0, b"")
        assert oldest == 1 or host.send(Kind.FETCH, oldest - 1) == []
        assert not link.is_running
    host.send(Kind.RELEASE, 199)
    assert link.is_erased
    assert host.send(Kind.FETCH, 198) == []


def test_request_behind_a_lost_one_does_not_run(link, host):
    stream(host, 1, 0, b"first")
    run(host)
    assert stream(host, 3, 2, b"third") == []
    assert not link.is_running


def test_request_waits_if_the_last_reply_cannot_be_kept(link, host):
    for sequence in (1, 2):
        stream(host, sequence, sequence - 1, bytes([sequence]) * 4000)
        run(host)
    assert [(packet.kind, packet.detail) for packet in stream(host, 3, 2, b"third")] == [(Kind.BUSY, Busy.WAITING)]
    assert host.send(Kind.FETCH, 1, offset=1024)[0].data == b"\1" * 1024
    stream(host, 3, 1, b"third")
    assert echoed(run(host)) == b"third"


@pytest.mark.parametrize("gives_up", [False, True])
def test_requests_that_are_read_during_a_long_one_follow_it_or_go_with_it(link, gives_up):
    host = UdpHost(link, 1).open()
    for sequence in range(1, 5):
        stream(host, sequence, sequence - 1, bytes([sequence]))
        link.heartbeat()
    if gives_up:
        host.send(Kind.RELEASE, 4)
        link.heartbeat()
    host.received()
    replies = [run(host) for _ in range(4)]
    assert replies == [[]] * 4 if gives_up else list(map(echoed, replies)) == [b"\1", b"\2", b"\3", b"\4"]
    host.send(Kind.RELEASE, 4)
    assert link.is_erased


def test_stream_gives_way_to_a_host_that_waits(link, host):
    other = UdpHost(link, 2).open()
    stream(host, 1, 0, b"first")
    run(host)
    stream(other, 1, 0, b"other")
    for lacking in (1, 0):
        assert [(packet.kind, packet.detail) for packet in stream(host, 2, lacking, b"")] == [(Kind.BUSY, Busy.WAITING)]
    assert [packet.kind for packet in other.received()] == [Kind.CONTINUE]


def test_only_the_uart_speeds_up_and_only_after_its_answer(link):
    assert UdpHost(link, 2).open().send(Kind.FASTER)[0].kind == Kind.REFUSED
    assert UartHost(link, 1).send(Kind.FASTER)[0].kind == Kind.REFUSED
    assert not link.is_fast
    assert UartHost(link, 1).open().send(Kind.FASTER)[0].kind == Kind.DONE
    assert link.is_fast


def test_short_lease_ends_only_when_another_waits_and_a_long_one_lasts(link):
    released = [UdpHost(link, number).open() for number in range(1, wire.CONNECTIONS - 2)]
    dead, alive, extra = UdpHost(link, 100), UdpHost(link, 101), UdpHost(link, 102)
    for each in (dead, alive):
        each.send(Kind.OPEN, data=OFFER)
    link.wait(wire.SHORT_LEASE_MS)
    assert extra.send(Kind.OPEN)[0].detail == STATUS_CODES["too_many_connections"]
    alive.send(Kind.RELEASE)
    link.wait(1000)
    assert link.ended_clients == []
    extra.open()
    assert link.ended_clients == [len(released) + 1]
    assert dead.send(Kind.OPEN) == []


def test_every_caller_in_a_crowd_hears_something_and_is_served_in_the_end(link):
    UartHost(link, 1).open().request(1, echo(b""))
    clients = dict(enumerate((NoiseClient() for _ in range(wire.CONNECTIONS - 1)), start=2))
    for peer, client in clients.items():
        link.datagram(peer, client.initiation)
        link.heartbeat()
        assert [datagram[0] for datagram in link.datagrams.pop(peer)] == [Datagram.WAIT]
    link.run()
    assert 8 <= len(link.datagrams) < len(clients)
    for peer, client in clients.items():
        link.datagram(peer, client.initiation)
        client.finish(link.datagrams[peer].pop())
