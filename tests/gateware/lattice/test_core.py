"""The lattice engine's Verilog, against hashlib and Python's integers."""

import hashlib
import random

import pytest

from monpro.gateware.lattice.isa import BUFFER_WORDS, STEADY_CYCLES, Opcode, Rate, Source, Times, encode
from tests.gateware.lattice.bench import LatticeBench, packed, unpacked

DSA, KEM = 8380417, 3329


@pytest.fixture(scope="module")
def built():
    return LatticeBench()


@pytest.fixture
def engine(built):
    built.scrub()
    return built


@pytest.fixture
def chance():
    return random.Random(204)


def numbers(chance, limit):
    edges = [0, 1, limit - 1, limit - 2, limit // 2]
    return [chance.choice(edges) if chance.random() < 0.3 else chance.randrange(limit) for _ in range(256)]


def reverse(index, bits):
    return int(f"{index:0{bits}b}"[::-1], 2)


def evaluate(coefficients, point, modulus):
    value = 0
    for coefficient in reversed(coefficients):
        value = (value * point + coefficient) % modulus
    return value


HASHES = {
    "shake_128": (Rate.SHAKE128, 0x1F, 400, [0, 1, 34, 135]),
    "shake_256": (Rate.SHAKE256, 0x1F, 400, [0, 3, 131, 132, 135, 136, 137, 271, 272, 4095]),
    "sha3_256": (Rate.SHAKE256, 0x06, 32, [0, 135, 136, 1568]),
    "sha3_512": (Rate.SHA3_512, 0x06, 64, [0, 33, 64, 71, 72, 73, 500]),
}


@pytest.mark.parametrize("name", HASHES)
def test_sponge_agrees_with_hashlib(engine, chance, name):
    rate, suffix, size, lengths = HASHES[name]
    for length in lengths:
        data = chance.randbytes(length)
        engine.hash(rate, data, suffix)
        engine.set(write_at=5)
        engine.issue(Opcode.SQUEEZE, value=1)
        engine.issue(Opcode.SQUEEZE, value=size // 4 - 1)
        engine.finish()
        expected = hashlib.new(name, data)
        assert engine.read_bytes(20, size) == (expected.digest(size) if "shake" in name else expected.digest())


@pytest.mark.parametrize("words", [0, 1, 8, 33, 34, 35])
def test_sponge_takes_pieces_and_a_last_word_from_the_instruction(engine, chance, words):
    data = chance.randbytes(4 * words + 8)
    engine.write_bytes(0, data)
    engine.set(rate=Rate.SHAKE256, read_at=2)
    engine.issue(Opcode.ABSORB, value=words)
    engine.set(read_at=0)
    engine.issue(Opcode.ABSORB, value=2)
    engine.issue(Opcode.PAD, value=0x1F0201)
    engine.issue(Opcode.SQUEEZE, value=8)
    engine.finish()
    assert engine.read_bytes(0, 32) == hashlib.shake_256(data[8:] + data[:8] + b"\1\2").digest(32)


@pytest.mark.parametrize("width", range(1, 24))
def test_every_width_is_unpacked_and_packed(engine, chance, width):
    values = numbers(chance, min(1 << width, DSA))
    engine.set(modulus=DSA, factor=1, write_at=300)
    engine.unpack(3, packed(values, width), width)
    engine.map(0, right=3, width=width, pack=1, even=0, odd=0)
    assert engine.get(3) == values
    assert engine.get(0) == [0] * 256
    assert engine.read_bytes(1200, 32 * width + 4) == packed(values, width) + bytes(4)


@pytest.mark.parametrize("modulus", [DSA, KEM, 44, 5, 2])
def test_products_and_sums(engine, chance, modulus):
    engine.set(modulus=modulus)
    for _ in range(8):
        left, right, stream = (numbers(chance, modulus) for _ in range(3))
        factor, offset = numbers(chance, modulus)[:2]
        engine.put(2, left)
        engine.put(5, right)
        engine.set(factor=factor, offset=offset)
        engine.map(6, left=2, right=5, times=Times.LEFT)
        engine.map(7, left=2, right=5, add=1)
        engine.unpack(2, packed(stream, 23), 23, left=2, right=5, times=Times.RIGHT, add=1)
        assert engine.get(6) == [a * b % modulus for a, b in zip(left, right, strict=True)]
        assert engine.get(7) == [(a + b * factor + offset) % modulus for a, b in zip(left, right, strict=True)]
        assert engine.get(2) == [(a + b * c) % modulus for a, b, c in zip(left, right, stream, strict=True)]


@pytest.mark.parametrize("modulus", [(DSA - 1) // 16, (DSA - 1) // 44, (DSA - 1) // 88, 8192, KEM])
def test_quotients_on_either_side_of_each_multiple(engine, chance, modulus):
    most = min(DSA // modulus, modulus - 1)
    values = [max(0, chance.randint(0, most) * modulus - 7 + chance.randint(-1, 1)) % DSA for _ in range(256)]
    engine.put(1, values)
    engine.set(modulus=modulus, factor=1, offset=7)
    engine.map(2, right=1, quotient=1)
    engine.map(3, right=1)
    assert list(zip(engine.get(2), engine.get(3), strict=True)) == [divmod(value + 7, modulus) for value in values]


def test_transform_of_ml_dsa_evaluates_at_the_roots(engine, chance):
    values = numbers(chance, DSA)
    engine.put(9, values)
    engine.set(modulus=DSA)
    engine.transform(Opcode.FORWARD, 9)
    assert engine.get(9) == [evaluate(values, pow(1753, 2 * reverse(i, 8) + 1, DSA), DSA) for i in range(256)]
    engine.transform(Opcode.INVERSE, 9)
    assert engine.get(9) == [256 * value % DSA for value in values]


def test_transform_of_ml_kem_reduces_by_the_quadratics(engine, chance):
    values, gammas = numbers(chance, KEM), [pow(17, 2 * reverse(i, 7) + 1, KEM) for i in range(128)]
    engine.put(4, values)
    engine.set(modulus=KEM)
    engine.transform(Opcode.FORWARD, 4)
    pairs = [evaluate(values[half::2], gamma, KEM) for gamma in gammas for half in range(2)]
    assert engine.get(4) == pairs
    engine.map(1, left=4, right=4, swap=1, times=Times.TABLE, add=1, odd=0)
    assert engine.get(1) == [x for i in range(128) for x in ((pairs[2 * i] + gammas[i] * pairs[2 * i + 1]) % KEM, 0)]
    engine.transform(Opcode.INVERSE, 4)
    assert engine.get(4) == [128 * value % KEM for value in values]


@pytest.mark.parametrize(("width", "bound"), [(24, DSA), (12, KEM), (4, 9), (4, 15)])
def test_uniform_samples_skip_what_reaches_the_bound(engine, chance, width, bound):
    engine.set(modulus=DSA, factor=1, bound=bound)
    for _ in range(6):
        seed = chance.randbytes(34)
        engine.hash(Rate.SHAKE128, seed)
        engine.map(0, source=Source.UNIFORM, width=width)
        candidates = [each % 2**23 for each in unpacked(hashlib.shake_128(seed).digest(1200), width)]
        assert engine.get(0) == [each for each in candidates if each < bound][:256]


@pytest.mark.parametrize("eta", [2, 3])
def test_binomial_samples(engine, eta):
    engine.set(modulus=KEM, factor=1, offset=KEM - eta)
    engine.hash(Rate.SHAKE256, b"noise")
    engine.map(0, source=Source.BINOMIAL, width=2 * eta)
    ones = [each.bit_count() for each in unpacked(hashlib.shake_256(b"noise").digest(64 * eta), eta)]
    assert engine.get(0) == [(plus - minus) % KEM for plus, minus in zip(ones[::2], ones[1::2], strict=True)]


def shuffle(engine, first):
    engine.set(modulus=DSA, index=first)
    engine.issue(Opcode.SHUFFLE, source=Source.SPONGE, width=8, add=1, even=1, odd=1)


@pytest.mark.parametrize("first", [196, 217, 255])
def test_shuffle_swaps_each_index_with_a_sample_not_above_it(engine, chance, first):
    for _ in range(6):
        values, seed = numbers(chance, DSA), chance.randbytes(32)
        engine.put(0, values)
        engine.hash(Rate.SHAKE256, seed)
        shuffle(engine, first)
        stream = iter(hashlib.shake_256(seed).digest(400))
        for index in range(first, 256):
            other = next(byte for byte in stream if byte <= index)
            values[index], values[other] = values[other], values[index]
        assert engine.get(0) == values


def test_rejections_from_a_secret_stream_do_not_show_in_the_cycles(engine, chance):
    cycles = set()
    for _ in range(20):
        engine.set(bound=9)
        engine.hash(Rate.SHAKE256, chance.randbytes(66))
        engine.map(0, source=Source.SECRET_UNIFORM, width=4)
        sampling = engine.finish()
        engine.hash(Rate.SHAKE256, chance.randbytes(64))
        shuffle(engine, 196)
        cycles.add((sampling, engine.finish()))
    assert len(cycles) == 1
    assert min(cycles.pop()) >= STEADY_CYCLES


def test_check_counts_the_results_below_the_bound(engine):
    engine.put(1, range(1000, 1256))
    engine.set(modulus=DSA, factor=1, bound=1100)
    engine.map(0, right=1, check=1)
    engine.map(0, right=1)
    engine.map(0, right=1, check=1)
    engine.finish()
    assert engine.read("passed") == 200
    engine.set(passed=0)
    engine.finish()
    assert engine.read("passed") == 0


@pytest.mark.parametrize("memory", ["lower_bank", "upper_bank", "roots", "buffer"])
def test_flipped_bit_is_noticed_until_the_next_scrub(engine, memory):
    engine.flip(memory, 7, 3)
    engine.set(modulus=DSA)
    engine.transform(Opcode.FORWARD, 0)
    engine.map(1, source=Source.BUFFER, width=8)
    engine.finish()
    engine.flip(memory, 7, 3)
    assert engine.read("status.damaged")
    engine.scrub()
    assert engine.read("status") == 0


def test_flipped_bit_of_a_waiting_instruction_is_noticed(engine):
    engine.transform(Opcode.FORWARD, 0)
    engine.map(1)
    engine.run(10)
    for index in range(16):
        engine.flip("instructions", index, 1)
    engine.finish()
    assert engine.read("status.damaged")


def test_operands_in_one_bank_are_a_fault(engine):
    engine.map(0, left=2, right=4, add=1)
    engine.finish()
    assert engine.read("status.damaged")


def test_overflow_of_the_queue_is_a_fault(engine):
    for _ in range(18):
        engine.write("command", encode(Opcode.MAP))
    engine.run(4)
    assert engine.read("status.damaged")


def test_watchdog_stops_a_sampler_that_accepts_nothing(engine):
    engine.hash(Rate.SHAKE128, b"")
    engine.map(0, source=Source.UNIFORM, width=12)
    assert 2**13 < engine.finish() < 2**13 + 100
    engine.set(modulus=DSA, offset=1)
    engine.map(0)
    engine.finish()
    assert engine.read("status.overdue")
    assert engine.peek(*engine.place(0, 0)) == 0


def test_busy_engine_keeps_its_buffer_from_the_bus(engine):
    engine.write_word(0, 5)
    engine.map(0, source=Source.BUFFER, width=1)
    engine.run(1)
    engine.write_word(0, 6)
    assert engine.read_words(0, 4) == [0] * 4
    engine.finish()
    assert engine.read_word(0) == 5


@pytest.mark.parametrize("how", ["scrub", "reset"])
def test_scrub_in_mid_work_leaves_nothing(engine, chance, how):
    for slot in range(16):
        engine.put(slot, numbers(chance, DSA))
    engine.hash(Rate.SHAKE256, chance.randbytes(4 * BUFFER_WORDS - 1))
    engine.set(modulus=DSA, factor=3)
    engine.finish()
    engine.map(0, source=Source.SPONGE, width=20, pack=1)
    engine.transform(Opcode.FORWARD, 0)
    engine.run(150)
    getattr(engine, how)()
    engine.finish()
    for name in ("lower_bank", "upper_bank", "buffer", "words"):
        assert not any(engine.peek(name, index) for index in range(engine.memories[name].depth)), name
    engine.issue(Opcode.PAD, value=0x1F)
    engine.issue(Opcode.SQUEEZE, value=8)
    engine.finish()
    assert engine.read_bytes(0, 32) == hashlib.shake_128().digest(32)
