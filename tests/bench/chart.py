#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws gpu-bench's JSON as SVG: each workload's lead over its peer, or the sweeps' heat maps."""

import argparse
import json
import math
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import geometric_mean

LEFT, WIDTH, ROW, TOP = 480, 340, 26, 56
MAP_LEFT, MAP_TOP, CELL_WIDTH, CELL_HEIGHT = 130, 80, 25, 15
MOST_COLUMNS = 36
MAP_TITLES = {
    "sweep1": "Every pair of formats at 4K, from row to column: times as fast as the peer",
    "sweep2": "Ratios and directions, the worst of the formats: times as fast as the peer",
    "sweep3": "The other formats at 4K: times the memory limit",
}
DIRECTIONS = ["identity", "90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll"]


@dataclass
class Case:
    name: str
    row: str
    column: str
    ratio: float | None  # None if our output was wrong or missing
    margin: float  # 1 is on the target, and more is better


def merge(reports: list[dict]) -> dict:
    """A later report's workload replaces an earlier one's. Each ratio stays within its own run."""
    devices = sorted({report["device"] for report in reports})
    if len(devices) > 1:
        raise ValueError(f"the reports are of different devices: {', '.join(devices)}")
    workloads = {name: row for report in reports for name, row in report["workloads"].items()}
    return {"device": devices[0], "workloads": workloads}


