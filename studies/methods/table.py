"""The one table of methods. A new method is a C file under studies/methods/ and a row here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum

from monpro.studies.methods import counts, identification
from monpro.studies.methods.binary_curves import RANDOMISED_MULTIPLE, point_multiple, two_multiples
from monpro.studies.methods.case import Case
from monpro.studies.methods.cipher import ENCRYPTION
from monpro.studies.methods.extensions import CHUNG_MULTIPLE, chung_field, double_montgomery, extension_inverse
from monpro.studies.methods.guesses import ELIMINATION
from monpro.studies.methods.integers import POWER, PRODUCT, SHORT_POWER, SQUARE, yanik
from monpro.studies.methods.polynomials import BINARY_POWER, any_field, nist_field
from monpro.studies.study import Problem, Study


class Build(Enum):
    """Each is an image of its own, with only its methods in it."""

    PLAIN = "plain"
    HALVES = "halves"  # Acar's "standard C": a product of two words is four of half words.
    INSTRUCTIONS = "instructions"  # On the CPU with Acar's instructions.
    TABLES = "tables"  # With the products of all pairs of bytes, which fill most of the ROM.
    YANIK = "yanik"  # So small that his rival routines and all that they call fit the instruction cache together.
    MINIPASS = "minipass"  # Alone, so that its code can be weighed.


@dataclass(frozen=True)
class Method(Study[Case]):
    """Its C function has its name, with underscores, unless `same_as` gives another.

    With `key_bytes`, which it would keep in ROM, its counts are of memory and not of operations.
    """

    build: Build = Build.PLAIN
    same_as: str | None = None
    key_bytes: int | None = None

    @property
    def function(self) -> str:
        return (self.same_as or self.name).replace("-", "_")

    def built(self, build: Build) -> "Method":
        """The same function in another build. With the instructions it is meant to beat itself without them."""
        name, same_as = f"{self.name}-{build.value}", self.same_as or self.name
        return Method(name, self.problem, build, same_as, baseline=self.name)


def _also(builds: tuple[Build, ...], *methods: Method) -> Iterator[Method]:
    yield from methods
    yield from (method.built(build) for build in builds for method in methods)


def _koc_acar(way: str, width: int, build: Build = Build.PLAIN) -> Iterator[Method]:
    """The word-level methods over one way of multiplying two words."""
    problems = {"standard": any_field("none"), "word-multiply": any_field("words")}
    problems |= {"word-square": any_field("words", is_square=True)}
    problems |= {"standard-power": BINARY_POWER, "word-power": BINARY_POWER}
    baselines = {"word-multiply": f"koc-acar-standard{way}", "word-power": f"koc-acar-standard-power{way}"}
    for name, problem in problems.items():
        same_as = f"koc-acar-{name}" if build is Build.INSTRUCTIONS else None
        method = Method(f"koc-acar-{name}{way}", problem, build, same_as, baseline=baselines.get(name))
        is_counted = problem is not BINARY_POWER and build is not Build.INSTRUCTIONS
        yield replace(method, counts=counts.koc_acar(name, width)) if is_counted else method


def _yanik(name: str, operation: str) -> Iterator[Method]:
    complete = f"yanik-complete-{name}"
    yield Method(complete, yanik(operation, is_incomplete=False), Build.YANIK)
    yield Method(f"yanik-incomplete-{name}", yanik(operation, is_incomplete=True), Build.YANIK, baseline=complete)


def _double_montgomery(prime_bits: int) -> Iterator[Method]:
    complete = f"yanik-double-montgomery-p{prime_bits}"
    yield Method(
        complete,
        double_montgomery(prime_bits, is_incomplete=False),
        same_as="yanik-double-montgomery",
        counts=counts.double_montgomery(prime_bits, 6, 3),
    )
    yield Method(
        f"yanik-incomplete-double-montgomery-p{prime_bits}",
        double_montgomery(prime_bits, is_incomplete=True),
        same_as="yanik-incomplete-double-montgomery",
        baseline=complete,
        counts=counts.double_montgomery(prime_bits, 2, 7),
    )


def _euclid(name: str, published: Callable[[int], tuple[int, int, int]] | None = None) -> Method:
    return Method(f"yanik-{name}", extension_inverse(), counts=counts.extension_inverse(published))


def _hasan(name: str) -> Method:
    baseline = "hankerson-tnaf" if name == "regular" else "hasan-regular"
    return Method(f"hasan-{name}", RANDOMISED_MULTIPLE, baseline=baseline, counts=counts.fixed(point_sums=None))


def _hoffstein(name: str, problem: Problem[Case], ram_bytes: int | None = None) -> Method:
    memory = counts.hoffstein(ram_bytes)
    return Method(f"hoffstein-{name}", problem, Build.MINIPASS, key_bytes=identification.KEY_BYTES, counts=memory)


_CHUNG_COUNTS = counts.fixed(products=None, squares=None, inverses=None)

# A baseline comes before the methods that name it.
METHODS = (
    *_also(
        (Build.HALVES, Build.INSTRUCTIONS),
        Method("acar-sos", PRODUCT, counts=counts.acar(4, 4)),
        Method("acar-cios", PRODUCT, counts=counts.acar(4, 4)),
        Method("acar-fios", PRODUCT, counts=counts.acar(5, 3)),
        Method("acar-fips", PRODUCT, counts=counts.acar(6, 2)),
        Method("acar-cihs", PRODUCT, counts=counts.acar(4, 4)),
        Method("acar-square", SQUARE),
        Method("acar-doubling-square", SQUARE),
        Method("acar-short-power", SHORT_POWER, same_as="acar-power"),
        Method("acar-power", POWER),
    ),
    *_also(
        (Build.INSTRUCTIONS,),
        Method("furukawa-two-chains", PRODUCT, baseline="acar-fios"),
        Method("backend-multiply", PRODUCT),
        Method("backend-square", SQUARE),
        Method("backend-binary-multiply", nist_field("product")),
    ),
    Method("walter-checked", PRODUCT, baseline="acar-cios"),
    Method("backend-binary-square", nist_field("square")),
    Method("koc-acar-bit-multiply", any_field("bits")),
    Method("koc-acar-bit-square", any_field("bits", is_square=True)),
    *_koc_acar("", 32),
    *_koc_acar("-emulated16", 16),
    *_koc_acar("-emulated8", 8),
    *_koc_acar("-hybrid32", 32, Build.TABLES),
    *_koc_acar("-hybrid16", 16, Build.TABLES),
    *_koc_acar("-table8", 8, Build.TABLES),
    *_koc_acar("-instructions", 32, Build.INSTRUCTIONS),
    *_yanik("add", "add"),
    *_yanik("subtract", "sub"),
    *_yanik("multiply", "mul"),
    *_yanik("ecdsa", "ecdsa"),
    *_double_montgomery(8),
    *_double_montgomery(16),
    *_double_montgomery(32),
    Method("yanik-frobenius-inverse", extension_inverse(is_binomial=True), counts=counts.extension_inverse()),
    _euclid("euclid", lambda k: (2 * k * k + k - 4, 2 * k * k + k - 4, 2 * k - 1)),
    _euclid("improved-euclid", lambda k: (2 * k * k + k - 4, k * k - k - 2, k + 1)),
    _euclid("multiplying-euclid", lambda k: (3 * k * k - 5, k * k + 4 * k - 6, 1)),
    _euclid("almost-inverse"),
    _euclid("modified-almost-inverse"),
    Method("hankerson-add", nist_field("sum")),
    Method("hankerson-reduce", nist_field("reduction")),
    Method("hankerson-shift-and-add", nist_field("product")),
    Method("hankerson-right-comb", nist_field("product")),
    Method("hankerson-left-comb", nist_field("product")),
    Method("hankerson-multiply", nist_field("product")),
    Method("hankerson-karatsuba", nist_field("product")),
    Method("hankerson-square", nist_field("square")),
    Method("hankerson-invert", nist_field("inverse")),
    Method("hankerson-almost-inverse", nist_field("inverse")),
    Method("hankerson-modified-almost-inverse", nist_field("inverse")),
    Method("hankerson-affine-binary", point_multiple("B"), counts=counts.hankerson(82, 163, 490, 245)),
    Method("hankerson-binary", point_multiple("B"), counts=counts.hankerson(82, 163, 1390, 1)),
    Method("hankerson-naf", point_multiple("B"), counts=counts.hankerson(54, 163, 1140, 1)),
    Method("hankerson-window-naf", point_multiple("B"), counts=counts.hankerson(36, 164, 955, 5)),
    Method("hankerson-ladder", point_multiple("B"), counts=counts.hankerson(163, 163, 988, 1)),
    Method("hankerson-fixed-comb", point_multiple("B", is_fixed=True), counts=counts.hankerson(38, 40, 504, 1)),
    Method("hankerson-tnaf", point_multiple("K"), counts=counts.hankerson(54, 0, 488, 1)),
    Method("hankerson-window-tnaf", point_multiple("K"), counts=counts.hankerson(34, 0, 261, 8)),
    Method("hankerson-fixed-tnaf", point_multiple("K", is_fixed=True), counts=counts.hankerson(23, 0, 209, 1)),
    Method("hankerson-ladder-and-comb", two_multiples("B", is_fixed=True)),
    Method("hankerson-simultaneous", two_multiples("B")),
    Method("hankerson-two-ladders", two_multiples("B")),
    Method("hankerson-window-and-fixed-tnaf", two_multiples("K", is_fixed=True)),
    Method("hankerson-two-tnafs", two_multiples("K")),
    *map(_hasan, ("regular", "masking", "rotation", "insertion", "all-three")),
    Method("chung-add", chung_field("sum")),
    Method("chung-subtract", chung_field("difference")),
    Method("chung-multiply", chung_field("product"), counts=counts.fixed(word_products=109, reductions=10)),
    Method("chung-square", chung_field("square"), counts=counts.fixed(word_products=64, reductions=10)),
    Method("chung-subfield-invert", chung_field("subfield inverse")),
    Method("chung-invert", chung_field("inverse")),
    Method("chung-affine", CHUNG_MULTIPLE, counts=_CHUNG_COUNTS),
    Method("chung-modified-jacobian", CHUNG_MULTIPLE, baseline="chung-affine", counts=_CHUNG_COUNTS),
    Method(
        "chung-mixed",
        CHUNG_MULTIPLE,
        baseline="chung-affine",
        counts=counts.fixed(products=849.7, squares=763.7, inverses=8),
    ),
    Method("triple-des-cbc", ENCRYPTION),
    _hoffstein("prove", identification.PROOF, 350),
    _hoffstein("verify", identification.PROOF_CHECK, 564),
    _hoffstein("sign", identification.SIGNATURE),
    _hoffstein("verify-signature", identification.SIGNATURE_CHECK),
    Method("pornin-eliminate", ELIMINATION, counts=counts.fixed(systems=None)),
)
