//! Faults, odd files and limits. The server goes on, or the process ends cleanly, and nothing is lost.

mod files;
#[cfg(target_os = "linux")]
mod growth;
#[cfg(target_os = "linux")]
mod lifetime;
#[cfg(target_os = "linux")]
mod limits;
mod messages;
#[cfg(target_os = "linux")]
mod writing;

/// It has something for every command to do, and each fault in it has a safe fix.
const FIXABLE: &str =
    "; é\n@g = global double 1\n\ndefine i32 @main() {\n%a = add i32 3,   4 ; note\n  ret i32 %a\n}\n";
const VALID: &str =
    "; é\n@g = global double 1.0\n\ndefine i32 @main() {\n%a = add i32 3,   4 ; note\n  ret i32 %a\n}\n";

/// Every command that reads a file, which is named last.
const READERS: &[&[&str]] = &[
    &["check", "--format", "json"],
    &["fmt", "--check"],
    &["inspect"],
    &["compile", "--emit", "asm", "-o", "-"],
    &["cfg", "--function", "main"],
    &["extract", "--function", "main"],
    &["run"],
];
