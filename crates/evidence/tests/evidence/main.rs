mod rules;
mod shell;
