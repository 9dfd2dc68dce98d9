"""The self-test of 3DES."""

from collections.abc import Iterator
from functools import partial

from monpro.known_answers import Check, enciphers, known_answers


def checks() -> Iterator[tuple[str, Check]]:
    for row in known_answers("3des-cbc"):
        yield "3DES-CBC", partial(enciphers, "3des-cbc", row)
