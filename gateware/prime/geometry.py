"""How numbers are cut into limbs and spread over the lanes."""

from litex.gen import LiteXModule
from migen import Case, Signal

LIMB_BITS = 17
"""With a sign bit, the widest factor that takes one DSP block on both ECP5 and Artix-7."""

TILE_LANES = 4
WORD_BITS = TILE_LANES * LIMB_BITS
MIN_WORDS = 3
MIN_DIGITS = TILE_LANES * (MIN_WORDS - 1) + 1
MAX_WORDS = 64
MAX_GROUPS = 4
LANE_COUNTS = (8, 16, 32, 64, 128)
PAIR_LANES = 64
"""From here up, two groups can work under different moduli, on operands of up to PAIR_WORDS."""
PAIR_WORDS = 32

SCALE_BITS = 2 * LIMB_BITS
"""The modulus is scaled to -1 modulo 2^SCALE_BITS, so a quotient digit needs no product and has two steps to travel."""

HEADROOM_BITS = 9
"""R exceeds the scaled modulus by this much, which lets sums enter products unreduced."""

COLUMN_BITS = 2 * LIMB_BITS + (2 * TILE_LANES * MAX_WORDS - 1).bit_length() + 1
"""A signed sum of two limb products for each digit."""

LAYOUT = [
    ("digits", 8, "R is 2^(17 digits)."),
    ("last_word", 6, "The words in an operand, less one: its tiles times its folds."),
    ("last_slot", 5, "The folds, less one: each tile holds this many words of an operand."),
    ("last_tile", 4, "The tiles that an operand spans, less one."),
    ("last_group", 2, "The products that run side by side, less one. Zero for a folded operand, but for a pair."),
    ("register_shift", 3, "Register r starts at word r << register_shift."),
]


def layout_for(tiles: int) -> list[tuple[str, int, str]]:
    """LAYOUT, with room in `last_tile` for so many."""
    needed = {"last_tile": (tiles - 1).bit_length()}
    return [(name, max(width, needed.get(name, 0)), meaning) for name, width, meaning in LAYOUT]


def digits_for(modulus_bits: int, scale_bits: int) -> int:
    return max(MIN_DIGITS, -(-(modulus_bits + scale_bits + HEADROOM_BITS) // LIMB_BITS))


def scale_bits_of(modulus: int) -> int:
    return (-pow(modulus, -1, 1 << SCALE_BITS) % (1 << SCALE_BITS)).bit_length()


def montgomery_r(modulus: int) -> int:
    """For a public modulus, which is scaled no more than it must be."""
    return 1 << LIMB_BITS * digits_for(modulus.bit_length(), scale_bits_of(modulus))


class Geometry(LiteXModule):
    """The fields of LAYOUT, and what follows from them. Change them only while the engine is idle.

    Ports:
        digits, last_word, last_slot           in   See LAYOUT. `fields` has all six by name.
        last_tile, last_group, register_shift  in   Likewise.
        heads                                  out  The lowest tile of each group, a cycle later.
        tops                                   out  The highest tile that each group uses, two cycles later.
        start_word                             out  A cycle later. Once this word is loaded, each tile gets its own in
                                                    time.
    """

    def __init__(self, tiles: int) -> None:
        self.tiles = tiles
        self.max_folds = MAX_WORDS // tiles
        self.max_groups = max(1, min(MAX_GROUPS, tiles // MIN_WORDS))
        self.has_pairs = tiles * TILE_LANES >= PAIR_LANES
        fields = {name: Signal(width, name=name) for name, width, _ in layout_for(tiles)}
        self.fields = fields
        self.digits, self.last_word, self.last_slot, self.last_tile, self.last_group, self.register_shift = (
            fields.values()
        )

        self.heads = Signal(tiles)
        self.tops = Signal(tiles)
        self.start_word = Signal.like(self.last_word)
        masks = {
            groups - 1: self.heads.eq(sum(1 << self.head(group, groups) for group in range(groups)))
            for groups in self.group_counts
        }
        self.sync += [
            Case(self.last_group, masks),
            self.tops.eq(self.heads << self.last_tile),
            self.start_word.eq(self.last_word - self.last_tile),
        ]

    @property
    def group_counts(self) -> range:
        return range(1, self.max_groups + 1)

    def head(self, group: int, groups: int) -> int:
        return group * (self.tiles // groups)
