"""From the search benchmark's figures to its tables and chart. Run alone, it redraws docs/ from the recorded ones."""

import json
import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
RECORD, PAGE, CHART = DOCS / "benchmarks.json", DOCS / "benchmarks.md", DOCS / "recall-latency.svg"
COLUMNS = {
    "recall": ("Recall@10", ".3f"),
    "p50_ms": ("p50, ms", ",.1f"),
    "p95_ms": ("p95, ms", ",.1f"),
    "per_s": ("Searches a second, 8 clients", ",.0f"),
    "turns_per_s": ("Turns indexed a second", ",.0f"),
    "megabytes": ("Memory, MB", ",.0f"),
}


def recorded():
    return json.loads(RECORD.read_text()) if RECORD.exists() else {}


def record(figures):
    rounded = json.loads(json.dumps(figures), parse_float=lambda number: round(float(number), 4))
    RECORD.write_text(json.dumps(rounded, indent=1) + "\n")
    page, parts = PAGE.read_text(), tables(figures)
    timed = {name: one for name, one in systems(figures).items() if one.get("p50_ms")}
    parts["chart"] = f"![Recall against latency on LoCoMo]({CHART.name})" if timed else ""
    if timed:
        draw(timed)
    for name, text in parts.items():
        page = re.sub(rf"(?s)(<!-- {name} -->\n).*?(<!-- /{name} -->)", rf"\g<1>\n{text}\n\n\2", page)
    PAGE.write_text(page)


def tables(figures):
    ablation = [[name, *(f"{one:.3f}" for one in scores)] for name, scores in figures.get("ablation", {}).items()]
    compared = [
        [name, *(format(one[key], layout) if one.get(key) else "" for key, (_, layout) in COLUMNS.items())]
        for name, one in systems(figures).items()
    ]
    categories = [
        [name, *(f"{score:.3f}" for score in one["by_category"].values())]
        for name, one in systems(figures).items()
        if "by_category" in one
    ]
    return {
        "targets": table(["Measure", "Result", "Target", "Met"], list(targets(figures))),
        "systems": table(["LoCoMo", *(title for title, _ in COLUMNS.values())], compared),
        "categories": table(["Recall@10", "1: several turns", "2: time", "3: inference", "4: one turn"], categories),
        "ablation": table(
            ["Recall@10", "LoCoMo, tuned on", "Held out", "Held out, with a typo", "LongMemEval"], ablation
        ),
    }


def systems(figures):
    ours = {"MemoryHub, sessions": figures.get("locomo"), "MemoryHub, facts": figures.get("facts")}
    found = {name: one for name, one in ours.items() if one}
    for name, peer in figures.get("peers", {}).items():
        found[name if peer["per_s"] else f"{name} ({peer['questions']} questions)"] = peer
        if not peer["per_s"] and (recall := figures.get("locomo", {}).get("recall_on_few")):
            found[f"MemoryHub, sessions (the same {peer['questions']})"] = {"recall": recall}
    return found


def targets(figures):
    if ours := figures.get("locomo"):
        yield row("LoCoMo recall@10, all ten conversations", f"{ours['recall']:.3f}", "0.83", ours["recall"] >= 0.83)
        yield row("The same, on the five not tuned on", f"{ours['held_out']:.3f}", "0.83", ours["held_out"] >= 0.83)
    if long := figures.get("longmemeval"):
        yield row("LongMemEval-S sample, turn recall@10", f"{long['recall']:.3f}", "0.90", long["recall"] >= 0.9)
    if cmrc := figures.get("cmrc"):
        result = f"{cmrc['recall']:.3f}; keywords alone {cmrc['keyword_alone']:.3f}"
        met = cmrc["recall"] >= max(0.9, cmrc["keyword_alone"] - 0.01)
        yield row("CMRC recall@1", result, "0.90, and within 0.01 of keywords", met)
    if ours:
        yield from against_peers(ours, figures.get("peers", {}).values())
    if ours and ours.get("megabytes"):
        yield row("Memory, PostgreSQL aside", f"{ours['megabytes']:.0f} MB", "700 MB", ours["megabytes"] <= 700)
    if large := figures.get("large"):
        result = f"{large['p50_ms']:.1f} ms, keeping {large['kept']:.1%} of the exact top ten"
        met = large["p50_ms"] <= 40 and large["kept"] >= 0.95
        yield row(f"Search p50 for a reader with {large['rows']:,} rows", result, "40 ms, 95%", met)
    if crowd := figures.get("crowd"):
        ratio = crowd["among_ms"] / crowd["alone_ms"]
        result = f"{crowd['among_ms']:.1f} ms, {ratio:.2f} times their time alone"
        yield row(f"Search p50 for a reader with 600 rows among {crowd['others']:,}", result, "1.3 times", ratio <= 1.3)


def against_peers(ours, peers):
    for key, measure, unit, best, target in [
        ("p50_ms", "Search p50", " ms", min, 0.5),
        ("p95_ms", "Search p95", " ms", min, 0.5),
        ("per_s", "Searches a second with 8 clients", "", max, 3),
        ("turns_per_s", "Turns a second until fully indexed", "", max, 4),
    ]:
        if ours.get(key):
            result, met = format(ours[key], COLUMNS[key][1]) + unit, None
            if theirs := best((peer[key] for peer in peers if peer[key]), default=None):
                ratio = ours[key] / theirs
                result, met = f"{result}, {ratio:.2f} times the best peer's", best(ratio, target) == ratio
            yield row(measure, result, f"{target} times", met)


def row(measure, result, target, met):
    return [measure, result, target, {True: "yes", False: "no", None: ""}[met]]


def table(head, rows):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *rows]) if rows else ""


def draw(points):
    from matplotlib import figure, rc_context, ticker

    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed", "font.size": 10}):
        chart = figure.Figure(figsize=(8, 4.2), layout="constrained")
        axes = chart.subplots()
        for number, (name, one) in enumerate(sorted(points.items(), key=lambda point: point[1]["recall"])):
            colour, place = "#0b6bcb" if name.startswith("MemoryHub") else "#666", (one["p50_ms"], one["recall"])
            side = -1 if one["p50_ms"] > 300 else 1
            axes.plot(*place, "o", color=colour)
            beside = {"xytext": (8 * side, 3 if number % 2 == 0 else -9), "textcoords": "offset points"}
            axes.annotate(name, place, color=colour, ha="left" if side > 0 else "right", **beside)
        axes.set(xscale="log", xlim=(2, 10_000), ylim=(0.3, 1), xlabel="Median search time, ms", ylabel="Recall@10")
        axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        chart.savefig(CHART, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    record(recorded())
