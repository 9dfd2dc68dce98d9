"""An ML-DSA key on the device as a key of `cryptography`."""

from typing import Any, NoReturn

from cryptography.hazmat.primitives.asymmetric import mldsa

from monpro.adapter import OnDevice
from monpro.algorithms.ml_dsa import MlDsaPublic, plan_for_mu
from monpro.arguments import as_bytes
from monpro.errors import InputError
from monpro.key import Key
from monpro.spec.algorithms.ml_dsa import MU_BYTES


class _MlDsaKey(OnDevice):
    def __init__(self, key: Key, public: Any) -> None:
        super().__init__(key)
        self._public = public

    def public_key(self) -> Any:
        return self._public

    def private_bytes_raw(self) -> NoReturn:
        self.private_numbers()

    def sign(self, data: Any, context: Any = None) -> bytes:
        return self._key.sign(data, context=b"" if context is None else context)

    def sign_mu(self, mu: Any) -> bytes:
        if len(mu := as_bytes(mu, "mu")) != MU_BYTES:
            raise InputError(f"mu has {MU_BYTES} bytes, not {len(mu)}")
        return self._key._sign(plan_for_mu(), [mu])[0]


class _Key44(_MlDsaKey, mldsa.MLDSA44PrivateKey):
    pass


class _Key65(_MlDsaKey, mldsa.MLDSA65PrivateKey):
    pass


class _Key87(_MlDsaKey, mldsa.MLDSA87PrivateKey):
    pass


_CLASSES: dict[int, tuple[type[_MlDsaKey], Any]] = {
    44: (_Key44, mldsa.MLDSA44PublicKey),
    65: (_Key65, mldsa.MLDSA65PublicKey),
    87: (_Key87, mldsa.MLDSA87PublicKey),
}


def adapt(key: Key, public: MlDsaPublic) -> _MlDsaKey:
    private_class, public_class = _CLASSES[public.parameter_set]
    return private_class(key, public_class.from_public_bytes(public.encoded))
