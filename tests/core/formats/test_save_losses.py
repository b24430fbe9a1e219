import random

import pytest

from assoclab.core import load, save
from assoclab.core.cli import main
from assoclab.core.formats.registry import list_save_losses
from assoclab.core.progress import Progress


@pytest.fixture
def load_arff(tmp_path):
    def load_arff(declarations, rows):
        header = "".join(f"@attribute {declaration}\n" for declaration in declarations)
        (path := tmp_path / "source.arff").write_text(f"@relation r\n{header}@data\n" + "\n".join(rows))
        return load(path)

    return load_arff


@pytest.mark.parametrize(
    ("declaration", "rows", "expected_loss"),
    [
        ("a {x,y}", ["x,{2}", "y"], "the weights of the rows"),
        ("a numeric {0.5}", ["1", "2"], "the weight of 'a'"),
        ("a string", ["x", "y"], "the type of 'a'"),
        ("a date yyyy", ["2001"], "the type of 'a'"),
        ("a {1,2}", ["1", "2"], "the type of 'a'"),
        ("a {x,y}", ["y", "x"], "the label order of 'a'"),
        ("a {x,y}", ["x"], "the unused labels of 'a'"),
    ],
)
def test_python_and_convert_warn_of_each_loss(
    load_arff, tmp_path, caplog, capsys, declaration, rows, expected_loss
):
    save(load_arff([declaration], rows), tmp_path / "out.csv")
    assert main(["convert", str(tmp_path / "source.arff"), str(tmp_path / "out.csv")]) == 0
    assert expected_loss in caplog.text and expected_loss in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(40))
def test_loss_is_listed_exactly_when_the_reopened_table_differs(load_arff, tmp_path, seed):
    rng = random.Random(seed)
    labels = rng.sample(rng.choice([["x", "y", "z"], ["1", "2", "z"], ["01", "2", "3"]]), 2)
    rows = [f"{rng.choice([*labels, '?'])},{index}.5" for index in range(6)]
    data, path = load_arff([f"a {{{','.join(labels)}}}", "b numeric"], rows), tmp_path / "out.csv"
    save(data, path)
    is_changed = load(path, layout="table", header_row=1).attributes != data.attributes
    assert bool(list_save_losses(data, path, None, Progress())) == is_changed


def test_attribute_weights_survive_saving_as_arff(load_arff, tmp_path):
    declarations = [
        "a numeric {0.5}",
        "b {x,'{'} {2}",
        "c string {3}",
        "d date yyyy {.25}",
        "e date {4}",
        "f {3}",
    ]
    save(load_arff(declarations, ["1,x,s,2001,?,3"]), tmp_path / "out.arff")
    weights = [attribute.weight for attribute in load(tmp_path / "out.arff").attributes]
    assert weights == [0.5, 2, 3, 0.25, 4, 1]


@pytest.mark.parametrize("label", [" =1+1", "  @SUM(A1)", "\u00a0+A1", " -A1"])
def test_formula_after_spaces_is_escaped(load_arff, tmp_path, label):
    save(load_arff(["a string", "b numeric"], [f"'{label}',1"]), tmp_path / "out.csv")
    assert tmp_path.joinpath("out.csv").read_text("utf-8-sig").splitlines()[1] == f'"\'{label}",1'
    assert load(tmp_path / "out.csv", layout="table", header_row=1).values("a")[0].strip() == label.strip()
