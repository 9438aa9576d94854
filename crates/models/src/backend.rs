//! The `[model]` table of the settings.

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use owed_hosts::{HOSTS, ModelCommand};
use owed_ledger::Length;
use serde::Deserialize;
use ureq::http::Uri;

const TIMEOUT: Length = Length::minutes(1);
const LONG_TIMEOUT: Length = Length::minutes(5);

/// Which model to ask, and how to reach it.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "ModelTable")]
pub struct Backend {
    pub(crate) route: Route,
    /// `None` unless the settings give one.
    timeout: Option<Length>,
}

impl Backend {
    /// Allows more time than usual, unless the settings say how much.
    #[must_use]
    pub fn for_long_calls(self) -> Self {
        Self { timeout: self.timeout.or(Some(LONG_TIMEOUT)), ..self }
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(TIMEOUT).duration()
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Route {
    Http(Api),
    Command(Program),
}

#[derive(Debug, Clone)]
pub(crate) struct Api {
    pub(crate) dialect: Dialect,
    pub(crate) endpoint: Uri,
    pub(crate) model: String,
    pub(crate) key_env: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Dialect {
    OpenAi,
    Anthropic,
}

#[derive(Debug, Clone)]
pub(crate) struct Program {
    pub(crate) path: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) preset: ModelCommand,
    pub(crate) model: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelTable {
    backend: BackendKind,
    name: Option<String>,
    url: Option<String>,
    key_env: Option<String>,
    command: Option<Vec<String>>,
    timeout: Option<Length>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
enum BackendKind {
    Api(Dialect),
    Host(ModelCommand),
    Command,
}

impl TryFrom<String> for BackendKind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let mut kinds = vec![("openai", Self::Api(Dialect::OpenAi)), ("anthropic", Self::Api(Dialect::Anthropic))];
        kinds.extend(HOSTS.iter().filter_map(|host| Some((host.format.name(), Self::Host(host.model?)))));
        kinds.push(("command", Self::Command));
        let names = kinds.iter().map(|(known, _)| known).join("`, `");
        let kind = kinds.iter().find(|(known, _)| *known == name).map(|&(_, kind)| kind);
        kind.ok_or_else(|| format!("unknown variant `{name}`, expected one of `{names}`"))
    }
}

impl TryFrom<ModelTable> for Backend {
    type Error = &'static str;

    fn try_from(table: ModelTable) -> Result<Self, Self::Error> {
        let timeout = table.timeout;
        let route = match table.backend {
            BackendKind::Api(dialect) => table.api(dialect),
            BackendKind::Host(command) => table.program(command),
            BackendKind::Command if table.name.is_some() => Err("this backend takes no `name`; put it in `command`"),
            BackendKind::Command => table.program(ModelCommand::default()),
        }?;
        Ok(Self { route, timeout })
    }
}

impl ModelTable {
    fn api(self, dialect: Dialect) -> Result<Route, &'static str> {
        if self.command.is_some() {
            return Err("this backend takes a `url`, not a `command`");
        }
        let (base, path) = match (dialect, self.url.as_deref()) {
            (Dialect::OpenAi, None) => return Err("this backend needs a `url`, such as \"https://api.openai.com/v1\""),
            (Dialect::OpenAi, Some(url)) => (url, "chat/completions"),
            (Dialect::Anthropic, None) if self.key_env.is_none() => {
                return Err("this backend needs `key_env`, the name of the variable that holds your key");
            }
            (Dialect::Anthropic, url) => (url.unwrap_or("https://api.anthropic.com"), "v1/messages"),
        };
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !self.key_env.as_deref().is_none_or(is_name) {
            return Err("`key_env` is the name of an environment variable, not the key itself");
        }
        let endpoint = format!("{}/{path}", base.trim_end_matches('/')).parse::<Uri>().ok();
        let endpoint = endpoint
            .filter(|endpoint| matches!(endpoint.scheme_str(), Some("http" | "https")))
            .ok_or("`url` must be an address that starts with http:// or https://")?;
        let model = self.name.ok_or("this backend needs the model's `name`")?;
        Ok(Route::Http(Api { dialect, endpoint, model, key_env: self.key_env }))
    }

    fn program(self, preset: ModelCommand) -> Result<Route, &'static str> {
        if self.url.is_some() || self.key_env.is_some() {
            return Err("this backend uses the program's own sign-in, so it takes no `url` or `key_env`");
        }
        let mut words = self.command.unwrap_or_else(|| vec![preset.program.to_owned()]).into_iter();
        let path = words.next().filter(|path| !path.is_empty());
        let path = path.ok_or("this backend needs a `command`, such as [\"llm\", \"-m\", \"small\"]")?;
        Ok(Route::Command(Program { path, arguments: words.collect(), preset, model: self.name }))
    }
}

/// Names the model without anything that could be secret: no path of an address, no argument of a command.
impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.route {
            Route::Http(api) => write!(f, "{} at {}", api.model, api.endpoint.host().unwrap_or_default()),
            Route::Command(Program { path, model: Some(model), .. }) => write!(f, "{model} through {path}"),
            Route::Command(Program { path, model: None, .. }) => f.write_str(path),
        }
    }
}
