import os

import pytest
from hypothesis import HealthCheck, settings

import ufuncs

settings.register_profile(
    "fixed",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("UFUNC_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("fixed")


@pytest.fixture
def gpu():
    """A function that uploads an array. The test fails if any call falls back to the CPU."""
    try:
        ufuncs.gpu_info()
    except RuntimeError as error:
        if os.environ.get("UFUNC_REQUIRE_GPU") == "1" or "no GPU is available" not in str(error):
            raise
        pytest.skip(str(error))
    fallbacks = ufuncs.fallback_count()
    yield lambda x: ufuncs.asarray(x, device="gpu")
    ufuncs.synchronize()
    assert ufuncs.fallback_count() == fallbacks
