"""The software back ends, compiled for this machine. tests/system/test_without_engines.py runs them on the SoC."""

import ctypes
import math
from dataclasses import replace
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import x25519

from monpro.algorithms.rsa import RsaPrivate, RsaPublic
from monpro.gateware.prime.combs import add_points
from monpro.keyfile.read import parse_key
from monpro.keyfile.write import private_pem
from monpro.soc.config import WITHOUT_ENGINES
from monpro.spec.domains import CURVES
from monpro.studies.methods import gf2
from monpro.toolchain.firmware import algorithms_c, wire_c
from monpro.toolchain.firmware.tables import domains
from tests import openssl
from tests.firmware.native import ARITHMETIC, DRIVERS, FIRMWARE, Awkward, Bytes, compile_natively

COORDINATE_BYTES = 72
BINARY_CURVES = [curve for curve in CURVES if curve.field == "binary"]


def string(value, size):
    return Bytes(value.to_bytes(size), size)


def words(*numbers):
    return b"".join(number.to_bytes(COORDINATE_BYTES, "little") for number in numbers)


def build(folder, config):
    generated = wire_c.generate() | algorithms_c.generate() | domains.generate(config) | {"registers.h": ""}
    for name, text in generated.items():
        (folder / name).write_text(text)
    algorithms = ("integer/integer", "gf2m/gf2m", "rsa/prime_search", "rsa/rsa", "rsa/generate", "x25519/x25519")
    sources = [*ARITHMETIC.glob("*.c"), *ARITHMETIC.glob("software/*/*.c"), DRIVERS / "binary" / "curve.c"]
    sources += [FIRMWARE / "algorithms" / f"{name}.c" for name in algorithms]
    sources += [FIRMWARE / "bytes.c", FIRMWARE / "ports" / "native" / "port.c"]
    sources += [folder / "domains.c", Path(__file__).with_name("software_port.c")]
    library = ctypes.CDLL(compile_natively(folder / "software.so", sources, "-shared", "-fPIC"))
    library.combination_has_x.restype = ctypes.c_bool
    return library


@pytest.fixture(scope="module")
def software(tmp_path_factory):
    return build(tmp_path_factory.mktemp("software"), WITHOUT_ENGINES)


def result_of(function, size, *arguments):
    out = ctypes.create_string_buffer(size)
    assert function(*arguments, out) == 0
    return out.raw


def point_in(data):
    return tuple(int.from_bytes(data[start : start + COORDINATE_BYTES], "little") for start in (0, COORDINATE_BYTES))


def multiple(curve, scalar):
    """Of the base point, by affine formulas."""
    base = point = curve.x, curve.y
    if curve.field == "binary":
        return gf2.multiply_point(curve, scalar, base)
    for bit in f"{scalar:b}"[1:]:
        point = add_points(curve, point, point)
        point = add_points(curve, point, base) if bit == "1" else point
    return point


def public_point(curve):
    """A scalar and its multiple of the base point, from OpenSSL."""
    key = parse_key(openssl.private_key(curve.name))
    size = curve.field_bytes
    return key.scalar, (int.from_bytes(key.point[1 : 1 + size]), int.from_bytes(key.point[1 + size :]))


@pytest.mark.parametrize("bits", [2, 3, 31, 32, 33, 64, 224, 255, 256, 257, 480, 481, 512, 1023, 2048, 2049, 4096])
def test_products_and_powers_for_odd_and_even_moduli(software, bits):
    draw, size = Awkward(bits), (bits + 7) // 8
    for _ in range(40 if bits < 2000 else 8):
        n = draw.randrange(1 << bits) | 1 << bits - 1
        a, b = draw.randrange(n), draw.randrange(n)
        exponent_size = draw.choice((0, 1, 4, 5, 33))
        e = draw.randrange(1 << 8 * exponent_size)
        product = result_of(software.integer_multiply, size, string(a, size), string(b, size), string(n, size))
        power = result_of(software.integer_power, size, string(a, size), string(e, exponent_size), string(n, size))
        assert (int.from_bytes(product), int.from_bytes(power)) == (a * b % n, pow(a, e, n))


@pytest.mark.parametrize("algorithm", ["rsa-1024", "rsa-2047"])
def test_rsa_key_loads_and_signs(software, algorithm):
    numbers = parse_key(openssl.private_key(algorithm))
    size = (numbers.n.bit_length() + 7) // 8
    fields = [string(getattr(numbers, name), size) for name in ("n", "e", "d", "p", "q", "dp", "dq", "qinv")]
    key = ctypes.create_string_buffer(4096)
    assert software.rsa_load_private(key, (Bytes * len(fields))(*fields)) == 0
    for message in 0, 1, numbers.p, numbers.n - 1, numbers.n // 3:
        signature = result_of(software.rsa_private, size, key, message.to_bytes(size))
        assert int.from_bytes(signature) == pow(message, numbers.d, numbers.n)


def test_x25519_agrees_with_openssl(software):
    draw, key = Awkward(25519), ctypes.create_string_buffer(128)
    for _ in range(20):
        scalar, peer = draw.randbytes(32), draw.randbytes(32)
        assert software.x25519_load(key, Bytes(scalar, 32)) == 0
        secret = x25519.X25519PrivateKey.from_private_bytes(scalar).exchange(
            x25519.X25519PublicKey.from_public_bytes(peer)
        )
        assert result_of(software.x25519_derive, 32, key, Bytes(peer, 32)) == secret


