"""What the host knows of trusted Python before it has imported the runtime."""

from modhost.bridge.languages import Language

LANGUAGE = Language(
    "python",
    "Python",
    "modhost.python.runtime:PythonRuntime",
    ".py",
    "__init__.py",
    has_full_rights=True,
    sandbox="modhost.sandbox.provider:PythonSandbox",
)
