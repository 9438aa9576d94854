//! A `postgres://` URL, read as libpq reads it.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::SslMode;

use crate::Error;
use crate::tls::Trust;

/// It has neither `Display` nor `Debug`, since it holds a password.
pub struct Address {
    pub(crate) config: Config,
    pub(crate) trust: Trust,
}

impl Address {
    /// `password` applies if the URL has none.
    pub fn parse(url: &str, password: Option<&str>) -> Result<Self, Error> {
        let url = url.trim();
        let rest = ["postgres://", "postgresql://"].iter().find_map(|scheme| url.strip_prefix(scheme));
        let rest = rest.ok_or(Error::Url("does not start with postgres://"))?;
        // Otherwise part of the password would be taken for the host, looked up, and quoted in messages.
        if rest.rsplit_once('@').is_some_and(|(credentials, _)| credentials.contains(['@', '/', '?'])) {
            return Err(Error::Url("has an @, / or ? out of place"));
        }
        // The client library knows neither root certificates nor the modes that verify.
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut roots, mut others) = ("prefer", None, Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", value)) => mode = value,
                Some(("sslrootcert", value)) => roots = Some(percent_decode_str(value).decode_utf8_lossy()),
                _ => others.push(parameter),
            }
        }
        let parsed = format!("{base}?{}", others.join("&")).parse();
        let mut config: Config = parsed.map_err(|_| Error::Url("has a faulty port, or an unknown or faulty option"))?;
        if config.get_hosts().is_empty() {
            return Err(Error::Url("names no host"));
        }
        if let (None, Some(password)) = (config.get_password(), password) {
            config.password(password);
        }
        let (mode, trust) = security(mode, roots.as_deref())?;
        config.ssl_mode(mode);
        Ok(Self { config, trust })
    }
}

fn security(mode: &str, roots: Option<&str>) -> Result<(SslMode, Trust), Error> {
    Ok(match (mode, roots) {
        ("disable", _) => (SslMode::Disable, Trust::Anyone),
        ("prefer" | "verify-full", Some("system")) | ("verify-full", None) => (SslMode::Require, Trust::Named(None)),
        // Anyone can get a certificate from a public authority, so there only the name proves anything.
        ("allow" | "require" | "verify-ca", Some("system")) | ("verify-ca", None) => {
            return Err(Error::Url("needs sslmode=verify-full, or a file in sslrootcert"));
        }
        ("allow" | "prefer", None) => (SslMode::Prefer, Trust::Anyone),
        ("require", None) => (SslMode::Require, Trust::Anyone),
        ("allow" | "prefer" | "require" | "verify-ca", Some(file)) => (SslMode::Require, Trust::Signed(file.into())),
        ("verify-full", Some(file)) => (SslMode::Require, Trust::Named(Some(PathBuf::from(file)))),
        _ => return Err(Error::Url("has an unknown sslmode")),
    })
}
