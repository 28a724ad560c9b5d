//! Finding one's way in a module. Nothing here changes the text.

mod calls;
mod folding;
mod outline;
mod references;
mod selection;
mod semantic_tokens;
mod type_definition;

pub use calls::{Calls, callable_at, incoming_calls, outgoing_calls};
pub use folding::{Fold, FoldKind, folds};
pub use outline::{Entry, EntryKind, definitions, external_name_at, outline};
pub(crate) use references::{LocalUse, local_uses};
pub use references::{Occurrence, highlights, references};
pub use selection::selections;
pub use semantic_tokens::{MAX_COLOURED, SemanticToken, TokenKind, semantic_tokens};
pub use type_definition::type_definitions;
