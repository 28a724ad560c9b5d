//! What one chunk sees of the rest of the module.
//!
//! Checks read only their chunk and its imports. When a definition changes, every chunk's imports are looked up
//! again, which is quick, and only the chunks whose imports came out different are parsed and checked again.

use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ll_syntax::{Element, Keyword, Kind, MAX_NESTING, Name, Namespace, Node, Symbol, TextRange, Token, ast};
use memchr::memmem::Finder;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::db::{Chunk, ChunkContents, Db};
use crate::name_map::NameMap;
use crate::promises::Promises;
use crate::signature::{GlobalSignature, Signature};
use crate::symbols::{Site, SymbolTable};
use crate::ty::{ALLOCA_SPACE, GLOBAL_SPACE, PROGRAM_SPACE, Type};

/// The module-level names that a chunk uses, each once.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct Uses {
    /// Most of all uses in a file with debug info, so they get a small list of their own.
    pub metadata: Box<[u32]>,
    pub others: Box<[Symbol]>,
    /// Each use of one of `others`, by its index, in that order.
    places: Box<[(u32, TextRange)]>,
    pub has_foreign_labels: bool,
}

/// Visits each use of a module-level name below `node`, apart from those in text that did not parse.
pub(crate) fn for_each_reference<'a>(node: Node<'a>, visit: &mut impl FnMut(Token<'a>, Namespace, Name)) {
    for child in node.children() {
        match child {
            Element::Token(token) => {
                if let Some(namespace) = token.kind().namespace() {
                    visit(token, namespace, token.name());
                }
            }
            Element::Node(inner) => match inner.kind() {
                Kind::Definition | Kind::Error => {}
                Kind::Attribute if let Some((token, name)) = implicit_comdat(node, inner) => {
                    visit(token, Namespace::Comdat, name);
                }
                _ => for_each_reference(inner, visit),
            },
        }
    }
}

/// A bare `comdat` means the comdat that has the name of its global.
pub(crate) fn implicit_comdat<'a>(owner: Node<'a>, attribute: Node<'a>) -> Option<(Token<'a>, Name)> {
    let token = attribute.last_child()?.token().filter(|token| token.text() == Keyword::Comdat.text())?;
    Some((token, owner.defined_name()?.name()))
}

/// In text that did not parse, `%x` may be a type. A number far more likely is a value.
pub(crate) fn namespace_in_broken_text(token: Token) -> Option<Namespace> {
    if token.kind() == Kind::Local && token.name().text().is_some() {
        return Some(Namespace::Type);
    }
    token.kind().namespace()
}

#[salsa::tracked(returns(ref))]
pub(crate) fn uses(db: &dyn Db, chunk: Chunk) -> Uses {
    let tree = db.tree(chunk);
    let mut metadata = Vec::new();
    let mut named = Vec::new();
    let mut add = |token: Token, namespace, name| match (namespace, name) {
        (Namespace::Metadata, Name::Number(number)) => metadata.push(number),
        (_, name) => named.push((Symbol::new(namespace, name), token.range())),
    };
    for_each_reference(tree.root(), &mut add);
    if !tree.errors.is_empty() {
        tree.root().walk(&mut |element| {
            for token in element.node().filter(|node| node.kind() == Kind::Error).into_iter().flat_map(Node::tokens) {
                if let Some(namespace) = namespace_in_broken_text(token) {
                    add(token, namespace, token.name());
                }
            }
            true
        });
    }
    metadata.sort_unstable();
    metadata.dedup();
    named.sort_unstable_by(|a, b| (&a.0, a.1.start()).cmp(&(&b.0, b.1.start())));
    let groups = named.chunk_by(|a, b| a.0 == b.0);
    let others = groups.clone().map(|group| group[0].0.clone()).collect();
    let places = groups.zip(0..).flat_map(|(group, index)| group.iter().map(move |it| (index, it.1))).collect();
    chunk.contents(db).is_read.store(true, Relaxed);
    Uses { metadata: metadata.into(), others, places, has_foreign_labels: tree.has_foreign_labels }
}

/// Listing a chunk's uses needs its parse, and right after opening no chunk has been parsed. A plain search of the text
/// for the name rules out most chunks far more quickly.
pub(crate) struct NamePrefilter {
    name: Finder<'static>,
    text: Vec<u8>,
}

impl NamePrefilter {
    pub fn new(symbol: &Symbol) -> NamePrefilter {
        NamePrefilter { name: Finder::new(symbol.name.to_string().trim_matches('"')).into_owned(), text: Vec::new() }
    }

