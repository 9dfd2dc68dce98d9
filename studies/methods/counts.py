"""The papers' counts of operations, by size. The names are those of `enum counted` in method.h, or of memory."""

from collections.abc import Callable

from monpro.studies.methods.case import WORD_BITS, words_for
from monpro.studies.study import Counts

BySize = Callable[[int], Counts]
RAM_BYTES, ROM_BYTES = "RAM bytes", "ROM bytes"


def acar(squared: int, linear: int) -> BySize:
    """His Table 2.1, given a method's additions as the factors of s^2 and s."""

    def counts(bits: int) -> Counts:
        s = words_for(bits)
        return {"word products": 2 * s * s + s, "word sums": squared * s * s + linear * s + 2}

    return counts


def koc_acar(method: str, w: int) -> BySize:
    """Their Tables 2 and 3, and the thesis's Table 3.1."""

    def counts(bits: int) -> Counts:
        s = words_for(bits) * WORD_BITS // w
        if method == "standard":
            sums, shifts = 3 * s * s * (w / 2 + 1) + s * w / 2, (2 * s * s + s) * (w + 1)
            return {"word products": s * s, "word sums": sums, "shifts": shifts}
        if method == "word-multiply":
            return {"word products": 2 * s * s + s, "word sums": 4 * s * s}
        return {"word products": s * s + s}

    return counts


def double_montgomery(prime_bits: int, squared: int, linear: int) -> BySize:
    """Yanık's Tables 6.1 and 6.2."""
    return lambda bits: {"word products": squared * (bits // prime_bits) ** 2 + linear * (bits // prime_bits)}


def extension_inverse(published: Callable[[int], tuple[int, int, int]] | None = None) -> BySize:
    """Yanık's Table 7.1, in the subfield, from the degree."""
    names = "products", "reductions", "inverses"
    return lambda bits: dict(zip(names, published(bits // 16), strict=True)) if published else dict.fromkeys(names)


def hankerson(*published: int) -> BySize:
    """Their Table 7, which is for 163 bits."""
    names = "point sums", "doublings", "products", "inverses"
    return lambda bits: dict(zip(names, published, strict=True)) if bits == 163 else dict.fromkeys(names)


def hoffstein(ram_bytes: int | None) -> BySize:
    """Their Table 1, with the ROM of their build for Linux. It has no column for signatures."""
    return lambda _bits: {RAM_BYTES: ram_bytes, ROM_BYTES: 3088 if ram_bytes else None}


def fixed(**published: float | None) -> BySize:
    return lambda _bits: {name.replace("_", " "): count for name, count in published.items()}
