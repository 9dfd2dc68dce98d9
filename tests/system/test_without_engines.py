"""The protocols on the software back ends, on the SoC. tests/firmware/arithmetic has the breadth."""

import hashlib
import itertools
from random import Random

import pytest

from monpro import DeviceError
from monpro.algorithms.ec import EcPrivate
from monpro.keyfile.names import find_curve
from monpro.keyfile.read import parse_key
from monpro.soc.config import WITHOUT_ENGINES, Config
from monpro.spec import commands
from monpro.studies.bench.measure import SimulatedDevice
from monpro.studies.methods import gf2
from tests import openssl
from tests.system.nonces import first_nonce_is_accepted

MESSAGE = b"no engine"


@pytest.fixture(scope="module")
def plain():
    with SimulatedDevice(WITHOUT_ENGINES) as device:
        yield device


@pytest.mark.parametrize("bits", [96, 256, 544])
def test_power_takes_the_same_cycles_for_any_base_and_exponent(plain, bits):
    draw, cycles = Random(bits), set()
    n = draw.getrandbits(bits) | 1 << bits - 1 | 1
    for base, exponent in (0, 0x80), (n - 1, 0xFF), (draw.randrange(n), 0xA5):
        assert plain.modexp(base, exponent, n) == pow(base, exponent, n)
        cycles.add(plain.last_cycles)
    assert len(cycles) == 1


@pytest.mark.parametrize("f", [find_curve("B-163").modulus, (1 << 71) - 1], ids=["sparse", "dense"])
def test_binary_product_takes_the_same_cycles_for_any_operands(plain, f):
    ones, cycles = (1 << f.bit_length() - 1) - 1, set()
    for a, b in (0, 0), (ones, ones), (ones // 3, ones // 7):
        assert plain.gf2m_mul(a, b, f) == gf2.multiply(a, b, f)
        cycles.add(plain.last_cycles)
    assert len(cycles) == 1


def messages_without_rejection(private):
    """Two of them. K-163 rejects every other nonce."""
    messages = (b"%d" % number for number in itertools.count())
    if isinstance(private, EcPrivate):
        curve, scalar = private.curve, private.scalar
        messages = (each for each in messages if first_nonce_is_accepted(curve, scalar, hashlib.sha256(each).digest()))
    return itertools.islice(messages, 2)


@pytest.mark.parametrize(
    "algorithm", ["P-192", *(pytest.param(name, marks=pytest.mark.full) for name in ("K-163", "rsa-1024"))]
)
def test_signature_is_valid_and_takes_the_same_cycles_for_any_message(plain, algorithm):
    pem, cycles = openssl.private_key(algorithm), set()
    with plain.load_key(pem) as key:
        for message in messages_without_rejection(parse_key(pem)):
            openssl.assert_verifies(pem, key.sign(message), message)
            cycles.add(plain.last_cycles)
    assert len(cycles) == 1


def test_triple_des_says_that_its_engine_is_missing(plain):
    with pytest.raises(DeviceError, match="built without this algorithm"):
        plain.cipher("3des-ecb", bytes(range(24)))
    assert plain.info()["engines"] == {}


@pytest.mark.full
@pytest.mark.parametrize("engine", ["prime", "binary"])
def test_each_field_uses_its_own_back_end(engine):
    def uses_an_engine(operation, *operands):
        before = device._call(commands.ENGINE_USAGE).busy
        return operation(*operands), device._call(commands.ENGINE_USAGE).busy != before

    with SimulatedDevice(Config(engines=frozenset([engine]))) as device:
        assert uses_an_engine(device.modmul, 5, 7, 11) == (2, engine == "prime")
        assert uses_an_engine(device.gf2m_mul, 0b110, 0b11, 0b1011) == (1, engine == "binary")
