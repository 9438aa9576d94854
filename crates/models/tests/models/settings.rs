use std::path::Path;

use owed_models::{Backend, Error, Model};

#[test]
fn a_mistake_in_the_table_is_named() {
    for (table, sign) in [
        ("backend = 'gpt'", "expected one of `openai`"),
        ("backend = 'claude-code'\nkey = 'x'", "unknown field `key`"),
        ("backend = 'openai'\nname = 'm'", "needs a `url`"),
        ("backend = 'openai'\nname = 'm'\nurl = 'example.com/v1'", "starts with http"),
        ("backend = 'openai'\nurl = 'https://example.com'", "needs the model's `name`"),
        ("backend = 'anthropic'\nname = 'm'", "needs `key_env`"),
        ("backend = 'anthropic'\nname = 'm'\nkey_env = 'sk-123'", "not the key itself"),
        ("backend = 'codex'\nurl = 'https://example.com'", "takes no `url`"),
        ("backend = 'command'", "needs a `command`"),
        ("backend = 'gemini-cli'\ntimeout = '0s'", "write a time such as"),
    ] {
        let error = toml::from_str::<Backend>(table).unwrap_err();
        assert!(error.message().contains(sign), "{error}");
    }
}

#[test]
fn a_key_must_be_set_before_any_call() {
    let backend: Backend = toml::from_str("backend = 'anthropic'\nname = 'm'\nkey_env = 'MY_KEY'").unwrap();
    assert_eq!(backend.to_string(), "m at api.anthropic.com");
    for value in [None, Some(" \n".to_owned())] {
        let model = Model::new(backend.clone(), Path::new(""), |_| value.clone());
        assert_eq!(model.err(), Some(Error::NoKey("MY_KEY".into())));
    }
}
