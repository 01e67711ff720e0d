"""The package's exceptions."""


class Error(Exception):
    """The base of all that the package raises."""


class MalformedError(Error, ValueError):
    """A file is damaged, or holds no shader."""


class UnsupportedError(Error):
    """A shader needs a feature that the compiler or the device lacks."""


class LimitError(Error):
    """Something is past a stated limit."""


class UsageError(Error, ValueError):
    """A request does not fit the shader or the device."""


class ArgumentError(UsageError, TypeError):
    """A value has the wrong name, type, shape or size. The message says what was declared."""

    # The argument or the member whose value is at fault, such as `params.size`.
    argument: str | None = None


class DeviceError(Error):
    """There is no Vulkan driver, or no such device."""


class InternalError(Error):
    """A bug in metal2vulkan."""


class ShaderWarning(UserWarning):
    """A shader does something doubtful, or part of a library could not be read."""
