mod lines;
mod sentences;
mod stems;
mod words;
