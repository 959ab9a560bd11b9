"""Write docs/reference.md from the docstrings. With --check, fail if it is out of date."""

import inspect
import re
import sys
from pathlib import Path

import pykeras3r

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
INTRODUCTION = """# Reference

Generated from the docstrings by `make generate`. R has the same names and arguments, each with a help page.
Called without its first argument, a verb is a step for the pipe.
"""


def entry(name):
    function = getattr(pykeras3r, name)
    if function.__name__ != name:
        return f"### {name}\n\nThe same as [`{function.__name__}`](#{function.__name__}).\n"
    signature = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    call = name + str(signature.replace(parameters=bare, return_annotation=signature.empty))
    text = re.sub(r"\n {8}", " ", inspect.getdoc(function))
    text = text.replace("Args:\n", "").replace("Returns:\n    ", "Returns: ")
    text = re.sub(r"^    ([*\w]+): ", r"- `\1`: ", text, flags=re.MULTILINE).replace("\n    ", " ")
    return f"### {name}\n\n`{call}`\n\n{text}\n"


def page():
    """The families and their order are those of the package's list of names."""
    listing = inspect.getsource(pykeras3r).partition("if TYPE_CHECKING:")[2].partition("# types")[0]
    parts = [INTRODUCTION]
    for family, name in re.findall(r"# (.+)|import (\w+)", listing):
        parts.append(f"## {family.capitalize()}\n" if family else entry(name))
    return "\n".join(parts)


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(page(), "utf-8")
    elif PAGE.read_text("utf-8") != page():
        sys.exit(f"{PAGE} is out of date. Run `make generate`.")
