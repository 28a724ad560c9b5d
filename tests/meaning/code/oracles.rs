//! Objects are compared with `llc`'s, and linked with clang's.

use crate::meaning::case;
use crate::support::Folder;

const SMALL: u32 = 1;
const KERNEL: u32 = 2;
const MEDIUM: u32 = 3;
const LARGE: u32 = 4;

const RISCV_PLATFORM: &str = "-mattr=+m,+a,+c,+f,+d";

/// Each triple, the options with which `llc` follows the platform as clang does, and code models that it has.
const TARGETS: &[(&str, &str, &[u32])] = &[
    ("x86_64-unknown-linux-gnu", "", &[SMALL, KERNEL, MEDIUM, LARGE]),
    ("x86_64-unknown-linux-gnux32", "", &[]),
    ("x86_64-unknown-freebsd", "", &[LARGE]),
    ("x86_64-unknown-openbsd", "", &[MEDIUM, LARGE]),
    ("x86_64-unknown-fuchsia", "", &[LARGE]),
    ("x86_64-apple-macosx11.0", "", &[LARGE]),
    ("x86_64-pc-windows-msvc", "", &[LARGE]),
    ("x86_64-w64-windows-gnu", "-use-ctors", &[MEDIUM]),
    ("x86_64-pc-windows-cygnus", "", &[]),
    ("i686-unknown-linux-gnu", "", &[]),
    ("i686-unknown-linux-android", "", &[]),
    ("aarch64-unknown-linux-gnu", "", &[SMALL, LARGE]),
    ("aarch64-unknown-linux-android21", "", &[LARGE]),
    ("aarch64-unknown-linux-android29", "", &[]),
    ("aarch64-unknown-linux-ohos", "", &[]),
    ("aarch64-unknown-fuchsia", "", &[]),
    ("aarch64-pc-windows-msvc", "", &[]),
    ("arm64-apple-macosx11.0", "", &[LARGE]),
    ("armv7-unknown-linux-gnueabi", "", &[]),
    ("armv7-unknown-linux-gnueabihf", "-mattr=+vfp2sp", &[]),
    ("armv7-unknown-linux-androideabi21", "", &[]),
    ("thumbv7m-unknown-none-eabi", "", &[]),
    ("riscv32-unknown-unknown-elf", "", &[MEDIUM]),
    ("riscv64-unknown-linux-gnu", RISCV_PLATFORM, &[SMALL, MEDIUM, LARGE]),
    ("riscv64-unknown-linux-android35", RISCV_PLATFORM, &[MEDIUM]),
    ("loongarch64-unknown-linux-gnu", "-mattr=+f,+d", &[MEDIUM, LARGE]),
    ("mipsel-unknown-linux-gnu", "", &[]),
    ("mips64el-unknown-linux-gnuabi64", "", &[]),
    ("powerpc-unknown-linux-gnu", "", &[]),
    ("powerpc64-unknown-linux-gnu", "", &[LARGE]),
    ("powerpc64le-unknown-linux-gnu", "", &[SMALL, MEDIUM, LARGE]),
    ("powerpc64-ibm-aix", "", &[LARGE]),
    ("s390x-unknown-linux-gnu", "", &[MEDIUM, LARGE]),
    ("sparcv9-unknown-linux-gnu", "", &[MEDIUM]),
    ("hexagon-unknown-linux-musl", "", &[]),
    ("wasm32-unknown-wasip1", "", &[]),
];

// Without "no-trapping-math", an Arm object's `Tag_ABI_FP_exceptions` is 0 from us and from clang, and 1 from `llc`.
const DATA_AND_CALLS: &str = r#"source_filename = "a.c"
@near = dso_local global i32 1
@far = global [70000 x i8] zeroinitializer
@table = constant [2 x ptr] [ptr @near, ptr @far]
declare double @elsewhere(double, ptr) #0
define double @f(double %x) #0 {
  %n = load i32, ptr @near
  store i32 %n, ptr @far
  %y = call double @elsewhere(double %x, ptr @table)
  %z = fadd double %y, 1.5
  ret double %z
}
attributes #0 = { "no-trapping-math"="true" }
"#;

