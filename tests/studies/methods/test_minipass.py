"""MiniPASS on the simulated SoC, which has its hash core, against the model."""

import struct
from dataclasses import replace
from hashlib import sha256
from random import Random
from statistics import mean, stdev

import pytest

from monpro.studies.bench.names import STUDIES
from monpro.studies.methods import minipass
from monpro.studies.methods.builds import simulated_image
from monpro.studies.methods.identification import checking, private_key, random_words
from monpro.studies.methods.minipass import BOUND, DEGREE, MEAN, POINTS, POWERS, PRIME
from monpro.studies.methods.table import Build
from monpro.studies.recorded import recorded

DRAW = Random(1)
SECRET, TEXT, POINT_CHOICE = private_key(DRAW), b"pay 10 to Bob", random_words(DRAW)
KEY = minipass.values(SECRET, POINTS)
PROOF, SIGNATURE = (minipass.prove(SECRET, random_words(DRAW), TEXT, signs=signs) for signs in (False, True))


@pytest.fixture(scope="module")
def card():
    with simulated_image(Build.MINIPASS) as image:
        yield image


def check(card, transcript, is_right, *, is_signed=False, key=KEY, text=TEXT):
    """Both the model and the card must give that verdict."""
    assert minipass.verify(key, transcript, POINT_CHOICE, text, is_signed=is_signed) == is_right
    method = STUDIES["hoffstein-verify-signature" if is_signed else "hoffstein-verify"]
    assert card.run(method, checking(key, transcript, POINT_CHOICE, text, is_right)).results == [is_right]


def plus(transcript, added):
    return replace(transcript, answer=[each + added(at) for at, each in enumerate(transcript.answer)])


@pytest.mark.parametrize(
    "name",
    [
        "hoffstein-sign",
        "hoffstein-verify",
        *(pytest.param(name, marks=pytest.mark.full) for name in ("hoffstein-prove", "hoffstein-verify-signature")),
    ],
)
def test_card_agrees_with_the_model_within_the_papers_ram(card, name):
    memory = card.footprint(STUDIES[name], DEGREE)
    assert memory["RAM bytes"] <= (564 if "verify" in name else 350)
    assert memory == pytest.approx(recorded()["trials"][f"{name}-{DEGREE}"]["counts"], rel=0.02)


def test_signature_holds_for_its_message_alone(card):
    check(card, SIGNATURE, True, is_signed=True)
    check(card, SIGNATURE, False, is_signed=True, text=b"pay 90 to Bob")


def test_another_key_is_rejected(card):
    check(card, PROOF, False, key=minipass.values(private_key(Random(2)), POINTS))


def test_altered_answer_is_rejected(card):
    check(card, plus(PROOF, lambda at: at == 100), False)


def test_answer_with_the_right_values_is_rejected_from_the_bound_on(card):
    """A constant is zero at every point, so adding one changes only the spread."""
    largest = max(step for step in range(100) if minipass.spread(plus(PROOF, lambda _, step=step: step).answer) < BOUND)
    check(card, plus(PROOF, lambda _: largest), True)
    check(card, plus(PROOF, lambda _: largest + 1), False)


def test_answer_that_is_zero_at_every_point_is_rejected(card):
    """It needs no key, has an honest spread, and passes both of the paper's tests."""
    h = [MEAN + 24 * (1, 1, 0, -1, -1, 0)[at % 6] for at in range(DEGREE)]
    assert not any(minipass.values(h, POINTS))
    assert minipass.spread(h) == pytest.approx(minipass.spread(PROOF.answer), rel=0.3)
    check(card, replace(PROOF, answer=h), False)


def test_numbers_beyond_the_prime_are_rejected(card):
    check(card, replace(PROOF, commitment=[PROOF.commitment[0] + PRIME, *PROOF.commitment[1:]]), False)
    check(card, plus(PROOF, lambda at: 84 * PRIME * (at == DEGREE - 1)), False)


def test_card_maps_a_digest_with_repeated_exponents_as_the_model_does(card):
    def repeats(text):
        digest = sha256(text).digest()
        return len({word % DEGREE for word in struct.unpack("<8I", digest)[2:]}) < 6

    text = next(filter(repeats, (b"%10d" % number for number in range(1000))))
    assert [sum(each) for each in minipass.challenge(text)] == [2, 6]
    check(card, minipass.prove(SECRET, random_words(Random(3)), text, signs=False), True, text=text)


def test_models_answer_has_the_papers_values():
    draw = Random(4)
    parts = [*(private_key(draw) for _ in range(3)), *minipass.challenge(TEXT)]
    f, g1, g2, c1, c2 = (minipass.values(part, POWERS) for part in parts)
    expected = [(f[i] + c1[i] * g1[i] + c2[i] * g2[i]) * g2[i] % PRIME for i in range(DEGREE)]
    assert minipass.values(minipass.answer(*parts), POWERS) == expected
    assert len(set(POWERS)) == DEGREE
    assert all(value for point, value in zip(POWERS, c1, strict=True) if point not in POINTS)


@pytest.mark.parametrize("count", [300, pytest.param(20_000, marks=pytest.mark.full)])
def test_bound_is_far_above_honest_answers(count):
    draw = Random(5)
    spreads = [
        minipass.spread(
            minipass.answer(*(private_key(draw) for _ in range(3)), *minipass.challenge(draw.randbytes(10)))
        )
        for _ in range(count)
    ]
    print(f"mean {mean(spreads):,.0f}, deviation {stdev(spreads):,.0f}, largest {max(spreads):,}")
    assert max(spreads) < mean(spreads) + 12 * stdev(spreads) < BOUND < 3 * mean(spreads)
