"""The errors and the warning that textcat raises on purpose."""


class TextcatError(ValueError):
    """Something that the user can mend; the message says what and how."""


class CorpusError(TextcatError):
    """A corpus cannot be read as it stands."""


class ModelFileError(TextcatError):
    """A file is not a model that this version can open."""


class TextcatWarning(UserWarning):
    """The work went on, but the user should know something about it."""
