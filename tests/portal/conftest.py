import html
import re

import pytest
from django.test import Client


def words(response):
    """What a person reads in the main part of the page."""
    main = response.content.decode().partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</(p|li|dt|dd|td|span)>", " ", main))).split())


class Visitor(Client):
    """A logged-in browser, less the script. It follows redirects, and fails the test on an unexpected status."""

    def __init__(self, caller, **options):
        super().__init__(**options)
        self.force_login(caller.person, "django.contrib.auth.backends.ModelBackend")

    def reads(self, path, expect=200):
        response = self.get(path, follow=True)
        assert response.status_code == expect, words(response)
        return words(response)

    def submits(self, path, expect=200, **data):
        response = self.post(path, data, follow=True)
        assert response.status_code == expect, words(response)
        return words(response)


@pytest.fixture
def portal(alice):
    return Visitor(alice)
