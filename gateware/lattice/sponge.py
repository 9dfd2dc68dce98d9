"""Keccak-f[1600] as a sponge (FIPS 202), a round a cycle."""

from functools import reduce
from operator import or_, xor
from typing import Any

from migen import Array, Case, Cat, Constant, If, Signal

from monpro.gateware.lattice.isa import RATE_WORDS, Rate
from monpro.gateware.lattice.pipeline import Pipeline, one_of
from monpro.gateware.logic import signals, temporary

ROUNDS = 24
READ_LATENCY = 3
_FRESH = ROUNDS  # A round without a constant, which leaves the zero state as it is.
_ABSORBED_WORDS = RATE_WORDS[Rate.SHAKE256]
_SQUEEZED_WORDS = RATE_WORDS[Rate.SHAKE128]


def _round_constants() -> list[int]:
    """Algorithms 5 and 6."""
    constants, register = [0] * ROUNDS, 1
    for step in range(7 * ROUNDS):
        constants[step // 7] |= (register & 1) << (1 << step % 7) - 1
        register = register << 1 ^ (0x171 if register & 0x80 else 0)
    return constants


def _rotations() -> dict[tuple[int, int], int]:
    """Algorithm 2."""
    rotations, x, y = {(0, 0): 0}, 1, 0
    for step in range(24):
        rotations[x, y] = (step + 1) * (step + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return rotations


def _rotated(lane: Signal, by: int) -> Any:
    return Cat(lane[64 - by :], lane[: 64 - by]) if by else lane


class Sponge(Pipeline):
    """Absorbs and squeezes words of 32 bits. With the rate of SHAKE128, it absorbs at most 34 words in all.

    A block is gathered beside the state while the permutation before it waits with one round to go, and is XORed into
    that round's result. So the state needs no multiplexer.

    Ports:
        clear, rate      in   Zeroes it, and starts to absorb at that rate.
        put, data, last  in   Only while `accepts`. The `last` word holds the first bits of the padding.
        get              in   Only while `offers`.
        accepts, offers  out  It is ready, and the last word has not come yet, or has.
        word, has_word   out  `READ_LATENCY` cycles after `get`, and otherwise zero.
        busy             out  While it permutes, which takes 25 cycles after a block, and 26 after the last one.
    """

    def __init__(self) -> None:
        self.clear, self.rate = Signal(), Signal(2)
        self.put, self.data, self.last, self.get = Signal(), Signal(32), Signal(), Signal()
        self.accepts, self.offers, self.busy = Signal(), Signal(), Signal()

        self._lanes = signals(25, 64, "lane", reset_less=True)
        self._block = signals(_ABSORBED_WORDS, 32, "block", reset_less=True)
        self._closing = signals(len(Rate), 1, "closing", reset_less=True)
        self._pointer = Signal(_SQUEEZED_WORDS, reset_less=True)
        self._constant = Signal(64, reset_less=True)
        self._stepping = Signal()
        self._clearing = self.stage("clearing", 1, self.clear)
        self._add_control()
        self._add_round()
        self._add_reading()

    def _add_control(self) -> None:
        rate, position, number = Signal(2), Signal(6), Signal(5, reset=_FRESH)
        squeezing, at_end, mixing = Signal(), Signal(), Signal()
        moving = self.wire("moving", 1, self.put | self.get)
        ends = self.wire("ends", 1, moving & (at_end | (self.put & self.last)))
        moved, ended = self.stage("moved", 1, moving), self.stage("ended", 1, ends, only=~self.clear)
        writing, closes = self.stage("writing", 1, self.put), self.stage("closes", 1, self.put & self.last)
        incoming = self.stage("incoming", 32, self.data, only=self.put)
        emptying = self.stage("emptying", 1, self.clear | ended)
        stops = self.wire("stops", 1, ~mixing & (number == ROUNDS - 2 + squeezing))
        following = {
            index: [number.eq((index + 1) % ROUNDS), self._constant.eq(_round_constants()[(index + 1) % ROUNDS])]
            for index in range(ROUNDS)
        }
        following[_FRESH] = following[ROUNDS - 1]
        self.comb += [self.accepts.eq(~self.busy & ~squeezing), self.offers.eq(~self.busy & squeezing)]
        self.sync += [
            If(
                moving,
                position.eq(position + 1),
                at_end.eq(position == Array(n - 2 for n in RATE_WORDS.values())[rate]),
            ),
            If(ends, position.eq(0), at_end.eq(0), self.busy.eq(1)),
            If(closes, squeezing.eq(1)),
            mixing.eq(ended & writing),
            If(self._stepping, Case(number, following), If(stops, self._stepping.eq(0), self.busy.eq(0))),
            If(ended, self._stepping.eq(1)),
            If(
                self.clear,
                rate.eq(self.rate),
                number.eq(_FRESH),
                *(each.eq(0) for each in (position, at_end, squeezing, self.busy, self._stepping, self._constant)),
            ),
            If(emptying, self._pointer.eq(1)).Elif(moved, self._pointer.eq(Cat(0, self._pointer))),
        ]
        for index, word in enumerate(self._block):
            self.sync += If(emptying, word.eq(0)).Elif(writing & self._pointer[index], word.eq(incoming))
        self.sync += [closing.eq(closes & (rate == index)) for index, closing in enumerate(self._closing)]

    def _add_round(self) -> None:
        lanes, steps = self._lanes, []
        columns, mixed, moved = [], {}, {}
        for x in range(5):
            columns.append(temporary(64, "column"))
            steps.append(columns[x].eq(reduce(xor, lanes[x::5])))
        for (x, y), rotation in _rotations().items():
            mixed[x, y], moved[y, (2 * x + 3 * y) % 5] = temporary(64, "mixed"), temporary(64, "moved")
            steps += [
                mixed[x, y].eq(lanes[x + 5 * y] ^ columns[x - 1] ^ _rotated(columns[(x + 1) % 5], 1)),
                moved[y, (2 * x + 3 * y) % 5].eq(_rotated(mixed[x, y], rotation)),
            ]
        added: list[list[Any]] = [[self._constant], *([] for _ in range(24))]
        for index in range(_ABSORBED_WORDS // 2):
            added[index].append(Cat(*self._block[2 * index : 2 * index + 2]))
        for words, closing in zip(RATE_WORDS.values(), self._closing, strict=True):
            added[words // 2 - 1].append(Cat(Constant(0, 63), closing))
        for x, y in mixed:
            result = moved[x, y] ^ (~moved[(x + 1) % 5, y] & moved[(x + 2) % 5, y])
            steps.append(lanes[x + 5 * y].eq(reduce(xor, added[x + 5 * y], result)))
        self.sync += [If(self._stepping, *steps), If(self._clearing, *(lane.eq(0) for lane in lanes))]

    def _add_reading(self) -> None:
        reading = self.stage("reading", 1, self.get)
        words = [half for lane in self._lanes for half in (lane[:32], lane[32:])]
        choices = [(self._pointer[index], words[index]) for index in range(_SQUEEZED_WORDS)]
        parts = []
        for first in range(0, _SQUEEZED_WORDS, 14):
            parts.append(self.stage("part", 32, one_of(*choices[first : first + 14]), only=reading))
        self.word = self.stage("squeezed", 32, reduce(or_, parts))
        self.has_word = self.delay("has_word", reading, READ_LATENCY - 1)
