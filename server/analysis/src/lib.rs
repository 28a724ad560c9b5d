//! What the text means: documents, names, types, control flow, and the checks that need no LLVM.
//!
//! A [`Document`] is cut into chunks, which are the inputs of a salsa database. Everything derived from a chunk has
//! offsets relative to it, so an edit elsewhere changes nothing. This crate knows nothing of LSP, files or libLLVM.

mod allow;
mod body;
mod cfg;
mod checks;
mod chunking;
mod comments;
mod common_cause;
mod constant;
mod db;
mod debug_info;
mod demangle;
mod diagnostic;
mod document;
mod externals;
mod facts;
mod float_literal;
mod foreign;
mod function;
mod imports;
mod layout;
mod libc;
mod metadata;
mod name_map;
mod position;
mod promises;
mod properties;
mod queries;
mod references;
mod sections;
mod signature;
mod snapshot;
mod statement;
mod symbols;
mod ty;

pub use allow::allow_fix;
pub use body::{AggregateKind, Attachment, Attribute, Body, Flag, Instruction, Operand, SourceMap, Span, Value};
pub use cfg::{Cfg, Point};
pub use checks::casts::converts;
pub use checks::flags::predicates;
pub use checks::spelling::{closest, did_you_mean};
pub use comments::Comment;
pub use common_cause::Paste;
pub use constant::{Constant, signed};
pub use db::Chunk;
pub use debug_info::{DebugKind, DebugNode, DebugType, SourceFile, SourcePosition, SourceVariable, TypeTag};
pub use demangle::demangle;
pub use diagnostic::{Cause, Code, Diagnostic, Edit, Fix, Related, Severity, count};
pub use document::{Document, MAX_FILE_SIZE, Options};
pub use externals::{Externals, mismatched_declarations};
pub use float_literal::{FloatFault, is_new_float_form, read_float};
pub use function::{Block, Function, Local, LocalKind, PlacedStatement};
pub use imports::Imports;
pub use layout::{Address, DataLayout, Layout, Layouts};
pub use metadata::{Metadata, MetadataNode, MetadataSource, ModuleFlag};
pub use position::{Position, Unit, line_range, offset_of, position_of};
pub use properties::{Properties, group_members};
pub use references::{DebugList, Reference, ReferenceKind, References};
pub use salsa::Cancelled;
pub use sections::{Content, Section, SectionKind};
pub use signature::{GlobalKind, GlobalSignature, Signature};
pub use snapshot::{BlockAddress, PlacedItem, Snapshot, Tree};
pub use statement::{Role, Statement, StatementKind, Use};
pub use ty::{FunctionType, Type};
