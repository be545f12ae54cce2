"""The errors that a user can fix. Each message says what is wrong, where, and what to do."""


class GemsiftError(Exception):
    """Base of the errors that the command prints without a traceback, exiting with status 2."""


class InputError(GemsiftError, ValueError):
    """A mistake in the data or the options."""


class ModelFileError(InputError):
    """A model file that is missing, damaged, or from a newer gemsift."""


class OutputError(GemsiftError, OSError):
    """A result that could not be written. Nothing that was on disk has changed."""


class MissingExtraError(GemsiftError, ImportError):
    """A feature whose optional dependencies are not installed."""
