import os
import signal
from contextlib import ExitStack
from dataclasses import replace

import pytest

import monpro
from monpro.link.link_key import ensure_link_key, read_link_key
from monpro.sim.simulator import Simulator
from monpro.soc.boards.table import SMALL
from monpro.soc.config import REFERENCE
from monpro.toolchain.ports import chosen_port
from tests.relays import lossy_network

LINKS = ("uart", "udp", "lossy", "serve")
PROFILES = {"reference": REFERENCE, "small": replace(SMALL, clock_hz=REFERENCE.clock_hz)}


def pytest_addoption(parser):
    parser.addoption("--link", choices=LINKS, default="uart", help="how `device` is reached")
    parser.addoption("--profile", choices=PROFILES, default="reference", help="another runs the tests that can take it")


def pytest_configure(config):
    if config.getoption("link") == "serve" and config.getoption("profile") != "reference":
        raise pytest.UsageError("--link serve serves only the reference profile")
    # On a loaded machine, a served simulator can take longer between heartbeats than a host waits.
    os.environ.setdefault("MONPRO_TIMEOUT", "60")
    # Under Zephyr a tick adds to a request's cycles. Tests that compare those need it to come at the same moment.
    os.environ["MONPRO_ALIGN_TICKS"] = "1"
    # A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """What the host remembers stays out of the user's own folder."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


def pytest_report_header():
    return f"firmware port: {chosen_port(REFERENCE)}"


def pytest_collection_modifyitems(config, items):
    if config.getoption("profile") != "reference":
        items[:] = [
            item for item in items if "profile" in item.fixturenames and not item.get_closest_marker("reference")
        ]
        return  # With no time limit: binary curves in software take minutes.
    for item in items:
        if item.get_closest_marker("full") is None:
            item.add_marker(pytest.mark.timeout(300))


@pytest.fixture(scope="session")
def link_key_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("link") / "link.key"
    ensure_link_key(path)
    return path


@pytest.fixture(scope="session")
def profile(pytestconfig):
    return PROFILES[pytestconfig.getoption("profile")]


@pytest.fixture(scope="session")
def device(pytestconfig, profile, link_key_file):
    """One device for the whole run. Close the keys that you load: it has only eight slots."""
    link, url = pytestconfig.getoption("link"), "sim"
    with ExitStack() as stack:
        if link == "serve":
            from tests.serve.rig import serving

            url = stack.enter_context(serving(link_key_file.with_name("serve"), url)).url
        elif link != "uart":
            url = stack.enter_context(Simulator(profile, udp_port=0, link_key=read_link_key(link_key_file))).urls[-1]
        elif profile != REFERENCE:
            url = stack.enter_context(Simulator(profile, uart_port=0)).urls[0]
        if link == "lossy":
            url = stack.enter_context(lossy_network(url, seed=1))
        yield stack.enter_context(monpro.open(url, link_key_file))


@pytest.fixture(scope="session")
def device_url(profile):
    """A served simulator, for tests that open and close their own connections, one at a time."""
    with Simulator(profile, uart_port=0) as simulator:
        yield simulator.urls[0]


@pytest.fixture
def simulator(profile, link_key_file):
    """A fresh device to disturb, with its UART at `urls[0]` and its Ethernet at `urls[1]`."""
    with Simulator(profile, uart_port=0, udp_port=0, link_key=read_link_key(link_key_file)) as fresh:
        yield fresh
