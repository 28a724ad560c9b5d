//! Random nested constant expressions mean the same after `--fix` as they did to LLVM 14.

use fastrand::Rng;

use super::fixed;
use crate::support::Folder;

const INTEGERS: [&str; 6] = ["i1", "i8", "i16", "i32", "i64", "i128"];
const FLOATS: [&str; 3] = ["half", "float", "double"];
const DIVISIONS: [&str; 4] = ["udiv", "sdiv", "urem", "srem"];
const SHIFTS: [&str; 3] = ["shl", "lshr", "ashr"];

fn width(ty: &str) -> u32 {
    match ty {
        "half" => 16,
        "float" => 32,
        "double" => 64,
        _ => ty[1..].parse().unwrap(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaves {
    /// Any numbers, so an expression may be poison.
    Numbers,
    /// An address too, so an expression may need hoisting. It is never poison or a NaN, and can be run.
    Addresses,
}

/// Each method returns a type and a value of that type.
struct Generator {
    random: Rng,
    leaves: Leaves,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn any_type(&mut self) -> &'static str {
        if self.random.u8(..4) == 0 { self.pick(&FLOATS) } else { self.pick(&INTEGERS) }
    }

    fn scalar(&mut self, ty: &'static str, depth: u32) -> String {
        let value = match (depth, self.random.u8(..10)) {
            (0, _) => self.leaf(ty),
            (_, 0) => format!(
                "select ({}, {}, {})",
                self.scalar("i1", depth - 1),
                self.scalar(ty, depth - 1),
                self.scalar(ty, depth - 1)
            ),
            (_, 1) => format!("extractelement ({}, i32 {})", self.vector(ty, depth - 1), self.lane()),
            (_, 2) => format!("extractvalue ({}, {})", self.aggregate(ty, depth - 1), self.path()),
            _ if FLOATS.contains(&ty) => self.float_operation(ty, depth - 1),
            _ => self.integer_operation(ty, depth - 1),
        };
        format!("{ty} {value}")
    }

    fn leaf(&mut self, ty: &str) -> String {
        if FLOATS.contains(&ty) {
            let finite = ["0.0", "-0.0", "1.0", "-1.5", "0.25", "3.0", "255.0", "-128.0", "1000.0"];
            let special = ["0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"];
            let is_special = self.leaves == Leaves::Numbers && self.random.u8(..6) == 0;
            return if is_special { self.pick(&special) } else { self.pick(&finite) }.to_owned();
        }
        let unused_bits = 128 - width(ty);
        match self.random.u8(..8) {
            0..3 if self.leaves == Leaves::Addresses => format!("ptrtoint (i8* @anchor to {ty})"),
            _ if ty == "i1" => self.random.bool().to_string(),
            3 => (i128::MIN >> unused_bits).to_string(),
            4 | 5 => (self.random.i128(..) >> unused_bits).to_string(),
            _ => self.random.i8(-2..9).to_string(),
        }
    }

    fn integer_operation(&mut self, ty: &'static str, depth: u32) -> String {
        let may_be_poison = self.leaves == Leaves::Numbers;
        let (other, float) = (self.pick(&INTEGERS), self.pick(&FLOATS));
        match self.random.u8(..10) {
            0..5 if ty == "i1" && self.random.bool() => {
                let predicate = self.pick(&["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]);
                format!("icmp {predicate} ({}, {})", self.scalar(other, depth), self.scalar(other, depth))
            }
            0..5 if ty == "i1" => {
                let predicate =
                    self.pick(&["oeq", "one", "olt", "oge", "ord", "ueq", "une", "ule", "ugt", "uno", "true"]);
                format!("fcmp {predicate} ({}, {})", self.scalar(float, depth), self.scalar(float, depth))
            }
            0 | 1 if width(other) > width(ty) => format!("trunc ({} to {ty})", self.scalar(other, depth)),
            0 | 1 if other != ty => format!("{} ({} to {ty})", self.pick(&["zext", "sext"]), self.scalar(other, depth)),
            2 if may_be_poison => {
                format!("{} ({} to {ty})", self.pick(&["fptoui", "fptosi"]), self.scalar(float, depth))
            }
            3 if may_be_poison && width(float) == width(ty) => {
                format!("bitcast ({} to {ty})", self.scalar(float, depth))
            }
            4 if !may_be_poison => {
                let opcode = if self.random.bool() { self.pick(&DIVISIONS) } else { self.pick(&SHIFTS) };
                format!("{opcode} ({}, {ty} {})", self.scalar(ty, depth), self.random.u8(1..8))
            }
            _ => format!("{} ({}, {})", self.binary_opcode(ty), self.scalar(ty, depth), self.scalar(ty, depth)),
        }
    }

    fn float_operation(&mut self, ty: &'static str, depth: u32) -> String {
        let (other, integer) = (self.pick(&FLOATS), self.pick(&["i1", "i8", "i16", "i32", "i64"]));
        match self.random.u8(..6) {
            0 => format!("fneg ({})", self.scalar(ty, depth)),
            // A `half` would overflow, and needs a library to compute with.
            _ if self.leaves == Leaves::Addresses && ty == "half" => self.leaf(ty),
            1 if width(other) > width(ty) => format!("fptrunc ({} to {ty})", self.scalar(other, depth)),
            1 if other != ty && self.leaves == Leaves::Numbers => {
                format!("fpext ({} to {ty})", self.scalar(other, depth))
            }
            2 | 3 => format!("{} ({} to {ty})", self.pick(&["uitofp", "sitofp"]), self.scalar(integer, depth)),
            _ => format!("{} ({}, {})", self.binary_opcode(ty), self.scalar(ty, depth), self.scalar(ty, depth)),
        }
    }

    fn binary_opcode(&mut self, ty: &str) -> &'static str {
        match (FLOATS.contains(&ty), self.leaves, self.random.u8(..6)) {
            (true, Leaves::Numbers, _) => self.pick(&["fadd", "fsub", "fmul", "fdiv", "frem"]),
            (true, Leaves::Addresses, _) => self.pick(&["fadd", "fsub"]),
            (false, Leaves::Numbers, 0) => self.pick(&DIVISIONS),
            (false, Leaves::Numbers, 1) => self.pick(&["shl", "lshr", "ashr", "mul nsw", "udiv exact", "shl nuw"]),
            _ => self.pick(&["add", "sub", "mul", "and", "or", "xor"]),
        }
    }

    fn lane(&mut self) -> u8 {
        let is_outside = self.leaves == Leaves::Numbers && self.random.u8(..20) == 0;
        if is_outside { 2 } else { self.random.u8(..2) }
    }

    fn vector(&mut self, ty: &'static str, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let value = match (depth, self.random.u8(..8)) {
            (_, 0) => "zeroinitializer".to_owned(),
            (1.., 1) => {
                format!("insertelement ({}, {}, i32 {})", self.vector(ty, below), self.scalar(ty, below), self.lane())
            }
            (1.., 2) => {
                let mask = format!("<2 x i32> <i32 {}, i32 {}>", self.random.u8(..4), self.random.u8(..4));
                format!("shufflevector ({}, {}, {mask})", self.vector(ty, below), self.vector(ty, below))
            }
            (1.., 3) => {
                format!("select ({}, {}, {})", self.vector("i1", below), self.vector(ty, below), self.vector(ty, below))
            }
            (1.., 4 | 5) if ty != "half" => {
                format!("{} ({}, {})", self.binary_opcode(ty), self.vector(ty, below), self.vector(ty, below))
            }
            _ => format!("<{}, {}>", self.scalar(ty, below), self.scalar(ty, below)),
        };
        format!("<2 x {ty}> {value}")
    }

    fn path(&mut self) -> &'static str {
        self.pick(&["0", "1, 0", "1, 1"])
    }

    fn aggregate(&mut self, ty: &'static str, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let value = match (depth, self.random.u8(..5)) {
            (_, 0) => "zeroinitializer".to_owned(),
            (1.., 1..4) => {
                format!("insertvalue ({}, {}, {})", self.aggregate(ty, below), self.scalar(ty, below), self.path())
            }
            _ => format!(
                "{{ {}, [2 x {ty}] [{}, {}] }}",
                self.scalar(ty, below),
                self.scalar(ty, below),
                self.scalar(ty, below)
            ),
        };
        format!("{{ {ty}, [2 x {ty}] }} {value}")
    }
}

