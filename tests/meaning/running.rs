//! `run` does what the linked program does.
