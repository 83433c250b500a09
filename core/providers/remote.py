"""The client for any OpenAI-compatible server, for the chat model and the embedder alike."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from core.providers.errors import ProviderDown, ProviderError

if TYPE_CHECKING:
    import openai

OPENAI_URL = "https://api.openai.com/v1"
TOO_SLOW = "The provider did not answer in time. Raise the time-out or choose a faster model."
MALFORMED = "The provider's reply is malformed. Check that the base URL is an OpenAI-compatible API (often /v1)."
ADVICE = {
    401: "Check the API key.",
    402: "Check the account's credit.",
    403: "Check that the API key may use this model.",
    404: "Check the model's name and the base URL (it often ends in /v1).",
    413: "The request is too large for this server.",
    429: "Wait, or check the account's rate limit and credit.",
}


@lru_cache(maxsize=8)
def connect(base_url: str, api_key: str, timeout: float) -> "openai.OpenAI":
    """A shared client that never retries: jobs do that. An empty `base_url` means OpenAI's own."""
    import openai  # Large, and most installations never need it.

    class Client(openai.OpenAI):
        @property
        def default_headers(self) -> dict[str, str | openai.Omit]:
            """The SDK would add headers from OPENAI_* variables, which were set for another program."""
            return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}

    # The SDK insists on a key, though local servers ignore it.
    client = Client(base_url=base_url or OPENAI_URL, api_key=api_key or "none", timeout=timeout, max_retries=0)
    client.admin_api_key = None  # from OPENAI_ADMIN_KEY
    return client


# A forked worker that shared its parent's sockets would read its parent's replies.
os.register_at_fork(after_in_child=connect.cache_clear)


@contextmanager
def translated_errors() -> Iterator[None]:
    """Wrap a call and the reading of its reply. The SDK's exceptions quote both, so none is chained."""
    import openai

    try:
        yield
    except (openai.APITimeoutError, TimeoutError):
        raise ProviderDown(TOO_SLOW) from None
    except openai.APIConnectionError:
        raise ProviderDown("The provider is unreachable. Check that it is running, and the base URL.") from None
    except openai.APIStatusError as error:
        raise _refusal(error.status_code) from None
    except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError, RecursionError):
        # The SDK does not validate replies: a wrong shape shows only when it is read.
        raise ProviderError(MALFORMED) from None


def _refusal(status: int) -> ProviderError:
    if status in (408, 429) or status >= 500:
        return ProviderDown(f"The provider answered {status}. {ADVICE.get(status, 'Wait, or check its log.')}")
    advice = ADVICE.get(status, "Check the model's name and its context size.")
    return ProviderError(f"The provider answered {status}. {advice}")
