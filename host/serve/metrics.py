"""`serve`'s metrics, for Prometheus. No label comes from a client, a user or a key."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from monpro.errors import DeviceError, InputError
from monpro.serve.board import Board
from monpro.spec import store_commands, wire
from monpro.spec.store import StoreState
from monpro.store.listings import word_for

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10, 60)
_STATUS_NAMES = {status.code: status.name for status in wire.STATUSES}
_STORE = {
    "keys": "Keys in the store",
    "capacity": "Those, and as many more of the largest keys as there is room for",
    "damaged_records": "Records that were found damaged beyond repair since the reset",
    "lost_records": "Keys and attachments that are gone",
    "missing_copies": "Second copies for which there is no room",
    "repairs": "Repairs since the reset",
    "are_settings_lost": "1 if the settings are damaged, and Ethernet is off",
}
_USERS = {
    "users": "Users of the store",
    "locked_users": "Users who are locked or must wait after wrong PINs",
    "waiting_requests": "Requests that wait for approval",
}


class _Traffic:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._requests = Counter("monpro_requests", "Requests to a board", ["board", "command"], registry=registry)
        self._errors = Counter("monpro_errors", "Those that did not succeed", ["board", "status"], registry=registry)
        self._seconds = Histogram(
            "monpro_request_seconds", "Their time", ["board", "command"], registry=registry, buckets=_SECONDS
        )

    def watch(self, board: Board) -> None:
        self._errors.labels(board.url, "link")
        board.observe(partial(self._note, board.url))

    def _note(self, url: str, command: str, status: int | None, seconds: float) -> None:
        self._requests.labels(url, command).inc()
        self._seconds.labels(url, command).observe(seconds)
        if status != 0:
            self._errors.labels(url, "link" if status is None else _STATUS_NAMES.get(status, "unknown")).inc()


class _States(Collector):
    """Asks each board that is up, at each scrape."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self._boards = boards

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = GaugeMetricFamily("monpro_board_up", "1 if the board answers", labels=["board"])
        states = GaugeMetricFamily("monpro_store_state", "1 for the store's state", labels=["board", "state"])
        names = {name: f"monpro_store_{name.removeprefix('are_')}" for name in _STORE}
        gauges = {
            name: GaugeMetricFamily(names.get(name, f"monpro_{name}"), meaning, labels=["board"])
            for name, meaning in (_STORE | _USERS).items()
        }
        for board in self._boards:
            with suppress(DeviceError):
                store = board.ask(store_commands.STORE_INFO).fields
                for state in StoreState:
                    present = store.state if store else StoreState.ABSENT
                    states.add_metric([board.url, word_for(StoreState, state)], state == present)
                users = board.ask(store_commands.COUNT_USERS).fields if store and store.quorum else None
                for reply, fields in ((store, _STORE), (users, _USERS)):
                    for name in fields if reply else ():
                        gauges[name].add_metric([board.url], getattr(reply, name))
            up.add_metric([board.url], board.is_up)
        yield from (up, states, *gauges.values())


@contextmanager
def publishing(boards: Sequence[Board], host: str, port: int) -> Iterator[None]:
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    registry.register(_States(boards))
    traffic = _Traffic(registry)
    for board in boards:
        traffic.watch(board)
    try:
        server, _ = start_http_server(port, host, registry)
    except (OSError, UnicodeError) as error:
        raise InputError(f"--metrics {host}:{port}: {getattr(error, 'strerror', None) or error}") from None
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
