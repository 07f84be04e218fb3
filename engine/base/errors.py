"""Errors meant for users. Each message names the cause and the way out."""


class NeuropadError(Exception):
    """Something the user can put right."""


class TableError(NeuropadError):
    """A table cannot be read, or does not hold what is needed."""


class NetworkError(NeuropadError):
    """A network cannot be wired or used as asked."""


class SettingError(NeuropadError):
    """A setting is unknown or out of range."""


class TrainingError(NeuropadError):
    """Training could not give a usable result."""


class FileError(NeuropadError):
    """A project or an export cannot be read or written."""


class TableWarning(UserWarning):
    """A table was read with a guess or a loss, or has rows unlike those that a model knows."""