const THREAD_LOCALS: &str = r#"source_filename = "a.c"
@exported = thread_local global i32 7
@own = internal thread_local global i32 0
@imported = external thread_local global i32
define void @f() #0 {
  %a = load i32, ptr @exported
  store volatile i32 %a, ptr @own
  store i32 %a, ptr @imported
  ret void
}
attributes #0 = { "no-trapping-math"="true" }
"#;

const CONSTRUCTORS: &str = r#"source_filename = "a.c"
%entry = type { i32, ptr, ptr }
@llvm.global_ctors = appending global [3 x %entry] [
  %entry { i32 65535, ptr @b, ptr null }, %entry { i32 65535, ptr @c, ptr null }, %entry { i32 200, ptr @a, ptr null }]
@llvm.global_dtors = appending global [1 x %entry] [%entry { i32 65535, ptr @d, ptr null }]
define void @a() #0 { ret void }
define void @b() #0 { ret void }
define void @c() #0 { ret void }
define void @d() #0 { ret void }
attributes #0 = { "no-trapping-math"="true" }
"#;

/// Leaves our object in `ours.o`, and that of `llc` in `llc.o`.
#[track_caller]
fn compile_both(text: &str, version: &str, triple: &str, relocation: &str, llc_options: &str) -> Folder {
    let folder = Folder::with(&[("a.ll", &format!("target triple = \"{triple}\"\n{text}"))]);
    let ours = folder.run(&["compile", "a.ll", "-o", "ours.o", "--llvm", version, "--relocation-model", relocation]);
    assert!(ours.status == 0 && ours.stderr.is_empty(), "{triple}: {ours:?}");
    let arguments = format!("a.ll -o llc.o -filetype=obj -relocation-model={relocation} {llc_options}");
    folder.run_program(format!("llc-{version}"), &arguments.split_whitespace().collect::<Vec<_>>()).succeeds();
    folder
}

fn are_equal(folder: &Folder) -> bool {
    folder.read("ours.o") == folder.read("llc.o")
}

