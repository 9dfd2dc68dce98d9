"""The network link's sessions, against an independent Noise library."""

import random
import struct

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from monpro.link.message import STATUS_CODES
from monpro.link.packet import Packet
from monpro.spec import wire
from monpro.spec.wire import Datagram
from monpro.spec.wire import Packet as Kind
from tests.firmware.link.native_link import OFFER, NoiseClient, UartHost, UdpHost, echo

HELLO = echo(b"hello")
STRANGER = 99


def test_aead_agrees_with_openssl(link):
    draw = random.Random(1)
    for size in [*range(200), 1039, 1040]:
        key, nonce, associated = draw.randbytes(32), draw.getrandbits(64), draw.randbytes(32)
        cipher, iv = ChaCha20Poly1305(key), struct.pack("<IQ", 0, nonce)
        # The second text encrypts to all ones, which drives Poly1305's carries hardest.
        for text in (draw.randbytes(size), cipher.encrypt(iv, b"\xff" * size, None)[:size]):
            assert link.seal(key, nonce, associated, text) == cipher.encrypt(iv, text, associated)


def test_wrong_link_key_gets_no_answer(link):
    link.datagram(STRANGER, NoiseClient(bytes(32)).initiation)
    assert not link.datagrams


def test_device_without_a_link_key_answers_no_handshake(link):
    link.link_key = b""
    link.datagram(STRANGER, NoiseClient(bytes(32)).initiation)
    assert not link.datagrams
    UartHost(link, 1).open()


def test_failed_entropy_source_stops_handshakes(link):
    link.has_entropy = False
    link.datagram(STRANGER, NoiseClient().initiation)
    assert not link.datagrams


def test_every_flipped_bit_of_a_datagram_drops_it(link):
    host = UdpHost(link, 1).open()
    for intact in (NoiseClient().initiation, host.noise.seal(Packet(Kind.OPEN, 1, data=OFFER).encode())):
        for bit in range(8 * len(intact)):
            link.datagram(STRANGER, (int.from_bytes(intact) ^ 1 << bit).to_bytes(len(intact)))
        assert not link.datagrams
        link.datagram(STRANGER, intact)
        assert len(link.datagrams.pop(STRANGER)) == 1


def test_replayed_datagram_gets_no_answer_and_does_not_move_the_session(link):
    host = UdpHost(link, 1).open()
    host.request(1, HELLO)
    link.datagram(STRANGER, host.last_datagram)
    link.heartbeat()
    link.datagram(STRANGER, host.noise.initiation)
    link.run()
    assert list(link.datagrams) == [host.connection]


def test_window_takes_each_recent_nonce_once(link):
    host = UdpHost(link, 1).open()
    datagrams = [host.noise.seal(Packet(Kind.OPEN, 1, data=OFFER).encode()) for _ in range(wire.REPLAY_WINDOW + 5)]
    for expected in (wire.REPLAY_WINDOW, 0):
        for datagram in reversed(datagrams):
            link.datagram(1, datagram)
        assert len(host.received()) == expected


def test_replayed_conversation_gets_no_connection(link):
    host = UdpHost(link, 1).open()
    opening = host.last_datagram
    host.send(Kind.CLOSE)
    link.datagram(STRANGER, host.noise.initiation)
    (response,) = link.datagrams.pop(STRANGER)
    for session in range(4):
        link.datagram(STRANGER, opening[:4] + struct.pack("<I", session) + opening[8:])
    assert response[0] == Datagram.RESPONSE
    assert not link.datagrams


def test_first_messages_alone_displace_no_connection(link):
    hosts = [UdpHost(link, number).open() for number in range(1, wire.CONNECTIONS - 1)]
    for _ in range(20):
        link.datagram(STRANGER, NoiseClient().initiation)
    for host in [*hosts, UdpHost(link, 50).open()]:
        host.call(1, HELLO)
        host.send(Kind.RELEASE, 1)
    assert link.ended_clients == []


def test_repeated_first_message_gets_the_same_response(link):
    initiation = NoiseClient().initiation
    link.datagram(1, initiation)
    link.datagram(1, initiation)
    first, second = link.datagrams[1]
    assert first == second


def test_one_host_too_many_is_told_so_until_another_leaves(link):
    hosts = [UdpHost(link, number).open() for number in range(1, wire.CONNECTIONS)]
    extra = UdpHost(link, 50)
    (answer,) = extra.send(Kind.OPEN)
    assert (answer.kind, answer.detail) == (Kind.REFUSED, STATUS_CODES["too_many_connections"])
    hosts[2].send(Kind.CLOSE)
    extra.open()


def test_handshake_during_a_request_waits_for_its_end(link):
    UartHost(link, 1).open().request(1, HELLO)
    client = NoiseClient()
    link.datagram(2, client.initiation)
    link.heartbeat()
    link.run()
    wait, response = link.datagrams[2]
    assert wait == struct.pack("<I", Datagram.WAIT) + client.initiation[4:12]
    client.finish(response)


def test_wipe_ends_other_sessions_and_unfinished_handshakes(link):
    wiper, other, unfinished = UdpHost(link, 1).open(), UdpHost(link, 2).open(), UdpHost(link, 3)
    wiper.request(1, HELLO)
    link.end_others()
    link.run()
    assert [packet.kind for packet in wiper.received()] == [Kind.REPLY]
    assert other.send(Kind.OPEN) == unfinished.send(Kind.OPEN) == []
