"""The binary engine as a LiteX core."""

from litex.soc.interconnect.csr import CSRConstant, CSRStorage

from monpro.gateware.binary import geometry
from monpro.gateware.binary.datapath import BinaryDatapath
from monpro.gateware.binary.isa import Opcode, Source, Squarings, linear_immediate
from monpro.gateware.binary.programs import assemble
from monpro.gateware.engine.core import Engine


class BinaryEngine(Engine):
    """Arithmetic in GF(2^m) on an array of 192 x `digit_size` gates. Cycles never depend on operands.

    In a wired field of w words, a product issues for w + w ceil(m / digit_size) cycles, a sum for 2 w and a square for
    w + 1. Each takes w + 7 more from command to done. Any other polynomial takes four such products and a sum.

    Its ports are those of `Engine`.
    """

    def __init__(self, digit_size: int) -> None:
        if digit_size not in geometry.DIGIT_SIZES:
            sizes = ", ".join(map(str, geometry.DIGIT_SIZES))
            raise ValueError(f"the binary engine takes digits of {sizes} bits, not {digit_size}")
        super().__init__(BinaryDatapath(digit_size), assemble(digit_size), scalar_words=geometry.SCALAR_WORDS)
        self.digit_size = CSRConstant(digit_size, name="digit_size")

    def _add_setting(self) -> None:
        degrees = ", ".join(str(modulus.degree) for modulus in geometry.WIRED)
        self.modulus = CSRStorage(
            len(self.datapath.modulus), name="modulus", description=f"The wired modulus, of degree {degrees}."
        )
        self.comb += self.datapath.modulus.eq(self.modulus.storage)

    def c_constants(self) -> dict[str, int]:
        linear = {"COPY": (Source.LEFT, Squarings.NONE), "ADD": (Source.SUM, Squarings.NONE)}
        linear["SQUARE"] = Source.LEFT, Squarings.ONE
        constants = {
            **super().c_constants(),
            "MAX_WORDS": geometry.MAX_WORDS,
            "REGISTER_SHIFT": geometry.REGISTER_SHIFT,
            "FIRST_FIELD": len(geometry.RINGS),
            "FIELDS": len(geometry.FIELDS),
            **{f"OPCODE_{opcode.name}": int(opcode) for opcode in Opcode},
            **{f"LINEAR_{name}": linear_immediate(*form) for name, form in linear.items()},
        }
        for index, field in enumerate(geometry.FIELDS):
            # A byte for each lower term's exponent.
            constants[f"FIELD{index}_DEGREE"] = field.degree
            constants[f"FIELD{index}_TERMS"] = int.from_bytes(bytes(field.lower_terms))
        return constants
