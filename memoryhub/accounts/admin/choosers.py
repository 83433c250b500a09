"""Widgets that search as you type, since a list of everyone could be very long."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect, AutocompleteSelectMultiple

from memoryhub.accounts.models import Circle, Token


class One(AutocompleteSelect):
    def format_value(self, value: Any) -> list[str]:
        """To show a refused form again, Django looks up what was sent, and fails on anything but an id."""
        return [one for one in super().format_value(value) if one.isdecimal() and len(one) < 19]


class Several(One, AutocompleteSelectMultiple):
    pass


ONE_PERSON = One(Token._meta.get_field("person"), admin.site)
PEOPLE = Several(Circle._meta.get_field("members"), admin.site)
CIRCLES = Several(Circle._meta.get_field("contains"), admin.site)
