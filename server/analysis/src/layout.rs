//! Sizes, alignments and offsets under a data layout.

use std::collections::BTreeMap;

use ll_syntax::{Keyword, MAX_NESTING, Name, Namespace, Symbol};
use rustc_hash::FxHashMap;

use crate::body::{Instruction, Value};
use crate::imports::Imports;
use crate::signature::Signature;
use crate::snapshot::Snapshot;
use crate::ty::Type;

/// What holds where a data layout says nothing.
const DEFAULTS: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-a:0";

pub struct DataLayout {
    /// The ABI alignment in bytes, by the kind's letter and the width in bits.
    alignments: BTreeMap<(u8, u64), u64>,
    /// Width in bits and alignment in bytes, by address space.
    pointers: FxHashMap<u64, (u64, u64)>,
    /// `ve`: a vector of a width that is not listed is aligned as its element.
    aligns_vectors_as_elements: bool,
}

impl DataLayout {
    /// Parts that do not read are left out: LLVM reports them.
    pub fn new(text: &str) -> DataLayout {
        let mut layout = DataLayout {
            alignments: BTreeMap::new(),
            pointers: FxHashMap::default(),
            aligns_vectors_as_elements: text.split('-').any(|part| part == "ve"),
        };
        for part in DEFAULTS.split('-').chain(text.split('-')) {
            let Some((&letter, _)) = part.as_bytes().split_first().filter(|(letter, _)| letter.is_ascii()) else {
                continue;
            };
            // Letters after a `p` are flags that do not change the size.
            let numbers =
                part[1..].split(':').map(|it| it.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0));
            let bytes = |bits: u64| (bits / 8).max(1);
            match (letter, &numbers.collect::<Vec<u64>>()[..]) {
                (b'p', &[space, width, alignment, ..]) => _ = layout.pointers.insert(space, (width, bytes(alignment))),
                (b'i' | b'f' | b'v' | b'a', &[width, alignment, ..]) => {
                    _ = layout.alignments.insert((letter, width), bytes(alignment))
                }
                _ => {}
            }
        }
        layout
    }

    /// The module's own, as LLVM reads it.
    pub fn of(snapshot: &Snapshot) -> Option<DataLayout> {
        let text = snapshot.target("datalayout").filter(|text| !text.is_empty())?;
        Some(DataLayout::upgraded(text, snapshot.target("triple").unwrap_or_default(), snapshot.llvm()))
    }

    /// For the checks. The common 64-bit targets agree on sizes, so a module for one of them needs no layout of its own.
    pub(crate) fn for_checks(imports: &Imports, llvm: Option<u32>) -> Option<DataLayout> {
        let architecture = imports.triple.split('-').next().unwrap_or_default();
        if !imports.data_layout.is_empty() {
            return Some(DataLayout::upgraded(&imports.data_layout, &imports.triple, llvm));
        }
        let is_common = matches!(architecture, "" | "unknown" | "x86_64" | "aarch64" | "arm64" | "riscv64");
        (is_common && !imports.triple.ends_with("32")).then(|| DataLayout::new("i64:64-i128:128-f80:128"))
    }

    fn upgraded(text: &str, triple: &str, llvm: Option<u32>) -> DataLayout {
        // Later versions add the alignment of `i128` that these targets' old layouts lacked.
        let upgraded_in = match triple.split('-').next().unwrap_or_default() {
            "x86_64" | "amd64" | "i386" | "i486" | "i586" | "i686" if text.contains("-m:") => 18,
            "sparc" | "sparcv9" | "powerpc64" | "powerpc64le" | "ppc64" | "ppc64le" | "wasm32" | "wasm64"
                if text.contains("-i64:64") =>
            {
                20
            }
            _ => u32::MAX,
        };
        let is_upgraded = llvm.unwrap_or(ll_syntax::NEWEST_KNOWN_LLVM) >= upgraded_in;
        DataLayout::new(&if is_upgraded { format!("i128:128-{text}") } else { text.to_owned() })
    }

    fn pointer(&self, space: u32) -> (u64, u64) {
        *self.pointers.get(&space.into()).unwrap_or(&self.pointers[&0])
    }

    fn vector_alignment(&self, bits: u64, element_alignment: u64) -> u64 {
        if self.aligns_vectors_as_elements && !self.alignments.contains_key(&(b'v', bits)) {
            return element_alignment;
        }
        self.alignment(b'v', bits)
    }

    fn alignment(&self, letter: u8, bits: u64) -> u64 {
        let mut of_kind = self.alignments.range((letter, 0)..=(letter, u64::MAX));
        let listed = match letter {
            // The next wider integer's, or else the widest one's.
            b'i' => of_kind.clone().find(|(key, _)| key.1 >= bits).or(of_kind.next_back()),
            _ => of_kind.find(|(key, _)| key.1 == bits),
        };
        listed.map_or(bits.div_ceil(8).next_power_of_two(), |(_, alignment)| *alignment)
    }
}