def assert_multiplies(software, curve):
    def times(scalar, point):
        return point_in(result_of(software.multiply_point, 2 * COORDINATE_BYTES, curve.code, words(scalar), point))

    scalar, point = public_point(curve)
    negated = curve.x, curve.x ^ curve.y if curve.field == "binary" else curve.modulus - curve.y
    assert times(scalar, None) == point
    assert times(pow(scalar, -1, curve.order) * 5 % curve.order, words(*point)) == multiple(curve, 5)
    assert [times(edge, None) for edge in (1, 2, curve.order - 1)] == [multiple(curve, 1), multiple(curve, 2), negated]


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
def test_point_multiplication(software, curve):
    assert_multiplies(software, curve)


def test_point_multiplication_without_tables(tmp_path):
    software = build(tmp_path, replace(WITHOUT_ENGINES, point_tables=False))
    for curve in CURVES:
        if curve.field == "prime":
            assert_multiplies(software, curve)


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
def test_combination_through_doubling_and_infinity(software, curve):
    def has_x(base_scalar, scalar, x):
        three, r = words(*multiple(curve, 3)), words(x % curve.order)
        return software.combination_has_x(curve.code, words(base_scalar), words(scalar), three, r)

    for base_scalar, scalar in (4, 5), (6, 2), (0, 1), (curve.order - 1, 1):
        x, _ = multiple(curve, (base_scalar + 3 * scalar) % curve.order)
        assert has_x(base_scalar, scalar, x)
        assert not has_x(base_scalar, scalar, x + 1)
    assert not any(has_x(curve.order - 6, 2, x) for x in (1, multiple(curve, 6)[0]))


def test_inverses_modulo_every_order_and_every_length(software):
    draw = Awkward(30)
    lengths = [draw.randrange(1 << bits) | 1 << bits - 1 | 1 for bits in range(2, 572)]
    for n in [*(curve.order for curve in CURVES), *lengths]:
        powers = [1 << draw.randrange(n.bit_length()) for _ in range(5)]
        for value in {1, 2, n - 1, n - 2, n // 2, n // 3, *powers, *(draw.randrange(n) for _ in range(20))}:
            if math.gcd(value, n) == 1:
                out = ctypes.create_string_buffer(COORDINATE_BYTES + 4)
                software.invert(out, words(value), words(n), n.bit_length())
                inverse = int.from_bytes(out.raw, "little")
                assert (inverse % n, inverse >> n.bit_length() + 7) == (pow(value, -1, n), 0)


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
def test_only_points_of_the_subgroup_pass(software, curve):
    x, y = multiple(curve, 7)
    assert software.check_point(curve.code, words(x, y)) == 0
    assert software.check_point(curve.code, words(x, y ^ 2)) != 0
    if curve.name.startswith("K-"):
        for small in [(0, 1), (1, 0)][: curve.cofactor // 2]:
            assert software.check_point(curve.code, words(*gf2.add_points(curve, (x, y), small))) != 0


def test_products_and_squares_modulo_sparse_and_dense_polynomials(software):
    draw = Awkward(2)
    sparse = [1 << degree | 1 << middle | 1 for degree in (33, 64, 96, 571) for middle in (1, degree - 32, degree - 31)]
    dense = [1 << degree | draw.randrange(1 << degree) | 1 for degree in (2, 3, 31, 32, 33, 64, 255, 256, 544, 571)]
    for f in [*sparse, *dense, *(curve.modulus for curve in BINARY_CURVES)]:
        size = (f.bit_length() + 7) // 8
        for _ in range(10):
            a, b = (draw.randrange(1 << f.bit_length() - 1) for _ in range(2))
            product = result_of(software.gf2m_multiply, size, string(a, size), string(b, size), string(f, size))
            square = result_of(software.gf2m_square, size, string(a, size), string(f, size))
            assert (int.from_bytes(product), int.from_bytes(square)) == (gf2.multiply(a, b, f), gf2.multiply(a, a, f))


REPORT = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_uint32)


class Progress(ctypes.Structure):
    _fields_ = (("report", REPORT), ("context", ctypes.c_void_p))


GO_ON = ctypes.pointer(Progress(REPORT(lambda context, count: 0), None))


class PrimeSearch(ctypes.Structure):
    _fields_ = (("bits", ctypes.c_uint32), ("candidates", ctypes.c_uint32), ("progress", type(GO_ON)))


@pytest.mark.parametrize(("bits", "published"), [(512, 33), pytest.param(1024, 60, marks=pytest.mark.full)])
def test_prime_search_needs_as_few_tests_as_published(software, bits, published):
    """The search is the same code on either back end. The mean of 200 has a standard error of 7%."""
    search, found = PrimeSearch(bits, 0, GO_ON), set()
    for _ in range(200):
        words = ctypes.create_string_buffer(bits // 8)
        assert software.prime_search_next(ctypes.byref(search), words) == 0
        prime = int.from_bytes(words.raw, "little")
        assert (prime >> bits - 2, prime % 4, pow(2, prime - 1, prime)) == (3, 3, 1)
        found.add(prime)
    assert len(found) == 200
    print(f"{bits} bits: {search.candidates / len(found):.1f} primality tests a prime")
    assert search.candidates / len(found) == pytest.approx(published, rel=0.25)


@pytest.mark.parametrize("bits", [1024, 1030, *(pytest.param(bits, marks=pytest.mark.full) for bits in (3072, 4096))])
def test_openssl_accepts_a_generated_rsa_key(software, bits):
    key, made = (ctypes.create_string_buffer(4096) for _ in range(2))
    assert software.rsa_generate(key, made, bits, GO_ON) == 0
    pointers = (ctypes.c_size_t * 16).from_buffer(made)
    n, e, *private = (int.from_bytes(ctypes.string_at(*pointers[at : at + 2])) for at in range(0, len(pointers), 2))
    assert (n.bit_length(), e) == (bits, 65537)
    pem = private_pem(RsaPrivate(n, e, *private), RsaPublic(n, e))
    assert b"Key is valid" in openssl.run("pkey", "-in", pem, "-check", "-noout")
