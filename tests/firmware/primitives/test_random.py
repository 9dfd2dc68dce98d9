import copy
import hmac

import pytest

from monpro.link.message import STATUS_CODES
from monpro.spec.wire import Entropy
from tests.firmware.primitives.primitives import started
from tests.sim.probe import Probe

SEED_WORDS = 64
FILLS_PER_SEED = 256
RESERVE_SIZE = 164


class Generator:
    """HMAC_DRBG with SHA-256, from SP 800-90A."""

    def __init__(self, seed):
        self.key, self.value = bytes(32), b"\1" * 32
        self.update(seed)

    def step(self):
        self.value = hmac.digest(self.key, self.value, "sha256")
        return self.value

    def update(self, material=b""):
        for half in (b"\0", b"\1") if material else (b"\0",):
            self.key = hmac.digest(self.key, self.value + half + material, "sha256")
            self.step()

    def generate(self, size):
        output = b"".join(self.step() for _ in range(0, size, 32))[:size]
        self.update()
        return output


def after_seeding(noise):
    """The first fill is the reserve's."""
    generator = Generator(noise[: 4 * SEED_WORDS])
    generator.generate(RESERVE_SIZE)
    return generator


@pytest.fixture(scope="module")
def noise():
    """The start of what seed 1 feeds the source, after the start-up test and the word that a capture drops."""
    with started(seed=1) as primitives:
        return primitives.call("C", size=1024)


def test_nothing_comes_before_seeding_or_after_a_wipe():
    with started() as primitives:
        for _ in range(2):
            assert primitives.call("F", size=40) == bytes(40)
            assert primitives.result == STATUS_CODES["no_entropy"]
            primitives.call("M")
            assert primitives.call("F", size=40) != bytes(40)
            assert primitives.result == STATUS_CODES["ok"]
            primitives.call("W")


def test_output_is_the_standards_generator_over_the_raw_samples(noise):
    expected = after_seeding(noise)
    with started(seed=1) as primitives:
        primitives.call("M")
        assert primitives.result == Entropy.SEEDED
        for size, skew in ((1, 0), (32, 1), (64, 0), (77, 3)):
            assert primitives.call("F", size=size, skew=skew) == expected.generate(size)


def test_capture_shows_no_sample_of_the_seed_nor_its_neighbours(noise):
    with started(seed=1) as primitives:
        primitives.call("M")
        assert noise.index(primitives.call("C", size=64)) > 4 * SEED_WORDS + 128


def test_seed_is_not_left_in_memory(noise):
    with started(seed=1) as primitives:
        primitives.call("M")
        assert Probe(primitives.simulator).find(noise[: 4 * SEED_WORDS]) == set()


def test_reseeding_comes_when_due_and_leaves_a_fills_cycles_alone(noise):
    expected = after_seeding(noise)
    with started(seed=1) as primitives:
        for count in (FILLS_PER_SEED - 2, 1):
            primitives.call("M")
            for _ in range(count):
                assert primitives.call("F", size=16) == expected.generate(16)
        cycles = primitives.cycles
        primitives.call("M")
        output = primitives.call("F", size=16)
        assert primitives.cycles == cycles

    def reseeded(start):
        generator = copy.copy(expected)
        generator.update(noise[start : start + 4 * SEED_WORDS])
        return generator.generate(16)

    assert output in map(reseeded, range(4 * SEED_WORDS, len(noise) - 4 * SEED_WORDS, 4))
