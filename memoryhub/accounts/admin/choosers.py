"""Widgets that search as you type, since a list of everyone could be very long."""

from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect, AutocompleteSelectMultiple

from memoryhub.accounts.models import Circle, Token

ONE_PERSON = AutocompleteSelect(Token._meta.get_field("person"), admin.site)
PEOPLE = AutocompleteSelectMultiple(Circle._meta.get_field("members"), admin.site)
CIRCLES = AutocompleteSelectMultiple(Circle._meta.get_field("contains"), admin.site)
