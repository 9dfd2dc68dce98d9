"""Keys whose halves are both plain strings of one size (RFC 8410, RFC 8037)."""

import dataclasses
from collections.abc import Callable
from typing import Any

from asn1crypto import core

from monpro.errors import InputError
from monpro.keyfile import ber
from monpro.keyfile.forms import KeyFiles
from monpro.keyfile.numbers import ParsedKey, PrivateKey, PublicKey
from monpro.keyfile.web_key import WebKey


class RawKeyFiles(KeyFiles):
    """`title` is also the curve's name in JOSE. `private` takes the secret, and then the stated public half."""

    web_key_type = "OKP"

    def __init__(
        self,
        title: str,
        curve: str,
        oid: str,
        size: int,
        public: Callable[[bytes], PublicKey],
        private: Callable[[bytes, bytes], PrivateKey],
        has_ssh_form: bool = False,
    ) -> None:
        self.title, self.oids, self.curves, self.size = title, (oid,), {title.lower(): (curve,)}, size
        self.web_kinds, self.ssh_kinds = (title,), (title,) * has_ssh_form
        self._public, self._private = public, private

    def public(self, value: bytes) -> PublicKey:
        return self._public(self._sized(value))

    def private(self, secret: bytes, stated_public: bytes = b"") -> PrivateKey:
        return self._private(self._sized(secret), stated_public)

    def read_public(self, identifier: bytes, content: bytes) -> PublicKey:
        return self.public(content)

    def read_private(self, identifier: bytes, content: bytes, stated_public: bytes) -> PrivateKey:
        return self.private(ber.octets(content), stated_public)

    def read_web_key(self, key: WebKey) -> ParsedKey | None:
        if key.text("crv") != self.title:
            return None
        if "d" in key:
            return self.private(key.octets("d"), key.octets("x") if "x" in key else b"")
        return self.public(key.octets("x"))

    def curve_of(self, key: Any) -> str:
        return self.title.lower()

    def may_be_point(self, data: bytes, curve: str) -> bool:
        return len(data) == self.size

    def read_point(self, data: bytes, curve: str) -> PublicKey:
        return self.public(data)

    def identifier(self, key: Any) -> bytes:
        return ber.sequence(*self.oids)

    def public_content(self, key: Any) -> bytes:
        return bytes(dataclasses.astuple(key)[0])

    def private_content(self, key: Any) -> bytes:
        return bytes(core.OctetString(dataclasses.astuple(key)[0]).dump())

    def _sized(self, value: bytes) -> bytes:
        if len(value) != self.size:
            raise InputError(f"an {self.title} key has {self.size} bytes, not {len(value)}")
        return value
