"""Reads and spoils a flash file, by docs/store-format.md alone."""

import hashlib
import struct
from typing import NamedTuple

START, PAGE, BLOCK, HEADER = 0x3C0000, 256, 1 << 16, 48
LOG_START, ENTRY_BYTES = 0x3E0000, 128
"""Of 4 MiB."""
SETTINGS, TALLIES, USERS, KEYS, CERTIFICATES, ATTRIBUTES, CHARTER, TWINS = 0, 1, 2, 130, 1154, 2178, 3202, 3203


class Record(NamedTuple):
    address: int
    content: bytes

    @property
    def pages(self):
        return range(self.address, self.address + HEADER + len(self.content), PAGE)


def records_in(flash):
    """The live and sound ones, by their ids."""
    found = {}
    for address in range(START, len(flash), PAGE):
        begun, number, size, digest, dead = struct.unpack_from("<IHH20x8s4xI", flash, address)
        content = flash[address + HEADER : address + HEADER + size] if begun == 0 and dead != 0 else b""
        if content and hashlib.sha256(content).digest()[:8] == digest:
            found[number] = Record(address, content)
    return found


def name_in(number, content):
    """Of a user's or a key's record."""
    at = 24 if KEYS <= number < CERTIFICATES else 8
    return content[at + 4 : at + 4 + content[at]].decode()


def copies_of(device, name):
    """Where the records of a user or a key are."""
    named = [*range(USERS, CERTIFICATES), *range(TWINS + USERS, TWINS + KEYS)]
    records = records_in(device.flash.read_bytes())
    return [records[it].address for it in named if it in records and name_in(it, records[it].content) == name]


def addresses_of(device, number):
    """Of a record and its second copy."""
    records = records_in(device.flash.read_bytes())
    return [records[it].address for it in (number, TWINS + min(number, KEYS)) if it in records]


def overwrite(device, offset, data):
    with device.flash.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def flip(device, offset, bits=1):
    overwrite(device, offset, bytes([device.flash.read_bytes()[offset] ^ bits]))


def ruin(device, *addresses):
    """More than can be mended, in the bytes of each record."""
    for address in addresses:
        flip(device, address + HEADER + 2, 0x77)


def forge(device, starts, offset, data):
    """Changes a record's bytes, and mends its digest."""
    content = bytearray(device.flash.read_bytes())
    for start in starts:
        content[start + 48 + offset : start + 48 + offset + len(data)] = data
        (size,) = struct.unpack_from("<H", content, start + 6)
        content[start + 28 : start + 36] = hashlib.sha256(content[start + 48 : start + 48 + size]).digest()[:8]
    overwrite(device, 0, content)
    device.power_cycle()
