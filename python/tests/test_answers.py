"""What the package answers, on published values."""

import itertools
import json
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import quadrille

FREE = "[params]\nn = 3\n[board]\nsize = ['n', 1]\n[vars]\nq = '0..9'\n"


def test_solving_counting_and_proving(tmp_path):
    model = quadrille.Model("A250000")
    result = model.solve(n=5, time_limit=60)
    assert (result.status, result.value, result.lower, result.upper) == ("optimal", 4, 4, 4)
    assert result.evidence in ("refuted", "exhausted") and "encoding" in result.assumes
    assert sum(result.witness["white"].values()) == 4 and result.witness["white"][0, 0] in (0, 1)
    assert json.loads(result.to_json())["value"] == "4" and "4, optimal" in repr(result)
    assert quadrille.Model("A000170").count(params={"n": 8}, up_to_symmetry=True).value == 12
    model.prove(tmp_path / "proof", n=5)
    checked = quadrille.verify(tmp_path / "proof")
    assert (checked.value, checked.evidence, checked.params) == (4, "certified", {"n": 5})


def test_fractions_are_exact():
    result = quadrille.Model("A369370").solve(n=19)
    assert result.value == Fraction(8379, 835)
    assert len(result.witness["island"]) == 19 and result.witness["start"] in result.witness["island"]


def test_counts_of_thousands_of_digits_are_exact():
    result = quadrille.Model.from_toml(FREE).count(n=5000)
    assert result.value == 10**5000 and "1" + "0" * 5000 in repr(result)


def test_negative_values_keep_their_sign():
    model = quadrille.Model.from_toml(FREE + "[goal]\nminimize = 'sum(q[c] for c in cells) - 2**40'")
    assert model.solve().value == -(2**40)


def test_distributions_lists_and_limits():
    model = quadrille.Model.from_toml(FREE)
    assert model.count(n=2, by="q[0, 0] // 4").by == {0: 40, 1: 40, 2: 20}
    assert sorted(board["q"][0, 0] for board in model.count(n=1, list=True).solutions) == list(range(10))
    cut = model.count(limit=7)
    assert (cut.status, cut.value, cut.lower) == ("stopped", None, 7) and "limit" in cut.reason


@pytest.mark.parametrize("name, n", [("A000170", 6), ("A250000", 4), ("A337663", 2), ("A366998", 4), ("A006506", 3)])
@pytest.mark.parametrize("up_to_symmetry", [False, True])
def test_solutions_are_the_boards_that_are_counted(name, n, up_to_symmetry):
    model = quadrille.Model(name)
    boards = list(model.solutions(n=n, up_to_symmetry=up_to_symmetry))
    assert len(set(map(repr, boards))) == len(boards) == model.count(n=n, up_to_symmetry=up_to_symmetry).value
    assert model.check(boards[-1], n=n).value == boards[-1].value


def test_solutions_come_one_at_a_time_and_say_when_they_are_cut_short():
    model = quadrille.Model.from_toml(FREE)
    assert len(list(itertools.islice(model.solutions(n=30), 5))) == len(list(model.solutions(n=30, limit=5))) == 5
    with pytest.raises(quadrille.Error, match="time limit") as raised:
        sum(1 for _ in model.solutions(n=30, time_limit=0.2))
    assert raised.value.kind == "stopped"


def test_every_shape_of_witness():
    sets = "[vars]\n\"v[['a', (1, 'b')]]\" = '2..2'\n[scalars]\ntop = '-3..-3'"
    assert dict(quadrille.Model.from_toml(sets).solve().witness) == {"v": {"a": 2, (1, "b"): 2}, "top": -3}
    stones = quadrille.Model("A337663").solve(n=2).witness["stones"]
    assert sorted(stones.values()) == [1, *range(1, 17)]
    counter = """
        [scalars]
        x = "0..5"
        [puzzle]
        start = "x == 0"
        finish = "x == 4"
        [moves.add]
        for = "step in [1, 2]"
        set = "[(x, x + step)]"
    """
    moves = quadrille.Model.from_toml(counter).solve().witness
    assert dict(moves) == {"start": {"x": 0}, "moves": [("add", {"step": 2})] * 2}


