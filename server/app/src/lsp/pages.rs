//! The pages that diagnostics link to: files in a temporary folder, each written when its code first shows.

use std::collections::BTreeMap;

use ll_analysis::Code;
use parking_lot::Mutex;
use tempfile::TempDir;
use tower_lsp_server::ls_types::Uri;

use crate::{files, manual};

static FOLDER: Mutex<Option<TempDir>> = Mutex::new(None);
static LINKS: Mutex<BTreeMap<Code, Option<Uri>>> = Mutex::new(BTreeMap::new());

pub fn link(code: Code) -> Option<Uri> {
    LINKS.lock().entry(code).or_insert_with(|| write(code)).clone()
}

fn write(code: Code) -> Option<Uri> {
    let mut folder = FOLDER.lock();
    if folder.is_none() {
        *folder = files::private_folder().ok();
    }
    let path = folder.as_ref()?.path().join(format!("{code}.md"));
    std::fs::write(&path, format!("# `{code}`\n\n{}\n", manual::page(code))).ok()?;
    Uri::from_file_path(path)
}

pub fn remove() {
    FOLDER.lock().take();
}
