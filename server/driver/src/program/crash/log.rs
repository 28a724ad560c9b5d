//! Reads what the watcher or a sanitizer has written. Both list frames as `#1 0x55d0c0de`.

pub struct Signal {
    pub name: &'static str,
    pub address: Option<u64>,
    pub stack: u64,
}

#[derive(Default)]
pub struct Log<'a> {
    pub signal: Option<Signal>,
    /// A sanitizer's word for the fault, such as `heap-use-after-free`.
    pub kind: &'a str,
    /// `read` or `write`, and the size.
    pub access: Option<(&'static str, u32)>,
    /// Such as `0 bytes after 16-byte region`.
    pub position: Option<&'a str>,
    /// The name of the object, if it is an `alloca` or a global.
    pub slot: Option<&'a str>,
    pub global: Option<&'a str>,
    /// Each with the line above it. The first is that of the fault.
    pub stacks: Vec<(&'a str, Vec<u64>)>,
}

impl<'a> Log<'a> {
    pub fn parse(text: &'a str) -> Option<Log<'a>> {
        let (mut log, mut above) = (Log::default(), "");
        for line in text.lines().map(str::trim) {
            let words: Vec<_> = line.split_whitespace().collect();
            let quoted = line.split('\'').nth(1);
            match words[..] {
                [number, address, ..] if number.starts_with('#') => {
                    if number == "#0" {
                        log.stacks.push((above, Vec::new()));
                    }
                    log.stacks.last_mut()?.1.extend(hexadecimal(address));
                }
                // A child of the program may have crashed before.
                ["signal", number, address, stack] => {
                    let address = hexadecimal(address).filter(|&it| it != u64::MAX);
                    log = Log {
                        signal: Some(Signal { name: signal_name(number), address, stack: hexadecimal(stack)? }),
                        ..Log::default()
                    };
                }
                [start, "AddressSanitizer:" | "MemorySanitizer:", "attempting", kind, ..]
                | [start, "AddressSanitizer:" | "MemorySanitizer:", kind, ..]
                    if start.starts_with("==") =>
                {
                    log = Log { kind: kind.trim_end_matches(':'), ..Log::default() }
                }
                ["READ", "of", "size", size, ..] => log.access = Some(("read", size.parse().ok()?)),
                ["WRITE", "of", "size", size, ..] => log.access = Some(("write", size.parse().ok()?)),
                _ if line.contains("<== Memory access") || line.contains("an allocation of '") => log.slot = quoted,
                _ if line.contains("global variable '") => log.global = log.global.or(quoted),
                [_, "is", "located", ..] if line.contains("-byte region") => {
                    log.position = line.split_once("located ")?.1.split(" [").next()
                }
                _ => {}
            }
            above = line;
        }
        Some(log).filter(|log| log.signal.is_some() || !log.kind.is_empty())
    }

    pub fn is_of_poison(&self) -> bool {
        self.kind == "use-of-uninitialized-value"
    }
}

fn hexadecimal(word: &str) -> Option<u64> {
    u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()
}

/// By Linux's numbers.
fn signal_name(number: &str) -> &'static str {
    match number {
        "4" => "SIGILL",
        "5" => "SIGTRAP",
        "6" => "SIGABRT",
        "7" => "SIGBUS",
        "8" => "SIGFPE",
        _ => "SIGSEGV",
    }
}
