"""The one error that is meant for users."""


class CorecastError(Exception):
    """A failure whose message names the cause and the next step. The CLI prints it without a traceback."""
