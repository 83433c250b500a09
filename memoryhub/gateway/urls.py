from django.urls import path

from core.tools.registry import tools
from memoryhub.gateway.views import Tools, route

urlpatterns = [path("tools", Tools.as_view()), *map(route, tools.values())]
