//! The meaning of expressions, and what is said of bad ones.

use crate::sandbox::{Sandbox, holds, refuses, rule, value};

const ONE: &str = "size = 1";
const TWO: &str = "size = [2, 1]";

#[test]
fn constants_mean_what_they_do_in_python() {
    for fact in [
        "-7 // 2 == -4 and -7 % 2 == 1 and 7 % -2 == -1 and -2 ** 2 == -4 and 2 ** 3 ** 2 == 512",
        "(0 or 5) == 5 and (3 and 4) == 4 and ([] or [1]) == [1] and True + True == 2",
        "1 < 2 <= 2 != 3 and 2 in (1, 2) and 3 not in range(3) and (1, 2) < (1, 3)",
        "[1, 2, 3][::-1] == [3, 2, 1] and [1, 2, 3][-1] == 3 and sorted([2, 1]) == [1, 2]",
        "[a * b for a, b in zip([1, 2], [3, 4])] == [3, 8] and [i for i, _ in enumerate([7, 7])] == [0, 1]",
        "len([c for c in combinations(range(4), 2)]) == 6 and gcd(12, -18) == 6 and is_prime(97) and next_prime(7) == 11",
        "sum([]) == 0 and all([]) and not any([])",
        "(6 & 3, 6 | 3, 6 ^ 3, ~6, -7 & 12, -7 | 12, -7 ^ 12) == (2, 7, 5, -7, 8, -3, -11)",
        "(1 << 2 + 1, -7 >> 1, 5 >> 100, 0 << 100, 1 | 2 ^ 3 & 4 << 1, -~3) == (8, -4, 0, 0, 3, 4) and 5 & 4 == 4",
        "(bit_count(0), bit_count(11), bit_count(-11), comb(5, 2), comb(2, 5), comb(66, 33)) == (0, 3, 3, 10, 0, 7219428434016265740)",
        "tuple(range(2)) == (0, 1) and list((1, 2)) == [1, 2] and tuple(i for i in [3]) == (3,) and list() == []",
        "product([0, 1], repeat=2) == [(0, 0), (0, 1), (1, 0), (1, 1)] and product([1], [2], repeat = 0) == [()]",
    ] {
        holds(ONE, fact);
    }
}

#[test]
fn overflow_is_an_error_also_in_the_bounds_of_variables() {
    refuses(&rule(ONE, "2 ** 63 > 0"), "overflow");
    refuses(&rule(TWO, "q[0, 0] * 2 ** 62 + q[1, 0] * 2 ** 62 > 0"), "the_rule");
}

#[test]
fn bad_divisions_and_powers_are_refused() {
    refuses(&rule(ONE, "1 / 2"), "//");
    refuses(&rule(ONE, "q[0, 0] % 0"), "zero");
    refuses(&rule(ONE, "4 // (q[0, 0] + 1)"), "constant");
    refuses(&rule(ONE, "2 ** -1"), "negative");
}

#[test]
fn bit_operators_take_variables() {
    // The numbers of solutions are from Python.
    for (fact, count) in
        [("a & b == 4", "33"), ("a | b == -3", "29"), ("a ^ b > 9", "45"), ("bit_count(a) == ~b >> 1", "26")]
    {
        let model = format!("[scalars]\na = '-9..9'\nb = '-5..12'\n[constraints]\nrule = '{fact}'");
        assert_eq!(value("count --engine sat", &model), count, "{fact}");
        assert_eq!(value("count --engine frontier", &model), count, "{fact}");
    }
}

#[test]
fn slips_with_bits_and_repeats_are_refused() {
    refuses(&rule(ONE, "~q[0, 0]"), "write `not`");
    refuses(&rule(ONE, "1 << q[0, 0]"), "constant");
    refuses(&rule(ONE, "1 << -1"), "negative");
    refuses(&rule(ONE, "1 << 63"), "overflow");
    refuses(&rule(ONE, "comb(67, 33)"), "overflow");
    refuses(&rule(ONE, "len(zip([1], repeat=2))"), "last argument of `product`");
    refuses(&rule(ONE, "len(product([0, 1], repeat=10 ** 12))"), "limit");
}

