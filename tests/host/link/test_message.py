"""The host's parsers, given what a broken device might send."""

import random
import struct
from collections import Counter

import pytest

import monpro
from monpro.link.frames import Deframer, frame
from monpro.link.message import decode_reply, encode_request, error_for
from monpro.spec import commands, protocol, wire
from tests.mutation import mutate, random_fields

HEADER = struct.pack("<IQ", 0, 1 << 40)
ROUNDS = [3_000, pytest.param(200_000, marks=pytest.mark.full)]


def test_request_has_the_documented_bytes():
    assert encode_request(commands.DERIVE, {"handle": 9, "parameters": b"", "input": b"abcde"}) == bytes.fromhex(
        "24000000 09000000 00000000 05000000 6162636465000000"
    )


def test_reply_has_just_its_fields():
    reply = decode_reply(commands.DERIVE, whole := HEADER + b"\x02\0\0\0hi\0\0")
    assert (reply.fields.secret, reply.cycles) == (b"hi", 1 << 40)
    with pytest.raises(monpro.DeviceError, match="malformed"):
        decode_reply(commands.DERIVE, whole + b"more")


def test_every_status_has_its_exit_status():
    for status in wire.STATUSES[1:]:
        error = error_for(status.code)
        assert error.status == status.name
        assert (error.exit_status, isinstance(error, ValueError)) == (status.exit_status, status.exit_status == 2)
    assert "does not know" in str(error_for(0x7777))


@pytest.mark.parametrize("rounds", ROUNDS)
def test_damaged_reply_gives_fields_within_their_limits_or_an_error(rounds):
    draw, outcomes = random.Random(rounds), Counter()
    for _ in range(rounds):
        command = draw.choice(protocol.COMMANDS)
        try:
            reply = decode_reply(command, mutate(draw, HEADER + random_fields(draw, command.reply)))
        except monpro.DeviceError:
            outcomes["malformed"] += 1
            continue
        outcomes[reply.status == 0] += 1
        for field in command.reply if reply.status == 0 else ():
            value = getattr(reply.fields, field.name)
            assert len(value) <= field.limit if field.limit else value < 1 << 32
    assert all(outcomes[outcome] > rounds / 20 for outcome in ("malformed", True, False))


@pytest.mark.parametrize("rounds", ROUNDS)
def test_intact_frame_is_found_after_any_damage(rounds):
    draw, deframer = random.Random(rounds), Deframer()
    for _ in range(rounds):
        damaged, intact = (bytes(draw.choices(b"\xc0\xdb\xdc\xdd\x00a", k=draw.randrange(1, 60))) for _ in range(2))
        stream = mutate(draw, frame(damaged)) + frame(intact)
        cut = draw.randrange(len(stream))
        found = deframer.feed(stream[:cut]) + deframer.feed(stream[cut:])
        # Four bytes of ones are their own CRC-32. That is too short for a packet, and the next layer drops it.
        assert [data for data in found if data != b"\xff" * 4] in ([intact], [damaged, intact])
