//! `check --fix` changes no meaning, and loses no text.
