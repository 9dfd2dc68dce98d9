"""Which coefficients an instruction works on, and in what order."""

from migen import Cat, If, Mux, Signal

from monpro.gateware.lattice.isa import COEFFICIENTS, Setting
from monpro.gateware.lattice.packing import Unpacker
from monpro.gateware.lattice.pipeline import Pipeline
from monpro.gateware.lattice.sequencer import Controls
from monpro.gateware.lattice.tables import KEM_START, PAIRS_START

_LAST = COEFFICIENTS - 1


class Walker(Pipeline):
    """Issues at most one step a cycle.

    A transform's layers follow each other without a pause: a butterfly needs none of the 63 before it.

    Ports:
        start                      in   Of any instruction.
        is_settled                 in   Every step so far has been written.
        walking                    out  From the cycle after `start` until the last step is issued.
        valid                      out  A step, a cycle after the sample that it takes.
        left, right, target, root  out  Its indexes, and its address in the table.
    """

    def __init__(self, controls: Controls, unpacker: Unpacker) -> None:
        self.start, self.is_settled, self.walking, self.valid = Signal(), Signal(), Signal(), Signal()
        self.left, self.right, self.target, self.root = Signal(8), Signal(8), Signal(8), Signal(9)
        self._index = Signal(8)
        self._controls, self._unpacker = controls, unpacker

        mapping, transforming, shuffling = Signal(), Signal(), Signal()
        self.comb += self.walking.eq(mapping | transforming | shuffling)
        self.sync += [
            self.valid.eq(0),
            If(controls.sets[Setting.INDEX], self._index.eq(controls.value)),
            If(self.start, mapping.eq(controls.is_map), transforming.eq(controls.is_transform)),
            If(self.start, shuffling.eq(controls.is_shuffle)),
        ]
        self._map(mapping)
        self._transform(transforming)
        self._shuffle(shuffling, mapping)

    def _advance(self, active: Signal) -> list[object]:
        return [self._index.eq(self._index + 1), If(self._index == _LAST, active.eq(0))]

    def _map(self, active: Signal) -> None:
        controls, unpacker, index = self._controls, self._unpacker, self._index
        self.sync += If(
            active & (~controls.samples | (unpacker.valid & unpacker.is_accepted)),
            self.valid.eq(1),
            self.left.eq(index),
            self.right.eq(index ^ controls.swap),
            self.target.eq(index),
            self.root.eq(PAIRS_START | index[1:]),
            *self._advance(active),
        )

    def _transform(self, active: Signal) -> None:
        """FIPS 204's algorithms 41 and 42, and FIPS 203's 9 and 10, but for the inverse's last product."""
        is_dsa, is_inverse = self._controls.is_dsa, self._controls.is_inverse
        count, group = Signal(7), Signal(8)
        within = Signal(7)  # The distance between a butterfly's ends, less one.
        shortest = self.wire("shortest", 7, Mux(is_dsa, 0, 1))
        above = self.wire("above", 7, count & ~within)
        lower = self.wire("lower", 8, Cat(0, above) | (count & within))
        distance = self.wire("distance", 8, Cat(1, within) ^ within)
        is_last_layer = self.stage("is_last_layer", 1, Mux(is_inverse, within[-1], within == shortest))
        self.sync += [
            If(
                active,
                self.valid.eq(1),
                self.left.eq(lower),
                self.right.eq(lower | distance),
                self.target.eq(lower),
                self.root.eq(Mux(is_dsa, group, KEM_START | group[:7])),
                count.eq(count + 1),
                If((count & within) == within, group.eq(group + Mux(is_inverse, _LAST, 1))),
                If(
                    count == _LAST // 2,
                    within.eq(Mux(is_inverse, Cat(1, within), within[1:])),
                    If(is_last_layer, active.eq(0)),
                ),
            ),
            If(self.start, within.eq(Mux(is_inverse, shortest, _LAST // 2)), group.eq(Mux(is_inverse, _LAST, 1))),
        ]

    def _shuffle(self, active: Signal, mapping: Signal) -> None:
        """For each index from the present one on, swaps its coefficient with that of the next sample not above it."""
        unpacker, index = self._unpacker, self._index
        asking, going, returning, waiting, other = Signal(), Signal(), Signal(), Signal(), Signal(8)
        self.comb += unpacker.want.eq(mapping | asking)
        self.sync += [
            If(self.start, asking.eq(self._controls.is_shuffle)),
            If(unpacker.taking, asking.eq(0)),
            going.eq(0),
            If(
                active & unpacker.valid,
                other.eq(unpacker.sample),
                If(unpacker.sample[:8] <= index, going.eq(1)).Else(asking.eq(1)),
            ),
            If(going, self.valid.eq(1), self.left.eq(other), self.target.eq(index)),
            returning.eq(going),
            If(returning, self.valid.eq(1), self.left.eq(index), self.target.eq(other), *self._advance(active)),
            If(returning, waiting.eq(1)),
            If(waiting & self.is_settled, waiting.eq(0), asking.eq(active)),
        ]
