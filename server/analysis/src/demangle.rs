//! Source names of Rust, Itanium C++ and MSVC symbols.

use std::fmt::Write;

use ll_syntax::Name;

/// A short symbol can stand for an enormous name.
const MAX_BYTES: usize = 2000;

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        if self.0.len() > MAX_BYTES { Err(std::fmt::Error) } else { self.0.write_str(text) }
    }
}

pub fn demangle(name: &Name) -> Option<String> {
    // `\01` tells LLVM to leave a name as it is.
    let symbol = name.text().filter(|text| text.len() <= MAX_BYTES)?.trim_start_matches("\\01");
    let mut text = Bounded(String::new());
    // Rust's older scheme is Itanium's with a hash at the end.
    let is_rust = symbol.starts_with("_R") || (symbol.starts_with("_ZN") && symbol.contains("17h"));
    if is_rust && let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        _ = write!(text, "{rust:#}");
    } else if symbol.starts_with('?') {
        text.0 = msvc_demangler::demangle(symbol, msvc_demangler::DemangleFlags::llvm()).ok()?;
    } else if symbol.starts_with("_Z") || symbol.starts_with("__Z") {
        let (itanium, _) = cpp_demangle::Symbol::with_tail(symbol.as_bytes()).ok()?;
        _ = itanium.structured_demangle(&mut text, &Default::default());
    }
    if text.0.is_empty() { None } else { Some(text.0) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn three_schemes() {
        for (symbol, source) in [
            ("_ZN3geo4areaEii", Some("geo::area(int, int)")),
            ("_ZN4core3fmt5write17h0123456789abcdefE", Some("core::fmt::write")),
            ("_RNvCs1_3geo4area", Some("geo::area")),
            ("?area@@YAHHH@Z", Some("int __cdecl area(int, int)")),
            ("i", None),
        ] {
            assert_eq!(super::demangle(&ll_syntax::Name::Text(symbol.into())).as_deref(), source);
        }
    }
}
