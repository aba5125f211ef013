import gc
import os
import tempfile

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")
# Compiling makes many small objects, and collecting them at Python's usual pace is slow.
gc.set_threshold(100_000)

# MODELC_FUZZ=2000 makes every property test that long, with fresh examples.
_EXAMPLES = int(os.environ.get("MODELC_FUZZ", 0))
settings.register_profile(
    "modelc",
    max_examples=_EXAMPLES or 15,
    derandomize=not _EXAMPLES,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("modelc")


@pytest.fixture(scope="session", autouse=True)
def private_cache():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MODELC_CACHE_DIR", folder)
        yield
