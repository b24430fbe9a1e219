"""Splits and joins WEKA's option strings, and cleans up the ones that are pasted from a document."""

import re
from collections.abc import Iterable, Sequence

from assoclab.core.errors import OptionError

# Word processors replace the hyphens and quotes of a lab sheet with typographic ones.
DASHES = "‐‑‒–—−"
_SINGLE_QUOTED_NAME = r"['‘](?:[^'’\"]|'')*+['’](?=[\s,]|$)"
_ARGUMENT_PATTERN = re.compile(
    r'"(?P<quoted>(?:[^"\\]|\\.)*+)"'
    r'|[“”„](?P<typographic>(?:[^“”"\\]|\\.)*+)[“”"]'
    # A name in single quotes may contain spaces, and keeps its quotes.
    rf"|(?P<unquoted>(?:(?<![^\s,]){_SINGLE_QUOTED_NAME}|\S)+)",
    re.DOTALL,
)
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\t": "\\t", "\n": "\\n", "\r": "\\r", '"': '\\"', "%": "\\%"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()} | {"\\“": '"', "\\”": '"'}
_SCHEME_LINE_PATTERN = re.compile(
    r"\s*(?:=== Run information ===\s*)?Scheme\s*:(.*?)(?:\sRelation:\s.*)?", re.DOTALL | re.IGNORECASE
)
_JAVA_PATTERN = re.compile(r"(?:.*[\\/])?javaw?(?:\.exe)?", re.IGNORECASE)
_JAVA_FLAGS_WITH_VALUE = ("-cp", "-classpath", "--class-path", "-jar", "--add-opens", "--add-modules")
_PROMPTS = ("$", ">", "%")
_LINE_CONTINUATIONS = ("\\", "^")


def split_arguments(text: str) -> list[str]:
    """Split the option string `text` at white space, and unescape the arguments that are in double quotes."""
    arguments = []
    for match in _ARGUMENT_PATTERN.finditer(text):
        if (unquoted := match["unquoted"]) is None:
            quoted = match["quoted"] or match["typographic"] or ""
            arguments.append(re.sub(r"\\.", lambda escape: _UNESCAPES.get(escape[0], escape[0]), quoted))
        elif unquoted.startswith('"'):
            raise OptionError(f"The quote before {unquoted[1:]} is never closed.")
        else:
            arguments.append(unquoted)
    return arguments


def join_arguments(arguments: Iterable[str], *, escape_apostrophes: bool = True) -> str:
    """Return the inverse of `split_arguments`. Empty arguments are omitted.

    WEKA escapes apostrophes. Without `escape_apostrophes` the text is easier to read, and parses the same.
    """
    escapes = str.maketrans(_ESCAPES if escape_apostrophes else _ESCAPES | {"'": "'"})
    return " ".join(
        f'"{argument.translate(escapes)}"' if re.search(r'[\s"]|^[“”„]', argument) else argument
        for argument in arguments
        if argument
    )


def split_pasted_scheme(text: str) -> list[str]:
    """Return the name and arguments in `text`: an option string, a Scheme line or a `java` command."""
    if scheme_line := _SCHEME_LINE_PATTERN.fullmatch(text):
        text = scheme_line[1]
    arguments = split_arguments(text)
    if (scheme_arguments := remove_launcher(arguments)) == arguments:
        return arguments
    if ">" in scheme_arguments:
        scheme_arguments = scheme_arguments[: scheme_arguments.index(">")]
    # A shell would have removed these quotes and continuation marks.
    return [remove_single_quotes(part) for part in scheme_arguments if part not in _LINE_CONTINUATIONS]


def remove_launcher(arguments: Sequence[str]) -> list[str]:
    """Return `arguments` without a leading `Scheme:`, or `java` with its own flags and `weka.Run`."""
    remaining = list(arguments[1:] if arguments and arguments[0] in (*_PROMPTS, "Scheme:") else arguments)
    if not remaining or not _JAVA_PATTERN.fullmatch(remaining[0]):
        return remaining
    del remaining[0]
    while remaining and (
        (flag := normalize_flag(remaining[0])).startswith("-") or flag in ("weka.Run", *_LINE_CONTINUATIONS)
    ):
        del remaining[: 2 if flag in _JAVA_FLAGS_WITH_VALUE else 1]
    if remaining:
        # weka.Run takes a name such as `.Apriori`.
        remaining[0] = remaining[0].removeprefix(".")
    return remaining


def remove_single_quotes(text: str) -> str:
    """Return `text` without the pair of straight or typographic single quotes that encloses all of it."""
    match = re.fullmatch(r"['‘]([^'’]*)['’]", text)
    return match[1] if match else text


def normalize_dashes(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, DASHES), "-"))


def normalize_flag(argument: str) -> str:
    """Return `argument` with hyphens for its typographic dashes if it starts with one, as a flag does.

    A dash on its own is what a word processor makes of `--`.
    """
    if len(argument) == 1 and argument in DASHES:
        return "--"
    flag, separator, value = argument.partition("=")
    return normalize_dashes(flag) + separator + value if argument.startswith(("-", *DASHES)) else argument


def normalize_command_arguments(argv: Sequence[str]) -> list[str]:
    """Return a command's `argv` without a launcher, with plain hyphens, and with quoted parts rejoined.

    A shell does not recognize typographic quotes, so it splits the text between them at every space.
    """
    arguments: list[str] = []
    remaining = remove_launcher(argv)
    while remaining:
        closing_quote = {"“": "”", "‘": "’"}.get(remaining[0][:1], "")
        end = next((index for index, part in enumerate(remaining, 1) if part.endswith(closing_quote)), 0)
        if closing_quote and end:
            arguments.append(" ".join(remaining[:end])[1:-1])
        else:
            arguments.append(normalize_flag(remaining[0]))
        del remaining[: max(end, 1)]
    return arguments
