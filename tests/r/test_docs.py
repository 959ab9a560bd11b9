"""Every R example in the docs runs. The pages share a process, since starting Keras is slow."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
RUN_EACH = """
for (page in commandArgs(trailingOnly = TRUE)) {
  dir.create(folder <- tempfile())
  setwd(folder)
  message(basename(page))
  source(page, local = new.env(), print.eval = TRUE)
}
cat("all ran")
"""


def test_r_examples(run_r, tmp_path):
    scripts = []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        if blocks := re.findall(r"^```r\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
            scripts.append(tmp_path / f"{page.stem}.R")
            scripts[-1].write_text("".join(blocks), "utf-8")
    (tmp_path / "run").write_text(RUN_EACH)
    assert scripts
    assert run_r(tmp_path / "run", *scripts).endswith("all ran")
