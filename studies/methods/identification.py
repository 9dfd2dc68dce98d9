"""MiniPASS's problems; see hoffstein/minipass.c. The size is that of the private key."""

import struct
from collections.abc import Sequence
from functools import partial
from random import Random

from monpro.studies.methods import minipass
from monpro.studies.methods.case import WORD_BITS, WORD_BYTES, Case, pack
from monpro.studies.methods.minipass import DEGREE, POINTS, POWERS, WEIGHT, Transcript
from monpro.studies.study import Problem

KEY_BYTES = DEGREE // 8 + 2 * len(POINTS)
"""The card's private key and the server's public one, which the paper counts as ROM."""
_CHALLENGE_BYTES, _MESSAGE_BYTES = 10, 64


def random_words(draw: Random) -> list[int]:
    return [draw.getrandbits(WORD_BITS) for _ in range(2 * WEIGHT)]


def private_key(draw: Random) -> list[int]:
    return minipass.with_ones(draw.sample(range(DEGREE), WEIGHT))


def _words(data: bytes) -> list[int]:
    return [word for (word,) in struct.iter_unpack("<I", data + bytes(-len(data) % WORD_BYTES))]


def _halfwords(*parts: Sequence[int]) -> list[int]:
    """Each part starts a word."""
    return [word for part in parts for word in _words(minipass.halfwords(part))]


def _card(random: Sequence[int], text: bytes) -> bytes:
    return pack(1, minipass.MEAN, minipass.BOUND, minipass.MOST_ZEROS, *random, len(text), *_words(text))


def checking(key: Sequence[int], transcript: Transcript, random: Sequence[int], text: bytes, is_right: bool) -> Case:
    received = _halfwords(transcript.commitment, transcript.answer[::-1])
    return Case(DEGREE, 0, 0, _halfwords(key), received, [int(is_right)], _card(random, text), words=1)


def _pose(signs: bool, verifies: bool, _bits: int, draw: Random) -> Case:
    f, random = private_key(draw), random_words(draw)
    text = draw.randbytes(_MESSAGE_BYTES if signs else _CHALLENGE_BYTES)
    transcript = minipass.prove(f, random, text, signs=signs)
    if verifies:
        return checking(minipass.values(f, POINTS), transcript, random_words(draw), text, is_right=True)
    key = _words(sum(bit << place for place, bit in enumerate(f)).to_bytes(DEGREE // 8, "little"))
    sent = _halfwords(transcript.commitment, minipass.values(transcript.answer, POWERS))
    return Case(DEGREE, 0, 0, key, [], sent, _card(random, text), words=1)


def _problem(operation: str, *, signs: bool, verifies: bool) -> Problem[Case]:
    return Problem(operation, partial(_pose, signs, verifies), (DEGREE,), (DEGREE,), (DEGREE,), samples=1)


PROOF = _problem("commitment and answer", signs=False, verifies=False)
PROOF_CHECK = _problem("check of an answer at 60 points", signs=False, verifies=True)
SIGNATURE = _problem(f"signature of {_MESSAGE_BYTES} bytes", signs=True, verifies=False)
SIGNATURE_CHECK = _problem("check of a signature at 60 points", signs=True, verifies=True)
