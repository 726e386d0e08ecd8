"""The exceptions that thenwhat raises. A file that cannot be opened raises `OSError`."""


class Error(ValueError):
    """The base of them all."""


class DataError(Error):
    """The data cannot be read, or does not suit the question."""


class PatternError(Error):
    """The text is not a pattern."""


class ModelError(Error):
    """The model cannot be opened, or cannot be put in the form that was asked for."""
