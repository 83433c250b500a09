"""live.js in Chromium."""

import psutil
from playwright.sync_api import expect


def test_a_page_follows_writes_catches_up_after_a_restart_and_stops_at_log_out(site, tab):
    ada = site.person("ada")

    def remember(content):
        ada.api.post("/api/v1/tools/memory_remember", json={"content": content}).raise_for_status()

    site.log_in(tab, ada)
    tab.goto("/memories")
    body = tab.locator("body")
    expect(body).to_have_attribute("data-live", "on")
    remember("I keep bees")
    expect(body).to_contain_text("I keep bees")

    # A write that announces nothing, so that only catching up can show it.
    site.python("from facts.models import Fact; Fact.objects.update(content='I keep hens')")
    for web in [child for child in psutil.Process(site.process.pid).children() if "web" in child.cmdline()]:
        web.kill()
    expect(body).to_contain_text("I keep hens")
    expect(body).to_have_attribute("data-live", "on")

    other = tab.context.new_page()
    other.goto("/account")
    other.get_by_role("button", name="Log out").click()
    other.wait_for_url("**/login")  # Closing a tab that is still loading can hang.
    expect(body).to_have_attribute("data-live", "off")
