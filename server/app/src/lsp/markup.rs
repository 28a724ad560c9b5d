//! Hovers and documentation in the format that the client takes.

use ll_ide::Paragraph;
use tower_lsp_server::ls_types::{Documentation, MarkupContent, MarkupKind};

#[derive(Clone, Copy)]
pub enum Format {
    Markdown,
    PlainText,
}

impl Format {
    pub fn content(self, paragraphs: &[Paragraph]) -> MarkupContent {
        let texts = paragraphs.iter().map(|paragraph| match (self, paragraph) {
            (Format::Markdown, Paragraph::Code(code)) => fenced("llvm", code),
            (Format::Markdown, Paragraph::Plain(text)) => fenced("text", text),
            (Format::Markdown, Paragraph::Prose(markdown)) => markdown.clone(),
            (Format::PlainText, Paragraph::Code(text) | Paragraph::Plain(text)) => text.clone(),
            (Format::PlainText, Paragraph::Prose(markdown)) => plain_text(markdown),
        });
        let kind = match self {
            Format::Markdown => MarkupKind::Markdown,
            Format::PlainText => MarkupKind::PlainText,
        };
        MarkupContent { kind, value: texts.collect::<Vec<_>>().join("\n\n") }
    }

    pub fn documentation(self, markdown: &str) -> Documentation {
        match self {
            Format::Markdown => Documentation::MarkupContent(self.content(&[Paragraph::Prose(markdown.to_owned())])),
            // Every client takes a string.
            Format::PlainText => Documentation::String(plain_text(markdown)),
        }
    }
}

fn fenced(language: &str, text: &str) -> String {
    let fence = ll_ide::fence_for(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// Our prose has no markup but code spans and links.
fn plain_text(markdown: &str) -> String {
    let (mut plain, mut rest) = (String::new(), markdown);
    while let Some(start) = rest.find(['`', '[']) {
        plain += &rest[..start];
        rest = &rest[start..];
        if let Some((code, after)) = code_span(rest) {
            plain += code;
            rest = after;
        } else if let Some((label, address, after)) = link(rest) {
            plain += &format!("{label}: {address}");
            rest = after;
        } else {
            plain += &rest[..1];
            rest = &rest[1..];
        }
    }
    plain + rest
}

/// The code that the text starts with, and what follows it.
fn code_span(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('`')?.trim_start_matches('`');
    let fence = &text[..text.len() - inside.len()];
    let (code, after) = inside.split_once(fence)?;
    let without_padding = code.strip_prefix(' ').and_then(|code| code.strip_suffix(' '));
    Some((without_padding.unwrap_or(code), after))
}

/// The label and the address of the link that the text starts with, and what follows it.
fn link(text: &str) -> Option<(&str, &str, &str)> {
    let (label, rest) = text.strip_prefix('[')?.split_once(']')?;
    let (address, after) = rest.strip_prefix('(')?.split_once(')')?;
    Some((label, address, after))
}

#[cfg(test)]
mod tests {
    use super::plain_text;

    #[test]
    fn markup_goes_and_the_files_text_stays() {
        assert_eq!(plain_text("`%é` or `` @\"a`b\" ``, [1] `[x](y)`"), "%é or @\"a`b\", [1] [x](y)");
        assert_eq!(plain_text("Adds. [Reference](https://llvm.org/#add)"), "Adds. Reference: https://llvm.org/#add");
    }
}
