//! The channels of `owed watch`. Words travel as data: on standard input, in a body, or as one argument.

use std::io::{self, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use owed_engine::Result;
use owed_ledger::{Conversation, clip, one_line};
use owed_process::{End, Limits};
use owed_transcripts::edit_json;
use serde_json::{Value, json};

use crate::items::ItemView;
use crate::quote::{printable, quote};
use crate::settings::WatchSettings;
use crate::words;

const ITEMS_NAMED_MAX: usize = 3;
const CONTEXT_CHARS_MAX: usize = 40;
const TIMEOUT: Duration = Duration::from_secs(10);
/// A wake command runs for as long as its agent does, so we only wait to see whether it fails at once.
const WAKE_WATCHED_FOR: Duration = Duration::from_secs(1);

/// Sends one batch down every configured channel, and says how each fared.
pub(super) fn notify(items: &[ItemView], settings: &WatchSettings) -> Vec<Result<(), String>> {
    let title = format!("owed: {} waiting on you", items.len());
    let line = |item: &ItemView| {
        let place = printable(&one_line(item.project.as_deref().unwrap_or(&item.author)));
        let context = [&item.branch, &item.goal]
            .into_iter()
            .flatten()
            .map(|words| clip(&printable(&one_line(words)), CONTEXT_CHARS_MAX));
        let place = std::iter::once(place).chain(context).collect::<Vec<_>>().join(" · ");
        let notes = [words::irreversible(item), words::written_since(item).map(str::to_owned)].into_iter().flatten();
        let about = item.about.iter().map(|about| format!("about {}", quote(about)));
        format!(
            "{place}: {}{}",
            quote(&item.text),
            notes.chain(about).map(|note| format!("\n  {note}")).collect::<String>()
        )
    };
    let rest = items.len().checked_sub(ITEMS_NAMED_MAX).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more"));
    let body = items.iter().take(ITEMS_NAMED_MAX).map(line).chain(rest).collect::<Vec<_>>().join("\n");
    // `text` is the field that chat services' incoming webhooks show.
    let mut message = json!({ "title": title, "text": format!("{title}\n{body}"), "items": items });
    // An escape in JSON is no protection: the receiver decodes it, and may well print it.
    edit_json(&mut message, |_, value| {
        if let Value::String(text) = value {
            *text = printable(text);
        }
    });
    let message = message.to_string();
    let results = [
        (
            "the desktop notification",
            (settings.uses_desktop() && desktop_advice(settings).is_none()).then(|| run(desktop(&title, &body), "")),
        ),
        ("the command", program(&settings.command).map(|command| run(command, &message))),
        ("the webhook", settings.webhook.as_ref().map(|url| post(url, &message))),
    ];
    let used = results.into_iter().filter_map(|(channel, result)| Some((channel, result?)));
    used.map(|(channel, result)| result.map_err(|error| format!("{channel} failed: {error}"))).collect()
}

/// How to get notifications, if the desktop is to show them and its program is missing.
pub(super) fn desktop_advice(settings: &WatchSettings) -> Option<&'static str> {
    let is_missing = || owed_setup::find_program(desktop("", "").get_program()).is_none();
    (settings.uses_desktop() && is_missing()).then_some(
        "there is no notify-send, so the desktop shows no reminders; install it (libnotify-bin or libnotify), \
         or set `command` or `webhook` under [watch] in the settings",
    )
}

pub(super) fn wake(conversation: &Conversation, nudge: &str, words: &[String]) -> Result<(), String> {
    let Some(mut command) = program(words) else { return Ok(()) };
    if !is_plain_argument(conversation.id.as_str()) {
        let id = quote(conversation.id.as_str());
        return Err(format!("{id} was not woken, as a command could take that id for an option; resume it yourself"));
    }
    command.env("OWED_CONVERSATION", conversation.id.as_str()).env("OWED_HOST", conversation.format.name());
    if let Some(folder) = &conversation.folder {
        command.current_dir(folder);
    }
    let failed = |error: io::Error| format!("waking {} failed: {error}", conversation.id);
    let mut child = give(&mut command, nudge)
        .and_then(|()| command.spawn())
        .map_err(|error| failed(cannot_run(&words[0], &error)))?;
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));
    ended.recv_timeout(WAKE_WATCHED_FOR).map_or(Ok(()), |status| status.and_then(succeeded).map_err(failed))
}

/// Whether a shell passes `word` on as it is, quoted or not, and no program takes it for an option.
pub(super) fn is_plain_argument(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric) && word.chars().all(|c| c.is_alphanumeric() || "-_.:/@+#".contains(c))
}

fn program(words: &[String]) -> Option<Command> {
    let (program, arguments) = words.split_first()?;
    let mut command = Command::new(program);
    command.args(arguments);
    Some(command)
}

fn desktop(title: &str, body: &str) -> Command {
    let mut command = Command::new(if cfg!(target_os = "macos") { "osascript" } else { "notify-send" });
    if cfg!(target_os = "macos") {
        let script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
        command.args(["-e", script, title, body]);
    } else {
        // The body is markup, and notify-send also expands backslashes in it.
        let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('\\', "\\\\");
        command.args(["--app-name=owed", "--", title, &body]);
    }
    command
}

fn run(mut command: Command, input: &str) -> io::Result<()> {
    let program = command.get_program().display().to_string();
    give(&mut command, input)?;
    let limits = Limits { time: TIMEOUT, outputs: &[], output_bytes: 0, is_cancelled: &|| false };
    match owed_process::run_tethered(command, &limits).map_err(|error| cannot_run(&program, &error))? {
        End::Exited(status) => succeeded(status),
        _ => Err(io::Error::other(format!("it did not end within {} seconds", TIMEOUT.as_secs()))),
    }
}

/// The input is a nameless file, so a program that never reads it cannot block us.
fn give(command: &mut Command, input: &str) -> io::Result<()> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    command.stdin(file).stdout(Stdio::null());
    Ok(())
}

fn succeeded(status: ExitStatus) -> io::Result<()> {
    if status.success() { Ok(()) } else { Err(io::Error::other(format!("it ended with {status}"))) }
}

fn cannot_run(program: &str, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot run {program}: {error}"))
}

/// A webhook's address is its secret, so no error repeats it.
fn post(url: &str, message: &str) -> io::Result<()> {
    let sent = owed_models::http_agent(TIMEOUT).post(url).content_type("application/json").send(message);
    match sent.map(|response| response.status()) {
        Ok(status) if status.is_success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!("it answered {status}"))),
        Err(error) => Err(io::Error::other(error.to_string().replace(url, "its address"))),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn a_desktop_notification_passes_its_words_as_plain_arguments() {
        let command = super::desktop("-title", r"a <b> & c\n");
        let arguments: Vec<_> = command.get_args().collect();
        assert_eq!(arguments, ["--app-name=owed", "--", "-title", r"a &lt;b> &amp; c\\n"]);
    }
}
