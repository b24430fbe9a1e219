import gzip
import io

import pytest

from assoclab.core import DataError, OptionError, load
from assoclab.core.cli import main
from assoclab.core.formats.encoding import TextDecoder

ARFF_TEMPLATE = "@relation r\n@attribute item string\n@data\n{}\n"


def decode_in_chunks(content, chunk_size=1 << 16, encoding=None):
    return b"".join(TextDecoder(encoding).iter_utf8_chunks(io.BytesIO(content), chunk_size)).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["crêpe,é\n", "Größe;5 €\n", "it’s\n", "plain\n"])
def test_unicode_is_detected_in_short_text(text, encoding):
    assert decode_in_chunks(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "crêpe café pâté bière crème lait"),
        ("cp1252", "Käse Äpfel Müsli Soße Brot"),
        ("cp1250", "masło jabłka mąka śledź żurek"),
        ("cp1251", "молоко хлеб масло сыр чай"),
        ("cp1254", "yoğurt şeker fındık ıspanak çay"),
        ("cp932", "牛乳 パン りんご お茶 卵"),
        ("gbk", "绿茶 豆腐 米饭 饺子 青菜"),
    ],
)
@pytest.mark.parametrize("ascii_line_count", [0, 30_000])
def test_code_page_is_detected_wherever_its_text_starts(encoding, words, ascii_line_count):
    text = "1,2\n" * ascii_line_count + f"{words.replace(' ', ',')}\n" * 10
    assert decode_in_chunks(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("chunk_size", range(16, 24))
def test_character_split_across_chunks_is_decoded(encoding, chunk_size):
    text = "plain,text\n" * 3 + "日本,😀,é\n" * 20
    assert decode_in_chunks(text.encode(encoding), chunk_size, encoding) == text


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("tail", [b"\xe9,x\n", b"\xc3"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_invalid_byte_is_reported_with_its_line(tmp_path, line_ending, tail, compress):
    (path := tmp_path / "data.csv").write_bytes(
        compress(f"thé,a{line_ending}".encode() * 20_000 + b"caf" + tail)
    )
    with pytest.raises(DataError, match="not utf-8 text") as error:
        load(path)
    assert (error.value.line, error.value.text[:4]) == (20_001, "caf\\")


def test_short_utf8_text_with_one_invalid_byte_is_not_garbled():
    with pytest.raises(DataError, match="Line 7"):
        decode_in_chunks("thé\n".encode() * 6 + b"caf\xe9\n")


@pytest.mark.parametrize(("name", "template"), [("a.arff", ARFF_TEMPLATE), ("a.csv", "item,n\n{},1\n")])
@pytest.mark.parametrize("encoding", ["mac_roman", "utf-16-le"])
def test_named_encoding_overrides_detection(tmp_path, capsys, name, template, encoding):
    (path := tmp_path / name).write_bytes(template.format("crème").encode(encoding))
    assert load(path, encoding=encoding).values("item") == ["crème"]
    assert main(["info", str(path), "--encoding", encoding]) == 0
    assert "crème" in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["klingon", "hex", "", 8])
def test_unknown_encoding_is_an_option_error(encoding):
    with pytest.raises(OptionError, match="no encoding named"):
        TextDecoder(encoding)
