"""Running a function of this folder in a new process, with its time and peak memory."""

import json
import os
import pkgutil
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
SCRATCH = HERE.parent / "build" / "benchmarks"


def run(command, **environment):
    """Run a program. Give its wall time and memory, under what its last line of JSON says, if any."""
    start = time.perf_counter()
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": HERE, "env": os.environ | environment}
    with subprocess.Popen([str(part) for part in command], **options) as process:
        lines = process.stdout.read().splitlines() or [""]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    figures = {"seconds": time.perf_counter() - start, "memory": megabytes}
    figures |= json.loads(lines[-1]) if lines[-1].startswith('{"') else {}
    print(*(Path(str(part)).name[:60] for part in command[1:]), environment, figures, file=sys.stderr)
    return figures


def measure(function, *arguments, backend="tensorflow", **environment):
    """`function` is "module:name". If it returns `seconds`, they replace the time of the whole process."""
    command = [sys.executable, __file__, function, json.dumps(arguments)]
    return run(command, KERAS_BACKEND=backend, TF_CPP_MIN_LOG_LEVEL="3", **environment)


def measure_r(script, *arguments):
    return run(["Rscript", script, *arguments], RETICULATE_PYTHON=sys.executable)


def side_by_side(*jobs):
    """The figures of each job's median run, of three in turn. A job that takes half a minute runs once."""
    runs = [[job()] for job in jobs]
    for _ in range(2):
        for job, found in zip(jobs, runs, strict=True):
            found += [job()] if found[0]["seconds"] < 30 else []
    return [sorted(found, key=lambda figures: figures["seconds"])[len(found) // 2] for found in runs]


def repeats(data):
    """How often to time a job on these texts: short jobs are noisy."""
    return 201 if len(data) == 1 else 5 if len(data) < 15000 else 1


def timed(job, count=1):
    """The median seconds of `job`."""
    times = []
    for _ in range(count):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return {"seconds": sorted(times)[count // 2]}


if __name__ == "__main__":
    print(json.dumps(pkgutil.resolve_name(sys.argv[1])(*json.loads(sys.argv[2])) or {}))
