"""The one exception that is meant for users."""


class UserError(Exception):
    """Bad input. The message names the cause, and is shown without a traceback."""
