//! No error stands on a valid line.
