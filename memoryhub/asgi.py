"""The web process. Django runs on a fixed pool of threads, each of which keeps its database connection."""

import os
from typing import Any

from a2wsgi import WSGIMiddleware
from channels.routing import ProtocolTypeRouter
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
django_application: Any = get_wsgi_application()

from core.api.body_limit import BodyLimit, Event, Receive, Send  # noqa: E402
from memoryhub.gateway import mcp_app  # noqa: E402
from memoryhub.ops import metrics  # noqa: E402
from memoryhub.portal.live import consumers  # noqa: E402

threads: Any = WSGIMiddleware(django_application, workers=12)
mcp = metrics.counted("mcp", mcp_app.McpApp(threads.executor))


async def http(scope: Event, receive: Receive, send: Send) -> None:
    await (mcp if scope["path"] in mcp_app.PATHS else threads)(scope, receive, send)


application = BodyLimit(ProtocolTypeRouter({"http": http, "lifespan": threads, "websocket": consumers.application}))
