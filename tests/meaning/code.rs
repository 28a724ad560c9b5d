//! Object code is what `llc` makes, and its failures are on their instructions.
