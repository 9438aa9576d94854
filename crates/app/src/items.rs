//! Items as every use case shows them, and the queries that find them.

mod evidence;
mod filing;
mod filter;
mod foremost;
mod frees;
mod irreversible;
mod list;
mod order;
mod section;
mod view;
mod viewer;

pub use self::evidence::EvidenceView;
pub(crate) use self::filing::file;
pub use self::filter::Filter;
pub use self::foremost::{Foremost, count_by_project, foremost};
pub use self::list::{Query, list, listed_in};
pub use self::order::in_order;
pub use self::section::{EXCERPT_ITEMS_MAX, Excerpt, Section};
pub use self::view::{ItemView, StateView, TurnView};
pub(crate) use self::view::{said_or_seen, timestamp};
pub use self::viewer::view_of;
pub(crate) use self::viewer::{Viewer, find_view, find_views, own_item, viewer, views_of};
