//! Explains a parse error that is due to syntax too new or too old for the chosen LLVM.

use ll_analysis::{Cause, Code, Diagnostic, Edit, Fix, Snapshot, is_new_float_form};
use ll_syntax::{Attribute, Element, Keyword, Kind, Node, Opcode, TextRange, TextSize, Token, Versions, Word, ast};

use super::Installed;
use super::messages::printable;

struct Feature {
    range: TextRange,
    name: String,
    versions: Versions,
    cause: Option<Cause>,
}

/// `offset` is where LLVM stopped, and `token` the token there.
pub(super) fn explain(
    snapshot: &Snapshot,
    offset: TextSize,
    token: TextRange,
    message: &str,
    installed: Installed,
) -> Option<Diagnostic> {
    let llvm = snapshot.llvm()?;
    let tree = snapshot.tree_at(offset);
    let feature = |name: &str, first, cause| {
        Some(Feature { range: token, name: name.to_owned(), versions: Versions::since(first), cause })
    };
    let at_token = match (tree.root().descend(offset), message.split_once(" expected to be numbered")) {
        (Some((_, token)), _) if token.text().starts_with("/*") => feature("a `/* */` comment", 20, None),
        (Some((_, token)), _) if token.text() == "ptr" && llvm == 15 => {
            feature("a mix of `ptr` and typed pointers", 16, Some(Cause::MixedPointers))
        }
        (_, Some((what, _))) if !message.contains("or greater") => {
            let first = if what.contains("variable") || what.contains("function") { 19 } else { 18 };
            feature("a gap in the numbering", first, Some(Cause::NumberingGap))
        }
        _ => None,
    };
    // LLVM stops at the first token that it does not know, or a little later.
    let in_statement = || {
        let mut features = Vec::new();
        collect(tree.statement_at(offset)?, &mut features);
        let near = ll_analysis::line_range(snapshot.text(), offset).cover_offset(token.end());
        features.into_iter().find(|it| {
            !it.versions.contains(llvm)
                && it.range.start() <= token.end() + TextSize::new(1)
                && it.range.end() >= near.start()
        })
    };
    let old_debug_info = || {
        let statement = tree.statement_at(offset)?;
        let is_in_debug_info =
            statement.kind() == Kind::MetadataDef || statement.is_debug_statement() || message.contains("!dbg");
        let last = last_version_of_debug_info(snapshot, message).filter(|_| is_in_debug_info)?;
        Some(Feature {
            range: token,
            name: "this debug info".to_owned(),
            versions: Versions::until(last),
            cause: Some(Cause::OldDebugInfo),
        })
    };
    let Feature { range, name, versions, cause } =
        at_token.filter(|it| !it.versions.contains(llvm)).or_else(old_debug_info).or_else(in_statement)?;
    let age = if llvm < versions.first { "new" } else { "old" };
    let message = format!("{name} is too {age} for LLVM {llvm}");
    let diagnostic = Diagnostic { cause, ..Diagnostic::new(Code::LlvmVersion, range, message) };
    let fix = tree.statement_at(offset).and_then(remove_use_list_order);
    Some(diagnostic.note(format!("it needs {versions}. {}", advice(snapshot, versions, installed))).fix(fix))
}

/// Debug info was plain tuples up to LLVM 3.6, and its links had other directions up to 3.9.
fn last_version_of_debug_info(snapshot: &Snapshot, message: &str) -> Option<u32> {
    let unit = snapshot.node_of(snapshot.listed_nodes("llvm.dbg.cu").first()?)?;
    let is_tuple = unit.class.is_none()
        && unit.at(0).is_some_and(|tag| {
            tag.number::<u32>().is_some_and(|it| it & 0xFFFF == 0x11)
                || tag.string().is_some_and(|it| it.starts_with("0x11"))
        });
    let has_old_links = unit.field("subprograms").is_some() || message.contains("field 'variable'");
    if message.contains("field 'expr'") { Some(4) } else { (is_tuple || has_old_links).then_some(3) }
}

fn collect(node: Node, features: &mut Vec<Feature>) {
    for child in node.children() {
        match child {
            Element::Node(inner) => {
                features.extend(debug_field(node, inner));
                collect(inner, features);
            }
            Element::Token(token) => features.extend(feature(node, token)),
        }
    }
}

