//! Files as people save them, and files that are not IR, through every command.

use serde_json::json;

use super::{FIXABLE, READERS, VALID};
use crate::client::Client;
use crate::support::{BINARY, Folder};

type Saving = fn(&str) -> Vec<u8>;

fn utf16(text: &str) -> impl Iterator<Item = u16> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16())
}

const SAVINGS: &[Saving] = &[
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{FEFF}{text}").into(),
    |text| utf16(&text.replace('\n', "\r\n")).flat_map(u16::to_le_bytes).collect(),
    |text| utf16(text).flat_map(u16::to_be_bytes).collect(),
    |text| text.chars().map(|c| u8::try_from(c).expect("Latin-1")).collect(),
];

const OTHER_LAYOUTS: &[Saving] = &[|text| text.trim_end().into(), |text| text.replace("  ret ", "\tret\t").into()];

#[test]
fn every_command_reads_them_like_the_clean_file() {
    let (folder, name) = (Folder::with(&[]), "ä b/my file é.ll");
    for command in READERS {
        let result = |bytes: Vec<u8>| {
            folder.write(name, bytes);
            let output = folder.run(&[command, &[name][..]].concat());
            (output.status, output.stdout.split_whitespace().collect::<Vec<_>>().join(" "), output.stderr)
        };
        // Only `check` has more to say of a file with errors.
        for text in [VALID, FIXABLE].into_iter().filter(|&text| text == VALID || command[0] == "check") {
            let expected = result(text.into());
            assert!(expected.0 != 2 && !expected.2.contains("error"), "{command:?}: {expected:?}");
            for save in SAVINGS.iter().chain(OTHER_LAYOUTS) {
                assert_eq!(result(save(text)), expected, "{command:?} {:?}", save(text));
            }
        }
    }
}

#[test]
fn a_rewritten_file_is_saved_as_before() {
    let folder = Folder::with(&[]);
    for (command, text) in [(&["fmt", "a.ll"][..], VALID), (&["check", "--fix", "a.ll"], FIXABLE)] {
        let rewrite = |bytes: Vec<u8>| {
            folder.write("a.ll", bytes);
            folder.run(command).succeeds();
            folder.read("a.ll")
        };
        let clean = String::from_utf8(rewrite(text.into())).unwrap();
        assert_ne!(clean, text);
        SAVINGS.iter().for_each(|save| assert_eq!(rewrite(save(text)), save(&clean), "{command:?}"));
    }
}

#[test]
fn an_empty_file_is_an_empty_module() {
    let folder = Folder::with(&[("empty.ll", ""), ("marked.ll", "\u{FEFF}")]);
    for command in READERS.iter().filter(|command| !command.contains(&"--function") && command[0] != "run") {
        for name in ["empty.ll", "marked.ll"] {
            assert_eq!(folder.run(&[command, &[name][..]].concat()).succeeds().stderr, "");
        }
    }
}

#[test]
fn a_byte_that_does_not_decode_never_reaches_an_output() {
    let folder = Folder::with(&[]);
    let bytes = [VALID.as_bytes(), b"@s = constant [1 x i8] c\"\xE9\"\n"].concat();
    folder.write("a.ll", &bytes);
    for command in READERS.iter().copied().chain([&["fmt"][..], &["check", "--fix"], &["compile"]]) {
        let output = folder.run(&[command, &["a.ll"]].concat());
        output.fails(2, "a.ll:8:26: this byte is not UTF-8");
        assert_eq!((output.stdout.as_str(), folder.read("a.ll"), folder.names().len()), ("", bytes.clone(), 1));
    }
}

const C: &str = "#include <stdio.h>\n#define A 1\n#define B 2\n\nint main(void) {\n    printf(\"%d\\n\", A);\n}\n";
const MLIR: &str =
    "module {\n  func.func @f(%a: i32) -> i32 {\n    %0 = arith.addi %a, %a : i32\n    return %0 : i32\n  }\n}\n";

fn start_of_a_program() -> Vec<u8> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::Read::take(std::fs::File::open(BINARY).unwrap(), 300_000), &mut bytes)
        .unwrap();
    bytes
}

#[test]
fn another_kind_of_file_gets_one_message_from_every_command() {
    let folder = Folder::with(&[]);
    for (bytes, words) in [(C.into(), "C or C++"), (MLIR.into(), "MLIR"), (start_of_a_program(), "a binary file")] {
        folder.write("a.ll", &bytes);
        for command in READERS.iter().copied().chain([&["fmt"][..], &["check", "--fix"]]) {
            let output = folder.run(&[command, &["a.ll"]].concat());
            let all = format!("{}{}", output.stdout, output.stderr);
            let errors = all.lines().filter(|line| line.contains("error") && !line.starts_with("Checked"));
            assert!(output.status != 0 && all.contains(words) && errors.count() == 1, "{command:?}: {output:?}");
            assert!(folder.read("a.ll") == bytes);
        }
    }
}

#[test]
fn another_kind_of_file_gets_one_diagnostic_in_the_editor() {
    let mut client = Client::start();
    for text in [C, MLIR, &String::from_utf8_lossy(&start_of_a_program())] {
        client.open(text);
        client.diagnostics(&["not-ir"]);
        // This waits for LLVM, which must add nothing.
        client.actions(
            &json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 0, "character": 0 } }),
            json!(null),
        );
        assert!(client.published().iter().all(|list| list.as_array().unwrap().len() == 1));
    }
    client.change(json!([{ "text": VALID }]));
    client.diagnostics(&[]);
}
