import random
import subprocess
import sys

import pytest

from tests.server import wait_for

TOTAL = 600
SENDER = f"""
import json, random, sys, urllib.request
url, token, seed = sys.argv[1:]
chance, start = random.Random(seed), 0
opener = urllib.request.build_opener(urllib.request.ProxyHandler({{}}))
while start < {TOTAL}:
    numbers = range(max(start - chance.randrange(10), 0), min(start + chance.randrange(1, 20), {TOTAL}))
    body = {{"messages": [{{"id": str(n), "role": "user", "content": f"message {{n}}"}} for n in numbers]}}
    headers = {{"Authorization": f"Bearer {{token}}", "Content-Type": "application/json"}}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    opener.open(request).read()
    start = numbers.stop
"""


@pytest.mark.fault
def test_eight_processes_resend_overlapping_batches_and_some_are_killed(server, account):
    path = "/api/v1/sessions/chat/messages"
    command = [sys.executable, "-c", SENDER, server.url + path, account.token]
    senders = [subprocess.Popen([*command, str(seed)]) for seed in range(8)]
    with server.client(account.token) as client:
        for reached, victim in zip((50, 150, 250), random.Random(0).sample(senders, 3), strict=True):
            wait_for(lambda least=reached: client.get(path).json().get("last_seq", 0) >= least)
            victim.kill()
        assert sorted(sender.wait() for sender in senders) == [-9] * 3 + [0] * 5
        pages = [client.get(path, params={"after": after}).json() for after in range(0, TOTAL + 1, 100)]
    stored = [(message["seq"], message["content"]) for page in pages for message in page["messages"]]
    assert stored == [(n + 1, f"message {n}") for n in range(TOTAL)]
