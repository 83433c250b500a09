"""MemoryHub's side of the search benchmark. Each section returns its figures."""

import json
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from tests.benchmarks import corpora
from tests.benchmarks.driver import LIMIT, ask_all, questions_of, recalls, searches_a_second

TUNED_ON = 5  # LoCoMo's first conversations
LARGE_QUESTIONS = 100
SMALL_READER = 600


def locomo(driver, options):
    readers = corpora.locomo(options.data)
    turns_a_second = driver.load(readers)
    _synthetic(driver, "settle()")  # the peers get a VACUUM ANALYZE too
    asked = questions_of(readers)
    answers, times = ask_all(driver.discover, asked[:: options.every])
    figures = _locomo_recall(readers, asked[:: options.every], answers) | times
    if options.rerank_every:
        few = asked[:: options.rerank_every]
        figures["recall_on_few"] = _recall(driver, few)
    per_s = searches_a_second(driver.discover, asked, options.seconds)
    return figures | {"per_s": per_s, "turns_per_s": turns_a_second, "megabytes": driver.megabytes()}


def facts(driver, options):
    """Each turn is remembered as a fact, in the words that the peers are given."""
    readers, places = corpora.locomo(options.data), {}
    driver.add_people(reader.name for reader in readers)

    def remember(reader):
        for place, turn in reader.turns().items():
            arguments = {"content": f"{turn['speaker']}: {turn['content']}", "valid_from": turn["at"], "id": str(place)}
            reply = driver.call(reader.name, "tools/memory_remember", arguments)
            places.setdefault((reply["created"] + reply["reinforced"])[0], place)

    def search(reader, question):
        reply = driver.call(reader.name, "tools/memory_search", {"query": question.text, "limit": LIMIT})
        return [places[fact["id"]] for fact in reply["facts"]]

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(remember, readers))
    driver.wait_until_indexed(readers)
    _synthetic(driver, "settle()")
    asked = questions_of(readers)[:: options.every]
    answers, times = ask_all(search, asked)
    return _locomo_recall(readers, asked, answers) | times


def cmrc(driver, options):
    readers = corpora.cmrc(options.data)
    driver.load(readers)
    asked = questions_of(readers)[:: options.every]
    recall = _recall(driver, asked, 1)
    signals = set(driver.python("from core.search.ranking import WEIGHTS; print(*WEIGHTS)").split())
    with driver.settings(MEMORYHUB_SEARCH_WEIGHTS=json.dumps(dict.fromkeys(signals - {"keyword"}, 0))):
        return {"recall": recall, "keyword_alone": _recall(driver, asked, 1)}


def longmemeval(driver, options):
    readers = corpora.longmemeval(options.data)
    driver.load(readers)
    return {"recall": _recall(driver, questions_of(readers))}


def ablation(driver, options):
    driver.load(corpora.locomo(options.data) + corpora.longmemeval(options.data))
    call = f"main({str(options.data)!r}, {TUNED_ON}, {options.every})"
    return json.loads(driver.python(f"from tests.benchmarks.ablation import main; {call}"))


def large(driver, options):
    """One reader with very many rows. The exact top ten come from a server that scores them all."""
    asked = _made_reader(driver, options, "large", options.rows)
    _synthetic(driver, "settle()")
    answers, times = ask_all(driver.discover, asked)
    with driver.settings(MEMORYHUB_SEARCH_FULL_SCAN=str(2 * options.rows)):
        exact = [driver.discover(*one) for one in asked]
    kept = fmean(len(set(found[:10]) & set(best[:10])) / 10 for found, best in zip(answers, exact, strict=True))
    return times | {"rows": options.rows, "kept": kept}


def crowd(driver, options):
    """A small reader among very many rows of others, and then with those rows gone."""
    asked = _made_reader(driver, options, "small", SMALL_READER) * 3
    _made_reader(driver, options, "large", options.rows)
    _synthetic(driver, f"copy_messages('large', 9, {10 * options.rows // SMALL_READER})", "settle()")
    among = ask_all(driver.discover, asked)[1]["p50_ms"]
    _synthetic(driver, "keep_only('small')", "settle()")
    return {"others": 10 * options.rows, "among_ms": among, "alone_ms": ask_all(driver.discover, asked)[1]["p50_ms"]}


def _made_reader(driver, options, name, rows):
    """Returns questions for a reader whose rows are blends of LoCoMo's turns."""
    readers = corpora.locomo(options.data)
    driver.load(readers)
    driver.add_people([name])
    if not driver.call(name, "sessions?limit=1")["results"]:
        _synthetic(driver, f"add_messages({name!r}, {rows}, {[reader.name for reader in readers]})")
    questions = [question for _, question in questions_of(readers)]
    spread = questions[:: len(questions) // LARGE_QUESTIONS][:LARGE_QUESTIONS]
    return questions_of([corpora.Reader(name, {}, spread)])


def _synthetic(driver, *calls):
    driver.python("; ".join(["from tests.benchmarks.synthetic import *", *calls]))


def _recall(driver, asked, k=10):
    return fmean(recalls(asked, [driver.discover(*one) for one in asked], k))


def _locomo_recall(readers, asked, answers):
    scored = list(zip(asked, recalls(asked, answers, 10), strict=True))
    tuned_on = {reader.name for reader in readers[:TUNED_ON]}
    return {
        "recall": fmean(score for _, score in scored),
        "held_out": fmean(score for (reader, _), score in scored if reader.name not in tuned_on),
        "by_category": {
            category: fmean(score for (_, question), score in scored if question.category == category)
            for category in sorted({question.category for _, question in asked})
        },
    }
