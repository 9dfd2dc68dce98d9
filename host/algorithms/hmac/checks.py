"""The self-test of HMAC."""

from collections.abc import Iterator
from functools import partial

from monpro.known_answers import Check, authenticates, known_answers


def checks() -> Iterator[tuple[str, Check]]:
    for name in ("hmac-sha256", "hmac-sha512"):
        for row in known_answers(name):
            yield name.upper(), partial(authenticates, name, row)
