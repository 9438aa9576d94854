//! What the rest of owed asks of the list.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use owed_ledger::{Attendance, Conversation, ConversationId, Format, is_unprintable, shell_word};
use owed_protocols::plan::Agents;
use owed_transcripts::naming::UNNAMED_AGENT;
use owed_transcripts::{Cursor, Error, FileFormats, Transcript};

use crate::Signal;
use crate::hook::{self, Hooks, Moment, Payload};
use crate::host::Writes;
use crate::{HOSTS, Home, Host, neutral};

pub(crate) static FILE_FORMATS: LazyLock<FileFormats> = LazyLock::new(|| {
    let (exports, others): (Vec<&Host>, Vec<&Host>) = HOSTS.iter().partition(|host| host.writes == Writes::Exports);
    let others: Vec<_> = others.iter().map(|host| host.title).collect();
    let names = format!("{}, {} exports, {}", others.join(", "), titles(exports, "and"), neutral::NAMES);
    FileFormats { all: with_neutral().map(|host| &host.file_format).collect(), names }
});

/// A native turn is the easiest record to tell and a bare message the hardest, so they go first and last.
fn with_neutral() -> impl Iterator<Item = &'static Host> {
    [&neutral::NATIVE].into_iter().chain(HOSTS.iter().copied()).chain([&neutral::MESSAGES, &neutral::PASTED])
}

/// `None` for a format that only a newer owed knows.
pub fn host(format: Format) -> Option<&'static Host> {
    with_neutral().find(|host| host.format == format)
}

/// The hosts that `owed setup` and `owed hook` take.
pub fn with_hooks() -> impl Iterator<Item = (&'static Host, &'static Hooks)> {
    HOSTS.iter().filter_map(|&host| Some((host, host.hooks.as_ref()?)))
}

/// "A, B and C", where `conjunction` is "and".
pub fn titles(hosts: impl IntoIterator<Item = &'static Host>, conjunction: &str) -> String {
    let titles: Vec<_> = hosts.into_iter().map(|host| host.title).collect();
    match titles.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => titles.concat(),
    }
}

/// The author of the assistant's turns, unless the transcript names one.
pub fn agent(format: Format) -> &'static str {
    host(format).map_or(UNNAMED_AGENT, |host| host.agent)
}

/// Whether a host writes it and says which prompts were typed, as opposed to a copy that anyone may have made.
pub fn is_hosts_own(format: Format) -> bool {
    host(format).is_some_and(|host| host.writes == Writes::Originals)
}

/// Whether it grows while the agent works, so that silence in it means something.
pub fn keeps_pace(format: Format) -> bool {
    host(format).is_some_and(|host| matches!(host.writes, Writes::Originals | Writes::Logs))
}

/// The conversation that this one is another program's copy of.
pub fn original_of(conversation: &Conversation) -> Option<ConversationId> {
    (host(conversation.format)?.original)(conversation.id.as_str()).map(ConversationId::from)
}

/// Opens a transcript of any format. See [`Transcript::open`].
pub fn open(path: &Path, cursor: Option<Cursor>) -> Result<Transcript, Error> {
    Transcript::open(&FILE_FORMATS, path, cursor)
}

/// Reads a stream of any format, such as standard input. Errors call it `name`.
///
/// ```
/// let input = r#"{"origin": "assistant", "text": "Shall I rename it?"}"#;
/// let batch = owed_hosts::open_stream("example", input.as_bytes())?.next_batch()?;
/// assert_eq!(batch.expect("there is always a first batch").parts[0].turns[0].text, "Shall I rename it?");
/// # Ok::<(), owed_transcripts::Error>(())
/// ```
pub fn open_stream(name: &str, input: impl Read + Send + 'static) -> Result<Transcript, Error> {
    Transcript::from_reader(&FILE_FORMATS, name, input)
}

/// The hosts' usual folders of transcripts, whether or not they exist.
pub fn transcript_folders(home: &Home) -> Vec<PathBuf> {
    HOSTS.iter().flat_map(|host| (host.files.folders)(home)).collect()
}

/// The names of the transcripts that lie in projects' own folders.
pub fn transcripts_in_projects(home: &Home) -> Vec<&'static str> {
    HOSTS.iter().filter_map(|host| (host.files.in_projects)(home)).collect()
}

/// Whether a file of this name, in lower case, instructs a host's agent.
pub fn is_instructions(name: &str) -> bool {
    HOSTS.iter().any(|host| host.files.instructions == Some(name))
}

/// Hosts name the conversation in these, for the programs that they start.
pub fn conversation_variables() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().filter_map(|host| host.variables.conversation)
}

