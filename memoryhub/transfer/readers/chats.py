"""The conversations in ChatGPT's and Claude.ai's exports: what was said, without reasoning and tool use."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from core.errors import Invalid
from core.text.cleaning import clean
from memoryhub.client import keys, turns
from memoryhub.transfer.readers.fields import Fields
from memoryhub.transfer.readers.items import Conversation, Damaged, Item
from sessions_app.shapes import read_message, require

CHATGPT, CLAUDE = "chatgpt:", "claude-ai:"
CLAUDE_ROLES = {"human": "user", "assistant": "assistant"}
CITATION = re.compile(" ?\ue200[a-z]*cite\ue202[^\ue200\ue201]*\ue201")
MAX_BATCH_MESSAGES = 100

ChatMessage = tuple[str, str, str, datetime | None]  # id, role, text, time


def chatgpt(place: str, record: Fields, file_time: datetime) -> Iterator[Item]:
    require(isinstance(record.data["mapping"], dict), "It is not a JSON object.", "mapping")
    nodes = {pk: node for pk, node in record.data["mapping"].items() if isinstance(node, dict)}
    thread = thread_of(nodes, record.text("current_node"))
    if len(nodes) < len(record.data["mapping"]) or (thread and parent_of(nodes[thread[0]]) not in ("", *nodes)):
        yield Damaged(place, "Its thread is broken, so messages before the break are left out.")
    messages = [(pk, nodes[pk]["message"]) for pk in thread if nodes[pk].get("message") is not None]
    own_id = record.foreign_id("conversation_id") or record.foreign_id("id")
    started = record.time("create_time")
    # The oldest exports have no id, but a tree's nodes have random ones.
    key = CHATGPT + keys.session_key(own_id or f"{started} {thread[:2]}")[:180]
    yield from conversation(place, key, record.name("title"), started or file_time, messages, chatgpt_message)


def parent_of(node: dict[str, Any]) -> str:
    return parent if isinstance(parent := node.get("parent"), str) else ""


def thread_of(nodes: dict[str, dict[str, Any]], current: str) -> list[str]:
    """The branch that the person saw last. If the file does not say which, the one that ends latest."""
    if current not in nodes:
        parents = set(map(parent_of, nodes.values()))
        leaves = [pk for pk in nodes if pk not in parents] or list(nodes)
        current = max(reversed(leaves), key=lambda pk: create_time(nodes[pk]), default="")
    thread: dict[str, None] = {}
    while current in nodes and current not in thread:
        thread[current] = None
        current = parent_of(nodes[current])
    return list(reversed(thread))


def create_time(node: dict[str, Any]) -> float:
    match node:
        case {"message": {"create_time": int(seconds) | float(seconds)}}:
            return seconds
    return 0


def chatgpt_message(node_id: str, message: Fields) -> ChatMessage | None:
    role, content = message.object("author").text("role"), message.object("content")
    require(bool(role), "It is missing.", "author")
    hidden = message.object("metadata").get("is_visually_hidden_from_conversation", False)
    if hidden or role not in ("user", "assistant") or message.get("recipient", "all") != "all":
        return None
    if content.get("content_type", "text") not in ("text", "multimodal_text"):
        return None
    text = "\n\n".join(filter(None, map(chatgpt_part, content.items("parts"))))
    return node_id, role, CITATION.sub("", text), message.time("create_time")


def chatgpt_part(part: Any) -> str:
    match part:
        case str(text) | {"text": str(text)}:
            return clean(text)
        case {"content_type": "image_asset_pointer"}:
            return "[image]"
    return ""


def claude(place: str, record: Fields, file_time: datetime) -> Iterator[Item]:
    require(bool(record.foreign_id("uuid")), "It is missing.", "uuid")
    key = CLAUDE + keys.session_key(record.foreign_id("uuid"))[:180]
    messages = [(str(number), message) for number, message in enumerate(record.items("chat_messages"), 1)]
    started = record.time("created_at") or file_time
    yield from conversation(place, key, record.name("name"), started, messages, claude_message)


def claude_message(number: str, message: Fields) -> ChatMessage:
    role = CLAUDE_ROLES[message.choice("sender", CLAUDE_ROLES)]
    blocks = [Fields(block, "content") for block in message.items("content")]
    # `text` repeats the blocks, with a placeholder for each that is not text.
    texts = [block.text("text") for block in blocks if block.text("type") == "text"]
    texts = texts if blocks else [message.text("text")]
    files = (Fields(file, name).name("file_name") for name in ("attachments", "files") for file in message.items(name))
    texts += [f"[file: {name}]" for name in dict.fromkeys(files) if name]
    return message.foreign_id("uuid") or number, role, "\n\n".join(filter(str.strip, texts)), message.time("created_at")


def conversation(
    place: str,
    key: str,
    title: str,
    at: datetime,
    messages: list[tuple[str, Any]],
    read: Callable[[str, Fields], ChatMessage | None],
) -> Iterator[Item]:
    """A message without a time takes that of the one before it."""
    kept = []
    for number, (fallback_id, message) in enumerate(messages, 1):
        try:
            parsed = read(fallback_id, Fields(message))
        except Invalid as problem:
            yield Damaged.of(f"{place}, message {number}", problem)
            continue
        if parsed and parsed[2].strip():
            own_id, role, text, at = *parsed[:3], parsed[3] or at
            parts = turns.messages(keys.session_key(own_id)[:190], role, text.strip(), "")
            kept += [read_message(part | {"at": at}, "message") for part in parts]
    for start in range(0, len(kept), MAX_BATCH_MESSAGES):
        yield Conversation(place, key, kept[start : start + MAX_BATCH_MESSAGES], "" if start else title)
