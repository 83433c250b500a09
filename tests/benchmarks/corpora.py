"""Three public data sets as retrieval tasks: what each reader has said, and what they ask."""

import gzip
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset  # of (session key, seq)
    category: str = ""
    now: str | None = None


@dataclass(frozen=True)
class Reader:
    name: str
    sessions: dict  # key: messages
    questions: list

    def turns(self):
        return {(key, seq): turn for key, turns in self.sessions.items() for seq, turn in enumerate(turns, 1)}


def locomo(data):
    samples = json.loads((data / "locomo/locomo10.json").read_text())
    return [_locomo_reader(sample) for sample in samples]


def _locomo_reader(sample):
    conversation, sessions, places = sample["conversation"], {}, {}
    for key in filter(re.compile(r"session_\d+").fullmatch, conversation):
        at = _time(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
        sessions[key] = []
        for seq, turn in enumerate(conversation[key], 1):
            image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            sessions[key].append(
                {"role": "user", "speaker": turn["speaker"], "at": at, "content": turn["text"] + image}
            )
            places[turn["dia_id"]] = (key, seq)
    questions = []
    for qa in sample["qa"]:
        cited = re.findall(r"D\d+:\d+", " ".join(qa.get("evidence", [])))
        evidence = frozenset(places[id] for id in cited if id in places)
        if evidence and qa["category"] in (1, 2, 3, 4):
            questions.append(Question(qa["question"], evidence, str(qa["category"])))
    return Reader(sample["sample_id"], sessions, questions)


def longmemeval(data):
    with gzip.open(data / "longmemeval/longmemeval_s_sample.json.gz") as file:
        return [_longmemeval_reader(number, sample) for number, sample in enumerate(json.load(file))]


def _longmemeval_reader(number, sample):
    layout, sessions, evidence = "%Y/%m/%d (%a) %H:%M", {}, set()
    for date, turns in zip(sample["haystack_dates"], sample["haystack_sessions"], strict=True):
        # The set's own session ids give the answer away.
        key, turns = f"s{len(sessions)}", [turn for turn in turns if turn["content"].strip()]
        sessions[key] = [
            {"role": turn["role"], "content": turn["content"], "at": _time(date, layout)} for turn in turns
        ]
        evidence |= {(key, seq) for seq, turn in enumerate(turns, 1) if turn.get("has_answer")}
    now = _time(sample["question_date"], layout)
    question = Question(sample["question"], frozenset(evidence), sample["question_type"], now)
    return Reader(f"long-{number}", {key: turns for key, turns in sessions.items() if turns}, [question])


def cmrc(data):
    articles = json.loads((data / "cmrc2018/cmrc2018_dev.json").read_text())["data"]
    passages = {f"p{n}": one for n, one in enumerate(one for article in articles for one in article["paragraphs"])}
    sessions = {key: [{"role": "user", "content": one["context"]}] for key, one in passages.items()}
    questions = [Question(one["qas"][0]["question"], frozenset([(key, 1)])) for key, one in passages.items()]
    return [Reader("cmrc", sessions, questions)]


def _time(text, layout):
    return datetime.strptime(text, layout).replace(tzinfo=UTC).isoformat()