/// Hosts set these for the commands that their agents run.
pub fn agent_variables() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().filter_map(|host| host.variables.agent)
}

/// Every variable by which a program could tell that it runs inside a host's conversation.
pub fn host_variables() -> impl Iterator<Item = &'static str> {
    let others = HOSTS.iter().flat_map(|host| host.variables.others).copied();
    conversation_variables().chain(agent_variables()).chain(others)
}

/// The agents that a plan may name. The first is the one to suggest.
pub fn plan_agents() -> &'static Agents {
    static AGENTS: LazyLock<Box<Agents>> =
        LazyLock::new(|| HOSTS.iter().filter_map(|host| Some((host.format, host.run?))).collect());
    &AGENTS
}

/// The shell command that takes the person back into a conversation, from any folder.
pub fn resume_command(conversation: &Conversation) -> Option<String> {
    if host(conversation.format)?.resumes_only_in_folder {
        resume_command_in_folder(conversation)
    } else {
        bare_resume_command(conversation)
    }
}

/// As [`resume_command`], and it first enters the conversation's folder whether or not the host needs that.
pub fn resume_command_in_folder(conversation: &Conversation) -> Option<String> {
    let folder = conversation.folder.as_deref().filter(|it| !it.starts_with('-') && !it.contains(is_unprintable));
    let enter = folder.map(|folder| format!("cd {} && ", shell_word(folder))).unwrap_or_default();
    Some(enter + &bare_resume_command(conversation)?)
}

fn bare_resume_command(conversation: &Conversation) -> Option<String> {
    let (command, id) = (host(conversation.format)?.resume?, conversation.id.as_str());
    // No quoting keeps a host from taking an id that starts with a dash for an option.
    if conversation.attendance == Attendance::Subagent || id.starts_with('-') || id.contains(is_unprintable) {
        return None;
    }
    Some(format!("{command} {}", shell_word(id)))
}

/// The program and the arguments that resume a conversation. The agent starts with `prompt`, if the host can take one.
pub fn resume_words(conversation: &Conversation, prompt: Option<&str>) -> Option<Vec<String>> {
    let host = bare_resume_command(conversation).and(host(conversation.format))?;
    let mut words: Vec<String> = host.resume?.split(' ').chain([conversation.id.as_str()]).map(str::to_owned).collect();
    if let Some(prompt) = prompt {
        words.extend((host.live.as_ref()?.first_prompt?)(prompt));
    }
    Some(words)
}

/// Whether the command that resumes a conversation can also give it a prompt.
pub fn takes_first_prompt(format: Format) -> bool {
    host(format).and_then(|host| host.live.as_ref()).is_some_and(|live| live.first_prompt.is_some())
}

/// Whether hooks fire in its conversations, once they are set up.
pub fn has_hooks(format: Format) -> bool {
    hooking_host(format).is_some_and(|host| host.hooks.is_some())
}

/// Whether what a hook says to the agent at this moment reaches it.
pub fn hears_at(format: Format, moment: Moment) -> bool {
    moment != Moment::Other && hooking_host(format).is_none_or(|host| !host.unheard.contains(&moment))
}

fn hooking_host(format: Format) -> Option<&'static Host> {
    host(format).map(|host| host.hooked_as.unwrap_or(host))
}

/// Whether a hook's environment shows that another host runs it, out of this one's settings.
pub fn is_hook_borrowed(owner: Format, is_set: &dyn Fn(&str) -> bool) -> bool {
    let others = HOSTS.iter().filter(|host| host.format != owner);
    others.filter_map(|host| host.variables.hook).any(is_set)
}

impl Payload {
    /// Any host's name for an event is understood, since hosts borrow each other's and add more with each release.
    pub fn moment(&self) -> Result<Moment, hook::Error> {
        let event = self.hook_event_name.as_str();
        let moment = with_hooks().find_map(|(_, hooks)| {
            let place = hooks.events.iter().position(|known| *known == event);
            let moment = place.map(|place| [Moment::Start, Moment::Prompt, Moment::Stop][place]);
            moment.or(hooks.other_events.contains(&event).then_some(Moment::Other))
        });
        moment.ok_or_else(|| hook::Error::UnknownEvent(event.to_owned()))
    }

    /// What the event says of the agent, if anything.
    pub fn signal(&self) -> Option<Signal> {
        match self.moment().ok()? {
            // A compaction also counts as a start, and comes in the middle of the work.
            Moment::Start => (self.source.as_deref() != Some("compact")).then_some(Signal::Idle),
            Moment::Prompt => Some(Signal::Working),
            Moment::Stop => Some(Signal::Idle),
            Moment::Other => self.other_signal.clone(),
        }
    }
}
