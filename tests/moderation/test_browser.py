"""The admin in Chromium, under the content security policy."""

from playwright.sync_api import expect

from tests.portal.test_browser import serious_faults


def test_staff_forget_a_shared_fact_restore_it_and_let_a_newcomer_read_it(site, tab):
    stella, alice = site.person("stella", admin=True), site.person("alice", "backend")
    for fact in ({"content": "Builds use <b>Bazel</b>", "circles": ["backend"]}, {"content": "I keep bees"}):
        alice.api.post("/api/v1/tools/memory_remember", json=fact).raise_for_status()

    def count(account):
        return len(account.api.get("/api/v1/facts").json()["results"])

    site.log_in(tab, stella)
    tab.goto("/admin/")
    tab.get_by_role("link", name="Facts", exact=True).last.click()
    expect(tab.locator("#result_list")).to_contain_text("(private)")
    expect(tab.locator("#result_list")).not_to_contain_text("bees")
    tab.get_by_role("row", name="Builds use <b>Bazel</b>").get_by_role("checkbox").check()
    tab.get_by_label("Action:").select_option("Forget")
    tab.locator(".actions").get_by_role("button").click()
    tab.get_by_role("button", name="Forget").click()
    expect(tab.locator(".messagelist")).to_contain_text("Forgot 1 fact")
    assert count(alice) == 1

    tab.get_by_role("link", name="Forgotten facts").click()
    tab.get_by_role("link", name="Builds use <b>Bazel</b>").click()
    tab.get_by_role("button", name="Restore").click()
    expect(tab.locator(".messagelist")).to_contain_text("Restored 1 fact")
    assert (count(alice), count(stella)) == (2, 0)

    tab.get_by_role("link", name="Circles").click()
    tab.get_by_role("link", name="backend").click()
    tab.get_by_role("button", name="Change members and nesting").click()
    tab.locator(".select2-search__field").first.press_sequentially("stel")
    tab.get_by_role("option", name="stella").click()
    tab.get_by_role("button", name="Change members and nesting").click()
    expect(tab.locator(".effects")).to_contain_text("stella can now read backend.")
    assert count(stella) == 0
    tab.get_by_role("button", name="Confirm").click()
    expect(tab.locator(".messagelist")).to_contain_text("stella can now read backend.")
    assert count(stella) == 1


def test_the_admin_passes_axe_in_light_and_dark(site, tab):
    site.log_in(tab, staff := site.person("sam", admin=True))
    fact = staff.api.post("/api/v1/tools/memory_remember", json={"content": "I keep wasps"}).json()["created"][0]
    faults = []
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        for path in (
            "",
            "facts/fact/",
            f"facts/fact/{fact}/change/",
            "accounts/person/",
            "accounts/token/add/",
            "accounts/auditentry/",
        ):
            assert tab.goto(f"/admin/{path}").ok
            faults += serious_faults(tab)
    assert not faults
