"""The page in a real browser, against a real server and its workers."""

import json
import os

from playwright.sync_api import expect

from core import limits
from tests.transfer.samples import NOTES, chatgpt, records

CHUNKS = "from memoryhub.transfer.models import Chunk; print(Chunk.objects.count())"


def open_page(site, tab, name):
    person = site.person(name)
    site.log_in(tab, person)
    tab.get_by_role("link", name="Import and export").click()
    tab.wait_for_selector("body[data-live=on]")
    return person


def choose(tab, *paths):
    tab.get_by_label("File", exact=True).set_input_files(paths)
    tab.get_by_role("button", name="Import", exact=True).click()


def test_files_past_the_body_limit_go_in_and_come_out_again(site, tab, tmp_path):
    ada = open_page(site, tab, "ada")
    chats = [chatgpt(f"c{number}", f"Hive {number}.") | {"padding": "x" * 2**20} for number in range(17)]
    (big := tmp_path / "conversations.json").write_text(json.dumps([*chats, 7]))
    (notes := tmp_path / "MEMORY.md").write_text(NOTES)
    os.utime(notes, (1_700_000_000, 1_700_000_000))
    assert big.stat().st_size > limits.BODY_BYTES

    dropped = []
    tab.route("**/transfer/uploads/*/2", lambda route: dropped.append(route.abort()), times=1)
    choose(tab, big, notes)
    expect(tab.locator("#imports .badge.done")).to_have_count(2)
    expect(tab.locator("#imports")).to_contain_text("Added 17 sessions, 17 messages. Damaged records: 1.")
    assert dropped and ada.api.get("/api/v1/facts").json()["results"][0]["valid_from"].startswith("2023-11-14")

    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download JSON Lines").click()
    assert records(download.value.path().read_text(), "end")[0]["counts"] == {"session": 17, "message": 17, "fact": 3}
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download Markdown").click()
    assert "- Ada keeps bees." in download.value.path().read_text()


def test_too_large_a_file_is_refused_and_a_long_import_can_be_cancelled(site, tab, tmp_path):
    open_page(site, tab, "bea")
    with (huge := tmp_path / "huge.zip").open("wb") as sparse:
        sparse.truncate(limits.IMPORT_BYTES + 1)
    choose(tab, huge)
    expect(tab.get_by_role("alert")).to_have_text("huge.zip: An imported file may be 2 GB at most. Split it.")

    (long := tmp_path / "long.json").write_text(
        json.dumps([chatgpt(f"c{number}", "Hello.") for number in range(20_000)])
    )
    choose(tab, long)
    expect(tab.locator("#imports")).to_contain_text("sessions")
    tab.get_by_role("button", name="Cancel").click()
    expect(tab.locator("#imports .badge")).to_have_text("cancelled")
    assert site.python(CHUNKS) == "0"
