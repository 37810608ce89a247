//! Output that a reader could take for more than it is.

use serde_json::json;

use crate::sandbox::{Sandbox, refuses, rule, value};

#[test]
fn a_built_in_model_refuses_what_it_would_get_wrong() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("solve A003433 -p n=1..5 --format bfile").exits(2).says("not valid for n = 4");
    assert_eq!(ran.out, "1 1\n2 2\n3 4\n");
    for arguments in ["A193838 -p n=16", "A302980 -p n=11", "A352621 -p n=9", "A337663 -p n=-1", "A002251 -p n=3600"] {
        sandbox.run(&format!("check {arguments}")).exits(2).says("requires.");
    }
}

#[test]
fn a_game_on_the_narrowest_board_that_it_takes_has_the_terms_of_a_wide_one() {
    let sandbox = Sandbox::new();
    for model in ["A002251", "A065186", "A065188", "A307281"] {
        let terms = |side: u32, lines: u32| {
            sandbox.run(&format!("solve {model} -p side={side} -p n={} --format data", side * lines))
        };
        for lines in [1, 2, 7, 40] {
            let narrowest = (lines..).map(|side| terms(side, lines)).find(|ran| ran.code != Some(2)).unwrap().exits(0);
            assert_eq!(narrowest.out, terms(4 * lines + 9, lines).exits(0).out, "{model}");
            assert_eq!(narrowest.out.split(',').count(), lines as usize);
        }
    }
}

#[test]
fn the_index_of_one_setting_is_the_parameter_that_was_given() {
    let model = format!("offset = 1\n[params]\nm = 2\nn = 3\n{}[goal]\nmaximize = 'm * n'", rule("size = 1", "True"));
    let sandbox = Sandbox::with(&model);
    for (flags, line) in [("-p n=5", "5 10\n"), ("-p m=7", "7 21\n"), ("-p m=4 -p n=5", "5 20\n"), ("", "3 6\n")] {
        assert_eq!(sandbox.run(&format!("solve m.toml {flags} --format bfile")).exits(0).out, line);
    }
    sandbox.write("b.txt", b"# Andr\xe9\n1 2\n5 10\n");
    sandbox.run("solve m.toml -p n=5 --expect b.txt").exits(0).says("1 terms were compared");
}

#[test]
fn a_changed_model_does_not_pass_for_the_one_in_its_title() {
    let sandbox = Sandbox::new();
    sandbox.run("prove A337663 -p n=2 --set stones.neighbours=edge --out c").exits(0);
    sandbox.run("verify c").exits(0).says("Stepping stones [with stones.neighbours changed]");
    assert_eq!(sandbox.json("verify c")["edited"], json!(["stones.neighbours"]));
    // A certificate of the first release has no record of the edit.
    sandbox.write("c/model.toml", sandbox.read("c/model.toml").replace("edited =", "# edited ="));
    sandbox.run("verify c").exits(0).says("[with stones changed]");
    assert!(!sandbox.run("solve A337663").out.contains("changed"));
}

#[test]
fn a_group_that_breaks_a_rule_is_named_and_one_that_keeps_it_is_not() {
    let count = |rule_text: &str| {
        Sandbox::with(&rule("size = [3, 1]", rule_text)).run("count m.toml --up-to-symmetry").exits(0)
    };
    count("q[0, 0] < q[2, 0]").says("2 solutions").says("does not preserve constraint `the_rule`");
    // The image of this rule has another shape, and the same meaning.
    assert_eq!(count("q[0, 0] and q[2, 0] or q[0, 0] and not q[2, 0] or q[2, 0]").err, "");
    let goal = rule("size = [3, 1]", "True") + "[goal]\nmaximize = 'q[0, 0]'";
    Sandbox::with(&goal).run("count m.toml --up-to-symmetry").exits(0).says("does not preserve `goal.maximize`");
}

#[test]
fn another_command_than_the_one_that_gives_the_terms_gets_a_hint() {
    let sandbox = Sandbox::with(&(rule("size = 2", "True") + "[symmetry]\ntranslate = true"));
    for arguments in ["count A000105 -p n=3", "count A002562 -p n=5", "solve A260680 -p n=3", "count m.toml"] {
        sandbox.run(arguments).exits(0).says("warning").says("--up-to-symmetry");
    }
    assert_eq!(sandbox.run("count A000105 -p n=3 --up-to-symmetry").exits(0).err, "");
}

#[test]
fn the_warning_about_a_range_blames_the_variable_that_holds_the_goal_back() {
    let model = "[scalars]\nidle = '1..3'\ntop = '1..5'\n[constraints]\na = 'idle >= 3'\n[goal]\nmaximize = 'top'";
    let warning = Sandbox::with(model).run("solve m.toml").exits(0).says("top is 5").err;
    assert!(!warning.contains("idle"), "{warning}");
    assert_eq!(
        Sandbox::with(&model.replace("idle >= 3", "idle >= 3 and top < 6")).run("solve m.toml").exits(0).err,
        ""
    );
}

#[test]
fn a_count_is_not_called_refuted_and_a_solution_is_not_a_term() {
    let sandbox = Sandbox::new();
    sandbox.run("count A000170 -p n=4 --engine sat").exits(0).says("evidence: enumerated");
    assert_eq!(sandbox.json("count A000170 -p n=4 --engine sat")["evidence"], "refuted");
    sandbox.run("solve A000170 -p n=4 --format data").exits(2).says("`count`");
}

