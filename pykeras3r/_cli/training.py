"""The subcommand `train`."""

from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import pykeras3r as k
from pykeras3r._cli.files import check_output, labelled, print_facts
from pykeras3r._cli.messages import Notes, say
from pykeras3r._cli.options import (
    Encoding,
    Features,
    Header,
    Label,
    LabelSep,
    Quote,
    Sheet,
    Text,
    columns,
)
from pykeras3r._core.errors import InputError
from pykeras3r._core.registry import RECIPES


def train(
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The .keras file to write.")],
    data: Annotated[
        Path | None, Argument(metavar="DATA", help="A table, or a folder with a folder for each class.")
    ] = None,
    text: Text = None,
    features: Features = None,
    label: Label = None,
    label_sep: LabelSep = None,
    recipe: Annotated[
        str, Option(metavar="NAME", help=f"The kind of model: {', '.join(RECIPES)}.")
    ] = "linear",
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="For the pretrained recipe, a hub name or a folder.")
    ] = None,
    fine_tune: Annotated[
        bool | None,
        Option(
            help="For the pretrained recipe, whether the encoder learns too. By default, where that pays."
        ),
    ] = None,
    backup: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep a long run's state here, to go on after a stop.")
    ] = None,
    classes: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[=DESCRIPTION]",
            help="For the pretrained recipe, a class; repeat it for each. DATA may then be left out.",
        ),
    ] = None,
    validation_split: Annotated[
        float | None, Option(metavar="SHARE", help="Hold out this share and score on it.")
    ] = None,
    accuracy: Annotated[
        float | None,
        Option(
            metavar="SHARE", help="Mark texts for review so that the rest reach this accuracy. Holds out 0.2."
        ),
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = 0,
    encoding: Encoding = None,
    header: Header = None,
    sheet: Sheet = None,
    quote: Quote = None,
) -> None:
    """Train a classifier and save it."""
    from pykeras3r._assess.threshold import NEVER, NoNewTextsError
    from pykeras3r._core.checks import invalid, share

    if output.suffix != ".keras":
        raise invalid("output", "a file name that ends in .keras", str(output))
    check_output(output, data)
    if data is None and (not classes or accuracy is not None or validation_split is not None):
        raise InputError("Give DATA. Only a model of --classes alone, without scores, can do without.")
    pairs = (typed.partition("=") for typed in classes or ())
    described: Any = {name: description or name.replace("_", " ") for name, _, description in pairs} or None
    if classes and len(described) < len(classes):
        raise invalid("classes", "given once for each class", classes)
    if accuracy is not None:
        share("accuracy", accuracy)
        validation_split = 0.2 if validation_split is None else validation_split
    if validation_split is not None:
        share("validation_split", validation_split)
    with redirect_stdout(Notes()):
        k.set_random_seed(seed)
        model = k.text_classifier(
            recipe, encoder=encoder, fine_tune=fine_tune, classes=described, verbose=data is None
        )
        layout: Any = {"header": header, "sheet": sheet, "quote": quote}
        training: Any = data and labelled(
            data, model.wanted(columns(text), columns(features), True), label, label_sep, encoding, **layout
        )
        held_out = None
        if validation_split:
            training, held_out = k.split_dataset(training, right_size=validation_split, shuffle=True)
        if data:
            k.fit(model, training, callbacks=backup and k.callback_backup_and_restore(backup))
        if accuracy:
            try:
                k.choose_threshold(model, held_out, accuracy=accuracy)
            except NoNewTextsError:
                model.threshold = NEVER
                say("warning: Every held-out text is a near-copy of a training text, so all go to review.")
        k.save_model(model, output)
        say(f"Saved {output}.")
    if held_out:
        print_facts(k.evaluate(model, held_out), as_json=False)
