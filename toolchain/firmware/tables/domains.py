"""Generates `domains.h` and `domains.c`: the curves and groups of one build."""

from types import ModuleType

from monpro.soc.config import Config
from monpro.spec.domains import CURVES, GROUPS, X25519_A, X25519_BASE_U, X25519_PRIME, Curve
from monpro.toolchain.firmware.tables import binary_curve, curve_names, edwards, prime_engine, prime_software
from monpro.toolchain.firmware.tables.source import Source, braces

COMB_CURVES = ("P-256", "P-384", "P-521", "secp256k1")
"""The prime curves in common use. Tables for the others would take six more block RAMs."""

HEADER = f"""#pragma once
#include "arithmetic/curve.h"
#include "arithmetic/group.h"
enum {{ CURVE_CODES = {max(curve.code for curve in CURVES) + 1} }};
enum {{ GROUP_CODES = {max(group.code for group in GROUPS) + 1} }};
enum {{ X25519_A = {X25519_A}, X25519_BASE_U = {X25519_BASE_U} }};
/* By code. A code that stands for none has NULL, or a generator of 0. */
extern const struct curve *const curves[CURVE_CODES];
extern const struct group groups[GROUP_CODES];
extern const struct modulus x25519_prime;
extern const struct curve edwards25519; /* Only with HAS_ED25519. */
"""


def _prime_backend(config: Config) -> ModuleType:
    return prime_engine if "prime" in config.engines else prime_software


def _blinded_bits(source: Source, order: int, config: Config) -> int:
    order_bits = order.bit_length()
    blinded_bits = order_bits + (1 if "no_scalar_blinding" in config.weaknesses else (order_bits + 1) // 2)
    source.require(f"CURVE_BLINDED_BITS({order_bits}) == {blinded_bits}")
    return blinded_bits


def _has_tables(curve: Curve, config: Config) -> bool:
    return config.point_tables and curve.name in COMB_CURVES


def _weierstrass(source: Source, curve: Curve, config: Config) -> str:
    backend = _prime_backend(config)
    blinded_bits = _blinded_bits(source, curve.order, config)
    has_comb = _has_tables(curve, config)
    resident = {"is_resident": True} if config.has_ed25519 and curve.name == "P-256" else {}
    numbers = {"a": curve.a, "b": curve.b, "base_x": curve.x, "base_y": curve.y}
    return source.constant(
        "weierstrass",
        prime=backend.modulus(source, curve.modulus, is_prepared=has_comb),
        **{name: source.number(value, curve.field_bits) for name, value in numbers.items()},
        tables=backend.curve_tables(source, curve, blinded_bits, with_comb=has_comb, **resident),
    )


def _field(source: Source, curve: Curve, config: Config) -> str:
    source.require(f"WORDS_FOR({curve.field_bits}) <= WORDS_FOR({curve.order.bit_length()})")  # For curve_reduce_x.
    if curve.field == "prime":
        return _weierstrass(source, curve, config)
    return binary_curve.constants(source, curve)


def generate(config: Config) -> dict[str, str]:
    backend = _prime_backend(config)
    source = Source(
        "domains.h", *(f"arithmetic/{name}.h" for name in ("binary_curve", "edwards", "weierstrass")), backend.HEADER
    )
    curves = [
        source.constant(
            "curve",
            code=curve.code,
            field_bits=curve.field_bits,
            order=backend.modulus(source, curve.order, is_prepared=_has_tables(curve, config)),
            arithmetic="&weierstrass_arithmetic" if curve.field == "prime" else "&binary_arithmetic",
            field=_field(source, curve, config),
        )
        for curve in CURVES
    ]
    by_code = (f"[{curve.code}] = {address}" for curve, address in zip(CURVES, curves, strict=True))
    source.define("const struct curve *const curves[]", braces(*by_code))
    groups = [f"[{group.code}] = {braces(group.generator, backend.modulus(source, group.prime))}" for group in GROUPS]
    source.define("const struct group groups[]", braces(*groups))
    source.define(
        "const struct modulus x25519_prime", backend.modulus(source, X25519_PRIME, is_prepared=config.point_tables)
    )
    if config.has_ed25519:
        source.define(
            "const struct curve edwards25519", edwards.curve(source, _blinded_bits(source, edwards.ORDER, config))
        )
    header = f"{HEADER}enum {{ HAS_ED25519 = {int(config.has_ed25519)} }};\n"
    return {"domains.h": header, "domains.c": source.text()} | curve_names.generate()
