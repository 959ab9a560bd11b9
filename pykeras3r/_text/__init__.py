"""From raw text to ids or sparse rows, without Keras."""

__path__.append(f"{__path__[0].removesuffix('_text')}_released/_text")  # for old pickles
