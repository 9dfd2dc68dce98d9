"""A model of A5/1 for Pornin and Stern's study: the generator, and the equations that guessing its moves gives.

A state is a number of 64 bits, with the first register lowest. A linear form is the mask of the bits that it sums.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import add, xor

STATE_BITS = 64
EQUATIONS_A_STEP = 3


@dataclass(frozen=True)
class Register:
    start: int
    length: int
    taps: tuple[int, ...]
    clocking_bit: int

    def cut(self, bits: Sequence[int]) -> list[int]:
        return list(bits[self.start : self.start + self.length])

    def shifted(self, own: Sequence[int]) -> list[int]:
        return [reduce(xor, (own[tap] for tap in self.taps)), *own[:-1]]


REGISTERS = Register(0, 19, (13, 16, 17, 18), 8), Register(19, 22, (20, 21), 10), Register(41, 23, (7, 20, 21, 22), 10)
MOVES = (1, 1, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1)
"""Which registers shift. A move's number is 2 (c1 + c2) + (c1 + c3), where the c are the clocking bits."""

Space = list[int]
"""A state, and then a basis of what can be added to it. With no state it is empty."""


def bits_of(state: int) -> list[int]:
    return [state >> place & 1 for place in range(STATE_BITS)]


def _steps(bits: Sequence[int], count: int) -> Iterator[tuple[int, int]]:
    """Each step's move and output. Bit k of all `bits` together is one state, and has bit k of each output."""
    held = [register.cut(bits) for register in REGISTERS]
    for _ in range(count):
        a, b, c = clocking = [own[register.clocking_bit] for register, own in zip(REGISTERS, held, strict=True)]
        majority = a & b | a & c | b & c
        for register, own, bit in zip(REGISTERS, held, clocking, strict=True):
            stays = bit ^ majority
            own[:] = [new ^ (new ^ old) & stays for new, old in zip(register.shifted(own), own, strict=True)]
        yield 2 * ((a ^ b) & 1) + ((a ^ c) & 1), held[0][-1] ^ held[1][-1] ^ held[2][-1]


def moves_of(state: int, count: int) -> list[int]:
    return [move for move, _ in _steps(bits_of(state), count)]


def output_of(state: int, count: int) -> int:
    """The first bit is lowest."""
    return sum(bit << step for step, (_, bit) in enumerate(_steps(bits_of(state), count)))


def member(space: Space, index: int) -> int:
    """In the order of Gray's code, where each differs from the last by one vector of the basis."""
    code = index ^ index >> 1
    return reduce(xor, (vector for place, vector in enumerate(space[1:]) if code >> place & 1), space[0])


def matches(space: Space, output: int, count: int) -> list[int]:
    """The indices of the members whose first `count` bits are `output`. All members run at once."""
    bits, size = bits_of(space[0]), 1
    for vector in space[1:]:
        flips = (flip * ((1 << size) - 1) for flip in bits_of(vector))
        bits = [column | (column ^ flip) << size for column, flip in zip(bits, flips, strict=True)]
        size *= 2
    alive = (1 << size) - 1
    for step, (_, column) in enumerate(_steps(bits, count)):
        alive &= column if output >> step & 1 else ~column
    codes = [code for code, bit in enumerate(f"{alive:b}"[::-1]) if bit == "1"]
    return sorted(reduce(xor, (code >> shift for shift in range(len(space)))) for code in codes)


@cache
def forms(register: Register, shifts: int) -> tuple[int, int]:
    """Of its clocking bit and its top bit after so many shifts."""
    own = register.cut([1 << place for place in range(STATE_BITS)])
    for _ in range(shifts):
        own = register.shifted(own)
    return own[register.clocking_bit], own[-1]


def shifts_after(moves: Sequence[int]) -> list[int]:
    return [sum(MOVES[move][which] for move in moves) for which in range(len(REGISTERS))]


def _equations(moves: Sequence[int], output: int) -> Iterator[int]:
    """Each is a form, with its value in the bit above."""
    shifts = [0] * len(REGISTERS)
    for step, move in enumerate(moves):
        (a, _), (b, _), (c, _) = map(forms, REGISTERS, shifts)
        shifts = list(map(add, shifts, MOVES[move]))
        tops = (top for _, top in map(forms, REGISTERS, shifts))
        for form, value in (a ^ b, move >> 1), (a ^ c, move & 1), (reduce(xor, tops), output >> step & 1):
            yield form | value << STATE_BITS


def solutions(moves: Sequence[int], output: int) -> Space:
    """The states that make these moves and give this output, by Gauss and Jordan's elimination from the lowest bit."""
    rows: dict[int, int] = {}
    for equation in _equations(moves, output):
        row = reduce(xor, (other for pivot, other in rows.items() if equation & pivot), equation)
        if row == 1 << STATE_BITS:  # 0 = 1
            return []
        if pivot := row & -row:
            rows = {each: other ^ row if other & pivot else other for each, other in rows.items()} | {pivot: row}

    def pivots_with(bit: int) -> int:
        return sum(pivot for pivot, row in rows.items() if row & bit)

    free = (1 << place for place in range(STATE_BITS) if 1 << place not in rows)
    return [pivots_with(1 << STATE_BITS), *(bit | pivots_with(bit) for bit in free)]
