"""Tells what is damaged in a store, and the way out."""

from monpro.spec import store_commands, store_replies
from monpro.spec.store import Part, StoreState
from monpro.store.caller import Caller
from monpro.store.listings import some_of, text_of

_WAYS_OUT = {
    Part.KEY: "the record of key {} is damaged: an admin can `restore --only-key` it from a backup, or `delete` it",
    Part.USER: "the record of user {} is damaged: another admin can `restore --only-user` or `user delete` it",
    Part.CERTIFICATES: "the certificates of key {} are damaged: `restore --only-key` or `import --cert` replaces them",
    Part.ATTRIBUTES: "the PKCS #11 attributes of key {} are damaged: `restore --only-key` replaces them",
    Part.STORE: "a record about the store is damaged: an admin's next login, or `wipe`, writes it anew",
}


def find_damage(caller: Caller, reads_all: bool) -> list[str]:
    """A sentence for each kind of damage. Without `reads_all`, only of what the device has met since its reset."""
    store = caller.call(store_commands.STORE_INFO)
    names: dict[int, list[str]] = {}
    if store.state == StoreState.READY and (reads_all or store.damaged_records):
        for row in caller.rows(store_commands.CHECK_STORE, store_replies.DamageRow):
            names.setdefault(row.part, []).append(text_of(row.name))
        store = caller.call(store_commands.STORE_INFO)
    sentences = [way.format(some_of(names[part])) for part, way in _WAYS_OUT.items() if part in names]
    if store.lost_records:
        lost = "a key or an attachment" if store.lost_records == 1 else f"{store.lost_records} keys or attachments"
        sentences.append(
            f"the flash has lost {lost} of unknown name: `restore --all` from the last backup, "
            "or from a new `backup --partial`, ends this"
        )
    if store.are_settings_lost and store.state in (StoreState.READY, StoreState.EMPTY):
        sentences.append("the settings are damaged, so Ethernet is off: run `configure --new-link-key` over the UART")
    return sentences
