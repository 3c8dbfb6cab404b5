"""The one exception that is meant for users."""


class UserError(Exception):
    """Bad input. The message names the cause, and is shown without a traceback."""


def message_of(error: BaseException) -> str:
    """With the notes that were added on its way up."""
    return "\n".join([str(error), *getattr(error, "__notes__", ())])
