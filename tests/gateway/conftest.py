from tests.client.site import account, away, node, server  # noqa: F401
