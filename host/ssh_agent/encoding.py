"""SSH's data types (RFC 4251, section 5)."""

from monpro.serve.channel import Malformed

NUMBER_BYTES = 4


class Reader:
    """Raises `Malformed` if the message is shorter than what is read."""

    def __init__(self, message: bytes) -> None:
        self.rest = message

    def take(self, size: int) -> bytes:
        if size > len(self.rest):
            raise Malformed("a field runs past the end of its message")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def byte(self) -> int:
        return self.take(1)[0]

    def number(self) -> int:
        return int.from_bytes(self.take(NUMBER_BYTES))

    def string(self) -> bytes:
        return self.take(self.number())

    def end(self) -> None:
        if self.rest:
            raise Malformed("a message goes on after its last field")


def number(value: int) -> bytes:
    return value.to_bytes(NUMBER_BYTES)


def string(data: bytes) -> bytes:
    return number(len(data)) + data


def mpint(magnitude: bytes) -> bytes:
    value = int.from_bytes(magnitude)
    return string(value.to_bytes(value.bit_length() // 8 + 1))