/// LLVM 14 folds the whole expression as it reads it, so printing shows its exact value, poison too.
#[test]
#[ignore = "needs LLVM 14 and 22"]
fn expressions_of_numbers_fold_to_what_llvm_14_makes_of_them() {
    let mut generator = Generator { random: Rng::with_seed(1), leaves: Leaves::Numbers };
    let mut old = String::new();
    for index in 0..4000 {
        let (ty, depth) = (generator.any_type(), 1 + index % 4);
        let value = match index % 7 {
            0 => generator.vector(ty, depth),
            1 => generator.aggregate(ty, depth),
            _ => generator.scalar(ty, depth),
        };
        old += &format!("@g{index} = global {value}\n");
    }
    let (new, status) = fixed(&old, &["--llvm", "22"]);
    let folder = Folder::with(&[("old.ll", &old), ("new.ll", &new)]);
    let values = |file| {
        let printed = folder.run_program("opt-14", &["-S", file]).succeeds().stdout;
        printed.lines().filter(|line| line.starts_with('@')).map(str::to_owned).collect::<Vec<_>>()
    };
    let mut differences = Vec::new();
    for ((source, expected), found) in old.lines().zip(values("old.ll")).zip(values("new.ll")) {
        if found != expected {
            differences.push(format!("{source}\n  LLVM 14: {expected}\n  --fix:   {found}"));
        }
    }
    differences.sort_by_key(String::len);
    assert!(differences.is_empty(), "{} differ:\n{:.6000}", differences.len(), differences.join("\n"));
    assert_eq!(status, 0, "{:.3000}", folder.run(&["check", "--llvm", "22", "new.ll"]).stderr);
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn a_program_prints_the_same_after_its_expressions_are_hoisted() {
    const COUNT: u32 = 600;
    let mut generator = Generator { random: Rng::with_seed(2), leaves: Leaves::Addresses };
    let mut old = r#"@anchor = external global i8
@format = constant [5 x i8] c"%lx\0A\00"
declare i32 @printf(i8*, ...)
define void @print(i64 %value) {
  call i32 (i8*, ...) @printf(i8* getelementptr ([5 x i8], [5 x i8]* @format, i64 0, i64 0), i64 %value)
  ret void
}
define i32 @main() {
  br label %b0
"#
    .to_owned();
    for index in 0..COUNT {
        let (value, next) = (generator.scalar("i64", 1 + index % 4), index + 1);
        let untyped = value.strip_prefix("i64 ").unwrap();
        old += &match index % 3 {
            0 => {
                format!("b{index}:\n  br label %p{index}\np{index}:\n  %v{index} = phi i64 [ {untyped}, %b{index} ]\n")
            }
            _ => format!("b{index}:\n  %v{index} = add {value}, 1\n"),
        };
        old += &format!("  call void @print(i64 %v{index})\n  br label %b{next}\n");
    }
    old += &format!("b{COUNT}:\n  ret i32 0\n}}\n");

    let (new, status) = fixed(&old, &["--llvm", "22"]);
    let folder = Folder::with(&[("old.ll", &old), ("new.ll", &new)]);
    assert_eq!(status, 0, "{:.3000}", folder.run(&["check", "--llvm", "22", "new.ll"]).stderr);
    let printed = |llc, file| {
        folder.run_program(llc, &["-O0", "-relocation-model=pic", "-filetype=obj", file, "-o", "a.o"]).succeeds();
        // The linker gives the symbol one address in both programs, which no compiler can know.
        folder.link_and_run(&["a.o", "-no-pie", "-Wl,--defsym=anchor=0x12345679"])
    };
    let (expected, found) = (printed("llc-14", "old.ll"), printed("llc-22", "new.ll"));
    assert_eq!([expected.lines().count(), found.lines().count()], [COUNT as usize; 2]);
    for (index, (expected, found)) in expected.lines().zip(found.lines()).enumerate() {
        assert_eq!(found, expected, "{:?}", old.lines().find(|line| line.contains(&format!("%v{index} ="))));
    }
}
