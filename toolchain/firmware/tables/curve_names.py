"""Generates `curve_names.h`: the object identifiers by which PKCS #8 names the curves."""

from asn1crypto.core import ObjectIdentifier

from monpro.spec.domains import CURVES


def generate() -> dict[str, str]:
    names = {curve.code: ObjectIdentifier(curve.oid).dump() for curve in CURVES}
    rows = "".join(f"    [{code}] = {{{', '.join(map(str, name))}}},\n" for code, name in names.items())
    table = f"static const uint8_t curve_names[][{max(map(len, names.values()))}] = {{\n{rows}}};"
    return {"curve_names.h": f"#pragma once\n#include <stdint.h>\n/* In DER, by code. */\n{table}\n"}
