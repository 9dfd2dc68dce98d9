"""Which board gets a request, and which gets it next if that one fails."""

from collections.abc import Callable, Iterator, Sequence

from monpro.errors import DeviceError, Error, InputError
from monpro.link.message import STATUS_CODES, Response
from monpro.serve.board import Board
from monpro.signing import outcomes_of
from monpro.spec import wire
from monpro.spec.replies import Reply, SignaturesReply

Answer = Response[Reply]

# Another board may do better.
_SHORTCOMINGS = {status.code for status in wire.STATUSES if status.exit_status == DeviceError.exit_status}
_SHORTCOMINGS |= {STATUS_CODES[name] for name in ("stale_handle", "unknown_name", "unknown_user", "no_store")}
_SHORTCOMINGS |= {STATUS_CODES["store_absent"]}
# So a use waits on every board that has the key, and runs on the one where it is approved.
_SHORTCOMINGS |= {STATUS_CODES[name] for name in ("approval_needed", "approval_expired", "approval_changed")}


class NoLogin(InputError):
    """The client has no login on this board. It may have one on another."""


def refusal(status: str) -> Answer:
    return Response(STATUS_CODES[status], 0, None)


def as_a_whole(answer: Answer) -> Answer:
    """A batch in which the board itself has failed a member counts as failed, so that another board gets it."""
    if isinstance(answer.fields, SignaturesReply):
        for outcome in outcomes_of(answer.fields.signatures):
            if outcome in _SHORTCOMINGS:
                return Response(int(outcome), answer.cycles, None)
    return answer


def by_load(boards: Sequence[Board]) -> Sequence[Board]:
    """Boards that are equally busy take turns."""
    if len(boards) == 1:
        return boards
    return sorted(boards, key=lambda board: (board.is_occupied, board.load, board.chosen_at))


def free_first(boards: Sequence[Board]) -> list[Board]:
    return sorted(boards, key=lambda board: board.is_occupied)


def on_any(
    boards: Sequence[Board],
    attempt: Callable[[Board], Answer],
    is_worth_waiting_for: Callable[[Board], bool] = lambda _: False,
) -> Answer:
    """Runs a request that may be repeated on the first board that can take it.

    Boards that are down come last, and only if no other has answered or they are worth waiting for.
    """
    shortcoming: Answer | None = None
    errors: dict[Board, Error] = {}

    def in_turn() -> Iterator[Board]:
        for board in boards:
            if board.fault is None:
                yield board
        for board in boards:
            has_failed = not board.is_up or isinstance(errors.get(board), DeviceError)
            if has_failed and (shortcoming is None or is_worth_waiting_for(board)):
                if board.check():
                    yield board
                else:
                    errors[board] = DeviceError(board.fault)
            elif has_failed:
                errors.pop(board, None)

    for board in in_turn():
        errors.pop(board, None)
        try:
            with board.working():
                answer = attempt(board)
        except (DeviceError, NoLogin) as error:
            errors[board] = error
            continue
        if answer.status not in _SHORTCOMINGS:
            return answer
        if shortcoming is None or shortcoming.status == STATUS_CODES["stale_handle"]:
            shortcoming = answer
    if errors:
        raise errors[max(errors, key=lambda board: (errors[board].exit_status, board.is_up))]
    # A board that came up between the two passes was in neither.
    return shortcoming or on_any(boards, attempt, is_worth_waiting_for)


def on_each(boards: Sequence[Board], attempt: Callable[[Board], Answer]) -> Answer:
    """Runs a request that may be repeated on every board that is up. One success is enough."""
    answers: dict[Board, Answer] = {}

    def record(board: Board) -> Answer:
        answers[board] = attempt(board)
        return answers[board]

    first = on_any(boards, record)
    for board in boards:
        if board.is_up and board not in answers:
            try:
                with board.working():
                    record(board)
            except DeviceError:
                continue
    return first
