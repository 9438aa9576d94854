//! How long a turn takes to read, beside a plain count of its words: `cargo bench -p owed-readers`.

#![expect(clippy::print_stdout, reason = "a benchmark prints its figures")]

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use owed_ledger::{Anchor, Attendance, Entry, Ledger, Origin, RecordedAt, SaidAt, Turn};
use owed_readers::{Mode, Reader};

const PROMPT: &str = "yes, add the backoff but cap it at ten seconds. Also update the changelog, and why is the \
                      export test so slow?";

const REPLY: &str = "\
The uploader now retries when the connection drops, and it resumes from the last byte that the server confirmed.

## What changed

- **`upload.rs`**: the send loop keeps its offset between attempts, so a retry no longer starts from the beginning.
- **`session.rs`**: an expired session is renewed once before the error reaches the caller.
- **`config.rs`**: the new `attempts` setting defaults to three, and zero turns retries off.
- **`progress.rs`**: the bar keeps its position during a retry and shows which attempt is running.

## Why it failed

The server closes idle connections after thirty seconds. A large file spent longer than that in compression before the
first chunk was sent, so the write failed and the whole upload was thrown away. Small files never hit the limit, which
is why the tests did not catch it. The connection is now opened after compression, and kept alive between chunks.

```rust
for attempt in 1..=config.attempts {
    match send(&file, offset) {
        Ok(()) => return Ok(()),
        Err(Dropped { confirmed }) => offset = confirmed,
    }
}
```

## Checks

| Check | Result |
|---|---|
| Unit tests | 214 pass |
| Lint | clean |
| Upload of 2 GB over a throttled link | completes after one retry |

I added three tests: one drops the connection in the middle of a chunk, one expires the session, and one runs out of
attempts and checks the message. The export test still fails on Windows, which is unrelated to this change. The command
line is the same as before, and existing configuration files need no edits. The manual's page on uploads describes the
new setting and gives an example for slow links.

The retries follow one another at once, which could hammer a server that is already struggling. There are two ways on:

1. Wait longer after each failure, doubling the delay.
2. Leave it as it is, since three attempts are few.

I lean towards the first. Want me to add the backoff, or leave it for now?";

struct Conversation {
    reader: Reader,
    ledger: Ledger,
    position: u32,
}

impl Conversation {
    /// Reads and folds one turn, and says how long the reading took.
    fn say(&mut self, origin: Origin, text: &str) -> Duration {
        let anchor = Anchor::of(&[&(self.position / 2).to_string()]);
        let turn = Turn::new(self.position.to_string().as_str().into(), anchor, origin, origin.name(), text);
        let start = Instant::now();
        let acts = self.reader.read(&self.ledger, black_box(&turn), self.position, SaidAt(0)).acts;
        let elapsed = start.elapsed();
        let entry = Entry::of_turn(&turn, self.position, SaidAt(0), RecordedAt(0), acts);
        self.ledger.apply(&entry).expect("nothing is compacted");
        self.position += 1;
        elapsed
    }

    /// The median times of a prompt and of a reply.
    fn exchanges(&mut self, count: usize) -> (Duration, Duration) {
        let exchange = |_| (self.say(Origin::Person, PROMPT), self.say(Origin::Assistant, REPLY));
        let (prompts, replies) = (0..count).map(exchange).unzip();
        (median(prompts), median(replies))
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Counts the reply's words in lower case.
fn baseline() -> Duration {
    let start = Instant::now();
    let mut counts = BTreeMap::new();
    black_box(REPLY).split_whitespace().for_each(|word| *counts.entry(word.to_lowercase()).or_insert(0) += 1);
    black_box(counts);
    start.elapsed()
}

fn main() {
    let reader = Reader::new(Mode::Full, Attendance::Attended);
    let mut conversation = Conversation { reader, ledger: Ledger::default(), position: 0 };
    let first = conversation.say(Origin::Assistant, REPLY);
    let early = conversation.exchanges(500);
    conversation.exchanges(49_000);
    let late = conversation.exchanges(500);
    let baseline = median((0..500).map(|_| baseline()).collect());
    let rows = [
        (format!("baseline: count the words of {} bytes", REPLY.len()), baseline),
        ("first reply of the process".to_owned(), first),
        ("reply".to_owned(), early.1),
        ("reply after 100,000 turns".to_owned(), late.1),
        ("person's turn".to_owned(), early.0),
        ("person's turn after 100,000 turns".to_owned(), late.0),
    ];
    for (name, time) in rows {
        println!("{name:42}{:8.1} µs {:7.2} x baseline", time.as_secs_f64() * 1e6, time.div_duration_f64(baseline));
    }
}
