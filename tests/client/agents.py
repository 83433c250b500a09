"""Plays a coding agent: writes its transcript, and runs the real hook command in a scratch home."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

MEMORYHUB = [sys.executable, "-m", "memoryhub"]


def environment(home, url, token=None, **more):
    """Nothing of the developer's own. The deadline is long, so that a busy machine fails no test."""
    Path(home).mkdir(exist_ok=True)
    fixed = {"HOME": str(home), "PATH": os.defpath, "MEMORYHUB_URL": url, "MEMORYHUB_HOOK_DEADLINE": "30"}
    return fixed | ({"MEMORYHUB_TOKEN": token} if token else {}) | more


def repository(folder, remote):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/config").write_text(f'[core]\n\tbare = false\n[remote "origin"]\n\turl = {remote}\n')
    return folder


class Agent:
    turn_field = ""

    def __init__(self, env, folder, *, transcript=True, turn_ids=True):
        self.env, self.folder, self.turn_ids = env, folder, turn_ids
        self.session, self.turn, self.conversation = str(uuid4()), "", []
        self.transcript = Path(env["HOME"]) / f"{self.session}.jsonl" if transcript else None
        self.command = [*MEMORYHUB, "hook"]

    def write(self, *records):
        if self.transcript:
            with self.transcript.open("a") as file:
                stamp = {"timestamp": datetime.now(UTC).isoformat()}
                file.writelines(json.dumps(stamp | record) + "\n" for record in records)

    def said(self, role, text):
        self.conversation.append((role, text))
        self.write(*self.records(role, text))

    def event(self, name, **fields):
        path = self.transcript and str(self.transcript)
        common = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": name, "transcript_path": path}
        return json.dumps(common | ({self.turn_field: self.turn} if self.turn_ids else {}) | fields).encode()

    def spawn(self, name, **fields):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(self.command, env=self.env, **pipes)
        with process.stdin:
            process.stdin.write(self.event(name, **fields))
        return process

    def hook(self, name, **fields):
        with self.spawn(name, **fields) as process:
            printed = process.stdout.read()
        assert process.returncode == 0
        return json.loads(printed) if printed else {}

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def prompt(self, text):
        self.turn = uuid4().hex
        reply = self.hook("UserPromptSubmit", prompt=text)
        self.said("user", text)
        return injected(reply)

    def reply(self, text):
        """As with the real agents, the transcript has the reply only after the hook has run."""
        assert self.hook("Stop", last_assistant_message=text, stop_hook_active=False) == {}
        self.said("assistant", text)


def injected(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


class ClaudeCode(Agent):
    turn_field = "prompt_id"

    def line(self, role, content, **more):
        common = {"type": role, "sessionId": self.session, "cwd": str(self.folder), "uuid": uuid4().hex}
        return common | {"message": {"role": role, "content": content}} | more

    def records(self, role, text):
        if role == "user":
            return [self.line(role, text), self.line(role, "Hook context", isMeta=True)]
        return [
            self.line(role, [{"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "ls"}}]),
            self.line("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "a.txt"}]),
            self.line(role, [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]),
        ]


class Codex(Agent):
    turn_field = "turn_id"

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.write({"type": "session_meta", "payload": {"id": self.session, "cwd": str(self.folder)}})
        self.write(self.copy("user", "# AGENTS.md instructions for /repo\n\nBe brief."))

    def copy(self, role, text):
        content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
        return {"type": "response_item", "payload": {"type": "message", "role": role, "content": content}}

    def records(self, role, text):
        kind = "UserMessage" if role == "user" else "AgentMessage"
        item = {"type": kind, "content": [{"type": "text" if role == "user" else "Text", "text": text}]}
        return [self.copy(role, text), {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}]
