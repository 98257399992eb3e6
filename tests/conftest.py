from collections.abc import Iterator

import pytest

from support.programs import Federation


@pytest.fixture(scope="session")
def running_sample() -> Iterator[Federation]:
    with Federation() as federation:
        yield federation


@pytest.fixture
def sample(running_sample: Federation) -> Federation:
    """The built-in federation, as it is when it starts."""
    assert running_sample.control("/reset").status_code == 200
    return running_sample
