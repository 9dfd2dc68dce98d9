"""S-boxes in block RAM."""

from litex.gen import LiteXModule
from migen import Cat, Memory, Signal
from migen.fhdl.specials import READ_FIRST

from monpro.gateware.aes.field import s_box


class SBoxes(LiteXModule):
    """Substitutes each of `count` bytes, an even number. Two bytes share a ROM of 512.

    Ports:
        value    in   The bytes.
        inverse  in   Use the inverse S-box. Read with `value`.
        result   out  In the next cycle.
    """

    def __init__(self, count: int) -> None:
        self.value, self.inverse, self.result = Signal(8 * count), Signal(), Signal(8 * count)
        forward = s_box()
        contents = [*forward, *map(forward.index, range(256))]
        for pair in range(0, count, 2):
            rom = Memory(8, len(contents), init=contents, name="aes_s_box")
            self.specials += rom
            for at in 8 * pair, 8 * pair + 8:
                port = rom.get_port(mode=READ_FIRST)
                self.specials += port
                self.comb += port.adr.eq(Cat(self.value[at : at + 8], self.inverse))
                self.comb += self.result[at : at + 8].eq(port.dat_r)
