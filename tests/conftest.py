import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public test data, which is not part of this project."""
    folder = os.environ.get("ECS_ATTENTION_DATA")
    if not folder:
        pytest.skip("set ECS_ATTENTION_DATA to the folder of public test data")
    return Path(folder).resolve()
