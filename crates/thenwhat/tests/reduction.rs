//! The reductions against their test vectors and brute force, and the readers of formulas.

mod words;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thenwhat::consistency::{Engine, Options, Solved, Status, solve};
use thenwhat::oracle::spelled;
use thenwhat::reduction::{
    Assignments, Formula, Literal, Node, ReductionError, cnf, dnf, threshold,
};
use thenwhat::{Budget, Dataset, Event, Pattern};
use words::{fits, words_of_length};

fn formula(text: &str) -> Formula {
    text.parse().unwrap()
}

fn solved(data: &Dataset, bases: usize) -> Solved {
    solve(data, "yes", &Options { bases, ..Options::default() }, &Budget::default()).unwrap()
}

fn texts(bases: &[Vec<String>]) -> Vec<String> {
    bases.iter().map(|base| base.concat()).collect()
}

/// The cases with `label`, each as one string.
fn cases(data: &Dataset, label: &str) -> Vec<String> {
    let labels = data.labels().unwrap();
    let cases = data.sequences().zip(&labels.of_case);
    let chosen = cases.filter(|(_, own)| labels.names.name(own.0) == label);
    chosen.map(|(case, _)| spelled(case.events, &data.alphabet).concat()).collect()
}

fn examples(positives: &[impl AsRef<str>], negatives: &[impl AsRef<str>]) -> Dataset {
    let all = positives.iter().map(AsRef::as_ref).chain(negatives.iter().map(AsRef::as_ref));
    let labels = positives.iter().map(|_| "yes").chain(negatives.iter().map(|_| "no"));
    Dataset::from_sequences(all.map(|case| case.chars().map(String::from))).with_labels(labels)
}

fn assignments(variables: usize) -> Vec<Vec<bool>> {
    let values = |word: Vec<Event>| word.into_iter().map(|digit| digit.0 == 1).collect();
    words_of_length(2, variables).into_iter().map(values).collect()
}

fn random_literal(rng: &mut ChaCha8Rng, variables: usize) -> Node {
    Node::Literal(Literal { variable: rng.random_range(0..variables), value: rng.random() })
}

/// Groups of up to three literals, some with a variable twice and a few with none.
fn random_groups(rng: &mut ChaCha8Rng, variables: usize, most: usize) -> Vec<Vec<Node>> {
    let count = rng.random_range(0..=most);
    let group = |_| {
        let len = if rng.random_ratio(1, 50) { 0 } else { rng.random_range(1..=3) };
        (0..len).map(|_| random_literal(rng, variables)).collect()
    };
    (0..count).map(group).collect()
}

fn random_tree(rng: &mut ChaCha8Rng, variables: usize, depth: usize) -> Node {
    match rng.random_range(0..10) {
        0 => Node::Constant(rng.random()),
        3.. if depth > 0 => {
            let children = rng.random_range(0..=3);
            let least = rng.random_range(0..=children + 2);
            Node::AtLeast(
                least,
                (0..children).map(|_| random_tree(rng, variables, depth - 1)).collect(),
            )
        }
        _ => random_literal(rng, variables),
    }
}

#[test]
fn dnf_vector() {
    let formula = formula("(x1 ∧ ¬x3) ∨ x2");
    let (bases, data) = (dnf::bases(&formula).unwrap(), dnf::sample(&formula, Assignments::All));
    assert_eq!(texts(&bases), ["1##0", "#1#"]);
    assert_eq!(cases(&data.unwrap(), "yes"), ["0#1#0", "0#1#1", "1#0#0", "1#1#0", "1#1#1"]);
}

#[test]
fn a_dnf_holds_where_its_bases_occur() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let variables = rng.random_range(1..=5);
        let terms = random_groups(rng, variables, 4).into_iter().map(Node::and);
        let formula = Formula { variables, root: Node::or(terms.collect()) };
        let data = dnf::sample(&formula, Assignments::All).unwrap();
        assert!(fits(&data, &dnf::bases(&formula).unwrap()), "{formula:?}");
    }
}

#[test]
fn term_consistency_vectors() {
    let parity = dnf::instance(&examples(&["01", "10"], &["00", "11"]), "yes").unwrap();
    assert_eq!(solved(&parity, 1).status, Status::None);
    assert_eq!(texts(&solved(&parity, 2).bases), ["0#1", "1#0"]);

    let majority = examples(&["011", "101", "110"], &["001", "010", "100"]);
    let guarded = dnf::instance(&majority, "yes").unwrap();
    assert_eq!(cases(&guarded, "no").last().unwrap(), "0101#0101");
    assert_eq!(solved(&guarded, 1).status, Status::None);
    let unguarded = guarded.select(&[0, 1, 2, 3, 4, 5], |_, _| true);
    for base in ["11", "1#1"] {
        assert!(fits(&unguarded, &[base.chars().map(String::from).collect()]));
    }
}

#[test]
fn erratum_2_one_variable_has_no_guard() {
    let data = dnf::instance(&examples(&["1"], &["0"]), "yes").unwrap();
    assert_eq!((data.len(), texts(&solved(&data, 1).bases)), (2, vec!["1".into()]));
}

