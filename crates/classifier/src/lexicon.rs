//! Classes of English words, which let one training sentence speak for every word of a class.

use crate::features::hash;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Opens a sentence without saying anything: "so", "hmm", "ok".
    Filler,
    /// Joins a request to what came before: "and", "then", "please".
    Joiner,
    Yes,
    No,
    Praise,
    Thanks,
    Verb,
    Done,
    Trouble,
    Question,
    Auxiliary,
    Modal,
    Negation,
    Determiner,
    Subject,
    Subordinator,
    Preposition,
    Later,
    Hedge,
    Other,
}

/// As [`crate::words::Spelling`] writes them. A word belongs to one class.
const WORDS: [(Class, &str); 19] = [
    (
        Class::Filler,
        "ok okay okk okey k kk so well hmm hm mm oh ohh ah ahh um uh eh ehh hey hi hello alright right actually \
        anyway btw sorry oops ugh dude man lol haha honestly basically wait huh",
    ),
    (Class::Joiner, "and also now then please pls plz just next first finally kindly"),
    (
        Class::Yes,
        "yes yess yeah yea yep yup ya yah yeh y sure absolutely definitely certainly agreed correct exactly \
        indeed lgtm sgtm approved affirmative confirmed aye +1 👍",
    ),
    (Class::No, "no noo nope nah naw n negative neither -1 👎"),
    (
        Class::Praise,
        "good great fine perfect nice awesome excellent cool lovely brilliant sweet amazing fantastic \
        wonderful beautiful reasonable sensible solid neat",
    ),
    (Class::Thanks, "thanks thank thx ty tnx cheers thanx tysm"),
    (
        Class::Verb,
        "add adjust align amend analyse analyze append apply archive audit benchmark break bring build bump \
        calculate call capture change check checkout clean cleanup clear clone close collect combine comment commit \
        compare compile complete compute configure confirm connect consolidate convert copy count create cut debug \
        decrease define delete deploy describe design diagnose disable display document double-check download draft \
        draw drop edit enable enhance ensure estimate examine execute expand explain export expose extend extract fetch \
        figure fill filter find finish fix format generate get give grab group handle help hide highlight hook implement \
        import improve include increase inline insert inspect install integrate investigate kill launch link lint list \
        load log look lower make mark measure merge migrate mock modify move open optimise optimize organize parse patch \
        pick pin plot polish port post prepare print profile publish pull push put raise re-run read rebase rebuild \
        record redo reduce refactor refresh regenerate release remove rename render reorder replace reply reproduce \
        rerun research reset resize resolve respond restart restore restructure retry return revert review revise \
        rework rewrite run save scaffold scan search send set setup shorten show simplify sort spin split squash stage \
        start stash store strip summarise summarize swap sync tag take tell test tidy trace track translate trim turn \
        tweak undo update upgrade upload validate verify walk wire wrap write",
    ),
    (
        Class::Done,
        "added applied changed checked cleared closed committed configured copied created deleted \
        deployed done enabled finished fixed installed logged made merged moved opened pasted pulled pushed ran \
        rebased rebooted released removed renamed restarted reverted sent signed switched tested tried updated upgraded \
        uploaded verified",
    ),
    (
        Class::Trouble,
        "blank broke broken breaks bug buggy corrupt corrupted crash crashed crashes crashing denied empty \
        error errors exception fail failed failing fails failure flaky flickers freezes frozen garbled glitchy hanging \
        hangs incorrect invalid laggy leak leaks missing overlap overlaps panics regression segfault segfaults slow \
        stuck throws timeout ugly undefined unreadable weird wrong",
    ),
    (Class::Question, "what whats why how hows where wheres which who whos whose wat wdym"),
    (Class::Auxiliary, "is are was were am does did has have had"),
    (Class::Modal, "can could would will shall might may"),
    (
        Class::Negation,
        "not dont doesnt didnt isnt arent wasnt werent cant cannot couldnt wont wouldnt shouldnt hasnt \
        havent aint",
    ),
    (Class::Determiner, "the a an my our your their these those some any each"),
    (Class::Subject, "i im ive id we weve he she they theyre it its this that thats there theres"),
    (
        Class::Subordinator,
        "if when whenever once after before since because while unless until although given assuming",
    ),
    (Class::Preposition, "in on at for from with to of by into about as under"),
    (Class::Later, "later tomorrow eventually someday afterwards tonight monday tuesday wednesday thursday friday"),
    (Class::Hedge, "maybe perhaps probably possibly"),
];

/// A power of two, at least twice the number of words.
const SLOTS: usize = 2048;

/// Open addressing on the word's hash, laid out at compile time.
static TABLE: [(u32, Class); SLOTS] = {
    let mut table = [(0, Class::Other); SLOTS];
    let mut row = 0;
    while row < WORDS.len() {
        let mut rest = WORDS[row].1.as_bytes();
        while !rest.is_empty() {
            let mut len = 0;
            while len < rest.len() && rest[len] != b' ' {
                len += 1;
            }
            let key = hash(rest.split_at(len).0);
            let slot = slot_of(&table, key);
            assert!(table[slot].0 == 0, "a word is listed twice");
            table[slot] = (key, WORDS[row].0);
            rest = rest.split_at(if len < rest.len() { len + 1 } else { len }).1;
        }
        row += 1;
    }
    table
};

const fn slot_of(table: &[(u32, Class); SLOTS], key: u32) -> usize {
    let mut slot = key as usize % SLOTS;
    while table[slot].0 != 0 && table[slot].0 != key {
        slot = (slot + 1) % SLOTS;
    }
    slot
}

impl Class {
    pub(crate) fn of(word_hash: u32) -> Self {
        TABLE[slot_of(&TABLE, word_hash)].1
    }
}
