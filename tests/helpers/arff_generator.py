"""Builds ARFF texts for tests: random ones that use every notation of the grammar, and corrupted copies."""

LABELS = [
    "a",
    "b",
    "A",
    "1",
    "1.0",
    "?",
    "",
    "NaN",
    "é",
    "日本",
    "x y",
    " x",
    "it's",
    'say "no"',
    "50%",
    "a,b",
]
LABELS += ["{", "}", "a\\b", "tab\t", "two\nlines", "(-inf-2.5]", "eight888", "eight8889", "long" * 20]
NUMBERS = [
    "0",
    "1",
    "-3",
    "2.50",
    ".5",
    "5.",
    "+4",
    "1e3",
    "-1.5E-7",
    "NaN",
    "3d",
    "'7'",
    "0.1234567890123456789",
]
DATES = {"": "2031-03-04T08:15:00", " 'yyyy-MM-dd HH:mm'": "'1999-12-31 23:59'", " d/M/yyyy": "4/3/2031"}
SEPARATORS = [",", ",", ",", ", ", " ", "\t", " , ", ",,"]
FRAGMENTS = [*"'\"{}%,? \t\n\r\\@()019.-ea\0é", "@data", "@attribute ", "date", "{2}", "''"]


def format_token(rng, text):
    """Return `text` as an ARFF token, with randomly selected quoting."""
    if text and text != "?" and not set(text) & set(" \t\n,'\"%{}") and rng.random() < 0.8:
        return text
    quote = rng.choice("''\"")
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n") + quote


def generate_arff(rng, row_count=6):
    """Return a random valid ARFF text with `row_count` rows."""

    def make_line(*parts):
        return (
            rng.choice(["", "", " "]) + "".join(parts) + rng.choice([""] * 6 + [" % it's {a}", "\n", "%\n%"])
        )

    def make_cell(choices):
        return "?" if rng.random() < 0.15 else rng.choice(choices)

    lines, columns = (
        [make_line(rng.choice(["@relation ", "@RELATION\t"]), format_token(rng, rng.choice(LABELS)))],
        [],
    )
    for name in rng.sample(LABELS, rng.randint(1, 4)):
        labels = rng.sample(LABELS, rng.randint(1, 4))
        tokens = [format_token(rng, label) for label in labels * 2]
        pattern = rng.choice(list(DATES))
        nominal = "{" + rng.choice(SEPARATORS).join(tokens[: len(labels)]) + "}", tokens
        numeric = rng.choice(["numeric", "REAL", "integer [0,9]"]), NUMBERS
        type_text, choices = rng.choice(
            [nominal, nominal, numeric, ("string", tokens), ("date" + pattern, [DATES[pattern]])]
        )
        lines.append(make_line("@attribute ", format_token(rng, name), " ", type_text))
        columns.append(choices)
    lines.append(make_line("@data"))
    for _ in range(row_count):
        separator, weight = rng.choice(SEPARATORS), rng.choice([""] * 5 + [",{2}", " {0.5}"])
        if rng.random() < 0.25:
            entries = [
                f"{index} {make_cell(choices)}" for index, choices in enumerate(columns) if rng.random() < 0.6
            ]
            lines.append(make_line("{", separator.join(entries), "}", weight))
        else:
            lines.append(make_line(separator.join(map(make_cell, columns)), weight))
    return "\n".join(lines).replace("\n", rng.choice(["\n", "\n", "\r\n", "\r"]))


def corrupt_text(rng, text, start=0):
    """Return `text` with one to three random insertions or deletions at or after the offset `start`."""
    for _ in range(rng.randint(1, 3)):
        offset = rng.randint(min(start, len(text)), len(text))
        text = (
            text[:offset]
            + rng.choice(["", rng.choice(FRAGMENTS)])
            + text[offset + rng.choice([0, 0, 1, 1, 4]) :]
        )
    return text


HEADER = "@relation boats\n@attribute hull {oak,pine}\n@attribute length numeric\n@data\n"


def make_arff(declaration, rows=""):
    """Return an ARFF text with one @attribute `declaration`, followed by the text `rows`."""
    return f"@relation boats\n@attribute {declaration}\n@data\n{rows}"


def get_rows(data):
    return list(zip(*(column.to_list() for column in data.columns), strict=True))


def get_content(data):
    """Return all content of `data` in comparable form. The rows go through repr, which distinguishes 0 and
    -0.
    """
    return (
        data.relation,
        data.attributes,
        repr(get_rows(data)),
        None if data.weights is None else list(data.weights),
    )
