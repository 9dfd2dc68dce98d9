"""The prime engine as a LiteX core."""

from litex.soc.interconnect.csr import CSRConstant, CSRField, CSRStorage

from monpro.gateware.engine.core import Engine
from monpro.gateware.prime import geometry
from monpro.gateware.prime.datapath import PrimeDatapath
from monpro.gateware.prime.isa import Opcode, Right, sum_immediate
from monpro.gateware.prime.programs import assemble


class PrimeEngine(Engine):
    """Montgomery arithmetic on `lanes` DSP blocks. Results do not depend on `lanes`; cycles never depend on operands.

    An operand of w words is folded f = ceil(4 w / lanes) times, and a product of n digits then takes 2 f (n + 2) + w +
    10 cycles from command to done, and w - w / f more for loading when folded.
    With `ed25519` it has that curve's routines, and a scanner with the tables of Ed25519 and P-256, in 8 block RAMs.

    Its ports are those of `Engine`.
    """

    def __init__(self, lanes: int = 64, ed25519: bool = False) -> None:
        if lanes not in geometry.LANE_COUNTS:
            raise ValueError(f"the prime engine takes {', '.join(map(str, geometry.LANE_COUNTS))} lanes, not {lanes}")
        self._lanes = lanes
        super().__init__(
            PrimeDatapath(lanes, ed25519), assemble(ed25519, pairs=lanes >= geometry.PAIR_LANES), streams=True
        )
        self.lanes = CSRConstant(lanes, name="lanes")  # For csr.json.
        self.ed25519 = CSRConstant(int(ed25519), name="ed25519")

    def _add_setting(self) -> None:
        layout = geometry.layout_for(self._lanes // geometry.TILE_LANES)
        self.layout = CSRStorage(
            name="layout",
            description="How operands lie on the lanes. Set the modulus again after a change.",
            fields=[CSRField(name, width, description=meaning) for name, width, meaning in layout],
        )
        self.comb += [
            field.eq(getattr(self.layout.fields, name)) for name, field in self.datapath.geometry.fields.items()
        ]

    def c_constants(self) -> dict[str, int]:
        shared = ("LIMB_BITS", "TILE_LANES", "MIN_DIGITS", "MAX_WORDS", "SCALE_BITS", "HEADROOM_BITS")
        sums = {
            "COPY": (1, Right.IGNORE),
            "ZERO": (0, Right.IGNORE),
            "ADD": (1, Right.ADD),
            "SUBTRACT": (1, Right.SUBTRACT),
        }
        return {
            **super().c_constants(),
            "LANES": self._lanes,
            "MAX_GROUPS": self.datapath.geometry.max_groups,
            **{name: getattr(geometry, name) for name in shared},
            **{f"OPCODE_{opcode.name}": int(opcode) for opcode in Opcode},
            **{f"SUM_{name}": sum_immediate(*form) for name, form in sums.items()},
        }
