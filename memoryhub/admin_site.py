from typing import Any

from django.contrib.admin import AdminSite
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

STOCK_VIEWS_KEPT = {"index", "login", "logout", "autocomplete", "jsi18n", "app_list", None}


class ModerationSite(AdminSite):
    """Logging in, logging out and passwords are the portal's, so that there is one throttled way in."""

    site_header = site_title = "MemoryHub admin"
    index_title = "Moderation"
    enable_nav_sidebar = False  # beside it and the filters, a laptop has no room for a list's columns

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        """Libraries' own pages stay out: they write around the audit log, and show task arguments and typed names."""
        from core.accounts.admin.base import ReadOnlyModelAdmin

        if admin_class and issubclass(admin_class, ReadOnlyModelAdmin):
            super().register(model_or_iterable, admin_class, **options)

    def get_urls(self) -> list[Any]:
        return [url for url in super().get_urls() if getattr(url, "name", None) in STOCK_VIEWS_KEPT]

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from django.contrib.auth.views import redirect_to_login

        if self.has_permission(request):
            return redirect("admin:index")
        if request.user.is_authenticated:
            raise PermissionDenied
        return redirect_to_login(request.GET.get("next", reverse("admin:index")))
