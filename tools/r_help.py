"""A help page from a Google-style docstring and an example in tools/r_examples.R."""

import re
from pathlib import Path

from r_signatures import METHODS, RFunction, wrapped

from pykeras3r._r.spelling import in_r, r_name

# Each example follows a line such as "## fit, evaluate" or "## optimizer_*", and stands for NAME.
_PARTS = re.split(r"^## (.+)\n", Path(__file__).with_name("r_examples.R").read_text(), flags=re.M)
EXAMPLES = dict(zip(_PARTS[1::2], map(str.strip, _PARTS[2::2]), strict=True))


def help_page(function: RFunction) -> str:
    name = function.name
    text, *parts = re.split(r"^(\w+):\n", function.docstring, flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    summary, _, details = text.strip().partition("\n\n")
    head = rf"\method{{{name}}}{{pykeras3r_model}}" if name in METHODS else name
    fields = {
        "title": _prose(re.split(r"(?<=[a-z`])\. ", summary)[0].rstrip(".")),
        "description": "\n\n".join(map(_prose, [summary, *details.split("\n\n")])).strip(),
        "usage": _escaped(wrapped(head, function.formals)),
        "arguments": "\n".join(_arguments(function, sections.get("Args", ""))),
        "value": _prose(sections.get("Returns", "`None`, invisibly.")),
        "examples": _escaped(_example(name).replace("\\", "\\\\")),
    }
    aliases = [name, *[f"{name}.pykeras3r_model"] * (name in METHODS)]
    lines = [rf"\name{{{name}}}", *(rf"\alias{{{alias}}}" for alias in aliases)]
    lines += [f"\\{field}{{\n{content}\n}}" for field, content in fields.items() if content]
    return "\n".join([*lines, ""])


def _arguments(function: RFunction, section: str) -> list[str]:
    parts = re.split(r"^    (\*{0,2}\w+): ", section, flags=re.M)
    texts = {"...": "Not used. The arguments that follow must be named."}
    for name, text in zip(parts[1::2], parts[2::2], strict=True):
        texts["..." if name.startswith("*") else r_name(name)] = text
    names = [formal.partition(" ")[0] for formal in function.formals]
    return [rf"\item{{{name}}}{{{_prose(texts[name])}}}" for name in names]


def _example(name: str) -> str:
    """The first example that names the function."""
    for names, code in EXAMPLES.items():
        if any(re.fullmatch(pattern.replace("*", ".*"), name) for pattern in names.split(", ")):
            return code.replace("NAME", name)
    raise LookupError(f"{name}() has no example. Add one to tools/r_examples.R.")


def _prose(text: str) -> str:
    text = _escaped(re.sub(r"[\\{}]", r"\\\g<0>", in_r(" ".join(text.split()))))
    return re.sub(
        r"`([^`]+)`", lambda match: rf"\{'verb' if chr(92) in match[1] else 'code'}{{{match[1]}}}", text
    )


def _escaped(code: str) -> str:
    return code.replace("%", r"\%")
