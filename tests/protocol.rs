//! The server keeps to LSP 3.17, and to what the client says it can do.
