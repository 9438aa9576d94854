//! Questions about one conversation's own copies of its items, answered without holding them all.

use owed_ledger::{ConversationId, Item};

use crate::body::json;
use crate::bundle::BundleReader;
use crate::{Error, Store};

const OWN: &str = "items WHERE conversation = (SELECT key FROM conversations WHERE id = ?1)";

impl Store {
    /// What `pick` takes from each of them, in no useful order.
    pub fn pick_from_items<T>(
        &self,
        conversation: &ConversationId,
        pick: impl Fn(Item) -> Option<T>,
    ) -> Result<Vec<T>, Error> {
        let sql = format!("SELECT body, bundle, line FROM {OWN} ORDER BY bundle");
        let (mut bundles, mut picked) = (BundleReader::default(), Vec::new());
        self.select(&sql, [conversation.as_str()], |row| {
            picked.extend(pick(match row.get(1)? {
                Some(bundle) => bundles.item(self, bundle, row.get(2)?)?,
                None => json(row, 0)?,
            }));
            Ok(())
        })?;
        Ok(picked)
    }

    pub fn item_count(&self, conversation: &ConversationId) -> Result<usize, Error> {
        let mut count = self.connection.prepare_cached(&format!("SELECT count(*) FROM {OWN}"))?;
        Ok(count.query_row([conversation.as_str()], |row| row.get::<_, u32>(0))? as usize)
    }

    /// The conversations that hold a copy of any of its items, itself among them.
    pub fn sharing_items_with(&self, conversation: &ConversationId) -> Result<Vec<ConversationId>, Error> {
        let sql = format!(
            "SELECT id FROM conversations
             WHERE key IN (SELECT conversation FROM items WHERE id IN (SELECT id FROM {OWN}))"
        );
        self.select(&sql, [conversation.as_str()], |row| Ok(ConversationId(row.get(0)?)))
    }
}
