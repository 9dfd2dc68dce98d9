"""The commands of a device that has a key store."""

from monpro.spec import replies, store_replies
from monpro.spec.algorithm import Use
from monpro.spec.command import Command, Repeat, Route
from monpro.spec.replies import Reply
from monpro.spec.store import Access, Logging
from monpro.spec.wire import (
    BULK_BYTES,
    DIGEST_BYTES,
    ENVELOPED_BYTES,
    LABEL_BYTES,
    LINK_KEY_BYTES,
    NAME_BYTES,
    STRETCHING_BYTES,
    number,
    string,
)

_NAME = string("name", NAME_BYTES)
_DIGEST = string("digest", DIGEST_BYTES)
_CURSOR = number("cursor")
_CREDENTIAL = string("credential", STRETCHING_BYTES + 64)
_BACKUP_KEY = string("backup_key", 32)
_ITEM = string("item", store_replies.ITEM_BYTES)
_LINK = string("link", 32)
_ATTACHING = (_NAME, number("attachment"), number("total"), number("offset"), string("data", BULK_BYTES))

STORE_INFO = Command(
    0x60,
    "store_info",
    "Describes the key store.",
    (),
    store_replies.StoreReply,
    Route.FIRST,
    Repeat.ALWAYS,
)
FIND_USER = Command(
    0x61,
    "find_user",
    "Gives what a host needs to log a user in.",
    (_NAME,),
    store_replies.UserReply,
    Route.FREE,
    Repeat.ALWAYS,
)
BEGIN_LOGIN = Command(
    0x62,
    "begin_login",
    "Answers the host's share of SPAKE2+.",
    (_NAME, number("time"), string("share", store_replies.SHARE_BYTES)),
    store_replies.ShareReply,
    Route.REFUSED,
    secret=True,
    action="login",
)
CONFIRM_LOGIN = Command(
    0x7C,
    "confirm_login",
    "Counts an attempt, and answers a right confirmation with the device's own.",
    (number("login"), string("confirmation", 32)),
    store_replies.ConfirmationReply,
    Route.REFUSED,
    secret=True,
)
RESUME_LOGIN = Command(
    0x7D,
    "resume_login",
    "Answers a handshake under the user's ticket. Without a name, it opens an envelope for nobody.",
    (_NAME, string("initiation", 48)),
    store_replies.HandshakeReply,
    Route.REFUSED,
    secret=True,
)
WITH_LOGIN = Command(
    0x63,
    "with_login",
    "Runs the request in `message`, under a login.",
    (number("login"), number("counter"), number("sealing"), string("message", ENVELOPED_BYTES)),
    store_replies.InnerReply,
    Route.REFUSED,
    secret=True,
)
FINISH_LOGIN = Command(
    0x64,
    "finish_login",
    "Inside `with_login`: opens the user's own key, which makes the login count.",
    (number("time"), string("unwrapping_key", 32)),
    store_replies.LoginReply,
    Route.REFUSED,
    secret=True,
    action="login",
)
LOGOUT = Command(0x65, "logout", "Ends the login that it is sent under.", (), Reply, Route.ITSELF, secret=True)
INIT = Command(
    0x66,
    "init",
    "Makes the store and its first admin.",
    (string("label", LABEL_BYTES), number("flags"), number("time"), _CREDENTIAL),
    Reply,
    Route.CHANGE,
    secret=True,
)
ADD_USER = Command(
    0x67,
    "add_user",
    "Adds a user.",
    (_NAME, number("role"), _CREDENTIAL),
    Reply,
    Route.CHANGE,
    secret=True,
    access=Access.ADMIN,
    logging=Logging.EACH,
    needs_quorum=True,
    action="user-add",
)
CHANGE_PIN = Command(
    0x68,
    "change_pin",
    "Gives a user a new PIN, and ends their other logins. `is_same_pin` is only for the log.",
    (_NAME, number("is_same_pin"), _CREDENTIAL),
    Reply,
    Route.CHANGE,
    secret=True,
    access=Access.SELF_OR_ADMIN,
    logging=Logging.EACH,
    needs_quorum=True,
    action="user-pin",
)
UNLOCK_USER = Command(
    0x69,
    "unlock_user",
    "Forgets a user's wrong PINs.",
    (_NAME,),
    Reply,
    Route.CHANGE,
    access=Access.ADMIN,
    logging=Logging.EACH,
    needs_quorum=True,
    action="user-unlock",
)
DELETE_USER = Command(
    0x6A,
    "delete_user",
    "Deletes a user who owns no keys.",
    (_NAME,),
    Reply,
    Route.CHANGE,
    access=Access.ADMIN,
    logging=Logging.EACH,
    needs_quorum=True,
    action="user-delete",
)
LIST_USERS = Command(
    0x6B,
    "list_users",
    "A page of users.",
    (_CURSOR,),
    store_replies.PageReply,
    Route.HOME,
    Repeat.ALWAYS,
    access=Access.ADMIN,
    action="user-list",
)
LIST_STORED_KEYS = Command(
    0x6C,
    "list_stored_keys",
    "A page of keys: the volatile ones and then the store's, or before `init` none.",
    (_CURSOR,),
    store_replies.PageReply,
    Route.ITSELF,
    Repeat.ALWAYS,
)
STORE_KEY = Command(
    0x6D,
    "store_key",
    "Stores a copy of the key `second`, which has no name. With 0 it makes an entry without a key.",
    (_NAME, number("second"), number("policy")),
    Reply,
    Route.NAMING,
    second_use=Use.COPY,
    secret=True,
    access=Access.KEEPER,
    logging=Logging.EACH,
    action="import",
)
SET_POLICY = Command(
    0x6E,
    "set_policy",
    "Sets and clears bits of a key's policy. An empty `owner` stays.",
    (_NAME, string("owner", NAME_BYTES), number("set"), number("clear")),
    Reply,
    Route.CHANGE,
    secret=True,
    use=Use.MANAGE,
    access=Access.ADMIN,
    logging=Logging.EACH,
    needs_quorum=True,
    action="policy",
)
READ_ATTACHMENT = Command(
    0x6F,
    "read_attachment",
    "A page of a key's attachment. `digest` changes when that is replaced.",
    (_NAME, number("attachment"), number("offset")),
    store_replies.AttachmentReply,
    Route.NAME,
    Repeat.ALWAYS,
    use=Use.LOOK_UP,
)
WRITE_ATTACHMENT = Command(
    0x70,
    "write_attachment",
    "The next page of a new attachment. With the last it replaces the old.",
    _ATTACHING,
    Reply,
    Route.CHANGE,
    use=Use.ATTACH,
    access=Access.KEEPER,
    action="import",
)
RESTORE_ATTACHMENT = Command(
    0x71,
    "restore_attachment",
    "The same for anyone's key, unless that has one.",
    _ATTACHING,
    Reply,
    Route.CHANGE,
    use=Use.MANAGE,
    access=Access.ADMIN,
    needs_quorum=True,
    action="restore",
)
BACKUP_TAG = Command(
    0x72,
    "backup_tag",
    "HMAC-SHA-256 of a digest, under a key that is derived from the backup's.",
    (_BACKUP_KEY, _DIGEST),
    store_replies.TagReply,
    Route.HOME,
    secret=True,
    access=Access.ADMIN,
    action="backup",
)
EXPORT_ITEM = Command(
    0x73,
    "export_item",
    "The next user or key, sealed. `outcome` is the status for which it is left out, if any.",
    (_BACKUP_KEY, _CURSOR),
    store_replies.ExportedItemReply,
    Route.HOME,
    secret=True,
    access=Access.ADMIN,
    needs_quorum=True,
    action="backup",
)
CHECK_ITEM = Command(
    0x7F,
    "check_item",
    "Opens a user or key of a backup. `outcome` is the status for which it cannot be added. `user` is the user's "
    "number in the backup, or that of the key's owner, and `is_missing` is 1 if the store lacks the item. A key's "
    "`role` is 0.",
    (_BACKUP_KEY, number("is_logged"), _ITEM),
    store_replies.RestoredItemReply,
    Route.HOME,
    secret=True,
    access=Access.ADMIN,
    action="restore-check",
)
BEGIN_RESTORE = Command(
    0x81,
    "begin_restore",
    "Names the items that are to come, by their numbers and the first link of their chain, for the quorum.",
    (number("users"), number("keys"), _LINK),
    Reply,
    Route.CHANGE,
    access=Access.ADMIN,
    needs_quorum=True,
    action="restore",
)
RESTORE_ITEM = Command(
    0x74,
    "restore_item",
    "`check_item`, which also adds the item if it `is_wanted` and not there. The SHA-256 of the next item's `link` and "
    "this item is its own link.",
    (_BACKUP_KEY, number("is_wanted"), _LINK, _ITEM),
    store_replies.RestoredItemReply,
    Route.CHANGE,
    secret=True,
    access=Access.ADMIN,
    needs_quorum=True,
    action="restore",
)
FINISH_RESTORE = Command(
    0x80,
    "finish_restore",
    "Ends a restore. If the store now has the whole backup, that makes good its `lost_records`.",
    (number("is_whole"),),
    Reply,
    Route.CHANGE,
    access=Access.ADMIN,
    needs_quorum=True,
    action="restore",
)
READ_LOG = Command(
    0x75,
    "read_log",
    "A page of the audit log after the entry `since`, checked. The first closes the batches that are `patience` "
    "seconds old, and the rows end before one that is still open.",
    (_CURSOR, number("since"), number("patience")),
    store_replies.PageReply,
    Route.HOME,
    Repeat.ALWAYS,
    secret=True,
    access=Access.LOG_READER,
    action="audit",
)
CHECK_STORE = Command(
    0x7E,
    "check_store",
    "Reads some more records, repairs what it can, and lists those that stay damaged.",
    (_CURSOR,),
    store_replies.PageReply,
    Route.HOME,
    Repeat.ALWAYS,
    secret=True,
)
COUNT_USERS = Command(
    0x89,
    "count_users",
    "How many users there are, how many of them are locked or must wait, and how many of their requests wait.",
    (),
    store_replies.UserCountReply,
    Route.HOME,
    Repeat.ALWAYS,
)
CONFIGURE = Command(
    0x76,
    "configure",
    "Changes the settings that are not 0 or empty.",
    (number("ip"), string("mac", 6), string("link_key", LINK_KEY_BYTES)),
    Reply,
    Route.CHANGE,
    secret=True,
    access=Access.ADMIN_OR_UART,
    logging=Logging.EACH,
    needs_quorum=True,
)
FACTORY_RESET = Command(
    0x77,
    "factory_reset",
    "Destroys the store, unless a key is protected, and keeps the settings.",
    (),
    Reply,
    Route.SWEEPING,
    secret=True,
    access=Access.ADMIN,
    needs_quorum=True,
    action="factory-reset",
)
BUTTON_RESET = Command(
    0x78,
    "button_reset",
    "Destroys any store, if the button was pressed since this connection last asked, within the patience.",
    (),
    Reply,
    Route.SWEEPING,
    secret=True,
)
RANDOM = Command(
    0x79, "random", "Gives `size` bytes from the random generator.", (number("size"),), replies.RandomReply, Route.ANY
)
RENAME_KEY = Command(
    0x7A,
    "rename_key",
    "Gives a stored key a name that is free. It keeps its handle and its attachments.",
    (_NAME, string("new_name", NAME_BYTES)),
    Reply,
    Route.NAMING,
    secret=True,
    use=Use.AMEND,
    access=Access.KEEPER,
    logging=Logging.EACH,
    action="rename",
)
NARROW_POLICY = Command(
    0x7B,
    "narrow_policy",
    "Forbids uses or backups of a stored key. The only bit that it can clear is `hedged`.",
    (_NAME, number("set"), number("clear")),
    Reply,
    Route.CHANGE,
    secret=True,
    use=Use.AMEND,
    access=Access.KEEPER,
    logging=Logging.EACH,
    needs_quorum=True,
    action="policy",
)
