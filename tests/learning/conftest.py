import pytest

from tests.learning.model import by_default


@pytest.fixture
def model(chat_model):
    """A chat model that finds nothing unless a test says otherwise."""
    chat_model.default = by_default
    return chat_model
