"""Logs hold no memory text and no tokens, even when the errors behind them quote both."""

import httpx2
import psycopg
from websockets.sync.client import connect

from memoryhub.ops.installation import DATABASE_NAME, DATABASE_USER, socket_folder
from tests.scripted import Status
from tests.server import Server, wait_for

WORD = "quokka"
KEY = "key-of-the-provider"
# Each failure's message and detail repeat the row.
SABOTAGE = """
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'Refused %', NEW; END $$;
    CREATE TRIGGER refuse BEFORE INSERT ON facts_fact FOR EACH ROW EXECUTE FUNCTION refuse();
    CREATE TRIGGER refuse BEFORE UPDATE ON sessions_app_passage FOR EACH ROW EXECUTE FUNCTION refuse();
"""


def test_logs_hold_no_memory_text_and_no_tokens(migrated_home, provider):
    provider.default = Status(400)
    model = {"MEMORYHUB_LLM_BASE_URL": provider.url, "MEMORYHUB_LLM_MODEL": "scripted", "MEMORYHUB_LLM_API_KEY": KEY}
    message = {"messages": [{"role": "user", "content": f"I keep a {WORD}"}]}
    with Server(migrated_home(), MEMORYHUB_WEB_PROCESSES="1", **model) as server:
        token, link = server.add_person("ada"), server.run("link", "ada").split("/link/")[1]
        with server.client(token) as api, server.client(token + "x") as stranger:
            api.post("/api/v1/sessions/chat/messages", json=message).raise_for_status()
            api.post("/api/v1/sessions/chat/finish").raise_for_status()
            wait_for(lambda: provider.requests)
            assert api.post("/api/v1/tools/memory_remember", content=f'{{"content": "{WORD}').status_code == 400
            assert stranger.get(f"/api/v1/facts?tag={WORD}").status_code == 401
            assert httpx2.get(f"{server.url}/memories?q={WORD}", trust_env=False).status_code == 302
            with connect(f"{server.url.replace('http', 'ws')}/live?q={WORD}", origin=server.url, proxy=None):
                pass

            host = socket_folder(server.home / "postgres")
            with psycopg.connect(host=host, user=DATABASE_USER, dbname=DATABASE_NAME, autocommit=True) as database:
                database.execute("ALTER TABLE accounts_person RENAME TO elsewhere")
                assert api.get(f"/link/{link}").status_code == 500
                database.execute("ALTER TABLE elsewhere RENAME TO accounts_person")
                database.execute(SABOTAGE)
            remember = {"content": f"The {WORD} sleeps"}
            assert api.post("/api/v1/tools/memory_remember", json=remember).status_code == 500
            call = {"name": "memory_remember", "arguments": remember}
            rpc = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
            reply = api.post("/mcp", json=rpc, headers={"Accept": "application/json, text/event-stream"})
            assert "error" in reply.text.lower()
            api.post("/api/v1/sessions/chat/messages", json=message).raise_for_status()
            wait_for(lambda: "The index job" in server.log.read_text())

    # `serve` prints the link for the first admin on purpose. That is another link.
    logs = server.log.read_text() + (server.home / "postgres/postgres.log").read_text()
    assert logs.count("Internal Server Error") >= 2
    assert [secret for secret in (WORD, token, KEY, link.split("/")[0]) if secret in logs] == []
