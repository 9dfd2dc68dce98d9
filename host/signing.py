"""Sends many inputs to be signed: several in a request, and several requests at a time."""

from collections.abc import Iterable, Iterator
from typing import cast

from monpro.algorithms.base import Fields
from monpro.errors import DeviceError
from monpro.link.message import encode_strings, error_for
from monpro.slots import Slot, Slots
from monpro.spec import commands, wire

# The device sets requests aside while it works on one, and has room for two batches of this size.
_BATCH_BYTES = 1100
BATCHES_IN_FLIGHT = 3
_SLOW_BATCH = 4  # Other clients wait for a whole batch.


def sign_each(slots: Slots, slot: Slot, parameters: bytes, inputs: Iterable[bytes]) -> list[bytes]:
    inputs = list(inputs)
    if len(inputs) == 1:
        return [slots.use(slot, commands.SIGN, parameters=parameters, input=inputs[0]).signature]
    row = slot.key_type.row
    most = min(_SLOW_BATCH if row.is_slow else wire.BATCH_INPUTS, wire.PARTS_BYTES // (row.signature_bytes + 8))
    batches = list(_batches(inputs, most, slots.client.client.is_serial))
    each: Iterator[Fields]
    if len(batches) == len(inputs):
        each = ({"parameters": parameters, "input": given} for given in inputs)
        return [reply.signature for reply in slots.use_each(slot, commands.SIGN, each)]
    each = ({"parameters": parameters, "inputs": encode_strings(batch)} for batch in batches)
    answers = zip(batches, slots.use_each(slot, commands.SIGN_BATCH, each, BATCHES_IN_FLIGHT), strict=True)
    outcomes = [outcome for batch, reply in answers for outcome in outcomes_of(reply.signatures, len(batch))]
    for outcome in outcomes:
        if isinstance(outcome, int):
            raise error_for(outcome)
    return cast(list[bytes], outcomes)


def fits_a_batch(inputs: list[bytes]) -> bool:
    return len(inputs) <= wire.BATCH_INPUTS and len(encode_strings(inputs)) <= _BATCH_BYTES


def outcomes_of(signatures: bytes, count: int | None = None) -> list[bytes | int]:
    """For each member of a batch, its signature or else its status."""
    outcomes: list[bytes | int] = []
    offset = 0
    while offset < len(signatures):
        size, start = int.from_bytes(signatures[offset : offset + 4], "little"), offset + 4
        offset = start + (size + -size % 4 or 4)
        outcomes.append(signatures[start : start + size] or int.from_bytes(signatures[start:offset], "little"))
    if offset != len(signatures) or count not in (None, len(outcomes)) or 0 in outcomes:
        raise DeviceError("a list from the device is malformed")
    return outcomes


def _batches(inputs: list[bytes], most: int, tapers: bool) -> Iterator[list[bytes]]:
    """On a slow line the device waits for the first batch, and the host for the last reply. So those are short."""
    batch: list[bytes] = []
    size = most
    for done, given in enumerate(inputs):
        if batch and (len(batch) >= size or not fits_a_batch([*batch, given])):
            yield batch
            batch = []
        if tapers and not batch:
            size = min(most, done + 2, max(4, (len(inputs) - done) // 3))
        batch.append(given)
    if batch:
        yield batch