#[test]
fn help_lists_no_option_that_the_command_refuses() {
    let sandbox = Sandbox::new();
    for (command, option, shown) in [
        ("count", "--target 1", "--target"),
        ("count", "--solver cadical", "--solver"),
        ("count", "--engine beam", "beam"),
        ("count", "--format summary", "summary"),
        ("split --jobs 1 --out s", "--checkpoint c", "--checkpoint"),
    ] {
        sandbox.run(&format!("{command} A337663 {option}")).exits(2);
        assert!(
            !sandbox.run(&format!("{command} --help")).exits(0).out.replace("see a summary", "").contains(shown),
            "{command} {option}"
        );
        sandbox.run("solve --help").says(shown);
    }
}

#[test]
fn fixed_words_take_any_letter_case() {
    let model = "[board]\nlattice = 'Hex'\nsize = 3\nwrap = ['X']\n[vars]\nq = 'Bool'\n[constraints]\n\
                 a = \"TRUE and all(not (q[c] and q[d]) for c in cells for d in moves(c, 'King + LEAP(1, 1)'))\"";
    assert_eq!(value("count", model), value("count", &model.to_lowercase().replace("true", "True")));
    assert_eq!(value("solve", "[board]\nsize = [3, 1]\n[stones]\nstart = 'Any'\nneighbours = 'Edge'"), "2");
    assert_eq!(value("solve", "[board]\nsize = 2\n[game]\npiece = 'Rook'\norder = 'Rows'\nmisere = 'False'"), "exact");
}

#[test]
fn a_message_names_the_real_cause() {
    refuses(&rule("size = 2\nwrap = 'klein'", "True"), "Klein bottles, are not supported");
    for line in ["size =\u{a0}2", "size\u{a0}= 2", "\u{a0}size = 2", "size = 2\u{a0}"] {
        refuses(&rule(line, "True"), "no-break space");
    }
    refuses(&rule("size = 2", "q[0,\u{200b}0]"), "invisible character U+200B");
}

#[test]
fn a_greatest_distance_says_what_it_rests_on() {
    let farthest = Sandbox::new().json("solve A058986 -p n=5");
    assert_eq!((&farthest["value"], &farthest["evidence"]), (&json!("5"), &json!("exhausted")));
    let lamps = "board = { size = 2 }\nvars = { q = 'bool' }\npuzzle = { start = 'not any(q[c] for c in cells)' }\n\
                 moves.light = { for = 'c in cells', set = '[(q[c], 1)]' }";
    assert_eq!(Sandbox::with(lamps).json("solve m.toml")["assumes"], json!(["symmetry"]));
    assert_eq!(Sandbox::with(lamps).json("solve m.toml --no-symmetry")["assumes"], json!([]));
}

#[test]
fn a_fit_says_which_terms_it_took() {
    let model = "params = { n = 1 }\nscalars = { x = '0..n' }\nconstraints = { gap = 'n != 16' }\n";
    let sandbox = Sandbox::with(&format!("{model}goal = {{ maximize = 'x' }}"));
    sandbox
        .run("solve m.toml -p n=1..20 --recurrence")
        .exits(0)
        .says("fitted only to n = 1..15")
        .says("5 of the settings");
    assert!(!sandbox.run("solve m.toml -p n=1..15 --recurrence").exits(0).err.contains("fitted"));
    Sandbox::with(model).run("count m.toml -p n=1..15 --by x --recurrence").exits(0).says("the row sums");
}

#[test]
fn a_threshold_that_fails_at_once_gets_a_warning() {
    let sandbox = Sandbox::new();
    for command in ["solve schur -p n=2 -p m=9", "prove schur -p n=2 -p m=9 --out c", "verify c"] {
        sandbox.run(command).exits(0).says("warning: there is no solution even at m = 9");
    }
    assert_eq!(sandbox.run("solve schur -p n=2").exits(0).err, "");
}

#[test]
fn a_picture_marks_a_board_that_is_only_the_best_so_far() {
    let sandbox = Sandbox::new();
    sandbox.run("solve A337663 -p n=9 --engine beam --time-limit 1s --picture stopped.svg").exits(3);
    sandbox.run("solve A337663 -p n=2 --picture settled.svg").exits(0);
    assert!(sandbox.read("stopped.svg").contains("(stopped)"));
    assert!(!sandbox.read("settled.svg").contains("(stopped)"));
}

#[test]
fn a_term_that_is_too_long_for_the_oeis_gets_a_warning() {
    let sandbox = Sandbox::with("params = { n = 1 }\nvars = { 'digit[range(n)]' = '0..9' }");
    assert_eq!(sandbox.run("count m.toml -p n=999 --format bfile").exits(0).err, "");
    sandbox.run("count m.toml -p n=999..1001 --format bfile").exits(0).says("term 1000 is the first with over 1000");
}

#[test]
fn a_count_by_burnsides_lemma_assumes_the_symmetry() {
    let count = |flags: &str| Sandbox::new().json(&format!("count A006506 -p n=4 --engine frontier {flags}"));
    assert_eq!(count("--up-to-symmetry")["assumes"], json!(["symmetry"]));
    assert_eq!(count("")["assumes"], json!([]));
}
