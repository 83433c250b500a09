"""Widgets that search as you type, since a list of everyone could be very long."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect, AutocompleteSelectMultiple

from core.accounts.models import Circle, Token


class SelectOne(AutocompleteSelect):
    def format_value(self, value: Any) -> list[str]:
        """To show a refused form again, Django looks up what was sent, and fails on anything but an id."""
        return [one for one in super().format_value(value) if one.isdecimal() and len(one) < 19]


class SelectMany(SelectOne, AutocompleteSelectMultiple):
    pass


ONE_PERSON = SelectOne(Token._meta.get_field("person"), admin.site)
PEOPLE = SelectMany(Circle._meta.get_field("members"), admin.site)
CIRCLES = SelectMany(Circle._meta.get_field("contains"), admin.site)