fn feature(parent: Node, token: Token) -> Option<Feature> {
    let has_arguments = parent.kind() == Kind::Attribute && parent.token(Kind::LParen).is_some();
    let opcode = ast::Operation::cast(parent).and_then(ast::Operation::opcode);
    let (name, versions) = match (token.kind(), token.word(), opcode) {
        (Kind::Hash, ..) => ("a debug record".to_owned(), Versions::since(19)),
        (Kind::SizedType, ..) if token.text().starts_with('b') => ("the byte type".to_owned(), Versions::BYTE_TYPE),
        (Kind::Float, ..) if is_new_float_form(token.text()) => {
            ("this form of floating-point literal".to_owned(), Versions::NEW_FLOAT_LITERALS)
        }
        (Kind::MetadataClass, ..) => (format!("`{}`", token.text()), Versions::of_debug_node(&token.text()[1..])),
        // Only the properties of module assembly have no word before them.
        (Kind::LParen, ..) if has_arguments && parent.range().start() == token.range().start() => {
            ("`module asm(…)`".to_owned(), Versions::since(23))
        }
        (Kind::String, ..) if parent.kind() == Kind::Directive && parent.has_keyword(Keyword::Module) => {
            if parent.token(Kind::String)?.range() == token.range() {
                return None;
            }
            ("`module asm` with several strings".to_owned(), Versions::since(23))
        }
        (Kind::String, ..) if parent.kind() == Kind::Directive && parent.has_keyword(Keyword::Datalayout) => {
            // DXIL has one.
            if let Some(part) =
                token.unquoted().split('-').find(|part| part.starts_with("i8:") && !part.starts_with("i8:8"))
            {
                let name = format!("`{}` in a data layout", printable(part));
                return Some(Feature {
                    range: token.range(),
                    name,
                    versions: Versions::until(15),
                    cause: Some(Cause::OldDataLayout),
                });
            }
            let is_new = |part: &&str| *part == "ve" || part.starts_with('p') && part.contains(['z', 'o']);
            let part = printable(token.unquoted().split('-').find(is_new)?);
            (format!("`{part}` in a data layout"), Versions::since(23))
        }
        (Kind::String, ..) if ast::Attribute::cast(parent)?.word() == Word::Keyword(Keyword::Addrspace) => {
            ("a symbolic address space".to_owned(), Versions::since(16))
        }
        (_, Word::Keyword(Keyword::Target), _) if parent.kind() == Kind::TargetType => {
            ("a target type".to_owned(), Versions::since(16))
        }
        (_, Word::Keyword(Keyword::Inrange), _) if parent.kind() == Kind::Attribute => {
            ("`inrange(…)`".to_owned(), Versions::since(19))
        }
        (_, Word::Keyword(Keyword::Inrange), _) => ("`inrange` on an index".to_owned(), Versions::until(18)),
        (_, Word::Attribute(Attribute::Uwtable), _) if has_arguments => {
            ("`uwtable(…)`".to_owned(), Versions::since(15))
        }
        (_, Word::Attribute(Attribute::DeadOnReturn), _) if has_arguments => {
            ("`dead_on_return(…)`".to_owned(), Versions::since(23))
        }
        (Kind::Flag, Word::Keyword(flag), Some(opcode)) if opcode.flag_versions(flag) != flag.versions() => {
            (format!("`{flag}` on `{opcode}`"), opcode.flag_versions(flag))
        }
        (Kind::FieldName, ..) if parent.kind() == Kind::Attribute => {
            (format!("`{}`", token.text()), Versions::of_argument(token.text()))
        }
        (Kind::Word | Kind::Opcode | Kind::Flag | Kind::TypeKeyword, word, _) => {
            let arguments = if has_arguments { "(…)" } else { "" };
            (format!("`{}{arguments}`", token.text()), word.versions())
        }
        _ => return None,
    };
    let cause = token.word().keyword().filter(|_| versions.first == 0).map(Cause::RemovedWord);
    Some(Feature { range: token.range(), name, versions, cause })
}

fn debug_field(node: Node, field: Node) -> Option<Feature> {
    let (class, name) = (ast::MetadataNode::cast(node)?.class()?.text(), field.token(Kind::FieldName)?);
    let versions = Versions::of_debug_field(&class[1..], name.text());
    Some(Feature { range: name.range(), name: format!("`{}` in `{class}`", name.text()), versions, cause: None })
}

/// The order of uses does not change what a program means.
fn remove_use_list_order(statement: Node) -> Option<Fix> {
    let fix = || Fix::new("Remove the directive", [Edit::Delete(statement.range())]).keeping_meaning(true);
    (statement.has_keyword(Keyword::UselistorderBb) && !statement.is_broken()).then(fix)
}

/// What `!llvm.ident` says has made the file.
fn producer(snapshot: &Snapshot) -> Option<String> {
    let node = snapshot.node_of(snapshot.listed_nodes("llvm.ident").first()?)?;
    Some(printable(node.at(0)?.string()?))
}

fn advice(snapshot: &Snapshot, versions: Versions, installed: Installed) -> String {
    let made_by = producer(snapshot).map_or(String::new(), |producer| format!("The file was made by \"{producer}\". "));
    match installed().iter().filter(|&&version| versions.contains(version)).max() {
        Some(version) => {
            format!("{made_by}LLVM {version} is installed: choose it with `--llvm {version}` or the `llvm` setting")
        }
        None => format!("{made_by}No such LLVM is installed"),
    }
}

/// For an error with no known cause in a file that a newer clang has made.
pub(super) fn with_producer(snapshot: &Snapshot, diagnostic: Diagnostic, installed: Installed) -> Diagnostic {
    let version = || {
        // Apple's clang has version numbers of its own.
        let producer = producer(snapshot).filter(|producer| !producer.starts_with("Apple"))?;
        producer.split_once("clang version ")?.1.split('.').next()?.parse::<u32>().ok()
    };
    match version().filter(|&version| Some(version) > snapshot.llvm()) {
        Some(version) => diagnostic
            .note(format!("the syntax may be too new. {}", advice(snapshot, Versions::since(version), installed))),
        None => diagnostic,
    }
}

/// Says which installed LLVM would take what one of our own errors calls too old.
pub fn add_version_advice(snapshot: &Snapshot, diagnostic: &mut Diagnostic, installed: Installed) {
    if diagnostic.code == Code::RemovedConstantExpression
        && let Some(versions) = Word::of(&snapshot.slice(diagnostic.range)).opcode().and_then(Opcode::constant_versions)
        && let Some(note) = &mut diagnostic.note
    {
        *note += &format!(". {}", advice(snapshot, versions, installed));
    }
}
