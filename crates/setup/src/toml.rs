//! Edits TOML settings in place. Order, layout and comments stay as the person left them.

use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::{Error, Launch, Obstacle, SERVER, file};

const SERVERS: &str = "mcp_servers";
/// The server needs these, and the host passes on only the variables that it is told to.
const VARIABLES: [&str; 4] = ["OWED_SETTINGS", "OWED_STORE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

/// The file's new text. With no `launch`, our server is removed.
pub(crate) fn edit(text: &str, host_variables: &[&str], launch: Option<&Launch>) -> Result<String, Obstacle> {
    let mut document = parse(text)?;
    let entry = document.get(SERVERS).and_then(|servers| servers.get(SERVER));
    match (entry.map(server_launch), launch) {
        (Some(None), Some(_)) => return Err(Obstacle::ForeignServer),
        (None | Some(None), None) => return Ok(text.to_owned()),
        (Some(Some(installed)), Some(launch)) if installed == *launch => return Ok(text.to_owned()),
        (Some(Some(_)), Some(launch)) => point_at(&mut document[SERVERS][SERVER], launch),
        (Some(Some(_)), None) => drop(document[SERVERS].as_table_like_mut().and_then(|servers| servers.remove(SERVER))),
        (None, Some(launch)) => add(&mut document, host_variables, launch)?,
    }
    // The library writes bare line feeds, whatever it read.
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

pub(crate) fn installed_server(path: &Path) -> Option<Launch> {
    server_launch(read(path)?.get(SERVERS)?.get(SERVER)?)
}

/// The value of a setting that is named by a dotted path.
pub(crate) fn switch(path: &Path, setting: &str) -> Option<bool> {
    setting.split('.').try_fold(read(path)?.as_item(), |item, key| item.get(key))?.as_bool()
}

/// Makes `backend` the model in owed's own settings, for reviews alone.
pub fn set_review_model(settings: &Path, backend: &str) -> Result<(), Error> {
    let revision = file::revise(settings, |text| with_model(text, backend));
    let written = revision.and_then(|revision| revision.map_or(Ok(()), |revision| Ok(revision.write(settings)?)));
    written.map_err(|obstacle| Error::ModelNotSet { settings: settings.to_owned(), obstacle })
}

fn with_model(text: &str, backend: &str) -> Result<String, Obstacle> {
    let mut document = parse(text)?;
    document["model"] = toml_edit::table();
    document["model"]["backend"] = value(backend);
    // The person agreed to reviews, and not to a call for each of their turns as well.
    if !document.contains_key("model_reader") {
        document["model_reader"] = toml_edit::table();
        document["model_reader"]["turns_per_sync"] = value(0);
    }
    Ok(document.to_string())
}

fn read(path: &Path) -> Option<DocumentMut> {
    parse(&file::read(path).ok()?).ok()
}

/// Only the line of an error is given: the library's full message quotes the file, which may hold keys.
fn parse(text: &str) -> Result<DocumentMut, Obstacle> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        Obstacle::Syntax(match owed_files::lookalike_in(owed_files::line_around(text, before.len())) {
            Some(cause) => format!("on line {line}, {cause}"),
            None => format!("{} on line {line}", error.message()),
        })
    })
}

fn add(document: &mut DocumentMut, host_variables: &[&str], launch: &Launch) -> Result<(), Obstacle> {
    let mut server = toml_edit::table();
    point_at(&mut server, launch);
    server["env_vars"] = value(Array::from_iter(host_variables.iter().copied().chain(VARIABLES)));
    let mut headless = Table::new();
    headless.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(Item::Table(headless));
    if servers.is_inline_table() {
        server.make_value();
    }
    servers.as_table_like_mut().ok_or_else(|| Obstacle::Shape(SERVERS.to_owned()))?.insert(SERVER, server);
    Ok(())
}

fn point_at(server: &mut Item, launch: &Launch) {
    server["command"] = value(&launch.program);
    server["args"] = value(Array::from_iter(launch.server_arguments()));
}

fn server_launch(entry: &Item) -> Option<Launch> {
    let arguments: Option<Vec<&str>> = entry.get("args")?.as_array()?.iter().map(|word| word.as_str()).collect();
    Launch::of_server(entry.get("command")?.as_str()?, &arguments?)
}
