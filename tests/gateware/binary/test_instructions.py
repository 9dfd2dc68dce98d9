import random

import pytest

from monpro.gateware.binary.core import BinaryEngine
from monpro.gateware.binary.geometry import FIELDS, WIRED
from monpro.gateware.binary.isa import Opcode, Source, Squarings, linear_immediate
from monpro.gateware.engine.isa import Control, Take
from tests import gf2


def each(moduli):
    return pytest.mark.parametrize("modulus", moduli, ids=lambda modulus: str(modulus.degree))


def operands(degree):
    choices = random.Random(degree)
    edges = [0, 1, 1 << degree - 1, (1 << degree) - 1]
    return [(a, b) for a in edges for b in edges] + [
        (choices.getrandbits(degree), choices.getrandbits(degree)) for _ in range(12)
    ]


@each(WIRED)
def test_products_and_sums_match_the_model_in_one_time(engine, modulus):
    engine.wire(modulus)
    times = set()
    for a, b in operands(modulus.degree):
        engine[1], engine[2] = a, b
        times.add(
            (
                engine.execute(Opcode.MULTIPLY_LOW, 3, 1, 2),
                engine.execute(Opcode.LINEAR, 4, 1, 2, linear_immediate(Source.SUM)),
                engine.execute(Opcode.MULTIPLY, 2, 1, 2),
            )
        )
        assert engine[3] == gf2.full_product(a, b) % (1 << modulus.degree)
        assert engine[4] == a ^ b
        assert engine[2] == gf2.product(a, b, modulus.polynomial)
    words = modulus.words
    product = words * -(-modulus.degree // engine.digit_size) + 2 * words + 7
    assert times == {(product, 3 * words + 7, product)}


@each(FIELDS)
def test_every_coefficient_squares_in_less_time_than_a_product(engine, modulus):
    engine.wire(modulus)
    product = engine.execute(Opcode.MULTIPLY, 2, 1, 1)
    for a in [1 << bit for bit in range(modulus.degree)] + [a for a, _ in operands(modulus.degree)]:
        engine[1] = a
        assert engine.execute(Opcode.LINEAR, 1, 1, 1, linear_immediate(Source.LEFT, Squarings.ONE)) < product
        assert engine[1] == gf2.product(a, a, modulus.polynomial)


@each(FIELDS)
@pytest.mark.parametrize("bit", [0, 1])
def test_pick_follows_the_scalar_and_squares_along(engine, modulus, bit):
    engine.wire(modulus)
    engine[1], engine[2] = pair = operands(modulus.degree)[-1]
    engine.put_bits(str(bit))
    engine.execute(Control.TAKE, 0, 0, 0, Take.FIRST)
    engine.execute(Opcode.LINEAR, 3, 1, 2, linear_immediate(Source.PICK, Squarings.TWO))
    assert engine[3] == gf2.power_of_two(pair[bit], 2, modulus.polynomial)


def test_other_digit_sizes_are_refused():
    with pytest.raises(ValueError, match="not 20"):
        BinaryEngine(20)
