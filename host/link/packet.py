"""The packets that both links carry."""

import struct
from typing import NamedTuple

from monpro.spec import wire

_HEADER = struct.Struct("<BBHIIHH")


class Packet(NamedTuple):
    kind: int
    connection: int
    sequence: int = 0
    detail: int = 0
    offset: int = 0
    total: int = 0
    data: bytes = b""
    version: int = wire.VERSION

    def __repr__(self) -> str:
        """Without the data, which may be secret."""
        return f"Packet({', '.join(f'{name}={getattr(self, name)}' for name in self._fields if name != 'data')})"

    def encode(self) -> bytes:
        header = (self.version, self.kind, self.detail, self.connection, self.sequence, self.offset, self.total)
        return _HEADER.pack(*header) + self.data

    @classmethod
    def decode(cls, encoded: bytes) -> "Packet | None":
        if len(encoded) < _HEADER.size:
            return None
        version, kind, detail, connection, sequence, offset, total = _HEADER.unpack_from(encoded)
        return cls(kind, connection, sequence, detail, offset, total, encoded[_HEADER.size :], version)
