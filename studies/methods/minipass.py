"""A model of Hoffstein and Silverman's MiniPASS on whole polynomials. It is a study of cost, and not for use.

The private key f and the masks g1 and g2 have coefficients of 0 and 1, and the public key is f's values at `POINTS`.
The prover commits to g1's values there, is challenged with c1 and c2, and answers h = (f + c1 g1 + c2 g2) g2.

The paper gives no `WEIGHT`, `MEAN`, `BOUND` or map from a hash to a challenge, and has no `MOST_ZEROS`. These are ours.
"""

import hashlib
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import gcd

PRIME, DEGREE, ROOT = 769, 768, 11
POWERS = [pow(ROOT, exponent, PRIME) for exponent in range(DEGREE)]
POINTS = POWERS[DEGREE // 4 : 3 * DEGREE // 4 + 1]
CHECKED_POINTS = 60
WEIGHT = DEGREE // 4
"""The ones in f, g1 and g2. With so few, the prime is far above the coefficients of an honest h."""
MEAN = (1 + 2 + 6) * WEIGHT * WEIGHT // DEGREE
"""Of h's coefficients, exactly."""
BOUND = 800_000
"""On the sum of their squared distances from the mean; docs/studies.md has the distribution that it comes from."""
MOST_ZEROS = 8
"""Of h, at the checked points. The paper's test for a square passes at any zero, and a constant h is zero at all."""

_SQUARES = {value * value % PRIME for value in range(PRIME)}

Polynomial = Sequence[int]
"""The coefficients, from the lowest."""


@dataclass(frozen=True)
class Transcript:
    commitment: Sequence[int]
    answer: Polynomial


def chosen(length: int, random: Sequence[int]) -> list[int]:
    """As many of the numbers below `length` as there are random words, by Floyd's sampling."""
    places: set[int] = set()
    for last, word in enumerate(random, length - len(random)):
        places.add(last if word % (last + 1) in places else word % (last + 1))
    return sorted(places)


def with_ones(places: Iterable[int]) -> list[int]:
    ones = set(places)
    return [int(place in ones) for place in range(DEGREE)]


def values(polynomial: Polynomial, points: Iterable[int]) -> list[int]:
    terms = [(exponent, coefficient) for exponent, coefficient in enumerate(polynomial) if coefficient]
    logarithms = map(POWERS.index, points)
    return [sum(factor * POWERS[log * exponent % DEGREE] for exponent, factor in terms) % PRIME for log in logarithms]


def halfwords(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}H", *numbers)


def challenge(text: bytes, commitment: Sequence[int] = ()) -> tuple[list[int], list[int]]:
    """From the verifier's random text, or from a signature's message and commitment."""
    digest = hashlib.sha256(halfwords(commitment) + text).digest()
    first, second, *others = struct.unpack("<8I", digest)
    while gcd(first - second, DEGREE) != 1:
        first += 1
    exponents: set[int] = set()
    for exponent in others:
        exponents.add(next(each % DEGREE for each in range(exponent, exponent + 6) if each % DEGREE not in exponents))
    return with_ones((first % DEGREE, second % DEGREE)), with_ones(exponents)


def answer(f: Polynomial, g1: Polynomial, g2: Polynomial, c1: Polynomial, c2: Polynomial) -> list[int]:
    """Over the integers, at X = 2^16, where X^N - 1 is a modulus like any other."""
    key, first, second, by_first, by_second = (int.from_bytes(halfwords(p), "little") for p in (f, g1, g2, c1, c2))
    modulus = (1 << 16 * DEGREE) - 1
    h = (key + by_first * first + by_second * second) * second % modulus
    return list(struct.unpack(f"<{DEGREE}H", h.to_bytes(2 * DEGREE, "little")))


def prove(f: Polynomial, random: Sequence[int], text: bytes, *, signs: bool) -> Transcript:
    """Takes 2 `WEIGHT` random words."""
    g1, g2 = (with_ones(chosen(DEGREE, random[start : start + WEIGHT])) for start in (0, WEIGHT))
    commitment = values(g1, POINTS)
    return Transcript(commitment, answer(f, g1, g2, *challenge(text, commitment if signs else ())))


def spread(h: Polynomial) -> int:
    return sum((coefficient - MEAN) ** 2 for coefficient in h)


def verify(key: Sequence[int], transcript: Transcript, random: Sequence[int], text: bytes, *, is_signed: bool) -> bool:
    """Takes `CHECKED_POINTS` random words."""
    commitment, h = transcript.commitment, transcript.answer
    if max(*commitment, *h) >= PRIME or spread(h) >= BOUND:
        return False
    places = chosen(len(POINTS), random[:CHECKED_POINTS])
    points = [POINTS[place] for place in places]
    c1, c2, answered = (values(each, points) for each in (*challenge(text, commitment if is_signed else ()), h))
    discriminants = ((key[at] + c1[i] * commitment[at]) ** 2 + 4 * c2[i] * answered[i] for i, at in enumerate(places))
    return answered.count(0) <= MOST_ZEROS and all(each % PRIME in _SQUARES for each in discriminants)
