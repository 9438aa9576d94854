//! What the rows of a sound store look like, taken from a new one, since a damaged one may have lost its schema.

use rusqlite::types::Value;

use super::node::Cell;
use crate::{Error, Store};

pub(crate) struct Layout {
    pub(crate) page_size: usize,
    pub(crate) trees: Vec<Tree>,
}

/// A table or an index.
#[derive(PartialEq)]
pub(crate) struct Tree {
    pub(crate) name: String,
    pub(crate) table: String,
    has_rowids: bool,
    /// In the order in which they are stored.
    pub(crate) columns: Vec<Column>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Column {
    pub(crate) name: String,
    kind: String,
    is_required: bool,
    is_key: bool,
}

pub(crate) struct Row<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) values: Vec<Value>,
}

impl Layout {
    pub(crate) fn of(store: &Store) -> Result<Self, Error> {
        let sql = "SELECT name, tbl_name FROM sqlite_schema WHERE rootpage > 0 AND tbl_name NOT GLOB 'sqlite_*'";
        let trees = store.select(sql, [], |row| Tree::of(store, row.get(0)?, row.get(1)?))?;
        let page_size: u32 = store.connection.pragma_query_value(None, "page_size", |row| row.get(0))?;
        Ok(Self { page_size: page_size as usize, trees })
    }

    /// The one tree that has cells of this shape, if there is only one.
    pub(crate) fn tree_shaped_like(&self, cell: &Cell) -> Option<&Tree> {
        let mut fitting = self.trees.iter().filter(|tree| tree.fits(cell));
        fitting.next().filter(|_| fitting.next().is_none())
    }
}

impl Tree {
    fn of(store: &Store, name: String, table: String) -> Result<Self, Error> {
        let sql = r#"SELECT name, type, "notnull", pk FROM pragma_table_info(?1)"#;
        let declared = store.select(sql, [&table], |row| {
            Ok(Column { name: row.get(0)?, kind: row.get(1)?, is_required: row.get(2)?, is_key: row.get(3)? })
        })?;
        let rowid = declared.iter().find(|column| column.is_rowid(&declared)).cloned();
        let rowid =
            rowid.unwrap_or(Column { name: "rowid".into(), kind: "INTEGER".into(), is_required: true, is_key: true });
        let indexed = store.select("SELECT cid FROM pragma_index_xinfo(?1)", [&name], |row| {
            let place = usize::try_from(row.get::<_, i64>(0)?).ok();
            Ok(place.and_then(|place| declared.get(place)).unwrap_or(&rowid).clone())
        })?;
        let has_rowids = indexed.is_empty();
        Ok(Self { name, table, has_rowids, columns: if has_rowids { declared } else { indexed } })
    }

    pub(crate) fn is_index(&self) -> bool {
        self.name != self.table
    }

    pub(crate) fn fits(&self, cell: &Cell) -> bool {
        let fits = |(column, value): (&Column, &Value)| match value {
            // The row id is stored apart, and its column holds nothing.
            _ if self.has_rowids && column.is_rowid(&self.columns) => *value == Value::Null,
            Value::Null => !column.is_required && !column.is_key,
            _ => column.kind == "ANY" || column.kind.eq_ignore_ascii_case(&value.data_type().to_string()),
        };
        cell.rowid.is_some() == self.has_rowids
            && cell.values.len() == self.columns.len()
            && self.columns.iter().zip(&cell.values).all(fits)
    }

    /// The cell must fit.
    pub(crate) fn row(&self, Cell { rowid, mut values }: Cell) -> Row<'_> {
        if let Some((rowid, place)) = rowid.zip(self.columns.iter().position(|it| it.is_rowid(&self.columns))) {
            values[place] = Value::Integer(rowid);
        }
        Row { tree: self, values }
    }
}

impl Column {
    fn is_rowid(&self, all: &[Self]) -> bool {
        self.is_key && self.kind == "INTEGER" && all.iter().filter(|column| column.is_key).count() == 1
    }
}

impl Row<'_> {
    pub(crate) fn value(&self, column: &str) -> Option<&Value> {
        self.values.get(self.tree.columns.iter().position(|own| own.name == column)?)
    }

    pub(crate) fn integer(&self, column: &str) -> Option<i64> {
        if let Value::Integer(number) = self.value(column)? { Some(*number) } else { None }
    }

    pub(crate) fn text(&self, column: &str) -> Option<&str> {
        if let Value::Text(text) = self.value(column)? { Some(text) } else { None }
    }
}