    pub fn may_use(&mut self, contents: &ChunkContents) -> bool {
        // The list of its uses is already made, and asking that is quicker than a search.
        if contents.is_read.load(Relaxed) {
            return true;
        }
        self.text.clear();
        contents.text.chunks().for_each(|leaf| self.text.extend_from_slice(leaf.as_bytes()));
        // With an escape, the name may be spelt in another way: `@"\66"` is `@f`.
        memchr::memchr(b'\\', &self.text).is_some() || self.name.find(&self.text).is_some()
    }
}

/// Visits the uses of a symbol in a chunk, in order.
pub(crate) fn for_each_use(db: &dyn Db, chunk: Chunk, symbol: &Symbol, mut visit: impl FnMut(TextRange)) {
    let contents = chunk.contents(db);
    let uses = uses(db, chunk);
    if let (Namespace::Metadata, Name::Number(number)) = (symbol.namespace, &symbol.name) {
        if uses.metadata.binary_search(number).is_ok() {
            let text = String::from(&contents.text);
            let is_defined = |start| contents.items.binary_search_by_key(&start, |item| item.name.start()).is_ok();
            let ids = ll_syntax::tokens(&text).filter(|it| it.kind == Kind::MetadataId);
            let same = ids.filter(|id| Name::from_token(id.text(&text)) == symbol.name).map(|id| id.range());
            same.filter(|range| !is_defined(range.start())).for_each(visit);
        }
    } else if let Ok(index) = uses.others.binary_search(symbol) {
        let first = uses.places.partition_point(|place| (place.0 as usize) < index);
        uses.places[first..].iter().take_while(|place| place.0 as usize == index).for_each(|place| visit(place.1));
    }
}

#[derive(Debug, PartialEq, Eq)]
struct ImportedType {
    signature: Arc<Signature>,
    /// The index of the first item of the chunk that comes after the definition.
    known_from: usize,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Imports {
    pub(crate) missing: FxHashSet<Symbol>,
    globals: NameMap<Arc<Signature>>,
    types: NameMap<ImportedType>,
    /// From this item of the chunk on, every imported type has its body.
    complete_from: usize,
    /// For allocas, globals and code.
    spaces: [u32; 3],
    groups: NameMap<Promises>,
    pub(crate) triple: SmolStr,
    pub(crate) data_layout: SmolStr,
}

#[salsa::tracked(returns(ref))]
pub(crate) fn imports(db: &dyn Db, chunk: Chunk) -> Imports {
    let table = chunk.module(db).symbols(db);
    let uses = uses(db, chunk);
    let [triple, data_layout] = ["triple", "datalayout"].map(|key| table.target(key).unwrap_or_default().into());
    let mut imports = Imports { spaces: default_spaces(table), triple, data_layout, ..Imports::default() };
    let metadata = uses.metadata.iter().map(|&number| Symbol::new(Namespace::Metadata, Name::Number(number)));
    imports.missing.extend(metadata.filter(|symbol| table.first(symbol).is_none()));

    let mut pending = Vec::new();
    for symbol in &uses.others {
        match (table.all(symbol), symbol.namespace) {
            ([], _) => _ = imports.missing.insert(symbol.clone()),
            // Nobody knows which of two definitions a use means, so it is checked against neither.
            (&[site], Namespace::Global) if let Some(signature) = table.signature(site) => {
                if let Some(global) = signature.global() {
                    named_types(&global.value_type, &mut pending);
                }
                imports.globals.insert(symbol.name.clone(), signature.clone());
            }
            (sites, Namespace::AttributeGroup) => {
                let promises =
                    |site: &Site| if let Signature::Group(it) = **table.signature(*site)? { Some(it) } else { None };
                imports.groups.insert(
                    symbol.name.clone(),
                    sites.iter().filter_map(promises).fold(Promises::default(), Promises::and),
                );
            }
            (_, Namespace::Type) => pending.push(symbol.name.clone()),
            _ => {}
        }
    }
    while let Some(name) = pending.pop() {
        let symbol = Symbol::new(Namespace::Type, name);
        let (None, &[site]) = (imports.types.get(&symbol.name), table.all(&symbol)) else { continue };
        let Some(signature) = table.signature(site).cloned() else { continue };
        if let Signature::Type(Some(body)) = &*signature {
            named_types(body, &mut pending);
        }
        let known_from = match table.position(site.chunk).cmp(&table.position(chunk)) {
            Ordering::Less => 0,
            Ordering::Equal => site.item as usize + 1,
            Ordering::Greater => usize::MAX,
        };
        let is_opaque = *signature == Signature::Type(None);
        imports.complete_from = imports.complete_from.max(if is_opaque { usize::MAX } else { known_from });
        imports.types.insert(symbol.name, ImportedType { signature, known_from });
    }
    imports
}

fn named_types(ty: &Type, names: &mut Vec<Name>) {
    if let Type::Named(name) = ty {
        names.push(name.clone());
    }
    ty.parts().for_each(|part| named_types(part, names));
}

fn default_spaces(table: &SymbolTable) -> [u32; 3] {
    let layout = table.target("datalayout").unwrap_or_default();
    ['A', 'G', 'P']
        .map(|letter| layout.rsplit('-').find_map(|part| part.strip_prefix(letter)?.parse().ok()).unwrap_or(0))
}

impl Imports {
    #[inline]
    pub fn lower(&self, syntax: ast::Type) -> Type {
        let ty = Type::of(syntax);
        if self.is_resolved(&ty) { ty } else { self.resolve(&ty) }
    }

