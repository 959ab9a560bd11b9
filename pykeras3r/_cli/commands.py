"""The subcommands: each checks its options, calls the library, and prints the result."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option, Typer

import pykeras3r as k
from pykeras3r._cli.files import check_output, labelled, print_facts
from pykeras3r._cli.messages import Notes
from pykeras3r._cli.options import (
    AsJson,
    Data,
    Encoding,
    Features,
    Header,
    Label,
    LabelSep,
    Model,
    Quote,
    Sheet,
    Text,
    columns,
)
from pykeras3r._cli.training import train
from pykeras3r._core.console import silenced
from pykeras3r._core.errors import InputError

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def overview(
    context: Context, version: Annotated[bool, Option("--version", help="Print the version.")] = False
) -> None:
    """Train a text classifier, and label texts with it.

    Results go to standard output; notes and progress go to standard error.
    """
    if context.invoked_subcommand is None:
        print(f"pykeras3r {k.__version__}" if version else context.get_help())


app.command()(train)


@app.command()
def evaluate(
    model: Model,
    data: Data,
    text: Text = None,
    features: Features = None,
    label: Label = None,
    label_sep: LabelSep = None,
    per_class: Annotated[
        bool, Option("--per-class", help="Add each class's precision, recall and F1.")
    ] = False,
    as_json: AsJson = False,
    encoding: Encoding = None,
    header: Header = None,
    sheet: Sheet = None,
    quote: Quote = None,
) -> None:
    """Score a model on labelled texts."""
    with redirect_stdout(Notes()):
        loaded = k.load_model(model)
        wanted = loaded.wanted(columns(text), columns(features))
        dataset = labelled(data, wanted, label, label_sep, encoding, header=header, sheet=sheet, quote=quote)
        scores = k.evaluate(loaded, dataset)
        report = k.classification_report(loaded, dataset) if per_class else None
    if report is not None and as_json:
        scores["classes"] = json.loads(report.to_json(orient="records"))
    print_facts(scores, as_json)
    if report is not None and not as_json:
        print(f"\n{report!r}")


@app.command()
def classify(
    model: Model,
    file: Annotated[
        Path | None,
        Argument(metavar="FILE", help="A table, or a text on each line. By default, standard input."),
    ] = None,
    text: Text = None,
    features: Features = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="Columns to carry along as typed, such as id,text.")
    ] = None,
    top: Annotated[int, Option(metavar="N", help="Give the N likeliest classes.")] = 1,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Give every class's probability instead of a label.")
    ] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Where to write. By default, standard output."),
    ] = None,
    format: Annotated[
        Literal["csv", "tsv", "jsonl", "parquet"] | None,
        Option(help="By default the output's extension, or CSV."),
    ] = None,
    lines: Annotated[
        bool, Option("--lines", help="Take each line as a text, and answer it as it arrives.")
    ] = False,
    encoding: Encoding = None,
    header: Header = None,
    sheet: Sheet = None,
    quote: Quote = None,
) -> None:
    """Label each text, with a probability and whether to review it."""
    from pykeras3r._cli import classifying
    from pykeras3r._io.files import output_format, write_table
    from pykeras3r._model.results import class_probabilities, likeliest_classes

    file, output = (None if path == Path("-") else path for path in (file, output))
    if file is None and sys.stdin.isatty() and not lines:
        raise InputError("Give a file, pipe texts in, or type them after --lines.")
    if probabilities and top != 1:
        raise InputError("--probabilities gives every class, so it goes without --top.")
    if lines and (text or features or sheet or quote or header is not None):
        raise InputError("--lines reads no table, so it goes without --text, --header and the like.")
    on_terminal = output is None and sys.stdout.isatty()
    if on_terminal and format == "parquet":
        raise InputError("Parquet is not for a terminal. Give a file with --output.")
    if output:
        check_output(output, file, model)
    chosen_format = format or (output_format(output) if output else "csv")
    target: Any = output or (classifying.Terminal() if on_terminal else sys.stdout.buffer)
    with redirect_stdout(Notes()), silenced(on_terminal):
        loaded = k.load_model(model, compile=False)
        if lines:
            work = classifying.work_in_lines(file, encoding, keep or [])
        else:
            wanted = loaded.wanted(columns(text), columns(features))
            work = classifying.work_in(
                file, wanted, keep or [], encoding, header=header, sheet=sheet, quote=quote
            )
        answer = class_probabilities if probabilities else likeliest_classes(top)
        write_table(classifying.answers(loaded, answer, work), target, chosen_format)


@app.command()
def explain(
    model: Model,
    texts: Annotated[
        list[str] | None, Argument(metavar="TEXT", help="By default, each line of standard input.")
    ] = None,
    file: Annotated[Path | None, Option(metavar="TABLE", help="Explain this table's rows instead.")] = None,
    label: Annotated[
        str | None, Option(metavar="CLASS", help="The class to explain, if not the one given.")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="N", min=1, help="List each class's N strongest features instead.")
    ] = None,
) -> None:
    """Show which words drove a label.

    A terminal gets highlighted text, and a pipe or a file gets CSV.
    """
    from pykeras3r._cli import explaining

    if file and texts:
        raise InputError("Give texts or --file, not both.")
    if top and (texts or file or label):
        raise InputError("--top describes the model, so it goes without texts and --label.")
    if not (top or texts or file) and sys.stdin.isatty():
        raise InputError("Give a text to explain, or --top 10 for the model's strongest features.")
    explaining.show(k.load_model(model, compile=False), texts or file, label, top)


@app.command()
def info(model: Model, as_json: AsJson = False) -> None:
    """Describe a model file."""
    loaded = k.load_model(model, compile=False)
    facts = {
        "takes": "texts" if loaded.vectorizer else "numbers",
        **({"columns": loaded.columns} if len(loaded.columns) > 1 else {}),
        "recipe": loaded.details.get("recipe", "custom network"),
        **{name: value for name, value in loaded.details.get("chosen", {}).items() if name != "calibration"},
        "parameters": k.count_params(loaded),
        "threshold": loaded.threshold,
        "multi_label": loaded.multi_label,
        "classes": loaded.class_names,
    }
    print_facts(facts, as_json)
