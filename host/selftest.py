"""Known-answer tests of every engine and protocol. The answers are published ones, OpenSSL's, or Python's integers."""

from collections.abc import Iterator

from monpro import board_checks
from monpro.algorithms import each_algorithm
from monpro.device import Device
from monpro.errors import Error
from monpro.known_answers import Check

PASSED = "ok"
SKIPPED = "skipped: the device has no engine for this"


def checks() -> Iterator[tuple[str, Check]]:
    yield "link", board_checks.link
    yield "clock", board_checks.clock
    yield "flash", board_checks.flash
    yield "modmul and modexp", _integers
    yield "GF(2^m) products", _polynomials
    for algorithm in each_algorithm():
        yield from algorithm.part("checks", "checks")()
    yield "entropy source", board_checks.entropy


def outcome(check: Check, device: Device) -> str:
    """Gives `PASSED`, why it is skipped, or what went wrong."""
    try:
        return PASSED if check(device) else "FAILED: wrong answer"
    except board_checks.NotApplicable as reason:
        return f"skipped: {reason}"
    except Error as error:
        return SKIPPED if error.status in ("no_engine", "no_algorithm") else f"FAILED: {error}"


def _integers(device: Device) -> bool:
    """The longer modulus takes every lane, in several passes."""
    for n in (3**2584, 10**77):
        a, b = pow(5, 2000, n), pow(7, 2000, n)
        if device.modmul(a, b, n) != a * b % n or device.modexp(a, 65537, n) != pow(a, 65537, n):
            return False
    return True


def _polynomials(device: Device) -> bool:
    """FIPS 197's example, and the densest f: it divides x^572 + 1, so a product with a power of x is a rotation."""
    dense, a = (1 << 572) - 1, 3**359
    rotated = (a << 300 | a >> 272) & dense
    return (
        device.gf2m_mul(0x57, 0x83, 0x11B) == 0xC1
        and device.gf2m_mul(a, 1 << 300, dense) == min(rotated, rotated ^ dense)
        and device.gf2m_square(1 << 300, dense) == 1 << 28
    )
