mod conformance;
mod host;
mod marks;
mod talk;
