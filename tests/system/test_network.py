"""The whole SoC over udp://, through its Ethernet gateware."""

import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import monpro
from monpro.link.address import split_address
from monpro.link.link_key import ensure_link_key, read_link_key
from monpro.link.message import decode_reply, encode_request
from monpro.link.packet import Packet
from monpro.spec import commands, wire
from monpro.spec.wire import Packet as Kind
from tests import openssl
from tests.firmware.link.native_link import OFFER, NoiseClient
from tests.relays import lossy_network
from tests.system.workload import Workload


@pytest.fixture
def connect(simulator, link_key_file):
    with ExitStack() as devices:
        yield lambda url=simulator.urls[1]: devices.enter_context(monpro.open(url, link_key_file))


@pytest.fixture
def stranger(simulator):
    with socket.socket(type=socket.SOCK_DGRAM) as raw:
        raw.connect(split_address(simulator.urls[1]))
        raw.settimeout(60)
        yield raw


def test_independent_noise_library_gets_service(stranger, link_key_file):
    client, modmul = NoiseClient(read_link_key(link_key_file)), commands.MODMUL
    stranger.send(client.initiation)
    client.finish(stranger.recv(2048))
    request = encode_request(modmul, {"a": b"\x03", "b": b"\x04", "n": b"\x07"})
    for packet in (
        Packet(Kind.OPEN, 1, data=OFFER),
        Packet(Kind.REQUEST, 1, 1, detail=100, total=len(request), data=request),
    ):
        stranger.send(client.seal(packet.encode()))
        answer = client.unseal(stranger.recv(2048))
    assert decode_reply(modmul, answer.data).fields.result == b"\x05"


def test_every_kind_of_request_works_through_a_lossy_relay(simulator, link_key_file):
    with lossy_network(simulator.urls[1], seed=1) as url, monpro.open(url, link_key_file) as device:
        Workload(device, 1).run_each()


def test_wrong_link_key_is_a_device_error(simulator, tmp_path, monkeypatch):
    monkeypatch.setenv("MONPRO_TIMEOUT", "1")
    ensure_link_key(tmp_path / "other.key")
    with pytest.raises(monpro.DeviceError, match="another address or link key"):
        monpro.open(simulator.urls[1], tmp_path / "other.key")


@pytest.mark.parametrize("step", [97, pytest.param(1, marks=pytest.mark.full)])
def test_junk_of_any_length_gets_no_answer_and_disturbs_nobody(connect, stranger, step):
    device, draw = connect(), random.Random(1)
    for count, size in enumerate([*range(0, 1474, step), 15, 16, 52, 1072, 1073, 1473]):
        stranger.send((draw.choice((b"\1\0\0\0", b"\3\0\0\0\1\0\0\0")) + draw.randbytes(size))[:size])
        if count % 4 == 0:
            assert device.modmul(size, 2, 9973) == 2 * size
    assert device.info()["connections"] == 1
    stranger.setblocking(False)
    with pytest.raises(BlockingIOError):
        stranger.recv(2048)


def test_four_clients_get_their_own_answers_and_keep_their_own_keys(simulator, connect):
    devices = [connect(simulator.urls[0]), connect(), connect(), connect()]
    with ThreadPoolExecutor(len(devices)) as pool:
        list(pool.map(lambda seed: Workload(devices[seed], seed).run(3), range(len(devices))))
    for owner in devices[:2]:
        key = owner.load_key(openssl.private_key("x25519"))
        for other in (device for device in devices if device is not owner):
            for command in (commands.PUBLIC_KEY, commands.CLOSE_KEY):
                with pytest.raises(monpro.InputError, match="no longer on the device"):
                    other._call(command, handle=key._slot.handle)
        assert key.public_key() == openssl.public_key(openssl.private_key("x25519"))


def test_wipe_ends_the_other_connections(simulator, connect):
    over_uart, wiper = connect(simulator.urls[0]), connect()
    key = over_uart.load_key(openssl.private_key("x25519"))
    connect()
    wiper.wipe()
    assert wiper.info()["connections"] == 1
    with pytest.raises(monpro.DeviceError, match="the connection has ended"):
        key.public_key()


@pytest.mark.full
def test_nobody_times_out_behind_the_longest_request(simulator, connect):
    draw, waiting = random.Random(1), connect(simulator.urls[0])
    n = draw.getrandbits(4096) | 1 << 4095 | 1
    with ThreadPoolExecutor(3) as pool:
        power = pool.submit(connect().modexp, n - 2, n - 4, n)
        time.sleep(1)
        products = [pool.submit(waiting.modmul, 3, 4, 7), pool.submit(lambda: connect().modmul(3, 4, 7))]
        assert [future.result() for future in (power, *products)] == [pow(n - 2, n - 4, n), 5, 5]


@pytest.mark.full
def test_idle_client_keeps_its_keys_and_vanished_ones_lose_theirs(simulator, connect):
    idle, vanished, unplugged = connect(), connect(), connect(simulator.urls[0])
    kept, *_ = (device.load_key(openssl.private_key("x25519")) for device in (idle, vanished, unplugged))
    for device in (vanished, unplugged):
        device._client._forget_connection()
    time.sleep(wire.LEASE_MS / 1000 + 2)
    assert idle.info()["free_key_slots"] == wire.KEY_SLOTS - 2
    _others = [idle.load_key(openssl.private_key("x25519")) for _ in range(wire.KEY_SLOTS - 1)]
    assert kept.public_key() == openssl.public_key(openssl.private_key("x25519"))
