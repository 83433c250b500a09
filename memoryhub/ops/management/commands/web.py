import argparse
import gc
from socket import socket as Socket
from typing import Any

import uvicorn
from channels.routing import get_default_application
from django.core.management.base import BaseCommand, CommandParser

from memoryhub.ops import child, listener


class Command(BaseCommand):
    help = "Run the web server alone."

    def add_arguments(self, parser: CommandParser) -> None:
        listener.add_arguments(parser)
        parser.add_argument("--socket", type=int, help=argparse.SUPPRESS)  # The descriptor that `serve` listens on.

    def handle(self, *args: Any, host: str, port: int, socket: int | None, **options: Any) -> None:
        web_socket = listener.bind(host, port) if socket is None else Socket(fileno=socket)
        config = uvicorn.Config(
            get_default_application(),
            loop="uvloop",
            http="httptools",
            lifespan="on",
            # A query string can hold what someone searched for. Below "warning", sockets' paths are logged too.
            access_log=False,
            log_level="warning",
            log_config=None,  # Its own handlers would print exceptions' messages, which ours leave out.
            server_header=False,
            timeout_graceful_shutdown=child.GRACE - 2,
        )
        config.load()
        gc.freeze()  # A full collection of all that is imported would stall a request.
        uvicorn.Server(config).run([web_socket])
