"""Writing tables into docs/benchmarks.md, and the chart of the ratios that they hold."""

import re

from harness import HERE

PAGE = HERE.parent / "docs" / "benchmarks.md"
COMPARISON = ["Work", "Peer", "Peer's time", "Our time", "Ratio", "Target", "Memory, peer / ours"]


def markdown(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def duration(figures):
    seconds = figures["seconds"]
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def verdict(target, met):
    return f"{target}{'' if met else ', **missed**'}"


def comparison(work, peer_name, peer, ours, target=2):
    ratio = peer["seconds"] / ours["seconds"]
    memory = f"{peer['memory']:,.0f} / {ours['memory']:,.0f} MB"
    return [
        work,
        peer_name,
        duration(peer),
        duration(ours),
        f"{ratio:.2f}x",
        verdict(f"{target}x", ratio >= target),
        memory,
    ]


def write_section(name, text):
    marked = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, found = marked.subn(lambda match: f"{match[1]}{text.strip()}\n{match[2]}", PAGE.read_text("utf-8"))
    if not found:
        raise ValueError(f"{PAGE} has no section {name!r}")
    PAGE.write_text(page, "utf-8")


def draw_chart():
    from matplotlib.figure import Figure

    cells = (line.strip("| ").split(" | ") for line in PAGE.read_text("utf-8").splitlines())
    ratios = {
        row[0]: float(row[4][:-1]) for row in cells if len(row) >= 7 and re.fullmatch(r"[\d.]+x", row[4])
    }
    if not ratios:
        return
    figure = Figure(figsize=(9, 1 + 0.26 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    colours = ["#2b6cb0" if ratio >= 2 else "#c05621" for ratio in ratios.values()]
    names, values = [name.replace("`", "") for name in ratios], list(ratios.values())
    bars = axes.barh(names, [ratio - 1 for ratio in values], left=1, color=colours)
    axes.bar_label(bars, [f"{ratio:.1f}x" for ratio in values], padding=3)
    axes.axvline(2, color="grey", linestyle=":", zorder=0)
    axes.set(
        xscale="log", xlabel="times as fast as the peer", xlim=(min(1, *values) * 0.8, max(values) * 1.5)
    )
    axes.set_xticks([1, 2, 4, 8, 16], ["1x", "2x", "4x", "8x", "16x"])
    axes.set_ylim(len(ratios) - 0.4, -0.6)
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=100)