/// In bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// With the padding that an array of them has.
    pub size: u64,
    pub alignment: u64,
    /// The size and offsets are to be multiplied by `vscale`.
    pub is_scalable: bool,
    /// Of a struct's fields.
    pub offsets: std::sync::Arc<[u64]>,
}

/// Where a `getelementptr` leads.
pub struct Address {
    pub reached: Type,
    pub offset: i128,
    /// What is added to the offset: a factor and the text of what it multiplies.
    pub terms: Vec<(i128, String)>,
}

/// Lays out the types of one module, each named type once.
pub struct Layouts<'a> {
    bodies: Bodies<'a>,
    rules: DataLayout,
    named: FxHashMap<Name, Option<Layout>>,
    depth: u32,
}

/// Where named types are looked up.
#[derive(Clone, Copy)]
enum Bodies<'a> {
    Module(&'a Snapshot),
    Chunk(&'a Imports),
}

impl<'a> Layouts<'a> {
    pub(crate) fn of_chunk(imports: &'a Imports, rules: DataLayout) -> Self {
        Layouts { bodies: Bodies::Chunk(imports), rules, named: FxHashMap::default(), depth: 0 }
    }

    pub(crate) fn pointer_bits(&self) -> u64 {
        self.rules.pointer(0).0
    }

    /// How many bytes a load or store touches, which leaves out the padding after a number.
    pub(crate) fn accessed_size(&mut self, ty: &Type) -> Option<u64> {
        match (ty.scalar().scalar_bits(), ty.lanes().unwrap_or((1, false))) {
            (Some(bits), (lanes, false)) => Some((u64::from(bits) * u64::from(lanes)).div_ceil(8)),
            (None, (lanes, false)) if let Type::Pointer { space, .. } = ty.scalar() => {
                Some(self.rules.pointer(*space).0 / 8 * u64::from(lanes))
            }
            _ => self.of(ty).filter(|layout| !layout.is_scalable).map(|layout| layout.size),
        }
    }

    pub fn new(snapshot: &'a Snapshot, rules: DataLayout) -> Self {
        Layouts { bodies: Bodies::Module(snapshot), rules, named: FxHashMap::default(), depth: 0 }
    }

    /// A type that has no size, holds itself or is too large has none.
    pub fn of(&mut self, ty: &Type) -> Option<Layout> {
        self.depth += 1;
        let layout = if self.depth > 4 * MAX_NESTING { None } else { self.compute(ty) };
        self.depth -= 1;
        layout
    }

    /// The body of a named type, or else the type itself.
    pub fn body<'t>(&self, ty: &'t Type) -> &'t Type
    where
        'a: 't,
    {
        let Type::Named(name) = ty else { return ty };
        let snapshot = match self.bodies {
            Bodies::Module(snapshot) => snapshot,
            Bodies::Chunk(imports) => return imports.definition(name).flatten().unwrap_or(&Type::Unknown),
        };
        let definition = snapshot.definition(&Symbol::new(Namespace::Type, name.clone()));
        match definition.and_then(|item| snapshot.signature(&item)) {
            Some(Signature::Type(Some(body))) => body,
            _ => &Type::Unknown,
        }
    }

    fn compute(&mut self, ty: &Type) -> Option<Layout> {
        let (bits, alignment) = match ty {
            Type::Named(name) => {
                if !self.named.contains_key(name) {
                    self.named.insert(name.clone(), None);
                    let layout = self.of(&self.body(ty).clone());
                    self.named.insert(name.clone(), layout);
                }
                return self.named[name].clone();
            }
            Type::Struct { is_packed, fields } => return self.structure(fields, *is_packed),
            Type::Array { length, element } => {
                let element = self.of(element)?;
                return Some(Layout {
                    size: element.size.checked_mul(*length)?,
                    offsets: Default::default(),
                    ..element
                });
            }
            Type::Vector { length, element, .. } => {
                let (element_bits, element_alignment) = self.scalar(self.body(element))?;
                let bits = element_bits.checked_mul(u64::from(*length))?;
                (bits, self.rules.vector_alignment(bits, element_alignment))
            }
            _ => self.scalar(ty)?,
        };
        let (size, is_scalable) =
            (bits.div_ceil(8).checked_next_multiple_of(alignment)?, ty.lanes().is_some_and(|lanes| lanes.1));
        Some(Layout { size, alignment, is_scalable, offsets: Default::default() })
    }

    /// Width in bits and alignment in bytes.
    fn scalar(&self, ty: &Type) -> Option<(u64, u64)> {
        let (letter, bits) = match ty {
            Type::Pointer { space, .. } => return Some(self.rules.pointer(*space)),
            Type::Keyword(Keyword::X86Amx) => return Some((8192, 64)),
            Type::Keyword(Keyword::X86Mmx) => (b'v', 64),
            Type::Int(bits) | Type::Byte(bits) => (b'i', *bits),
            _ => (b'f', ty.scalar_bits()?),
        };
        Some((bits.into(), self.rules.alignment(letter, bits.into())))
    }

    fn structure(&mut self, fields: &[Type], is_packed: bool) -> Option<Layout> {
        let (mut size, mut alignment, mut is_scalable, mut offsets) = (0u64, 1, false, Vec::new());
        for field in fields {
            let field = self.of(field)?;
            let field_alignment = if is_packed { 1 } else { field.alignment };
            let offset = size.checked_next_multiple_of(field_alignment)?;
            offsets.push(offset);
            (size, alignment) = (offset.checked_add(field.size)?, alignment.max(field_alignment));
            is_scalable |= field.is_scalable;
        }
        let alignment = if is_packed { 1 } else { alignment.max(self.rules.alignment(b'a', 0)) };
        let size = size.checked_next_multiple_of(alignment)?;
        Some(Layout { size, alignment, is_scalable, offsets: offsets.into() })
    }

    pub fn address(&mut self, instruction: &Instruction, imports: &Imports) -> Option<Address> {
        let mut address = Address { reached: instruction.stated.clone(), offset: 0, terms: Vec::new() };
        for (position, step) in instruction.operands.iter().skip(1).enumerate() {
            let (container, value) = (address.reached.clone(), &step.value);
            if *value == Value::Missing {
                return None;
            }
            if position > 0 {
                address.reached = imports.element(&container, step.value.index())?;
            }
            let (factor, index, is_scalable) = match imports.body(&container) {
                Type::Struct { .. } if position > 0 => {
                    let layout = self.of(&container)?;
                    (*layout.offsets.get(step.value.index()? as usize)?, Some(1), layout.is_scalable)
                }
                _ => {
                    let index = step.integer(imports);
                    let layout = self.of(&address.reached)?;
                    (layout.size, index, layout.is_scalable)
                }
            };
            let (factor, scale) = (i128::from(factor), if is_scalable { "vscale × " } else { "" });
            match index.map(|index| factor * i128::from(index)) {
                Some(0) => {}
                Some(bytes) if is_scalable => address.terms.push((bytes, "vscale".to_owned())),
                Some(bytes) => address.offset = address.offset.checked_add(bytes)?,
                None => address.terms.push((factor, format!("{scale}{:.60}", value.to_string()))),
            }
        }
        Some(address)
    }
}

/// `16 + 8 × %i`
impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let terms = self
            .terms
            .iter()
            .map(|(factor, name)| if *factor == 1 { name.clone() } else { format!("{factor} × {name}") });
        let constant = (self.offset != 0 || self.terms.is_empty()).then(|| self.offset.to_string());
        f.write_str(&constant.into_iter().chain(terms).collect::<Vec<_>>().join(" + "))
    }
}
