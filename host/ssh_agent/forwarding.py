"""What a host to which the agent is forwarded may have signed: nothing that another protocol could take for its own."""

from monpro.serve.channel import Malformed
from monpro.ssh_agent.certificates import certifies
from monpro.ssh_agent.encoding import Reader

SESSION_BIND = b"session-bind@openssh.com"

_USERAUTH_REQUEST = 50
_SESSION_BYTES = range(20, 65)
"""A session's identifier is a digest, from SHA-1's to SHA-512's."""
_METHOD, _HOST_BOUND_METHOD = b"publickey", b"publickey-hostbound-v00@openssh.com"
_SSHSIG = b"SSHSIG"
_SSHSIG_DIGEST_BYTES = {b"sha256": 32, b"sha512": 64}


def binds_for_forwarding(binding: Reader) -> bool:
    """Reads a `session-bind` (OpenSSH's PROTOCOL.agent). It can only take rights away, so its proof is not checked."""
    _host_key, _session, _signature = (binding.string() for _ in range(3))
    is_forwarding = binding.byte()
    binding.end()
    return bool(is_forwarding)


def is_ssh_message(data: bytes, key_blob: bytes) -> bool:
    """Whether all of `data` is a login with this key, or what `ssh-keygen -Y sign` signs."""
    message = Reader(data)
    try:
        is_right = _is_sshsig(message) if data.startswith(_SSHSIG) else _is_login(message, key_blob)
        message.end()
    except Malformed:
        return False
    return is_right


def _is_sshsig(message: Reader) -> bool:
    """OpenSSH's PROTOCOL.sshsig."""
    message.take(len(_SSHSIG))
    namespace, reserved, hash_name, digest = (message.string() for _ in range(4))
    return bool(namespace) and not reserved and len(digest) == _SSHSIG_DIGEST_BYTES.get(hash_name)


def _is_login(message: Reader, key_blob: bytes) -> bool:
    """RFC 4252, section 7. OpenSSH's own method adds the host's key."""
    session, kind = message.string(), message.byte()
    _user, service, method = (message.string() for _ in range(3))
    has_signature, _algorithm, offered = message.byte(), message.string(), message.string()
    if method == _HOST_BOUND_METHOD:
        message.string()
    return (
        len(session) in _SESSION_BYTES
        and (kind, service, has_signature) == (_USERAUTH_REQUEST, b"ssh-connection", 1)
        and method in (_METHOD, _HOST_BOUND_METHOD)
        and (offered == key_blob or certifies(offered, key_blob))
    )
