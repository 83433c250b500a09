import pytest

from tests.learning.model import by_default, is_profile


@pytest.fixture
def model(chat_model):
    """A chat model that finds nothing unless a test says otherwise. Queued replies never go to the profile job."""
    queued = chat_model.next_reply

    def next_reply(request):
        if not is_profile(request):
            return queued(request)
        chat_model.requests.append(request)
        return chat_model.played(chat_model.default, request)

    chat_model.default, chat_model.next_reply = by_default, next_reply
    return chat_model
