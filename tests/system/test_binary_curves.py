"""What only binary curves have: cofactors, compression on the device, and their own engine."""

import itertools

import pytest

import monpro
from monpro.algorithms.ec import EcPrivate, EcPublic
from monpro.sim.simulator import Simulator
from tests import gf2
from tests.sim.probe import Probe
from tests.system import curves

B163, K233 = curves.BY_NAME["B-163"], curves.BY_NAME["K-233"]
OPERANDS, SCALAR = "operands_1", "scalar_1"


def small_points(curve):
    """Of order 2, and then those of order 4. Cofactor 4 comes with b = 1."""
    order_two = 0, gf2.power_of_two(curve.b, curve.field_bits - 1, curve.modulus)
    order_four = [(1, 0), (1, 1)] if curve.cofactor == 4 else []
    assert all(curves.add(curve, point, point) == order_two for point in order_four)
    return [order_two, *order_four]


def compressed(curve, point):
    x, y = point
    bit = gf2.divide(y, x, curve.modulus) & 1 if x else 0
    return EcPublic(curve, bytes([2 + bit]) + x.to_bytes(curve.field_bytes))


@curves.each(curves.BINARY)
def test_points_outside_the_subgroup_are_refused(device, curve):
    small = small_points(curve)
    shifted = [curves.add(curve, curves.multiply(curve, k), point) for k in (1, 2, 3) for point in small]
    for point, encode in itertools.product(small + shifted, (curves.public, compressed)):
        with pytest.raises(monpro.InputError, match="subgroup"):
            device.load_key(encode(curve, point))


@pytest.mark.parametrize("curve", [B163, K233], ids=lambda curve: curve.name)
def test_peer_outside_the_subgroup_is_refused(device, curve):
    base, small = (curve.x, curve.y), small_points(curve)
    with device.load_key(EcPrivate(curve, 1)) as key:
        for point in small + [curves.add(curve, base, point) for point in small]:
            with pytest.raises(monpro.InputError, match="subgroup"):
                key.exchange(curves.public(curve, point))
        assert key.exchange(curves.public(curve, base)) == curve.x.to_bytes(curve.field_bytes)


@curves.each(curves.BINARY)
def test_decompression_finds_either_y(device, curve):
    for k in 1, 2, 3:
        x, y = curves.multiply(curve, k)
        for point in (x, y), (x, x ^ y):
            with device.load_key(compressed(curve, point)) as key:
                assert key.public_numbers() == curves.public(curve, point)


def test_compressed_x_of_no_point_or_too_high_a_degree_is_refused(device):
    f = B163.modulus

    def has_point(x):
        value, trace = x ^ B163.a ^ gf2.divide(B163.b, gf2.product(x, x, f), f), 0
        for _ in range(B163.field_bits):
            trace = gf2.product(trace, trace, f) ^ value
        return trace == 0

    for x in next(itertools.filterfalse(has_point, itertools.count(1))), B163.x ^ f:
        with pytest.raises(monpro.InputError, match="not on the curve"):
            device.load_key(EcPublic(B163, b"\2" + x.to_bytes(B163.field_bytes)))


@pytest.mark.parametrize("curve", [B163, K233], ids=lambda curve: curve.name)
def test_extreme_scalars_give_their_points_in_one_time(device, curve):
    times = set()
    x, y = curves.multiply(curve, 2)
    points = {
        1: (curve.x, curve.y),
        2: (x, y),
        curve.order - 2: (x, x ^ y),
        curve.order - 1: (curve.x, curve.x ^ curve.y),
    }
    for scalar, point in points.items():
        with device.load_key(EcPrivate(curve, scalar)) as key:
            assert key.public_numbers() == curves.public(curve, point)
            key.exchange(curves.public(curve, (x, y)))
            times.add(device.last_cycles)
    assert len(times) == 1


@pytest.fixture
def probed():
    with Simulator(uart_port=0, seed=1) as simulator, monpro.open(simulator.urls[0]) as device:
        yield device, Probe(simulator)


def test_each_exchange_is_blinded_anew_and_closing_scrubs_the_engine(probed):
    device, probe = probed
    scalars = []
    with device.load_key(EcPrivate(B163, 5)) as key:
        for _ in range(2):
            key.exchange(curves.public(B163, (B163.x, B163.y)))
            scalars.append(probe.words(SCALAR))
        assert scalars[0] != scalars[1]
        assert any(probe.words(OPERANDS))
    probe.settle()
    assert not any(probe.words(OPERANDS) + probe.words(SCALAR))


@pytest.mark.parametrize(("memory", "word", "bits"), [(SCALAR, 1, [3]), (OPERANDS, 24, [3]), (OPERANDS, 24, [3, 4])])
def test_damage_during_the_ladder_withholds_the_result(probed, memory, word, bits):
    """Word 24 is the point's x. Two flips get past the parity bit, and leave the curve's equation to notice."""
    device, probe = probed
    peer = curves.public(B163, (B163.x, B163.y))
    with device.load_key(EcPrivate(B163, 5)) as key:
        secret = key.exchange(peer)
        for bit in bits:
            probe.at(device.last_cycles // 2).flip(memory, word, bit)
        with pytest.raises(monpro.DeviceError, match="fault"):
            key.exchange(peer)
        assert key.exchange(peer) == secret == curves.multiply(B163, 5)[0].to_bytes(B163.field_bytes)
