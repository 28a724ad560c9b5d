//! The data layout string, piece by piece.

use ll_syntax::{Keyword, Kind};

use super::{Paragraph, Place, list, reference};
use crate::text::code;

pub(super) fn pieces(place: &Place) -> Option<Vec<Paragraph>> {
    let is_layout = place.token.kind() == Kind::String && place.path.last()?.has_keyword(Keyword::Datalayout);
    let pieces = place.token.unquoted().split('-').filter(|piece| is_layout && !piece.is_empty()).take(40);
    let lines =
        pieces.map(|piece| format!("{}: {}", code(piece), explain(piece).unwrap_or_else(|| "not known".to_owned())));
    Some(vec![list(lines)?, Paragraph::Prose(reference("data-layout"))])
}

/// Only numbers from the piece get into the text.
fn explain(piece: &str) -> Option<String> {
    let mangling = |style: &str| Some(format!("symbols are named as for {style}"));
    let (letters, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(piece.len()));
    match piece {
        "e" => return Some("little-endian".to_owned()),
        "E" => return Some("big-endian".to_owned()),
        "ve" => return Some("vectors are aligned as their elements, unless their width is listed".to_owned()),
        "m:e" => return mangling("ELF"),
        "m:o" => return mangling("Mach-O"),
        "m:w" => return mangling("Windows COFF"),
        "m:x" => return mangling("32-bit Windows COFF"),
        "m:m" => return mangling("MIPS"),
        "m:l" => return mangling("GOFF"),
        "m:a" => return mangling("XCOFF"),
        _ => {}
    }
    let numbers: Vec<u32> =
        rest.split(':').map(|it| if it.is_empty() { Some(0) } else { it.parse().ok() }).collect::<Option<_>>()?;
    let all = |numbers: &[u32]| numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let aligned = |abi: u32, preferred: Option<&u32>| match preferred.filter(|&&preferred| preferred != abi) {
        Some(preferred) => format!("aligned to {abi} bits, and to {preferred} where possible"),
        None => format!("aligned to {abi} bits"),
    };
    Some(match (letters, &numbers[..]) {
        ("S", [bits]) => format!("the stack is aligned to {bits} bits"),
        ("P", [space]) => format!("code is in address space {space}"),
        ("G", [space]) => format!("globals are in address space {space}"),
        ("A", [space]) => format!("the stack is in address space {space}"),
        ("Fi", [bits]) => format!("function pointers are aligned to {bits} bits"),
        ("Fn", [bits]) => format!("function pointers are aligned as their function, and to at least {bits} bits"),
        ("n", widths) => format!("the native integers have {} bits", all(widths)),
        ("ni", [_, spaces @ ..]) => format!("pointers in the address spaces {} are not integers", all(spaces)),
        ("i", [width, abi, more @ ..]) => format!("`i{width}` is {}", aligned(*abi, more.first())),
        ("f", [width, abi, more @ ..]) => format!("floats of {width} bits are {}", aligned(*abi, more.first())),
        ("v", [width, abi, more @ ..]) => format!("vectors of {width} bits are {}", aligned(*abi, more.first())),
        ("a", [_, abi, more @ ..]) => format!("aggregates are at least {}", aligned(*abi, more.first())),
        (_, [space, width, abi, more @ ..]) if letters.starts_with('p') => {
            let index = more.get(1).map_or(String::new(), |bits| format!("; their offsets have {bits} bits"));
            let flags: String = letters[1..].chars().map(pointer_flag).collect::<Option<_>>()?;
            let alignment = aligned(*abi, more.first());
            format!("pointers in address space {space} have {width} bits, {alignment}{index}{flags}")
        }
        _ => return None,
    })
}

fn pointer_flag(letter: char) -> Option<&'static str> {
    Some(match letter {
        'u' => "; their bits may change at any time",
        'e' => "; they have state that is not in their bits",
        'z' => "; null is all zeros",
        'o' => "; null is all ones",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn vectors_may_follow_their_elements_and_null_may_be_ones() {
        let layout = "target datalayout = \"ve-v256:256-po5:32:32\"\n";
        crate::hover::check(&layout.replace("ve", "¦ve"), &["- `ve`: vectors are aligned as", "null is all ones"]);
        for (ty, alignment) in [("<4 x i32>", "16 bytes, aligned to 4"), ("<8 x i32>", "32 bytes, aligned to 32")] {
            crate::hover::check(
                &format!("{layout}@g = external global ¦{ty}"),
                &[&format!("`{ty}` takes {alignment}")],
            );
        }
    }

    #[test]
    fn each_piece_gets_a_line() {
        crate::hover::check(
            "target datalayout = \"¦e-m:e-p7:160:256:256:32-i8:8:32-n8:16-S128-[x](y)\"",
            &[
                "- `e`: little-endian",
                "for ELF",
                "space 7 have 160 bits, aligned to 256 bits; their offsets have 32",
                "`i8` is aligned to 8 bits, and to 32",
                "have 8, 16 bits",
                "stack",
                "`[x](y)`: not known",
            ],
        );
    }
}
