//! The target machine follows the module, the triple and the options.

use serde_json::json;

use super::{assembly, compile};
use crate::client::Client;
use crate::meaning::case;
use crate::support::Folder;

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "expected `{words}` in:\n{text}");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn data_beyond_two_gibibytes_links_with_the_modules_code_model() {
    let folder = Folder::with(&[("a.ll", &case("code-model.ll"))]);
    folder.run(&["compile", "a.ll"]).succeeds();
    folder.link_and_run(&["a.o"]);
}

#[test]
fn an_unknown_code_model_is_refused() {
    let text = case("code-model.ll").replace("i32 3}", "i32 9}");
    compile(&text, &["--emit", "asm"]).fails(2, "the flag \"Code Model\" is 9");
}

#[test]
fn thread_locals_are_those_of_the_triple() {
    for (triple, words) in [
        ("aarch64-linux-android21", "__emutls_v.counter:"),
        ("aarch64-linux-android29", ":tlsdesc:counter"),
        ("x86_64-unknown-openbsd", "__emutls_v.counter:"),
        ("x86_64-pc-cygwin", "__emutls_v.counter:"),
        ("aarch64-linux-ohos", "__emutls_v.counter:"),
        ("x86_64-linux-gnu", "counter@TLSGD"),
        ("x86_64-fuchsia", "counter@tlsdesc"),
        ("riscv64-linux-android35", "%tlsdesc_hi(counter)"),
    ] {
        assert_has(&assembly(&case("emulated-tls.ll"), &["--target", triple]).to_lowercase(), &words.to_lowercase());
    }
}

#[test]
fn options_and_the_code_model_hold_with_emulated_thread_locals() {
    let text = case("cpu-ignored.ll").replace("pc-linux-gnu", "unknown-openbsd") + &case("emulated-tls.ll");
    let large = format!("{text}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"Code Model\", i32 4}}");
    assert_has(&assembly(&text, &["--cpu", "haswell"]), "%ymm0");
    assert_has(&assembly(&large, &["--relocation-model", "static"]), "movabsq\t$__emutls_get_address");
    compile(&text, &["--cpu", "haswel"]).fails(2, "did you mean `haswell`");
}

#[test]
fn constructors_run_in_their_order_on_each_kind_of_object() {
    let text = "%entry = type { i32, ptr, ptr }
@llvm.global_ctors = appending global [2 x %entry] [
  %entry { i32 65535, ptr @first, ptr null }, %entry { i32 65535, ptr @second, ptr null }]
define void @first() { ret void }
define void @second() { ret void }";
    let is_listed_in_order = |triple| {
        let code = assembly(text, &["--target", triple]);
        code.rfind("first").unwrap() < code.rfind("second").unwrap()
    };
    for triple in ["x86_64-linux-gnu", "arm64-apple-macos", "x86_64-pc-windows-msvc", "wasm32-wasip1"] {
        assert!(is_listed_in_order(triple), "{triple}");
    }
    assert!(!is_listed_in_order("x86_64-w64-windows-gnu"), "MinGW runs the list from its end");
}

#[test]
fn each_variable_has_its_own_section_on_aix() {
    assert_has(&assembly("@a = global i32 1\n@b = global i32 2", &["--target", "powerpc64-ibm-aix"]), ".csect b[RW]");
}

#[test]
fn webassembly_keeps_its_handlers() {
    assert_has(&assembly(&case("wasm-handlers-dropped.ll"), &[]), "call\tcleaned");
    let landing_pad = "declare void @may()\ndeclare void @cleaned()\ndeclare i32 @__gxx_personality_v0(...)
define void @f() personality ptr @__gxx_personality_v0 {
  invoke void @may() to label %ok unwind label %pad
pad:
  %p = landingpad { ptr, i32 } cleanup
  call void @cleaned()
  resume { ptr, i32 } %p
ok:
  ret void
}";
    assert_has(&assembly(landing_pad, &["--target", "wasm32-unknown-emscripten"]), "call\tcleaned");
}

#[test]
fn risc_v_passes_floats_as_its_platform_does() {
    const SOFT: u8 = 0;
    const SINGLE: u8 = 2;
    const DOUBLE: u8 = 4;
    // Two bits of the ELF header's `e_flags`.
    let float_abi = |text: &str, options: &[&str]| {
        let folder = Folder::with(&[("a.ll", text)]);
        assert_eq!(folder.run(&[&["compile", "a.ll"], options].concat()).succeeds().stderr, "");
        folder.read("a.o")[48] & 6
    };
    let (text, linux) = (case("riscv-float-abi.ll"), ["--target", "riscv64-linux-gnu"]);
    assert_has(&assembly(&text, &linux), "fadd.d\tfa0, fa0, fa1");
    assert_eq!(float_abi(&text, &linux), DOUBLE);
    assert_eq!(float_abi(&text, &[&linux[..], &["--cpu", "sifive-u74"]].concat()), DOUBLE);
    assert_eq!(float_abi(&text, &[&linux[..], &["--features", "-f"]].concat()), SOFT);
    assert_eq!(float_abi(&text, &["--target", "riscv64-unknown-elf"]), SOFT);
    for (abi, expected) in [("lp64", SOFT), ("lp64f", SINGLE), ("lp64d", DOUBLE)] {
        let flagged = format!("{text}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"target-abi\", !\"{abi}\"}}");
        assert_eq!(float_abi(&flagged, &linux), expected, "{abi}");
    }
}

#[test]
fn the_chosen_processor_wins_over_the_functions() {
    let text = case("cpu-ignored.ll");
    assert!(!assembly(&text, &[]).contains("%ymm"));
    assert_has(&assembly(&text, &["--cpu", "haswell"]), "vpaddd\t%ymm0");
    assert!(!assembly(&text.replace("\"x86-64\"", "\"haswell\""), &["--cpu", "x86-64"]).contains("%ymm"));
    let with_features = text.replace("\"x86-64\"", "\"x86-64\" \"target-features\"=\"+avx2\"");
    assert!(!assembly(&with_features, &["--features", "-avx"]).contains("%ymm"));
}

#[test]
fn another_architecture_drops_the_functions_processors() {
    let text = case("cpu-ignored.ll").replace("\"x86-64\"", "\"x86-64\" \"target-features\"=\"+sse2\"");
    assert_has(&assembly(&text, &["--target", "aarch64-linux-gnu"]), "add\tv0.4s");
}

/// With the chosen features in both functions, the inliner would move an AVX instruction out from behind its test.
#[test]
fn applied_passes_keep_each_functions_own_processor() {
    let text = r#"target triple = "x86_64-unknown-linux-gnu"
declare void @llvm.x86.avx.vzeroall()
define void @fast() #1 {
  call void @llvm.x86.avx.vzeroall()
  ret void
}
define void @f(i1 %has_avx) #0 {
  %unused = xor i1 %has_avx, true
  br i1 %has_avx, label %yes, label %no
yes:
  call void @fast()
  ret void
no:
  ret void
}
attributes #0 = { "target-cpu"="x86-64" "target-features"="+sse2" }
attributes #1 = { "target-cpu"="x86-64" "target-features"="+avx" }
"#;
    let settings = json!({ "compile": { "cpu": "haswell", "features": "+avx2" } });
    let mut client = Client::with(json!({ "workspace": { "applyEdit": true } }), settings);
    client.open(text);
    client.apply_passes("define void @f(", "cgscc(inline),function(dce)");
    assert!(!client.text.contains("%unused") && client.text.contains("call void @fast()"), "{}", client.text);
    assert!(!client.text.contains("haswell") && !client.text.contains("avx2"), "{}", client.text);
}
