"""Seeded fuzzing of the frame, datagram, packet and request parsers under ASan and UBSan."""

import random
import struct
from collections import Counter

import pytest

from monpro.link.frames import frame
from monpro.link.message import STATUS_CODES
from monpro.link.packet import Packet
from monpro.spec import protocol, wire
from monpro.spec.wire import Packet as Kind
from tests.firmware.link.native_link import ECHO, OFFER, NoiseClient, UartHost, UdpHost, echo
from tests.mutation import mutate, random_fields

LENGTHS = [(1, 4_000), pytest.param(2, 150_000, marks=pytest.mark.full)]


def random_request(draw):
    command = draw.choice(protocol.COMMANDS)
    return struct.pack("<I", command.opcode) + random_fields(draw, command.request)


def expected_status(message):
    """A plain reading of docs/wire.md."""
    command = {command.opcode: command for command in protocol.COMMANDS}.get(int.from_bytes(message[:4], "little"))
    if command is None:
        return "unknown_command"
    end = 4
    for field in command.request:
        size = int.from_bytes(message[end : end + 4], "little") if field.limit else 0
        end += 4 + size + -size % 4
        if size > (field.limit or 0):
            return "malformed"
    return "ok" if end == len(message) else "malformed"


@pytest.mark.parametrize(("seed", "rounds"), LENGTHS)
def test_request_parser_takes_just_the_well_formed(link, seed, rounds):
    draw, host, verdicts = random.Random(seed), UartHost(link, 1).open(), Counter()
    for sequence in range(1, rounds):
        message = mutate(draw, random_request(draw))[: wire.MESSAGE_BYTES]
        message = message[: len(message) & ~3] or bytes(4)
        if message.startswith(struct.pack("<I", ECHO.opcode)):  # The harness's own command, which has no parser.
            continue
        for offset in range(0, len(message), wire.FRAGMENT_BYTES):
            data = message[offset : offset + wire.FRAGMENT_BYTES]
            host.send(Kind.REQUEST, sequence, offset=offset, total=len(message), data=data, detail=4)
        link.run()
        verdict = expected_status(message)
        assert [packet.data for packet in host.received()] == [struct.pack("<I", STATUS_CODES[verdict])], message.hex()
        verdicts[verdict] += 1
    assert min(verdicts.values()) > rounds / 100
    assert len(verdicts) == 3


class Fuzzer:
    """Hosts that are nearly right, so that their mistakes reach every state."""

    def __init__(self, link, seed):
        self.link, self.draw = link, random.Random(seed)
        self.hosts = [UartHost(link, 1).open(), *(UdpHost(link, number).open() for number in range(2, 6))]
        self.sequences, self.offsets = Counter(), Counter()
        self.answers = Counter()
        self.initiation = NoiseClient().initiation

    def step(self):
        draw, link = self.draw, self.link
        index = draw.randrange(len(self.hosts))
        host = self.hosts[index]
        action = draw.choices(("packet", "mutant", "noise", "time", "reopen", "wipe"), (60, 15, 15, 5, 4, 0.2))[0]
        if action in ("packet", "mutant"):
            packet = self.packet(index).encode()
            host.send_raw(packet if action == "packet" else mutate(draw, packet))
        elif action == "noise" and index == 0:
            link.uart(mutate(draw, frame(self.packet(index).encode())))
        elif action == "noise":
            link.datagram(99, mutate(draw, draw.choice((self.initiation, host.noise.seal(bytes(16))))))
        elif action == "time":
            link.wait(draw.choice((1, 100, wire.PATIENCE_MS + 1, wire.LEASE_MS // 3)))
        elif action == "wipe":
            link.end_others()
        elif not link.is_running:
            host.send_raw(Packet(Kind.CLOSE, host.connection).encode())
            self.hosts[index] = host = type(host)(link, host.connection)
            host.send_raw(Packet(Kind.OPEN, host.connection, data=OFFER).encode())
            self.sequences[index] = 0
        if link.is_running:
            link.heartbeat(progress=draw.randrange(2))
            if draw.random() < 0.5:
                link.run()
        self.listen(index)

    def packet(self, index):
        draw = self.draw
        kinds = {Kind.REQUEST: 20, Kind.STREAM: 25, Kind.FETCH: 8, Kind.RELEASE: 20, Kind.OPEN: 2, Kind.CLOSE: 0.3}
        kind = draw.choices(list(kinds), list(kinds.values()))[0]
        self.sequences[index] += draw.random() < 0.4
        data = random_request(draw)[: draw.choice((8, wire.FRAGMENT_BYTES))]
        offset = draw.choice((0, 0, self.offsets[index], draw.getrandbits(16)))
        total = draw.choice((len(data), len(data), offset + len(data), 16, wire.MESSAGE_BYTES, 0xFFFF)) & 0xFFFF
        detail = draw.choice((0, 1, 2, 64, 0xFFFF))
        return Packet(kind, self.hosts[index].connection, self.sequences[index], detail, offset, total, data)

    def listen(self, index):
        host = self.hosts[index]
        if index:  # An earlier session at this address may still be answered.
            datagrams = self.link.datagrams[host.connection]
            self.link.datagrams[host.connection] = type(datagrams)(filter(host.noise.owns, datagrams))
        for packet in host.received():
            assert len(packet.data) <= wire.FRAGMENT_BYTES
            self.answers[packet.kind] += 1
            if packet.kind == Kind.CONTINUE:
                self.offsets[index] = packet.offset


@pytest.mark.parametrize(("seed", "rounds"), LENGTHS)
def test_links_survive_confused_hosts(link, seed, rounds):
    fuzzer = Fuzzer(link, seed)
    for _ in range(2 * rounds):
        fuzzer.step()
    assert all(fuzzer.answers[kind] > rounds / 100 for kind in Kind if kind >= Kind.DONE), fuzzer.answers

    while link.is_running:
        link.run()
    for _ in range(2):
        link.wait(wire.LEASE_MS + 1)
    assert link.is_erased
    assert UdpHost(link, 200).open().call(1, echo(b"still here")).data.endswith(b"still here\0\0")
