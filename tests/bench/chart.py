#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws gpu-bench's JSON as an SVG chart of each workload's lead over its peer."""

import json
import math
import sys
from html import escape
from pathlib import Path

LEFT, WIDTH, ROW, TOP = 420, 340, 26, 56


def read_leads(report: dict) -> list[tuple[str, float]]:
    """Gives a label and a ratio for the fastest of each workload's peers that set a target."""
    leads = []
    for name, workload in report["workloads"].items():
        if peers := [peer for peer in workload["peers"] if "at-least" in peer.get("over-ours", {})]:
            best = min(peers, key=lambda peer: peer["median"])
            leads.append((f"{name}, against {best['label']}", best["over-ours"]["value"]))
    return leads


def draw(device: str, leads: list[tuple[str, float]]) -> str:
    decades = max(math.ceil(math.log10(max(ratio for _, ratio in leads))), 1)
    bottom = TOP + ROW * len(leads)

    def place(ratio: float) -> float:
        return LEFT + WIDTH * math.log10(ratio) / decades

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 60}" '
        f'height="{bottom + 30}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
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


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: chart.py REPORT.json > CHART.svg")
    results = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    print(draw(results["device"], read_leads(results)))
