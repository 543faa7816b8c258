#!/usr/bin/env python3
"""Runs test programs under NVIDIA's compute-sanitizer, and fails on any finding.

The programs may lie anywhere; GST_PLUGIN_PATH must lead to the plugin. The exit status is 0 if all
is clean, 1 after a finding or a failed test, and 3 if all that ran is clean but not all of it ran.
"""

# SPDX-License-Identifier: LGPL-2.1-or-later

import argparse
import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

TOOL_OPTIONS = {
    # Tests make driver calls fail on purpose, and the library checks the result of each.
    "memcheck": ["--report-api-errors=no", "--padding=256"],
    # Ours that share memory. NVIDIA's codecs have kernels too, and watching those takes minutes.
    "racecheck": [
        "--racecheck-num-workers=2",
        "--force-blocking-launches",
        "--kernel-name=regex=^(colormap|draw|staged|toned|transform|[a-z]+_rows|make_masks)",
    ],
}
FOUND_STATUS = 86
# Each sanitizer talks to its program through one of ten ports.
FIRST_PORT, PORTS = 20000, 10

PLAN = re.compile(r"^1\.\.(\d+)$", re.MULTILINE)
RESULT = re.compile(r"^ok \d+ \S+( # SKIP)?", re.MULTILINE)
UNANSWERED = re.compile(r"^# running (\S+)\n(?!(?s:.*)^ok \d+ \1\s)", re.MULTILINE)
HEADLINE = re.compile(r"^========= (\S.*)", re.MULTILINE)
NO_FINDING = re.compile(
    r"COMPUTE-SANITIZER|(ERROR|RACECHECK) SUMMARY: 0 |Target application returned an error"
    r"|Error: process didn't terminate successfully|Tracking kernels launched by child"
)
# Right for a program that has no test to run, and otherwise a sign that nothing was watched.
UNWATCHED = "Target application terminated before first instrumented API call"
# Racecheck does this now and then where several threads use the device, and counts it as a hazard.
LOST_TRACK = "Internal Sanitizer Error: Detected a failure to track a kernel launch"


@dataclass
class Job:
    """One program in one configuration."""

    program: Path
    config: str
    port: int
    planned: int | None = None
    passed: int = 0
    skipped: int = 0
    failed: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    unfinished: str = ""

    @property
    def name(self) -> str:
        return f"{self.program.name}.{self.config}"

    @property
    def done(self) -> int:
        return self.passed + self.skipped + len(self.failed)

    def take(self, output: str, status: int | None) -> bool:
        """Counts one process's results, and tells whether another should go on after it."""
        if plan := PLAN.search(output):
            self.planned = int(plan[1])
        skips = RESULT.findall(output)
        self.passed += skips.count("")
        self.skipped += len(skips) - skips.count("")
        found = [line for line in HEADLINE.findall(output) if not NO_FINDING.match(line)]
        if "" not in skips and UNWATCHED in found:
            found.remove(UNWATCHED)
        if any(line.startswith(LOST_TRACK) for line in found):
            self.unfinished = "the tool lost track of a launch; run it again"
            self.findings += [line for line in found if not line.startswith((LOST_TRACK, "RACE"))]
        else:
            self.findings += found or (["see the log"] if status == FOUND_STATUS else [])

        test = UNANSWERED.search(output)
        if status is None:
            self.unfinished = f"stopped in {test[1]}" if test else "stopped"
        elif test:
            self.failed.append(test[1])
            return self.done < (self.planned or 0)
        elif self.done != self.planned or status not in (0, FOUND_STATUS):
            self.failed.append(f"exit status {status} outside a test")
        return False


