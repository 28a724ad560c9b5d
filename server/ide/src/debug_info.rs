//! What debug info says of the source: positions, variables and types.

use ll_analysis::{Function, Role, Snapshot};
use ll_syntax::{Kind, Lexer, Name};

use crate::metadata::{Node, Value};

/// Chains of scopes and inlined calls are short, but may form a cycle.
const MAX_CHAIN: usize = 64;
/// The most nodes that are read for one type's name.
const MAX_TYPE_NODES: u32 = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub folder: String,
    /// Absolute, or relative to the folder.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    pub file: SourceFile,
    /// Both start at 1. Zero means unknown.
    pub line: u32,
    pub column: u32,
    pub function: Option<String>,
}

impl SourceFile {
    pub(crate) fn of(node: &Node) -> Option<SourceFile> {
        Some(SourceFile {
            folder: node.text("directory").unwrap_or_default().to_owned(),
            name: node.text("filename")?.to_owned(),
        })
    }
}

impl SourcePosition {
    /// Of a location, or of anything else that has a line: a function, a variable, a type.
    pub(crate) fn of(snapshot: &Snapshot, node: &Node) -> Option<SourcePosition> {
        let number = |name| node.text(name).and_then(|text| text.parse().ok());
        let line = number("line").or((node.class == "DILocation").then_some(0))?;
        let (mut file, mut function) = (None, None);
        for scope in std::iter::successors(Some(node.clone()), |scope| scope.child(snapshot, "scope")).take(MAX_CHAIN) {
            file = file.or_else(|| SourceFile::of(&scope.child(snapshot, "file")?));
            if scope.class == "DISubprogram" {
                function = scope.text("name").map(str::to_owned);
                break;
            }
        }
        Some(SourcePosition { file: file?, line, column: number("column").unwrap_or(0), function })
    }

    /// A location's own position, then that of each call that it is inlined into.
    pub(crate) fn chain(snapshot: &Snapshot, location: &Node) -> Vec<SourcePosition> {
        let locations = std::iter::successors(Some(location.clone()), |inner| inner.child(snapshot, "inlinedAt"));
        locations.take(MAX_CHAIN).map_while(|location| SourcePosition::of(snapshot, &location)).collect()
    }
}

/// `a.c:2:7`
impl std::fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.file.name.rsplit(['/', '\\']).next().unwrap_or_default())?;
        [self.line, self.column].iter().take_while(|&&number| number > 0).try_for_each(|number| write!(f, ":{number}"))
    }
}

/// A source variable that a debug record or intrinsic ties to a value.
pub(crate) struct Variable {
    pub node: Node,
    /// The value is the variable's address.
    pub is_address: bool,
}

/// For each wanted local that has one, the first variable that it is the whole of, or the address of.
pub(crate) fn variables<'a>(
    snapshot: &Snapshot,
    function: &Function<'a>,
    is_wanted: impl Fn(&Name) -> bool,
) -> Vec<(&'a Name, Variable)> {
    let mut found: Vec<(&Name, Variable)> = Vec::new();
    for (index, used) in function.uses().filter(|(_, used)| used.role == Role::Mention && is_wanted(&used.name)) {
        if found.iter().any(|(name, _)| **name == used.name) {
            continue;
        }
        let user = &function.statements[index];
        let text = crate::text::start_of(snapshot, user.range(), 1000);
        let after = text.get(usize::from(used.range.end() - user.statement.range.start())..).unwrap_or_default();
        let mut nodes = Lexer::new(after).filter(|token| token.kind == Kind::MetadataId);
        let variable =
            nodes.next().and_then(|id| Value::Reference(id.text(after)[1..].trim().parse().ok()?).node(snapshot));
        // An operation in the expression means that the value is only part of the variable, or leads to it.
        let is_direct = !text.contains("!DIArgList") && !after.contains("DW_OP");
        if let Some(node) =
            variable.filter(|node| node.class == "DILocalVariable" && node.text("name").is_some() && is_direct)
        {
            found.push((
                &used.name,
                Variable { node, is_address: text.contains("dbg_declare") || text.contains("dbg.declare") },
            ));
        }
    }
    found
}

/// A `!DI` type as the source would write it. A missing one is `void`.
pub(crate) fn type_name(snapshot: &Snapshot, ty: Option<&Value>) -> String {
    spell_type(snapshot, ty, &mut { MAX_TYPE_NODES })
}

fn spell_type(snapshot: &Snapshot, ty: Option<&Value>, fuel: &mut u32) -> String {
    let Some(node) = ty.and_then(|ty| ty.node(snapshot)) else { return "void".to_owned() };
    let Some(rest) = fuel.checked_sub(1) else { return "…".to_owned() };
    *fuel = rest;
    let tag = node.text("tag").unwrap_or_default().trim_start_matches("DW_TAG_").trim_end_matches("_type");
    let mut base = || spell_type(snapshot, node.field("baseType"), fuel);
    match (tag, node.text("name")) {
        ("member" | "inheritance", _) => base(),
        (_, Some(name)) => name.to_owned(),
        ("pointer" | "reference" | "rvalue_reference" | "ptr_to_member", _) => {
            let (base, mark) = (
                base(),
                if tag == "reference" {
                    "&"
                } else if tag == "rvalue_reference" {
                    "&&"
                } else {
                    "*"
                },
            );
            match base.split_once(" (").filter(|_| base.ends_with(')') && !base.contains("(*")) {
                Some((result, params)) => format!("{result} ({mark})({params}"),
                None => format!("{base}{}{mark}", if base.ends_with('*') { "" } else { " " }),
            }
        }
        ("const" | "volatile" | "restrict" | "atomic", _) => match base() {
            base if base.ends_with('*') => format!("{base}{tag}"),
            base => format!("{tag} {base}"),
        },
        ("array", _) => {
            let ranges = node.child(snapshot, "elements").unwrap_or_default();
            let length = |range: &Value| Some(range.node(snapshot)?.text("count").filter(|it| *it != "-1")?.to_owned());
            base()
                + &ranges
                    .values()
                    .take(8)
                    .map(|range| format!("[{}]", length(range).unwrap_or_default()))
                    .collect::<String>()
        }
        _ if node.class == "DISubroutineType" => {
            let types = node.child(snapshot, "types").unwrap_or_default();
            let result = spell_type(snapshot, types.at(0), fuel);
            let mut param = |ty: &Value| {
                if ty.text() == Some("null") { "...".to_owned() } else { spell_type(snapshot, Some(ty), fuel) }
            };
            format!("{result} ({})", types.values().skip(1).take(20).map(&mut param).collect::<Vec<_>>().join(", "))
        }
        _ => format!("unnamed {}", type_keyword(&node).unwrap_or("type")),
    }
}

/// The word that starts the definition of a composite type.
pub(crate) fn type_keyword(node: &Node) -> Option<&'static str> {
    Some(match node.text("tag")? {
        "DW_TAG_structure_type" => "struct",
        "DW_TAG_class_type" => "class",
        "DW_TAG_union_type" => "union",
        "DW_TAG_enumeration_type" => "enum",
        _ => return None,
    })
}
