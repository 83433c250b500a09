"""The web process. Django runs on a fixed pool of threads, each of which keeps its database connection."""

import os
from typing import Any

from a2wsgi import WSGIMiddleware
from channels.routing import ProtocolTypeRouter
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
django_application: Any = get_wsgi_application()

from memoryhub.api.body_limit import BodyLimit  # noqa: E402
from memoryhub.live import sockets  # noqa: E402
from memoryhub.tools.mcp_door import McpDoor  # noqa: E402

threads = WSGIMiddleware(django_application, workers=12)
http = McpDoor(threads, threads.executor)
application = BodyLimit(ProtocolTypeRouter({"http": http, "lifespan": threads, "websocket": sockets.application}))