    /// The first type among a node's children.
    pub fn lower_child(&self, node: Node) -> Type {
        node.ty().map_or(Type::Unknown, |ty| self.lower(ty))
    }

    /// Replaces aliases such as `%word = type i64`, and symbolic address spaces.
    pub fn resolve(&self, ty: &Type) -> Type {
        self.resolve_within(ty, &mut { MAX_NESTING })
    }

    /// `fuel` bounds aliases that form a cycle, or that double in size at each step.
    fn resolve_within(&self, ty: &Type, fuel: &mut u32) -> Type {
        match ty {
            _ if self.is_resolved(ty) => ty.clone(),
            Type::Pointer { space, pointee } => {
                let index = [ALLOCA_SPACE, GLOBAL_SPACE, PROGRAM_SPACE].iter().position(|symbolic| symbolic == space);
                Type::Pointer { space: index.map_or(*space, |index| self.spaces[index]), pointee: pointee.clone() }
            }
            Type::Named(name) => match self.definition(name) {
                Some(Some(body)) if *fuel > 0 => {
                    *fuel -= 1;
                    self.resolve_within(body, fuel)
                }
                _ => Type::Unknown,
            },
            _ => ty.map_parts(|part| self.resolve_within(part, fuel)),
        }
    }

    #[inline]
    fn is_resolved(&self, ty: &Type) -> bool {
        match ty {
            Type::Int(_) | Type::Keyword(_) => true,
            Type::Pointer { space, .. } => *space < PROGRAM_SPACE,
            Type::Named(name) => matches!(self.definition(name), Some(None | Some(Type::Struct { .. }))),
            _ => ty.parts().all(|part| self.is_resolved(part)),
        }
    }

    /// What a named type is defined as: `Some(None)` when it is opaque.
    pub(crate) fn definition(&self, name: &Name) -> Option<Option<&Type>> {
        if let Signature::Type(body) = &*self.types.get(name)?.signature { Some(body.as_ref()) } else { None }
    }

    /// Whether the type's definition comes after an item of this chunk.
    pub(crate) fn is_defined_after(&self, name: &Name, item: usize) -> bool {
        self.types.get(name).is_some_and(|ty| ty.known_from > item)
    }

    pub(crate) fn has_incomplete_types(&self, item: usize) -> bool {
        self.complete_from > item
    }

    /// The body of a named struct, or else the type itself. Its parts are not resolved.
    pub fn body<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match ty {
            Type::Named(name) => self.definition(name).flatten().unwrap_or(ty),
            _ => ty,
        }
    }

    /// The type of an aggregate's element. Only a struct needs the index.
    pub fn element(&self, aggregate: &Type, index: Option<u64>) -> Option<Type> {
        match self.body(aggregate) {
            Type::Struct { fields, .. } => Some(self.resolve(fields.get(usize::try_from(index?).ok()?)?)),
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(Type::clone(element)),
            _ => None,
        }
    }

    /// Those of an attribute, or of the group that it names.
    pub(crate) fn promises(&self, attribute: ast::Attribute) -> Promises {
        match attribute.token(Kind::GroupId) {
            Some(group) => self.groups.get(&group.name()).copied().unwrap_or_default(),
            None => Promises::of(attribute),
        }
    }

    pub(crate) fn shared_global(&self, name: &Name) -> Option<&Arc<Signature>> {
        self.globals.get(name)
    }

    /// Its types are not resolved.
    pub fn global(&self, name: &Name) -> Option<&GlobalSignature> {
        self.globals.get(name)?.global()
    }
}
