//! Edits JSON settings in place. Order, layout and comments stay as the person left them.

use std::path::Path;
use std::time::Duration;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use owed_hosts::hook::{BeforeTool, Layout, Shape};
use owed_ledger::Format;
use serde::Serialize;
use serde_json::Value;

use crate::{Launch, Obstacle, SERVER, file};

/// Well above the time after which a hook gives up by itself.
const TIMEOUT: Duration = Duration::from_secs(15);
const WAITING_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const VERSION: &str = "version";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What of ours a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Hooks,
    Server,
    HooksAndServer,
    Skill,
    /// A script that the host loads in place of hooks.
    Plugin,
    /// What starts `owed watch`.
    Service,
    /// A copy of owed itself.
    Program,
}

/// Which of our two commands a hook runs.
#[derive(Clone, Copy)]
enum Role {
    Usual,
    Waiting,
}

/// The file's new text. With no `launch`, what is ours is removed.
pub(crate) fn edit(
    text: &str,
    part: Part,
    host: Format,
    events: &[&str],
    before_tool: Option<&BeforeTool>,
    layout: &Layout,
    launch: Option<&Launch>,
) -> Result<String, Obstacle> {
    let root = parse(text)?;
    if root.value().is_none() && launch.is_none() {
        return Ok(text.to_owned());
    }
    let settings = root.object_value_or_create().ok_or_else(|| Obstacle::Shape("top level".to_owned()))?;
    if part != Part::Server {
        match launch {
            Some(launch) => add_hooks(&settings, host, events, before_tool, layout, launch)?,
            None => remove_hooks(&settings, host, layout.shape),
        }
    }
    if part != Part::Hooks {
        match launch {
            Some(launch) => add_server(&settings, launch)?,
            None => remove_server(&settings),
        }
    }
    Ok(format!("{}{root}", if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" }))
}

/// The file's settings, or null if it cannot be read.
pub(crate) fn read(path: &Path) -> Value {
    file::read(path).ok().and_then(|text| parse(&text).ok()?.to_serde_value()).unwrap_or_default()
}

/// How the first hook of ours in the file starts owed.
pub(crate) fn installed_hook(path: &Path, host: Format, layout: &Layout) -> Option<Launch> {
    let root = parse(&file::read(path).ok()?).ok()?;
    let events = events_of(&root.object_value()?, layout.shape)?.properties();
    let mut handlers = events.iter().flat_map(groups_of).flat_map(|group| handlers(&group));
    handlers.find_map(|handler| Launch::of_hook(handler.to_serde_value()?["command"].as_str()?, host))
}

pub(crate) fn installed_server(path: &Path) -> Option<Launch> {
    server_launch(&read(path)["mcpServers"][SERVER])
}

/// Whether it is a comment alone that keeps the file from being strict JSON.
pub(crate) fn has_comment(path: &Path) -> bool {
    let is_strict = |text: &str| serde_json::from_str::<Value>(text.trim_start_matches(BYTE_ORDER_MARK)).is_ok();
    file::read(path).is_ok_and(|text| parse(&text).is_ok_and(|root| root.value().is_some()) && !is_strict(&text))
}

/// Comments are allowed, as some hosts allow them. Anything looser is a slip that the host would reject too.
fn parse(text: &str) -> Result<CstRootNode, Obstacle> {
    let options = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    CstRootNode::parse(text, &options).map_err(|error| Obstacle::Syntax(error.to_string()))
}

fn add_hooks(
    settings: &CstObject,
    host: Format,
    events: &[&str],
    before_tool: Option<&BeforeTool>,
    layout: &Layout,
    launch: &Launch,
) -> Result<(), Obstacle> {
    if layout.shape == Shape::Flat && settings.get(VERSION).is_none() {
        settings.insert(0, VERSION, 1.into());
    }
    let hooks = if layout.shape == Shape::BareGroups { settings.clone() } else { section(settings, "hooks")? };
    let command = |role| match role {
        Role::Usual if layout.appends_payload => launch.bare_hook_command(host),
        Role::Usual => launch.hook_command(host),
        Role::Waiting => launch.waiting_command(host),
    };
    let usual = events.iter().map(|&event| (event, None)).chain(layout.state_events.iter().copied());
    let usual = usual.chain(before_tool.map(|hook| (hook.event, None)));
    let usual = usual.map(|(event, ceiling)| (event, Role::Usual, ceiling.unwrap_or(TIMEOUT)));
    let waiting = layout.waiting.iter().flat_map(|waiting| waiting.events);
    for (event, role, timeout) in usual.chain(waiting.map(|&event| (event, Role::Waiting, WAITING_TIMEOUT))) {
        let groups = hooks.array_value_or_create(event).ok_or_else(|| Obstacle::Shape(format!("hooks.{event}")))?;
        if groups.elements().iter().all(|group| our_handlers(group, host, role).is_empty()) {
            let handler = handler(layout, role, &command(role), timeout);
            let matcher = before_tool.filter(|hook| hook.event == event).map(BeforeTool::matcher);
            // It goes last, because a host may remember its trust in other hooks by their places.
            groups.append(group(layout.shape, matcher, handler));
        }
    }
    for group in hooks.properties().iter().flat_map(groups_of) {
        for role in [Role::Usual, Role::Waiting] {
            our_handlers(&group, host, role).iter().for_each(|handler| set(handler, "command", command(role)));
        }
    }
    Ok(())
}

fn handler(layout: &Layout, role: Role, command: &str, timeout: Duration) -> Vec<(&'static str, CstInputValue)> {
    let timeout = timeout.div_duration_f64(layout.timeout_unit).round() as u32;
    let mut fields: Vec<(&str, CstInputValue)> =
        layout.names_hooks.then(|| ("name", SERVER.into())).into_iter().collect();
    fields.extend([("type", "command".into()), ("command", command.into()), ("timeout", timeout.into())]);
    if let (Role::Waiting, Some(waiting)) = (role, layout.waiting) {
        fields.push((waiting.switch, true.into()));
        fields.extend(waiting.texts.iter().map(|&(name, text)| (name, text.into())));
    }
    fields
}

/// An event's entry for one hook. In a flat file that is the hook itself.
fn group(shape: Shape, matcher: Option<String>, handler: Vec<(&str, CstInputValue)>) -> CstInputValue {
    let object = |fields: Vec<(&str, _)>| {
        CstInputValue::Object(fields.into_iter().map(|(name, it)| (name.to_owned(), it)).collect())
    };
    let rest =
        if shape == Shape::Flat { handler } else { vec![("hooks", CstInputValue::Array(vec![object(handler)]))] };
    object(matcher.map(|matcher| ("matcher", matcher.into())).into_iter().chain(rest).collect())
}

/// A group, an event or the whole section goes too if it held nothing else.
fn remove_hooks(settings: &CstObject, host: Format, shape: Shape) {
    let Some(hooks) = events_of(settings, shape) else { return };
    for event in hooks.properties() {
        for group in groups_of(&event) {
            let ours = [Role::Usual, Role::Waiting].map(|role| our_handlers(&group, host, role)).concat();
            if ours.is_empty() || ours.len() < handlers(&group).len() {
                ours.into_iter().for_each(CstObject::remove);
            } else if groups_of(&event).len() > 1 {
                group.remove();
            } else if shape == Shape::BareGroups {
                event.clone().remove();
            } else {
                remove_with_section(settings, "hooks", event.clone());
            }
        }
    }
    if shape == Shape::Flat && settings.properties().len() == 1 {
        settings.get(VERSION).into_iter().for_each(CstObjectProp::remove);
    }
}

fn events_of(settings: &CstObject, shape: Shape) -> Option<CstObject> {
    if shape == Shape::BareGroups { Some(settings.clone()) } else { settings.object_value("hooks") }
}

fn add_server(settings: &CstObject, launch: &Launch) -> Result<(), Obstacle> {
    let servers = section(settings, "mcpServers")?;
    if servers.get(SERVER).is_some_and(|entry| !is_our_server(&entry)) {
        return Err(Obstacle::ForeignServer);
    }
    let (server, program) = (servers.object_value_or_set(SERVER), launch.program.as_str());
    set(&server, "command", program);
    set(&server, "args", launch.server_arguments());
    Ok(())
}

fn remove_server(settings: &CstObject) {
    if let Some(entry) =
        settings.object_value("mcpServers").and_then(|servers| servers.get(SERVER)).filter(is_our_server)
    {
        remove_with_section(settings, "mcpServers", entry);
    }
}

fn is_our_server(entry: &CstObjectProp) -> bool {
    entry.to_serde_value().as_ref().and_then(server_launch).is_some()
}

/// How a server's entry starts owed, if it does.
fn server_launch(entry: &Value) -> Option<Launch> {
    let arguments: Option<Vec<&str>> = entry["args"].as_array()?.iter().map(Value::as_str).collect();
    Launch::of_server(entry["command"].as_str()?, &arguments?)
}

fn groups_of(event: &CstObjectProp) -> Vec<CstNode> {
    event.array_value().map(|groups| groups.elements()).unwrap_or_default()
}

fn handlers(group: &CstNode) -> Vec<CstNode> {
    let listed = group.as_object().and_then(|group| group.array_value("hooks"));
    listed.map_or_else(|| vec![group.clone()], |hooks| hooks.elements())
}

fn our_handlers(group: &CstNode, host: Format, role: Role) -> Vec<CstObject> {
    let read = match role {
        Role::Usual => Launch::of_hook,
        Role::Waiting => Launch::of_waiting_hook,
    };
    let launch = |handler: &CstObject| read(handler.to_serde_value()?["command"].as_str()?, host);
    handlers(group).iter().filter_map(CstNode::as_object).filter(|handler| launch(handler).is_some()).collect()
}

fn section(settings: &CstObject, name: &str) -> Result<CstObject, Obstacle> {
    settings.object_value_or_create(name).ok_or_else(|| Obstacle::Shape(name.to_owned()))
}

fn remove_with_section(settings: &CstObject, section: &str, entry: CstObjectProp) {
    let is_alone = entry.previous_property().is_none() && entry.next_property().is_none();
    settings.get(section).filter(|_| is_alone).unwrap_or(entry).remove();
}

/// A value that is already right keeps its layout.
fn set(object: &CstObject, name: &str, value: impl Into<Value> + Into<CstInputValue> + Clone) {
    match object.get(name) {
        Some(property) if property.to_serde_value() == Some(value.clone().into()) => {}
        Some(property) => property.set_value(value.into()),
        None => drop(object.append(name, value.into())),
    }
}
