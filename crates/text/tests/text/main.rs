mod lines;
mod pastes;
mod sentences;
mod stems;
mod words;
