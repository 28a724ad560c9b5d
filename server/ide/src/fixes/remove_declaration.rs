//! Removes the declaration of a global that is declared again, or also defined.

use ll_analysis::{Code, Diagnostic, Edit, Fix, PlacedItem, Snapshot};
use ll_syntax::{Element, ItemKind, Keyword, Kind, Node, TextRange, ast};

pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    if !matches!(diagnostic.code, Code::DuplicateName | Code::DeclaredAndDefined) {
        return None;
    }
    let item_named_at = |name: TextRange| snapshot.item_at(name.start()).filter(|item| item.name == name);
    let again = item_named_at(diagnostic.range)?;
    let first = item_named_at(diagnostic.related.first()?.range)?;
    let [again_says, first_says] = [again, first].map(|item| Claims::of(snapshot, &item));
    let is_declaration = |claims: &&Claims| claims.is_declaration;
    let declaration = again_says.iter().chain(&first_says).find(is_declaration)?;

    let are_alike = matches!((&again_says, &first_says), (Some(a), Some(b)) if a.tokens == b.tokens);
    // Two globals with one number are more likely misnumbered than the same.
    let is_named = snapshot.symbol_of(&again)?.name.text().is_some();
    Some(Fix::new("Remove the declaration", [Edit::Delete(declaration.range)]).keeping_meaning(are_alike && is_named))
}

/// All that a declaration or definition says about a global, but for its body or initialiser.
struct Claims {
    is_declaration: bool,
    /// Without the stray text and the directives that follow it, which count as part of the item.
    range: TextRange,
    tokens: Vec<String>,
}

impl Claims {
    /// There are none if it did not parse.
    fn of(snapshot: &Snapshot, item: &PlacedItem) -> Option<Claims> {
        let global = snapshot.global(item)?;
        let text = match item.kind {
            ItemKind::Define => {
                format!("{} {{}}", snapshot.slice(TextRange::at(item.range.start(), global.header_length)))
            }
            _ => snapshot.slice(item.range).into_owned(),
        };
        #[expect(clippy::disallowed_methods, reason = "searching the chunk's tree for each of its repeats is slow")]
        let parse = ll_syntax::parse(&text);
        let whole = parse.root().nodes().next()?;
        let header = ast::Function::cast(whole).and_then(ast::Function::header).map_or(whole, |header| *header);
        if whole.is_broken() || header.is_broken() {
            return None;
        }
        let range = header.range() + item.range.start();
        Some(Claims { is_declaration: global.is_declaration, range, tokens: significant_tokens(header) })
    }
}

fn significant_tokens(header: Node) -> Vec<String> {
    let initialiser = ast::GlobalDef::cast(header).and_then(ast::GlobalDef::value).map(|value| value.range());
    let mut tokens = Vec::new();
    header.walk(&mut |element| match element {
        Element::Node(node) => node.kind() != Kind::Definition && Some(node.range()) != initialiser,
        Element::Token(token) => {
            let is_implied =
                matches!(token.word().keyword(), Some(Keyword::Define | Keyword::Declare | Keyword::External));
            if !token.kind().is_trivia() && !is_implied {
                tokens.push(token.text().to_owned());
            }
            false
        }
    });
    tokens
}
