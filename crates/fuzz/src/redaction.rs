//! Text that may hold secrets.

use owed_transcripts::{offsets_after_redaction, redact};

use crate::text;

pub(crate) const SAMPLES: [&str; 3] = [
    "é DB_PASSWORD=hunter2 make; curl -H 'Authorization: Bearer a1B2c3D4e5F6g7H8i9J0' -u ana:s3cr3tW0rd 🈸",
    "{\"api_key\": \"k9Qz7Lm2Xv4Tb8Rn\"} postgres://ana:s3cr3tW0rd@db.example/shop?token=Zx81Qm47Lp20",
    "the password is `Tr0ub4dor&3`\nmysql -u root -ps3cr3tW0rd --token Zx81Qm47Lp20Vb65\n<secret>k9Qz7Lm2Xv4T</secret>",
];

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let text = text(bytes);
    let (redacted, moved) = (redact(&text), offsets_after_redaction(&text));
    let length = text.chars().count();
    assert!((0..=length).map(&moved).is_sorted());
    assert_eq!(moved(length), redacted.chars().count());
    redacted != text
}