#[test]
fn k_bases_fit_exactly_when_k_terms_do() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for _ in 0..150 {
        let (variables, most) = (rng.random_range(1..=4), rng.random_range(1..=2));
        let mut draw = |count| -> Vec<String> {
            (0..count)
                .map(|_| format!("{:01$b}", rng.random_range(0..1 << variables), variables))
                .collect()
        };
        let (positives, negatives) = (draw(3), draw(3));
        // A term gives each variable the value 0 or 1, or 2 for any.
        let holds = |term: &[Event], case: &String| {
            term.iter()
                .zip(case.bytes())
                .all(|(value, digit)| [2, u32::from(digit - b'0')].contains(&value.0))
        };
        let mut terms = words_of_length(3, variables);
        terms.retain(|term| !negatives.iter().any(|case| holds(term, case)));
        let can_fit = words_of_length(terms.len() as u32, most).iter().any(|chosen| {
            positives.iter().all(|case| chosen.iter().any(|at| holds(&terms[at.index()], case)))
        });

        let examples = examples(&positives, &negatives);
        let solved = solved(&dnf::instance(&examples, "yes").unwrap(), most);
        assert_eq!(solved.status == Status::Found, can_fit, "{positives:?} {negatives:?}");
        let decoded = dnf::decode(&examples, "yes", &solved.bases);
        assert_eq!(decoded.is_ok(), can_fit);
    }
}

#[test]
fn cnf_vector() {
    let formula = formula("p cnf 2 2\n1 -2 0\n2 0\n");
    let data = cnf::sample(&formula).unwrap();
    assert_eq!(cases(&data, "yes"), ["0001001100010011", "0010001100100011"]);
    assert_eq!(cases(&data, "no")[8..], ["00000110010011", "000100110000011"]);
    let bases = solved(&data, 1).bases;
    assert_eq!(texts(&bases), ["00100110010011"]);
    assert_eq!(cnf::decode(&formula, &bases[0]), Ok(vec![true, true]));
    let other = cnf::encode(&[false, true]);
    assert_eq!(cnf::decode(&formula, &other), Err(ReductionError::NotSolution));
}

#[test]
fn lemma_8_the_bases_that_fit_are_the_assignments() {
    for variables in 1..=2 {
        let data = cnf::sample(&Formula { variables, root: Node::Constant(true) }).unwrap();
        let is_fit = |base: &Vec<Event>| {
            let pattern = Pattern::gapped(base.iter().copied());
            data.sequences().enumerate().all(|(at, case)| pattern.occurs_in(case) == (at < 2))
        };
        let all = (0..=8 * variables).flat_map(|len| words_of_length(2, len));
        let fitting: Vec<_> =
            all.filter(is_fit).map(|base| spelled(&base, &data.alphabet)).collect();
        assert_eq!(
            fitting,
            assignments(variables).iter().map(|it| cnf::encode(it)).collect::<Vec<_>>()
        );
    }
}

#[test]
fn one_base_fits_exactly_when_the_cnf_can_be_satisfied() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    for round in 0..120 {
        let variables = rng.random_range(1..=5);
        let clauses = random_groups(rng, variables, 3 * variables).into_iter().map(Node::or);
        let formula = Formula { variables, root: Node::and(clauses.collect()) };
        let data = cnf::sample(&formula).unwrap();
        let mut is_satisfiable = false;
        for values in assignments(variables) {
            assert_eq!(fits(&data, &[cnf::encode(&values)]), formula.root.holds(&values));
            is_satisfiable |= formula.root.holds(&values);
        }
        let engine = if variables <= 2 && round % 2 == 0 { Engine::Sat } else { Engine::Auto };
        let options = Options { engine, ..Options::default() };
        let solved = solve(&data, "yes", &options, &Budget::default()).unwrap();
        assert_eq!(solved.status, if is_satisfiable { Status::Found } else { Status::None });
        assert!(solved.bases.iter().all(|base| cnf::decode(&formula, base).is_ok()));
    }
}

#[test]
fn erratum_6_a_tautology_adds_no_case_and_an_empty_clause_has_no_fit() {
    assert_eq!(cnf::sample(&formula("p cnf 1 1\n1 -1 0")).unwrap().len(), 6);
    assert_eq!(solved(&cnf::sample(&formula("p cnf 1 1\n0")).unwrap(), 1).status, Status::None);
}

#[test]
fn threshold_vector_with_errata_7_and_8() {
    let formula = formula("(x1 | !x2) & (!x1 & x3)");
    let base = threshold::base(&formula).unwrap();
    let text = base.concat().replace("#2", "%").replace("#1", "$").replace("#0", "#");
    let [first, second] = ["1###$1###$#0##$#0##$$$", "0###$0###$##1#$##1#$$$$$"];
    assert_eq!(text, format!("{first}%{first}%{second}%{second}%%%%%"));
    let data = threshold::sample(&formula, Assignments::All).unwrap();
    assert_eq!((base.len(), data.range(0).len(), data.alphabet.len()), (100, 680, 2 + 3));
    let labels = data.labels().unwrap();
    let satisfying = (0..8).filter(|&case| labels.names.name(labels.of_case[case].0) == "yes");
    assert!(satisfying.eq([0b001]) && fits(&data, &[base]));
}