def test_a_conflict_names_its_constraints():
    rules = "[constraints]\nlow = 'q[0, 0] < 2'\nfine = 'q[1, 0] > 0'\nhigh = 'q[0, 0] > 5'"
    result = quadrille.Model.from_toml(FREE + rules).solve()
    assert (result.status, result.conflict, result.witness, result.svg()) == ("infeasible", ["low", "high"], None, None)


def test_sweeps_and_recurrences():
    assert quadrille.Model("A337663").sweep(n=[1, 3, 2]).solve().terms == [1, 28, 16]
    gaps = quadrille.Model.from_toml(FREE).sweep(n=[1, 3, 1]).count(limit=500)
    with pytest.warns(UserWarning, match="before n = 3, which is stopped"):
        assert gaps.terms == [10]
    assert [result.status for result in gaps] == ["exact", "stopped", "exact"]
    fitted = quadrille.recurrence([(-3) ** n + 10**30 for n in range(20)])
    assert (fitted.coefficients, fitted.holds_from, fitted.spare) == ([-2, 3], 2, 16)
    assert quadrille.recurrence([1, 2, 4]) is None


def test_a_board_brings_its_own_parameters():
    queens = quadrille.Model("A250000")
    result = queens.solve(n=4)
    for board in result, result.witness, next(queens.solutions(n=4)):
        assert queens.check(board).params == {"n": 4}
    assert queens.check(result.witness, n=5).params == {"n": 5}


def test_boards_are_checked_and_edits_apply():
    model = quadrille.Model("A337663")
    assert model.check([[1, 2, 1], [3, 0, 0]], n=2).value == 3
    with pytest.raises(quadrille.Error, match="stone 4") as raised:
        model.check("1 2 1\n. 4 .", n=2)
    assert raised.value.kind == "wrong"
    assert model.with_key("stones.neighbours", "edge").solve(n=2).value < 16
    assert model.solve(n=2, start_from=model.solve(n=2).witness).value == 16


def test_a_formula_goes_out_and_an_answer_comes_back():
    model = quadrille.Model.from_toml("[scalars]\nx = 'bool'\n[constraints]\nset = 'x'")
    assert "p cnf 1 1" in model.encode()
    assert dict(model.decode("s SATISFIABLE\nv 1 0\n").witness) == {"x": 1}


def test_a_proof_for_veripb_covers_its_symmetry(tmp_path):
    model = quadrille.Model("A250000")
    assert model.prove(tmp_path, n=5, proof="veripb").value == 4
    assert list(quadrille.verify(tmp_path).assumes) == ["encoding"]
    assert "\nmin: -1 white[0_0] " in model.encode_opb(n=5)
    assert "\nmin: -1 x1 " in model.encode_opb(n=5, numbered=True)


def test_pictures(tmp_path):
    result, game = quadrille.Model("A250000").solve(n=4), quadrille.Model("A307282").solve(n=25)
    for shown in (result, result.witness, game, quadrille.Model("A337663").sweep(n=[1, 2]).solve()):
        assert ElementTree.fromstring(shown._repr_svg_()).tag.endswith("svg")
    assert len(game.terms) == 25 and "2, optimal" in result._repr_html_()
    result.save_picture(tmp_path / "board.png")
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")


def test_the_built_in_models_are_listed():
    assert quadrille.models()["A250000"] == quadrille.Model("a250000").title


def test_a_sweep_fits_its_own_recurrence_with_its_own_index():
    model = quadrille.Model.from_toml("[params]\nn = 1\n[vars]\n'q[range(n)]' = 'bool'")
    assert model.sweep(n=range(3, 20)).count().recurrence().generating_function == "8*x^3/(1 - 2*x)"
    assert quadrille.recurrence([2**n for n in range(3, 20)]).generating_function == "8/(1 - 2*x)"
    with pytest.raises(quadrille.Error, match="rises by ones"):
        model.sweep(n=range(2, 40, 2)).count().recurrence()


def test_verify_writes_the_formula_beside_its_proof(tmp_path):
    quadrille.Model("A250000").prove(tmp_path / "proof", n=4)
    quadrille.verify(tmp_path / "proof", write_cnf=tmp_path / "plain")
    assert sorted(path.name for path in (tmp_path / "plain").iterdir()) == ["proof.cnf", "proof.lrat"]
