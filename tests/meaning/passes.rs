//! A function does what it did after Apply Passes, and when it is compiled alone.