#[test]
fn a_threshold_formula_holds_where_its_base_occurs() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    for _ in 0..300 {
        let variables = rng.random_range(1..=3);
        let formula = Formula { variables, root: random_tree(rng, variables, 3) };
        let data = threshold::sample(&formula, Assignments::All).unwrap();
        assert!(fits(&data, &[threshold::base(&formula).unwrap()]), "{formula:?}");
    }
}

#[test]
fn enormous_constructions_and_wrong_shapes_are_refused() {
    let is_too_large = |error| matches!(error, Some(ReductionError::TooLarge(size)) if size > 1e8);
    let deep = formula(&format!("{}x1{}", "(x2 | ".repeat(40), ")".repeat(40)));
    assert!(is_too_large(threshold::base(&deep).err()));
    assert!(is_too_large(
        threshold::sample(&deep, Assignments::Random { count: 0, seed: 0 }).err()
    ));
    assert!(is_too_large(dnf::sample(&formula("x2000"), Assignments::All).err()));
    assert!(is_too_large(cnf::sample(&formula("p cnf 1000000 0")).err()));
    assert!(matches!(cnf::sample(&formula("x1 & x2 | x3")), Err(ReductionError::Shape(_))));
    let uneven = dnf::instance(&examples(&["01"], &["011"]), "yes");
    assert_eq!(uneven.unwrap_err(), ReductionError::NotAssignment("2".into()));
}

#[test]
fn a_formula_reads_back_as_it_is_written_and_negates() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    for _ in 0..500 {
        let root = random_tree(rng, 3, 3);
        let [same, negated] = ["", "not "].map(|sign| formula(&format!("{sign}{root}")).root);
        for values in assignments(3) {
            assert_eq!([same.holds(&values), !negated.holds(&values)], [root.holds(&values); 2]);
        }
    }
}

#[test]
fn dimacs_is_read_as_it_is_found() {
    let wanted = formula("(x1 | !x2) & (x2 | x3)");
    for text in [
        "c a comment\np cnf 3 2\n1 -2 0\nc another\n2 3 0\n",
        "p  cnf  3\t2 \r\n 1 -2\r\n0 2 3",
        "p cnf 3 2\n1 -2 0\n2 3 0\n%\n0\n",
    ] {
        assert_eq!(formula(text), wanted);
    }
}

#[test]
fn errors_in_a_formula_give_the_line_and_the_cause() {
    for (text, wanted) in [
        ("1 -2 0", "line 1: expected a header"),
        ("c\np cnf 2 2\n1 0", "line 2: the header declares 2 clauses, but there are 1"),
        ("p cnf 2 1\n1 3 0", "line 2: there is no variable 3"),
        ("p cnf 2 1\n\n1 b 0", "line 3: expected a whole number, but found \"b\""),
        ("x1 &\n(x2", "line 2: expected ), but found the end"),
        ("x1 x2", "line 1: expected & or |, but found \"x2\""),
        ("x0", "line 1: expected a variable"),
        (&"(".repeat(100_000), "line 1: expected at most 100 levels"),
    ] {
        let error = text.parse::<Formula>().unwrap_err().to_string();
        assert!(error.starts_with(wanted), "{error}");
    }
}

#[test]
fn a_damaged_formula_is_reduced_or_refused() {
    let (rng, mut read) = (&mut ChaCha8Rng::seed_from_u64(6), 0);
    let originals = [
        "c x\np cnf 3 2\n1 -2 0\n2 3 0\n",
        "p dnf 2 1\n-1 2 0",
        "(x1|¬x2) & atleast(2, x1, x3, true)",
    ];
    let pieces = [
        "",
        "0",
        "-",
        " ",
        "\n",
        "(",
        ")",
        ",",
        "!",
        "é",
        "\0",
        "%",
        "x",
        "|",
        "9223372036854775808",
        "18446744073709551615",
    ];
    for _ in 0..20_000 {
        let mut text: Vec<String> =
            originals.choose(rng).unwrap().chars().map(String::from).collect();
        for _ in 0..rng.random_range(1..=3) {
            let at = rng.random_range(0..text.len());
            text[at] =
                pieces.choose(rng).unwrap().to_string() + if rng.random() { &text[at] } else { "" };
        }
        let text = text.concat();
        match text.parse::<Formula>() {
            Err(error) => assert!(error.line <= text.lines().count().max(1), "{text:?}: {error}"),
            Ok(formula) if formula.variables <= 30 => {
                let few = Assignments::Random { count: 1, seed: 0 };
                let reduced = [
                    cnf::sample(&formula),
                    dnf::sample(&formula, few),
                    threshold::sample(&formula, few),
                ];
                assert!(reduced.iter().flatten().all(|data| !data.is_empty()));
                read += 1;
            }
            Ok(_) => {}
        }
    }
    assert!(read > 500);
}