def run_once(job: Job, options: argparse.Namespace, log: Path, seconds: float) -> int | None:
    """Returns the exit status, or None if time ran out."""
    command = [options.sanitizer, f"--tool={options.tool}", *TOOL_OPTIONS[options.tool]]
    command += [f"--error-exitcode={FOUND_STATUS}", f"--port={job.port}", "--print-limit=10"]
    command += ["--target-processes=application-only", "--require-cuda-init=no"]
    command += ["--launch-timeout=0", str(job.program.resolve())]
    # The sanitizer watches one process, so this script takes the place of the tests' supervisor.
    environment = os.environ | {
        "GST_GPU_TEST_FORK": "0",
        "GST_GPU_TEST_START": str(job.done + 1),
        "GST_GPU_TEST_CONFIGS": job.config,
        "GST_GPU_TEST_REQUIRE": job.config.split("-")[0],
        "GST_GPU_TEST_INSTRUMENTED": "1",
        "GST_GPU_TEST_SEED": str(options.seed),
    }
    with log.open("ab") as file:
        process = subprocess.Popen(
            command, env=environment, stdout=file, stderr=file, start_new_session=True
        )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def run_job(job: Job, options: argparse.Namespace, deadline: float) -> None:
    log = options.logs / f"{job.name}.{options.tool}.log"
    log.write_bytes(b"")
    deadline = min(deadline, time.monotonic() + options.each)
    while (seconds := deadline - time.monotonic()) > 0:
        start = log.stat().st_size
        status = run_once(job, options, log, seconds)
        if not job.take(log.read_bytes()[start:].decode(errors="replace"), status):
            return
    job.unfinished = "stopped" if job.done else "not started"


def report(jobs: list[Job], options: argparse.Namespace) -> int:
    for job in jobs:
        for finding in job.findings[:3]:
            print(f"FINDING     {job.name}: {finding[:200]}")
        for test in job.failed:
            print(f"FAILED      {job.name}: {test}")
        if job.unfinished:
            progress = f", after {job.done} of {job.planned}" if job.planned else ""
            print(f"UNFINISHED  {job.name}: {job.unfinished}{progress}")

    passed, failed = sum(job.passed for job in jobs), sum(len(job.failed) for job in jobs)
    found, unfinished = (
        sum(bool(job.findings) for job in jobs),
        sum(bool(job.unfinished) for job in jobs),
    )
    print(f"\n{options.tool}, seed {options.seed}, logs in {options.logs}")
    print(f"{len(jobs)} runs: {found} with findings, {unfinished} unfinished")
    print(f"{passed} passed, {failed} failed, {sum(job.skipped for job in jobs)} skipped")
    if found or failed or not passed:
        return 1
    return 3 if unfinished else 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("tool", choices=TOOL_OPTIONS)
    add("programs", nargs="+", type=Path, metavar="PROGRAM")
    add("--configs", default="cuda-auto,cuda-pinned,cuda-mapped", help="run in this order")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="programs at a time")
    add("--each", type=float, default=600, help="seconds for a program in one configuration")
    add("--total", type=float, default=3600, help="seconds for everything")
    add("--seed", type=int, default=random.getrandbits(32), help="of the tests' random numbers")
    add("--logs", type=Path, default=Path("build-sanitizer-logs"), help="a folder for all output")
    add("--sanitizer", default="compute-sanitizer", help="where the tool is")
    options = parser.parse_args()
    for program in [options.sanitizer, *(path.resolve() for path in options.programs)]:
        if not shutil.which(program):
            parser.error(f"cannot run {program}")
    return options


def main() -> int:
    options = parse_options()
    deadline = time.monotonic() + options.total
    options.logs.mkdir(parents=True, exist_ok=True)
    # Builds GStreamer's registry once, and outside the sanitizer.
    no_tests = os.environ | {"GST_GPU_TEST_FORK": "0", "GST_GPU_TEST_FILTER": "-"}
    subprocess.run([options.programs[0].resolve()], env=no_tests, capture_output=True, check=False)

    jobs: list[Job] = []
    for config in options.configs.split(","):
        for program in options.programs:
            jobs.append(Job(program, config, FIRST_PORT + PORTS * len(jobs)))
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda job: run_job(job, options, deadline), jobs))
    return report(jobs, options)


if __name__ == "__main__":
    sys.exit(main())
