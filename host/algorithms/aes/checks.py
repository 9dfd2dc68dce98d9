"""The self-test of AES."""

from collections.abc import Iterator
from functools import partial

from monpro.known_answers import Check, enciphers, known_answers


def checks() -> Iterator[tuple[str, Check]]:
    for row in known_answers("aes-128-cbc"):
        yield "AES-128-CBC", partial(enciphers, "aes-128-cbc", row)