#[test]
fn a_range_is_neither_joined_nor_repeated() {
    for slip in ["range(3) * 2", "2 * range(3)", "range(2) + [1]", "rays((0, 0), 'rook')[0] + range(2)"] {
        refuses(&rule(TWO, &format!("len({slip}) > 0")), "list(range(...))");
    }
    holds(TWO, "[i for i in range(2)] * 2 == [0, 1, 0, 1] and len(rays((0, 0), 'rook')[0] * 2) == 2");
}

#[test]
fn only_known_operands_short_circuit() {
    holds(ONE, "(True or q[5, 5]) and implies(False, q[5, 5]) and (1 if True else 1 // 0)");
    refuses(&rule(ONE, "q[0, 0] or q[5, 5]"), "off the board");
    refuses(&rule(ONE, "1 if q[0, 0] else 1 // 0"), "zero");
    assert_eq!(value("count", &rule(TWO, "(q[0, 0] * 3 or 5) == 5")), "2");
}

#[test]
fn a_list_is_no_constraint() {
    refuses(&rule(ONE, "[q[c] for c in cells]"), "all(");
    refuses(&rule(ONE, "(q[c] for c in cells)"), "all(");
}

#[test]
fn an_empty_maximum_is_an_error_or_is_ruled_out() {
    refuses(&rule(ONE, "max([]) > 0"), "empty");
    assert_eq!(value("count", &rule(TWO, "max(x for x, y in cells if q[x, y]) >= 0")), "3");
}

#[test]
fn a_filter_that_python_never_reaches_requires_nothing() {
    let model = rule(TWO, "any(not q[c] for c in cells if c[0] == 0 or min(d[0] for d in cells if q[d]) > 1)");
    assert_eq!(value("solve", &(model + "[goal]\nminimize = 'sum(q[c] for c in cells)'")), "0");
}

#[test]
fn names_may_not_clash() {
    refuses(&format!("[params]\nq = 1\n{}", rule(ONE, "True")), "`q`");
    refuses(&format!("[define]\ncells = '1'\n{}", rule(ONE, "True")), "`cells`");
    refuses("[params]\nk = 1\n[stones]\nstart = [1]", "`k`");
}

#[test]
fn nesting_is_capped() {
    holds(ONE, &format!("{}1{}", "(".repeat(190), ")".repeat(190)));
    refuses(&rule(ONE, &format!("{}1{}", "(".repeat(201), ")".repeat(201))), "200");
    refuses(&rule(ONE, &format!("{}1", "-".repeat(100_000))), "200");
}

#[test]
fn common_slips_are_told_what_to_write() {
    refuses(&rule(ONE, "q[0, 0] = 1"), "==");
    refuses(&rule(ONE, "q[0, 0] && True"), "`and`");
    refuses(&rule(ONE, "moves((0, 0), ‘king’)"), "straight");
    refuses("[stones]\nstart = “[1]”", "straight");
    refuses("[board]\nsize = n", "expression in quotes");
    refuses("[vars]\ns[range(3)] = 'bool'", "index in quotes");
    refuses(&rule(ONE, "neighbors((0, 0))"), "'edge'");
    refuses("[stones]\nstart = [1]\nneighbors = 'king'", "`neighbours`");
    refuses("[stones]\nstart = [1]\nneighbours = 'knigth'", "`knight`");
    refuses(&rule(ONE, "all(q[c] for c in cels)"), "`cells`");
}

#[test]
fn an_error_shows_its_line() {
    let ran = Sandbox::with(&rule(ONE, "q[0, 0] + r")).run("solve m.toml").exits(2);
    insta::assert_snapshot!(ran.err);
}

#[test]
fn a_slip_gets_advice() {
    for (slip, advice) in [
        ("[0, 0] in cells", "needs a tuple of 2"),
        ("(0, 0) + (1, 0) in cells", "`+` joins tuples"),
        ("len(moves((0, 0), king)) == 3", "in quotes"),
        ("max([], default=0) == 0", "by position"),
    ] {
        refuses(&rule("size = 2", slip), advice);
    }
    let sandbox = Sandbox::with("");
    sandbox.run("solve m").exits(2).says("m.toml?");
    sandbox.run("solve A337663 -p n=1-3").exits(2).says("A..B");
    sandbox.run("verify m.toml").exits(2).says("whole folder");
}