def start_svg(width: int, height: int, font_size: int) -> list[str]:
    return [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'font-family="sans-serif" font-size="{font_size}">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]


def read_leads(report: dict) -> list[tuple[str, float]]:
    """Gives a label and a ratio for the fastest of each workload's peers that set a target."""
    leads = []
    for name, workload in report["workloads"].items():
        if workload.get("group", "").startswith("sweep"):
            continue
        if peers := [peer for peer in workload["peers"] if "at-least" in peer.get("over-ours", {})]:
            best = min(peers, key=lambda peer: peer["median"])
            leads.append((f"{name}, against {best['label']}", best["over-ours"]["value"]))
    return leads


def draw_leads(device: str, leads: list[tuple[str, float]]) -> str:
    if not leads:
        raise ValueError("no workload was timed beside a peer with a target")
    decades = max(math.ceil(math.log10(max(ratio for _, ratio in leads))), 1)
    bottom = TOP + ROW * len(leads)

    def place(ratio: float) -> float:
        return LEFT + WIDTH * math.log10(ratio) / decades

    parts = [
        *start_svg(LEFT + WIDTH + 60, bottom + 30, 12),
        f'<text x="12" y="26" font-size="15">Times as fast as the peer, on {escape(device)}</text>',
    ]
    for tick in (10**decade for decade in range(decades + 1)):
        x = place(tick)
        parts.append(f'<path d="M{x:.0f} {TOP - 8}V{bottom}" stroke="#ccc"/>')
        parts.append(f'<text x="{x:.0f}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for row, (label, ratio) in enumerate(leads):
        y = TOP + ROW * row
        start, end = sorted((LEFT, place(ratio)))
        parts += [
            f'<text x="{LEFT - 16}" y="{y + 13}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{start:.0f}" y="{y}" width="{end - start:.0f}" height="17" fill="#2a6fb0"/>',
            f'<text x="{end + 5:.0f}" y="{y + 13}">{ratio:.1f}x</text>',
        ]
    return "\n".join([*parts, "</svg>"])


def place_case(name: str) -> tuple[str, str]:
    """Gives the row and the column of a name such as sweep2-shrink3-ul-lr-NV12-to-RGBA."""
    start, target = name.split("-to-")
    sweep, *kind, source = start.split("-")
    if sweep == "sweep2":
        return f"{kind[0]}, {'same' if source == target else 'new'} format", "-".join(kind[1:])
    if sweep == "sweep3":
        hubs = ("NV12", "RGBA")
        return (f"from {source}", target) if source in hubs else (f"to {target}", source)
    return source, target


def read_cases(report: dict, sweep: str) -> list[Case]:
    cases = []
    for name, workload in report["workloads"].items():
        if workload.get("group") != sweep:
            continue
        ours, place = workload["ours"], place_case(name)
        leads = [peer["over-ours"] for peer in workload["peers"] if "over-ours" in peer]
        if ours["status"] in ("wrong", "failed"):
            cases.append(Case(name, *place, None, 0))
        elif sweep == "sweep3" and (limit := ours.get("over-limit")):
            cases.append(Case(name, *place, limit["value"], limit["at-most"] / limit["value"]))
        elif leads:
            ratio = leads[0]["value"]
            cases.append(Case(name, *place, ratio, ratio / leads[0].get("at-least", 1)))
    return cases


def summarize(sweep: str, cases: list[Case]) -> str:
    ratios = {case.name: case.ratio for case in cases if case.ratio is not None}
    text = f"{len(cases)} cases, {sum(case.margin < 1 for case in cases)} short of the target"
    if not ratios:
        return text
    worst = (max if sweep == "sweep3" else min)(ratios, key=ratios.__getitem__)
    mean = geometric_mean(ratios.values())
    return f"{text}; geometric mean {mean:.2f}x; worst {ratios[worst]:.2f}x ({worst})"


def draw_cell(x: int, y: int, case: Case) -> str:
    """Blue meets the target and orange misses it, deeper up to threefold."""
    depth = min(abs(math.log(case.margin, 3)), 1) if case.margin else 1
    color = f"hsl({210 if case.margin >= 1 else 20},75%,{88 - 33 * depth:.0f}%)"
    label = "fail" if case.ratio is None else f"{case.ratio:.{int(case.ratio < 9.95)}f}"
    return (
        f'<rect x="{x}" y="{y}" width="{CELL_WIDTH - 1}" height="{CELL_HEIGHT - 1}" '
        f'fill="{color}"/><text x="{x + CELL_WIDTH // 2}" y="{y + 11}">{label}</text>'
    )


def draw_band(cases: list[Case], columns: list[str], top: int) -> tuple[list[str], int]:
    """Gives the parts of these columns, and their bottom edge. A cell shows its worst case."""
    rows = sorted({case.row for case in cases})
    xs = {column: MAP_LEFT + CELL_WIDTH * i for i, column in enumerate(columns)}
    ys = {row: top + MAP_TOP + CELL_HEIGHT * i for i, row in enumerate(rows)}
    best_first = sorted(cases, key=lambda case: -case.margin)
    cells = {(c.row, c.column): c for c in best_first if c.column in xs}
    parts = []
    for column, x in xs.items():
        turn = f"translate({x + 15} {top + MAP_TOP - 4}) rotate(-90)"
        parts.append(f'<text transform="{turn}">{escape(column)}</text>')
    for row, y in ys.items():
        parts.append(
            f'<text x="{MAP_LEFT - 6}" y="{y + 11}" text-anchor="end">{escape(row)}</text>'
        )
    parts.append('<g text-anchor="middle">')
    parts += [draw_cell(xs[column], ys[row], case) for (row, column), case in cells.items()]
    return [*parts, "</g>"], max(ys.values()) + CELL_HEIGHT


def draw_map(sweep: str, cases: list[Case], top: int) -> tuple[list[str], int, int]:
    """Gives the map's parts, and its right and bottom edges."""
    columns = DIRECTIONS if sweep == "sweep2" else sorted({case.column for case in cases})
    parts = [
        f'<text x="12" y="{top + 20}" font-size="14">{MAP_TITLES[sweep]}</text>',
        f'<text x="12" y="{top + 38}" font-size="12">{escape(summarize(sweep, cases))}</text>',
    ]
    bottom = top + 45
    for first in range(0, len(columns), MOST_COLUMNS):
        band, bottom = draw_band(cases, columns[first : first + MOST_COLUMNS], bottom)
        parts += band
    return parts, MAP_LEFT + CELL_WIDTH * min(len(columns), MOST_COLUMNS), bottom


def draw_sweeps(report: dict) -> str:
    legend = f"{report['device']}. Blue meets the target, and orange misses it."
    parts, width, bottom = [f'<text x="12" y="26" font-size="15">{escape(legend)}</text>'], 800, 30
    for sweep in MAP_TITLES:
        if cases := read_cases(report, sweep):
            drawn, right, bottom = draw_map(sweep, cases, bottom + 10)
            parts += drawn
            width = max(width, right + 12)
    if len(parts) == 1:
        raise ValueError("no case of a sweep has a ratio")
    return "\n".join([*start_svg(width, bottom + 12, 9), *parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", action="store_true", help="draw the heat maps")
    parser.add_argument("reports", nargs="+", type=Path, help="of one device; the later ones count")
    arguments = parser.parse_args()
    try:
        report = merge([json.loads(path.read_bytes()) for path in arguments.reports])
        if arguments.sweeps:
            print(draw_sweeps(report))
        else:
            print(draw_leads(report["device"], read_leads(report)))
    except KeyError as error:
        parser.error(f"a report lacks the field {error}")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
