"""What a change on one board means for the names of all."""

from contextlib import suppress

from monpro.errors import DeviceError, InputError
from monpro.serve.board import Board
from monpro.serve.directory import Directory
from monpro.serve.requests import Values, string_of
from monpro.serve.routing import Answer
from monpro.spec import store_replies
from monpro.spec.command import Command, Route
from monpro.spec.replies import Reply
from monpro.spec.store import Item
from monpro.spec.store_commands import RENAME_KEY


def check_change(directory: Directory, command: Command[Reply], values: Values, board: Board) -> None:
    """Refuses to rename a key to the name of another board's key. Call it outside any turn."""
    if command is not RENAME_KEY or len(directory.boards) == 1:
        return
    name, new_name = string_of(values, "name"), string_of(values, "new_name")
    with board.working():
        directory.find(name, board)
    for other in (other for other in directory.boards if other is not board):
        with suppress(DeviceError), other.working():  # Then what it last had counts.
            directory.find(new_name, other)
        if directory.meanings.key_on(other, new_name) not in (None, directory.meanings.key_on(board, name)):
            raise InputError(f"{other.url} already has another key named {new_name.decode()}")


def note_change(directory: Directory, command: Command[Reply], values: Values, board: Board, answer: Answer) -> None:
    """Call it in the turn of a change that succeeded. If the board fails now, it is surveyed when it is back."""
    with suppress(DeviceError):
        if len(directory.boards) > 1:
            _note_names(directory, command, values, board, answer)
            directory.try_to_save()
        board.renew_snapshot()


def _note_names(directory: Directory, command: Command[Reply], values: Values, board: Board, answer: Answer) -> None:
    if command.route == Route.NAMING:
        names = [string_of(values, field) for field in ("name", "new_name") if field in values]
        if len(names) > 1:
            directory.note_renaming(names[0], names[1], board)
        for name in names:
            directory.find(name, board)
            directory.meanings.release(name)
    elif isinstance(item := answer.fields, store_replies.ItemReply) and item.item_kind == Item.KEY:
        directory.find(item.name, board)
    elif command.route == Route.SWEEPING:
        directory.survey(board)
