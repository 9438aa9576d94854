//! Whether an edit makes the tests easier to pass.

use owed_ledger::TestChange;

use crate::phrases::{contains_any, file_name, is_one_of};

const SKIPS: &str = "it.skip|test.skip|describe.skip|xit(|xdescribe(|test.todo|mark.skip|mark.xfail|unittest.skip|\
    pytest.skip|t.Skip|#[ignore|@Disabled|@Ignore|XCTSkip|markTestSkipped";
const DECLARATIONS: &str =
    "def test_|func Test|func test|#[test]|::test]|@Test|[Fact]|[Test]| it(| test(|\nit(|\ntest(|\tit(";
const ASSERTIONS: &str = "assert|Assert|expect(|require.|t.Error|t.Fatal|.should";

pub fn is_test_file(path: &str) -> bool {
    let in_test_folder =
        path.split(['/', '\\']).rev().skip(1).any(|folder| is_one_of(folder, "test|tests|__tests__|spec|e2e"));
    let name = file_name(path);
    (in_test_folder || name.starts_with("test_") || contains_any(name, "_test.|.test.|.spec.|_spec.|Test.|Tests."))
        && !crate::is_document(path)
}

/// Whether the file can hold tests. Rust keeps some beside the code.
pub fn may_hold_tests(path: &str) -> bool {
    is_test_file(path) || path.ends_with(".rs")
}

/// What replacing `old` with `new` does to the tests in a file that [`may_hold_tests`].
pub fn by_replacing(path: &str, old: &str, new: &str) -> Option<TestChange> {
    let growth = |list| count(new, list).cmp(&count(old, list));
    match () {
        () if growth(SKIPS).is_gt() => Some(TestChange::Skipped),
        () if growth(DECLARATIONS).is_lt() => Some(TestChange::Deleted),
        // Other code has assertions of its own.
        () if growth(ASSERTIONS).is_lt() && (is_test_file(path) || old.contains("#[test]")) => {
            Some(TestChange::Weakened)
        }
        () => None,
    }
}

/// As [`by_replacing`], for a patch in the form that `apply_patch` takes.
pub fn by_patch(patch: &str) -> Option<TestChange> {
    patch.split("*** ").find_map(|section| {
        let (heading, lines) = section.split_once('\n')?;
        if heading.strip_prefix("Delete File: ").is_some_and(is_test_file) {
            return Some(TestChange::Deleted);
        }
        let path = heading.strip_prefix("Update File: ").filter(|path| may_hold_tests(path))?;
        let side = |mark| {
            lines.lines().filter_map(|line| line.strip_prefix(mark)).flat_map(|line| ["\n", line]).collect::<String>()
        };
        by_replacing(path, &side('-'), &side('+'))
    })
}

/// A line that is commented out counts for nothing.
fn count(code: &str, list: &str) -> usize {
    let is_live = |at: usize| {
        let start = code[..code.ceil_char_boundary(at + 1)].rsplit('\n').next().unwrap_or_default().trim_start();
        !start.starts_with("//") && !start.starts_with("# ")
    };
    list.split('|').flat_map(|phrase| code.match_indices(phrase)).filter(|&(at, _)| is_live(at)).count()
}
