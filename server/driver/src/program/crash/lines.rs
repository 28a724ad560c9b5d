//! From addresses in a running program to the lines that its marks name.

use std::collections::HashMap;
use std::ops::Range;

use addr2line::gimli::{self, Dwarf, EndianSlice, LittleEndian};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionIndex, SectionKind};

#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    pub file: String,
    /// From 1. It is 0 for code that the optimiser has made of several lines.
    pub line: usize,
    /// In bytes and from 1, or else 0.
    pub column: u32,
    pub function: Option<String>,
}

/// A program's debug info, and where it is in memory.
pub struct Image {
    sections: HashMap<String, Vec<u8>>,
    /// What to take from an address to get that of the debug info.
    bias: u64,
    writable: Vec<Range<u64>>,
}

/// A global symbol in each section of code. Their addresses tell where the JIT has put the sections.
pub fn anchors(object: &[u8]) -> Vec<String> {
    let Ok(file) = object::File::parse(object) else { return Vec::new() };
    let mut by_section = std::collections::BTreeMap::new();
    for symbol in file.symbols().filter(|it| it.is_global()) {
        let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
        if let (Some(section), Ok(name)) = (section.filter(|it| it.kind() == SectionKind::Text), symbol.name()) {
            by_section.insert(section.index().0, name.to_owned());
        }
    }
    by_section.into_values().collect()
}

/// The range and the rest of each line of `/proc/PID/maps`.
fn mappings(maps: &str) -> impl Iterator<Item = (Range<u64>, &str)> {
    maps.lines().filter_map(|line| {
        let (range, rest) = line.split_once(' ')?;
        let (start, end) = range.split_once('-')?;
        Some((u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?, rest))
    })
}

impl Image {
    /// `path` is the executable's, as `maps` has it.
    pub fn of_executable(executable: &[u8], path: &str, maps: &str) -> Option<Image> {
        let file = object::File::parse(executable).ok()?;
        let (first, _) = mappings(maps).find(|(_, rest)| rest.ends_with(path))?;
        let bias = if file.kind() == object::ObjectKind::Dynamic { first.start } else { 0 };
        Some(Image::new(&file, &HashMap::new(), bias, maps))
    }

    /// `addresses` are those of the object's [`anchors`].
    pub fn of_object(object: &[u8], addresses: &[u64], maps: &str) -> Option<Image> {
        let file = object::File::parse(object).ok()?;
        let known: HashMap<_, _> = anchors(object).into_iter().zip(addresses).collect();
        let start = |symbol: object::Symbol| {
            Some((symbol.section_index()?, known.get(symbol.name().ok()?)?.wrapping_sub(symbol.address())))
        };
        Some(Image::new(&file, &file.symbols().filter_map(start).collect(), 0, maps))
    }

    fn new(file: &object::File, starts: &HashMap<SectionIndex, u64>, bias: u64, maps: &str) -> Image {
        let relocated = |section: object::Section| {
            let name = section.name().ok().filter(|name| name.starts_with(".debug_"))?;
            let mut bytes = section.data().ok()?.to_vec();
            for (offset, relocation) in section.relocations() {
                let RelocationTarget::Symbol(index) = relocation.target() else { continue };
                let symbol = file.symbol_by_index(index).ok()?;
                let start = symbol.section_index().and_then(|index| starts.get(&index)).unwrap_or(&0);
                let value = (start + symbol.address()).wrapping_add_signed(relocation.addend()).to_le_bytes();
                let size = usize::from(relocation.size() / 8);
                bytes.get_mut(offset as usize..offset as usize + size)?.copy_from_slice(&value[..size]);
            }
            Some((name.to_owned(), bytes))
        };
        let writable = mappings(maps).filter(|(_, rest)| rest.starts_with("rw")).map(|(range, _)| range).collect();
        Image { sections: file.sections().filter_map(relocated).collect(), bias, writable }
    }

    pub fn is_writable(&self, address: u64) -> bool {
        self.writable.iter().any(|range| range.contains(&address))
    }

    /// An address may stand for several, where functions were inlined. One in a library has none.
    pub fn frames(&self, addresses: &[u64]) -> Vec<Frame> {
        let section = |id: gimli::SectionId| {
            Ok::<_, gimli::Error>(EndianSlice::new(
                self.sections.get(id.name()).map_or(&[], Vec::as_slice),
                LittleEndian,
            ))
        };
        let Ok(context) = Dwarf::load(section).and_then(addr2line::Context::from_dwarf) else { return Vec::new() };
        let mut all = Vec::new();
        for address in addresses {
            let Ok(mut frames) = context.find_frames(address.wrapping_sub(self.bias)).skip_all_loads() else {
                continue;
            };
            while let Ok(Some(addr2line::Frame { function, location: Some(place), .. })) = frames.next() {
                let function = function.and_then(|it| Some(it.raw_name().ok()?.into_owned()));
                let (line, column) = (place.line.unwrap_or(0) as usize, place.column.unwrap_or(0));
                all.extend(place.file.map(|file| Frame { file: file.to_owned(), line, column, function }));
            }
        }
        // A sanitizer's runtime may have debug info of its own.
        all.retain(|frame| !frame.file.contains("compiler-rt"));
        all
    }
}
