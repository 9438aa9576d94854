//! Large models of several shapes. With a poor order of coins each would be over the budget.

use owed_causal::{Error, Query};

use crate::{assert_close, glue, probability};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn joined(count: usize, operator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(operator)
}

#[test]
fn a_hidden_chain_with_noisy_readings_agrees_with_filtering() {
    let count = 1000;
    let step =
        |t: usize| format!("x{0} = x{t} and 0.9 or not x{t} and 0.2\ny{t} = x{0} and 0.8 or not x{0} and 0.3", t + 1);
    let mut query = Query::of(format!("x{count}"));
    let mut belief = 0.5;
    for t in 0..count {
        let seen = t % 3 == 0;
        query = query.given(format!("y{t}"), seen);
        belief = belief * 0.9 + (1.0 - belief) * 0.2;
        let (on, off) = if seen { (0.8, 0.3) } else { (0.2, 0.7) };
        belief = belief * on / (belief * on + (1.0 - belief) * off);
    }
    assert_close(probability(&format!("inputs: x0 = 0.5\n{}", lines(count, step)), &query), belief);
}

#[test]
fn a_long_parity_is_even() {
    let step = |n: usize| format!("inputs: b{n} = 0.3\np{} = p{n} and not b{n} or not p{n} and b{n}", n + 1);
    assert_close(probability(&format!("p0 = false\n{}", lines(3000, step)), &Query::of("p3000")), 0.5);
}

#[test]
fn two_long_words_are_compared_bit_by_bit() {
    let count = 200;
    let bits =
        lines(count, |n| format!("inputs: a{n} = 0.01, b{n} = 0.01\nsame{n} = a{n} and b{n} or not (a{n} or b{n})"));
    let text = format!("{bits}any = {}", joined(count, " or ", |n| format!("a{n}")));
    let query = (0..count).fold(Query::of("any"), |query, n| query.given(format!("same{n}"), true));
    assert_close(probability(&text, &query), 1.0 - (0.9801_f64 / 0.9802).powi(200));
}

#[test]
fn neighbours_that_constrain_each_other_are_followed_along() {
    let count = 600;
    // Written in a scattered order, so that only the structure shows which are neighbours.
    let pair = |n: usize| format!("inputs: x{0} = 0.5\npair{0} = x{0} or x{1}", n * 7 % count, n * 7 % count + 1);
    let query = (0..count).fold(Query::of("x0"), |query, n| query.given(format!("pair{n}"), true));
    let golden = (5_f64.sqrt() - 1.0) / 2.0;
    assert_close(probability(&format!("inputs: x{count} = 0.5\n{}", lines(count, pair)), &query), golden);
}

#[test]
fn nesting_and_chains_of_any_depth_need_no_stack() {
    let nested = format!("inputs: a = 0.25\nx = {}a{}", "not (a and ".repeat(20_000), ")".repeat(20_000));
    assert_close(probability(&nested, &Query::of("x")), 1.0);
    let chain = lines(20_000, |n| format!("x{n} = x{} or 0.0001", n + 1));
    assert_close(probability(&format!("{chain}x20000 = false"), &Query::of("x0")), 1.0 - 0.9999_f64.powi(20_000));
}

#[test]
fn a_dense_tangle_is_refused() {
    let count = 200;
    let pick = |n: usize, salt: usize| (n * n * salt + n * 31 + salt) % 1009 % count;
    let clauses = joined(500, " and ", |n| format!("(x{} or not x{} or x{})", pick(n, 3), pick(n, 17), pick(n, 101)));
    let model = glue(&format!("{}all = {clauses}", lines(count, |n| format!("inputs: x{n} = 0.5")))).unwrap();
    assert_eq!(model.answer(&Query::of("all").within(20_000)), Err(Error::OverBudget(20_000)));
}
