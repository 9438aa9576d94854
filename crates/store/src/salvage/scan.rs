//! Finds every row that can still be read. Each page is tried on its own, so a bad one costs only its own rows.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use rusqlite::types::Value;

use super::layout::{Layout, Row, Tree};
use super::node::{Cell, Node};
use super::pages::{Pages, word};
use crate::Error;

/// Where the file's header names the first page of the list of free ones.
const FREE_LIST_AT: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Claim<'a> {
    Tree(&'a Tree),
    /// It may hold rows that were removed.
    Free,
    /// Damage has made two claim it.
    Disputed,
}

/// Passes on each row, and returns the names of the tables and indexes of which none was missed.
pub(super) fn rows<'a>(
    pages: &Pages<'_>,
    layout: &'a Layout,
    mut take: impl FnMut(Row<'a>) -> Result<(), Error>,
) -> Result<BTreeSet<&'a str>, Error> {
    let (mut claims, mut whole) = (HashMap::new(), BTreeSet::new());
    let roots = roots(pages, 1..=pages.count);
    for tree in &layout.trees {
        if roots.get(&tree.name).is_some_and(|&root| claim_tree(pages, root, tree, &mut claims)) {
            whole.insert(tree.name.as_str());
        }
    }
    claim_free(pages, &mut claims);
    for number in 1..=pages.count {
        let owner = match claims.get(&number) {
            Some(Claim::Free) => continue,
            Some(Claim::Tree(tree)) => Some(*tree),
            Some(Claim::Disputed) | None => None,
        };
        for cell in Node::read(pages, number).iter().flat_map(Node::cells) {
            let own = owner.filter(|owner| cell.as_ref().is_some_and(|cell| owner.fits(cell)));
            if let (Some(owner), None) = (owner, own) {
                whole.remove(owner.name.as_str());
            }
            let Some(cell) = cell else { continue };
            own.or_else(|| layout.tree_shaped_like(&cell)).map_or(Ok(()), |tree| take(tree.row(cell)))?;
        }
    }
    if claims.values().any(|claim| *claim == Claim::Disputed) {
        whole.clear();
    }
    Ok(whole)
}

/// The first page of each table and index that these pages have a row of the schema for.
pub(crate) fn roots(pages: &Pages<'_>, numbers: RangeInclusive<u32>) -> BTreeMap<String, u32> {
    let root = |cell: Cell| match cell.values.as_slice() {
        [Value::Text(kind), Value::Text(name), Value::Text(_), Value::Integer(root), _]
            if kind == "table" || kind == "index" =>
        {
            Some((name.clone(), u32::try_from(*root).ok()?))
        }
        _ => None,
    };
    cells(pages, numbers).filter_map(root).collect()
}

/// The readable cells of those of these pages that are a table's.
pub(crate) fn cells(pages: &Pages<'_>, numbers: RangeInclusive<u32>) -> impl Iterator<Item = Cell> {
    let nodes = numbers.filter_map(|number| Node::read(pages, number)).filter(|node| !node.is_index);
    nodes.flat_map(|node| node.cells().flatten().collect::<Vec<_>>())
}

/// Says whether all of its pages were found.
fn claim_tree<'a>(pages: &Pages<'_>, root: u32, tree: &'a Tree, claims: &mut HashMap<u32, Claim<'a>>) -> bool {
    let (mut waiting, mut is_whole) = (vec![root], true);
    while let Some(number) = waiting.pop() {
        match Node::read(pages, number).filter(|_| claim(claims, number, Claim::Tree(tree))) {
            Some(node) => waiting.extend(node.children()),
            None => is_whole = false,
        }
    }
    is_whole
}

/// Each page of the list gives the next, a count, and that many free pages.
fn claim_free(pages: &Pages<'_>, claims: &mut HashMap<u32, Claim<'_>>) {
    let mut next = pages.get(1).and_then(|header| word(&header, FREE_LIST_AT)).unwrap_or_default();
    while let Some(list) = pages.get(next).filter(|_| claim(claims, next, Claim::Free)) {
        let count = word(&list, 4).unwrap_or_default() as usize;
        for free in (0..count).map_while(|place| word(&list, 8 + 4 * place)) {
            claim(claims, free, Claim::Free);
        }
        next = word(&list, 0).unwrap_or_default();
    }
}

/// Says whether this is the first claim on the page.
fn claim<'a>(claims: &mut HashMap<u32, Claim<'a>>, number: u32, claim: Claim<'a>) -> bool {
    *claims.entry(number).and_modify(|earlier| *earlier = Claim::Disputed).or_insert(claim) != Claim::Disputed
}
