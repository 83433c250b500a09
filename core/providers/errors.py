"""How a model provider fails. Messages never quote what was sent or what came back: they end up in the job table."""


class ProviderError(Exception):
    """The provider answered, but refused the request or gave an unusable reply. A job spends an attempt on it."""


class ProviderDown(ProviderError):
    """The provider is unreachable, overloaded or too slow. Its jobs wait without spending attempts."""
