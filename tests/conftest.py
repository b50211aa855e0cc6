import os
import signal
import tempfile

import pytest

# A real drag needs this platform: on "offscreen" it ends at once.
os.environ["QT_QPA_PLATFORM"] = "minimal:enable_fonts"
os.environ["OMP_WAIT_POLICY"] = "passive"  # as in the program: the other workers are busy
_SETTINGS = tempfile.TemporaryDirectory()
os.environ["PLAYGROUND_CONFIG"] = _SETTINGS.name

# A background job inherits an ignored SIGINT, and the tests of Ctrl-C would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _application_first(qapp):
    """Otherwise a command that exports a picture could start it, on the "offscreen" platform."""
