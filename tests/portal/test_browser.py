"""The portal in Chromium, against a real server with its workers."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser import PASSWORD, Site, open_tab
from tests.portal import world

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
HOLD_A_JOB = """
from core.accounts import people
from core.jobs.models import Job
Job.objects.create(kind="reembed", subject="held", owner=people.named("ada"), slow=True, due_at="2999-01-01T00:00Z")
"""
RELEASE_IT = """
from core.jobs.models import Job
Job.objects.filter(subject="held").update(due_at="2000-01-01T00:00Z")
"""
FAIL_A_JOB = """
from core.accounts import people
from core.jobs.models import Job
from memoryhub.portal.live import notices
from tests.portal.world import MARKUP
ada = people.named("ada")
Job.objects.create(kind="index", subject="bad", owner=ada, slow=False, state="failed", error=MARKUP)
notices.announce(notices.JOBS, ada.pk)
"""
FILL = """
import json
from tests.portal import world
world.fill("eve", world.MARKUP)
print(json.dumps(list(world.pages("eve").values())))
"""


def remember(account, content, **details):
    reply = account.api.post("/api/v1/tools/memory_remember", json={"content": content, **details})
    return reply.raise_for_status().json()["created"][0]


def facts(account):
    return [fact["content"] for fact in account.api.get("/api/v1/facts").json()["results"]]


def open_live(tab, path):
    """Returns a check that the page has not been loaded again since."""
    tab.goto(path)
    tab.wait_for_selector("body[data-live=on]")
    tab.evaluate("window.sameLoad = true")
    return lambda: tab.evaluate("window.sameLoad === true")


def choose_password(tab, button):
    tab.get_by_label("New password").fill(PASSWORD)
    tab.get_by_label("The same again").fill(PASSWORD)
    tab.get_by_role("button", name=button).click()


def serious_faults(tab):
    # Preloading copies an imported stylesheet into the page, which the policy refuses.
    found = Axe().run(tab, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    return [(tab.url, fault["id"], [node["html"] for node in fault["nodes"]]) for fault in serious]


@pytest.fixture(scope="module")
def ada(site):
    return site.person("ada", "backend")


def test_from_the_first_run_to_an_invited_colleague(site, chromium):
    link = re.search(r"\S+/first-run", site.log.read_text())[0]
    with open_tab(chromium, site.url, timezone_id="Asia/Seoul") as tab, open_tab(chromium, site.url) as other:
        tab.goto(link)
        assert not serious_faults(tab)
        tab.get_by_label("Your name").fill("root")
        choose_password(tab, "Create my account")
        me = site.client(tab.locator("#token").inner_text()).get("/api/v1/me").json()
        assert (me["name"], me["time_zone"]) == ("root", "Asia/Seoul")
        expect(tab.get_by_text(f"memoryhub connect claude-code --url {site.url}")).to_be_visible()
        assert not serious_faults(tab)
        assert other.goto(link).status == 404
        assert not serious_faults(other)

        tab.get_by_role("link", name="Admin").click()
        tab.goto("/admin/accounts/person/add/")
        tab.locator("[name=name]").fill("grace")
        tab.keyboard.press("Enter")
        other.goto(tab.locator(".secret").inner_text())
        choose_password(other, "Set my password")
        other.goto("/account/activity?by=others")
        expect(other.get_by_role("row").filter(has_text="invitation")).to_contain_text("root")


def test_forget_and_restore_by_keyboard_alone(site, tab):
    def press(name, key="Enter"):
        named = tab.get_by_role("checkbox", name=name) if key == "Space" else tab.locator("a, button", has_text=name)
        for _ in range(60):
            tab.keyboard.press("Tab")
            if named.evaluate_all("found => found.includes(document.activeElement)"):
                return tab.keyboard.press(key)
        pytest.fail(f"Tab never reached {name}")

    def follow(name):
        with tab.expect_event("load"):
            press(name)

    kim = site.person("kim")
    remember(kim, "I keep bees.")
    remember(kim, "I like tea.")
    site.log_in(tab, kim)
    follow("Memories")
    press("I keep bees.", "Space")
    follow("Forget selected")
    follow(re.compile("^Forget$"))
    assert facts(kim) == ["I like tea."]
    follow("Recently forgotten")
    follow("Restore")
    assert facts(kim) == ["I like tea.", "I keep bees."]


def test_everything_about_a_topic_is_forgotten_in_one_step(site, tab):
    lou = site.person("lou")
    said = ["I have asthma. Please rename the billing module.", "With asthma, warm up slowly.", "Refill my inhaler."]
    messages = [{"role": role, "content": text} for role, text in zip(["user", "assistant", "user"], said, strict=True)]
    lou.api.post("/api/v1/sessions/chat/messages", json={"messages": messages})
    remember(lou, "User has asthma", session="chat")
    site.log_in(tab, lou)
    tab.goto("/memories")
    tab.get_by_role("link", name="Forget everything about…").click()
    tab.get_by_label("Topic").fill("asthma")
    tab.get_by_role("button", name="Find").click()
    tab.get_by_text("What goes with it", exact=True).click()
    expect(tab.locator("details del")).to_have_text("I have asthma.")
    assert Axe().run(tab).violations_count == 0
    tab.get_by_role("button", name="Forget what is ticked").click()
    assert facts(lou) == []
    left = [one["content"] for one in lou.api.get("/api/v1/sessions/chat/messages").json()["messages"]]
    assert "asthma" not in str(left) and "billing" in left[0]


def test_erasing_asks_first(site, tab, ada):
    ada.api.delete(f"/api/v1/facts/{remember(ada, 'A passing thought.')}")
    site.log_in(tab, ada)
    tab.goto("/forgotten")
    tab.once("dialog", lambda dialog: dialog.dismiss())
    tab.get_by_role("button", name="Erase now").click()
    assert ada.api.get("/api/v1/forgotten").json()["results"]
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Erase now").click()
    expect(tab.get_by_text("Nothing to restore")).to_be_visible()


def test_a_failed_job_shows_its_reason_as_text_in_a_live_update_and_can_be_retried(site, tab, ada):
    site.log_in(tab, ada)
    same_load = open_live(tab, "/jobs?show=failed")
    site.python(FAIL_A_JOB)
    expect(tab.locator(".job")).to_have_count(1)
    expect(tab.locator(".job")).to_contain_text(world.MARKUP)
    assert same_load()
    tab.get_by_role("button", name="Retry").click()
    expect(tab.locator(".job", has_text="Index for search").locator(".badge")).to_have_text("Done")


def test_a_job_goes_from_queued_to_done_without_a_reload(site, tab, ada):
    site.python(HOLD_A_JOB)
    site.log_in(tab, ada)
    same_load = open_live(tab, "/jobs")
    state = tab.locator(".job", has_text="Re-embed").locator(".badge")
    expect(state).to_have_text("Queued")
    site.python(RELEASE_IT)
    expect(state).to_have_text("Done")
    assert same_load()


def test_new_facts_arrive_live_as_text_and_keep_my_search_and_ticks(site, tab, ada):
    remember(ada, "Walnuts give me a rash.")
    remember(ada, "The build needs Node 22.")
    site.log_in(tab, ada)
    same_load = open_live(tab, "/memories")
    tab.keyboard.press("/")
    tab.keyboard.type("walnut")
    expect(tab.locator("li.pick")).to_have_count(1)
    assert tab.url.endswith("/memories?q=walnut")
    ticked = tab.get_by_role("checkbox", name="Walnuts give")
    ticked.check()

    remember(ada, f"Walnuts {world.MARKUP}", tags=[world.MARKUP])
    remember(ada, "A draft.", draft=True)
    expect(tab.locator("li.pick")).to_have_count(2)
    expect(tab.get_by_text(world.MARKUP)).to_have_count(2)
    expect(tab.locator(".count")).to_have_text("1")
    expect(ticked).to_be_checked()
    expect(ticked).to_be_focused()
    assert same_load() and not tab.locator("#injected").count()


def test_a_dropped_socket_reconnects_and_catches_up(site, tab, ada):
    sockets, cut = [], False

    def relay(socket):
        if not cut:
            socket.connect_to_server()
        sockets.append(socket)

    tab.route_web_socket("**/live", relay)
    site.log_in(tab, ada)
    same_load = open_live(tab, "/")
    cut = True
    sockets[-1].close()
    tab.wait_for_selector("body[data-live=off]")
    remember(ada, f"Said while away {world.MARKUP}")
    expect(tab.get_by_text("Said while away")).to_have_count(0)
    cut = False
    sockets[-1].close()
    expect(tab.get_by_text(f"Said while away {world.MARKUP}")).to_be_visible()
    assert same_load()


def test_sharing_shows_who_would_gain_access_before_it_is_saved(site, tab, ada):
    site.run("person", "add", "newcomer")
    site.log_in(tab, ada)
    tab.goto(f"/memories/{remember(ada, 'Stand-up is at ten.')}/share")
    expect(tab.locator("#readers")).to_contain_text("Only you")
    tab.get_by_label("member (everyone)").check()
    expect(tab.locator("#readers")).to_contain_text("newcomer")
    tab.get_by_label("Least rank").fill("5")
    expect(tab.locator("#readers")).to_contain_text("Only you")


@pytest.fixture
def own_site(migrated_home):
    with Site(migrated_home()) as server:
        yield server


def test_every_page_shows_markup_as_text_fits_a_phone_and_passes_axe(own_site, chromium):
    site = own_site  # It shares facts with every member, which the other tests would find in their lists.
    eve = site.person("eve")
    paths = [path for path in json.loads(site.python(FILL)) if not path.startswith("/memories?") or "q=" in path]
    faults = []
    for options in ({"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}):
        with open_tab(chromium, site.url, **options) as tab:
            tab.goto("/login")
            faults += serious_faults(tab)
            site.log_in(tab, eve)
            for path in [*paths, *world.FORMS]:
                assert tab.goto(path).ok
                if path == "/recall":
                    tab.get_by_label("Prompt").fill(world.PROMPT["query"])
                    tab.get_by_role("button", name="Recall").click()
                    tab.wait_for_selector("#turn-block")
                assert not tab.locator("#injected, main script").count(), path
                assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"], path
                faults += serious_faults(tab)
    assert not faults


def test_axe_would_notice_a_fault(tab):
    tab.goto("/login")
    tab.locator("label").first.evaluate("label => label.remove()")
    assert [fault[1] for fault in serious_faults(tab)] == ["label"]


def test_the_menu_opens_on_a_phone(site, chromium, ada):
    with open_tab(chromium, site.url, **PHONE) as tab:
        site.log_in(tab, ada)
        expect(tab.get_by_role("link", name="Circles")).to_be_hidden()
        tab.get_by_role("button", name="Menu").tap()
        tab.get_by_role("link", name="Circles").tap()
        expect(tab.get_by_role("heading", name="Circles")).to_be_visible()


def test_the_api_docs_work_under_the_policy(tab):
    tab.goto("/api/v1/docs")
    tab.locator(".opblock-summary", has_text="/api/v1/status").click()
    tab.get_by_role("button", name="Try it out").click()
    tab.get_by_role("button", name="Execute").click()
    expect(tab.locator(".live-responses-table")).to_contain_text("401")