#[test]
#[ignore = "needs LLVM 22"]
fn plain_code_and_each_code_model_are_llcs_byte_for_byte() {
    for (triple, options, models) in TARGETS {
        assert!(are_equal(&compile_both(DATA_AND_CALLS, "22", triple, "pic", options)), "{triple}");
        // Some large models exist only for static code, and AIX has none of that.
        let relocation = if triple.ends_with("aix") { "pic" } else { "static" };
        for model in *models {
            let text =
                format!("{DATA_AND_CALLS}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"Code Model\", i32 {model}}}");
            assert!(are_equal(&compile_both(&text, "22", triple, relocation, options)), "{triple}, model {model}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn thread_locals_are_llcs_byte_for_byte() {
    for (triple, options, _) in TARGETS {
        assert!(are_equal(&compile_both(THREAD_LOCALS, "22", triple, "pic", options)), "{triple}");
    }
}

/// On ELF the order of the sections may differ, so each is compared by its header, contents and relocations.
#[test]
#[ignore = "needs LLVM 22"]
fn constructors_are_llcs() {
    for (triple, options, _) in TARGETS {
        let folder = compile_both(CONSTRUCTORS, "22", triple, "pic", options);
        if are_equal(&folder) {
            continue;
        }
        let sections = |object| {
            let yaml = folder.run_program("obj2yaml-22", &[object]).succeeds().stdout;
            // Linkers for these platforms resolve the two alike.
            let yaml = yaml.replace("R_ARM_TARGET1", "R_ARM_ABS32");
            let sections = yaml.split_once("\nSymbols:").unwrap().0.split("\n  - ");
            let mut sections: Vec<_> = sections.filter(|it| it.starts_with("Name:")).map(str::to_owned).collect();
            sections.sort();
            sections
        };
        let expected = sections("llc.o");
        assert!(expected.iter().any(|section| section.contains("SHT_INIT_ARRAY")), "{triple}");
        assert_eq!(sections("ours.o"), expected, "{triple}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn webassemblys_handlers_are_llcs() {
    let text = case("wasm-handlers-dropped.ll");
    let (triple, text) = ("wasm32-unknown-wasip1", text.split_once('\n').unwrap().1);
    assert!(are_equal(&compile_both(text, "22", triple, "pic", "-wasm-enable-eh -exception-model=wasm")));
}

#[test]
#[ignore = "needs LLVM 14 with its llc, and LLVM 15 and 19 without theirs"]
fn an_old_llvm_uses_its_llc_or_refuses() {
    let text = case("riscv-float-abi.ll");
    let options = format!("{RISCV_PLATFORM} -target-abi=lp64d");
    assert!(are_equal(&compile_both(&text, "14", "riscv64-unknown-linux-gnu", "pic", &options)));
    super::compile(&text, &["--llvm", "15", "--target", "riscv64-linux-gnu"]).fails(2, "only through `llc`");
    let large = "@a = global i32 1
define i32 @f() {
  %a = load i32, i32* @a
  ret i32 %a
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !\"Code Model\", i32 4}";
    assert!(super::assembly(large, &["--llvm", "14", "--target", "powerpc64-ibm-aix"]).contains("@u(2)"));
    for version in ["15", "19"] {
        let options = ["--llvm", version, "--target", "aarch64-linux-android21"];
        assert!(super::assembly(&case("emulated-tls.ll"), &options).contains("__emutls_v.counter:"), "{version}");
    }
}

/// The linker refuses objects whose headers disagree, and a function that returns its second argument shows where
/// floats are passed.
#[test]
#[ignore = "needs clang-22, lld-22 and LLVM 22"]
fn with_a_bare_target_the_object_fits_clangs() {
    let folder = Folder::with(&[
        ("ours.ll", "define float @ours(float %a, float %b) nounwind {\n  ret float %b\n}"),
        ("theirs.c", "float theirs(float a, float b) { return b; }"),
    ]);
    for triple in [
        "aarch64-linux-gnu",
        "arm-linux-gnueabihf",
        "armv7-linux-androideabi",
        "armv7-linux-gnueabi",
        "armv7-linux-gnueabihf",
        "i686-linux-gnu",
        "loongarch32-linux-gnu",
        "loongarch64-linux-gnu",
        "loongarch64-linux-gnusf",
        "mips64el-linux-gnuabi64",
        "mipsel-linux-gnu",
        "powerpc64le-linux-gnu",
        "riscv32-linux-gnu",
        "riscv32-unknown-elf",
        "riscv64-linux-android",
        "riscv64-linux-gnu",
        "riscv64-unknown-elf",
        "riscv64-unknown-freebsd",
        "s390x-linux-gnu",
        "thumbv6m-none-eabihf",
        "thumbv7em-none-eabihf",
        "thumbv7m-none-eabi",
        "thumbv8m.main-none-eabihf",
        "x86_64-linux-gnu",
    ] {
        assert_eq!(folder.run(&["compile", "ours.ll", "--target", triple]).succeeds().stderr, "");
        let clang = ["-target", triple, "-O2", "-fomit-frame-pointer", "-w", "-c", "theirs.c"];
        folder.run_program("clang-22", &clang).succeeds();
        let linked = folder.run_program("ld.lld-22", &["-r", "--fatal-warnings", "ours.o", "theirs.o", "-o", "both.o"]);
        assert_eq!(linked.status, 0, "{triple}: {}", linked.stderr);

        // The disassembler does not take this FPU from the attributes of clang's object.
        let features = if triple.starts_with("thumbv8m") { "--mattr=+vfp2sp" } else { "--mattr=" };
        let instructions = |object| -> Vec<String> {
            let arguments = ["-d", "--no-show-raw-insn", "--no-leading-addr", features, object];
            let listing = folder.run_program("llvm-objdump-22", &arguments).succeeds().stdout;
            let lines = listing.split_once(">:\n").unwrap().1.lines().map(str::trim);
            lines.filter(|&line| line != "nop").map(str::to_owned).collect()
        };
        assert_eq!(instructions("ours.o"), instructions("theirs.o"), "{triple}");
    }
}
