"""Packets on a byte stream: each with a CRC-32, in a SLIP frame."""

import zlib

from monpro.spec import wire

_END = b"\xc0"
_ESCAPE = b"\xdb"
_ESCAPED_END = b"\xdb\xdc"
_ESCAPED_ESCAPE = b"\xdb\xdd"
_CRC_BYTES = 4
_LONGEST_FRAME = 4 * wire.FRAGMENT_BYTES


def _crc(packet: bytes) -> bytes:
    return zlib.crc32(packet).to_bytes(_CRC_BYTES, "little")


def frame(packet: bytes) -> bytes:
    return _END + (packet + _crc(packet)).replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END) + _END


class Deframer:
    """Finds the intact frames in a stream that may hold anything."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        *finished, unfinished = (self._unfinished + data).split(_END)
        self._unfinished = unfinished[-_LONGEST_FRAME:]
        packets = []
        for escaped in finished:
            body = escaped.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
            if len(body) > _CRC_BYTES and body[-_CRC_BYTES:] == _crc(packet := body[:-_CRC_BYTES]):
                packets.append(packet)
        return packets
