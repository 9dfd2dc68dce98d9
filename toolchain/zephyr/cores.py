"""The table of MonPro's cores that have a Zephyr driver."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    label: str
    """Of its devicetree node."""
    parameter: str | None = None
    """The field of `Config` that its driver is compiled for. The core shows it as a constant."""


# By the name that a SoC adds the core under. Its binding is "monpro,NAME".
KINDS = {
    "prime": Kind("prime_engine", "lanes"),
    "binary": Kind("binary_engine", "digit_size"),
    "lattice": Kind("lattice_engine"),
    "des": Kind("des_engine"),
    "aes": Kind("aes_engine"),
    "packets": Kind("packet_buffer"),
    "entropy": Kind("entropy_source"),
}
