//! How each instruction is written. Completion makes snippets of these, and signature help shows them.

use ll_syntax::{Opcode, Shape};

/// What follows the opcode, with placeholders between `‹` and `›`. The most common form is first.
pub(super) fn forms(opcode: Opcode) -> &'static [&'static str] {
    use Opcode::*;
    match (opcode, opcode.shape()) {
        (Ret, _) => &["‹i32› ‹%value›", "void"],
        (Br, _) => &["label ‹%block›", "i1 ‹%condition›, label ‹%then›, label ‹%else›"],
        (Switch, _) => &["‹i32› ‹%value›, label ‹%default› [\n  ‹i32› ‹0›, label ‹%case›\n]"],
        (IndirectBr, _) => &["ptr ‹%address›, [label ‹%block›]"],
        (Invoke, _) => &["‹void› ‹@callee›(‹arguments›) to label ‹%normal› unwind label ‹%exception›"],
        (CallBr, _) => &["‹void› asm \"‹code›\", \"‹!i›\"() to label ‹%next› [label ‹%other›]"],
        (Call, _) => &["‹void› ‹@callee›(‹arguments›)"],
        (Resume, _) => &["‹{ ptr, i32 }› ‹%exception›"],
        (CatchSwitch, _) => &["within ‹none› [label ‹%handler›] unwind ‹to caller›"],
        (CatchRet, _) => &["from ‹%pad› to label ‹%block›"],
        (CleanupRet, _) => &["from ‹%pad› unwind ‹to caller›"],
        (CatchPad, _) => &["within ‹%switch› [‹arguments›]"],
        (CleanupPad, _) => &["within ‹none› []"],
        (LandingPad, _) => &["‹{ ptr, i32 }› ‹cleanup›"],
        (FNeg, _) => &["‹double› ‹%value›"],
        (Freeze, _) => &["‹i32› ‹%value›"],
        (ICmp, _) => &["‹eq› ‹i32› ‹%left›, ‹%right›"],
        (FCmp, _) => &["‹oeq› ‹double› ‹%left›, ‹%right›"],
        (_, Shape::Binary) if opcode.takes_floats() => &["‹double› ‹%left›, ‹%right›"],
        (_, Shape::Binary) => &["‹i32› ‹%left›, ‹%right›"],
        (ExtractElement, _) => &["‹<4 x i32>› ‹%vector›, i64 ‹%index›"],
        (InsertElement, _) => &["‹<4 x i32>› ‹%vector›, ‹i32› ‹%element›, i64 ‹%index›"],
        (ShuffleVector, _) => &["‹<4 x i32>› ‹%first›, ‹<4 x i32>› ‹%second›, ‹<4 x i32>› ‹zeroinitializer›"],
        (ExtractValue, _) => &["‹{ i32, i1 }› ‹%aggregate›, ‹0›"],
        (InsertValue, _) => &["‹{ i32, i1 }› ‹%aggregate›, ‹i32› ‹%element›, ‹0›"],
        (Alloca, _) => &["‹i32›", "‹i32›, i64 ‹%count›"],
        (Load, _) => &["‹i32›, ptr ‹%address›"],
        (Store, _) => &["‹i32› ‹%value›, ptr ‹%address›"],
        (Fence, _) => &["‹seq_cst›"],
        (CmpXchg, _) => &["ptr ‹%address›, ‹i32› ‹%expected›, ‹i32› ‹%new› ‹seq_cst› ‹monotonic›"],
        (AtomicRmw, _) => &["‹add› ptr ‹%address›, ‹i32› ‹%value› ‹seq_cst›"],
        (GetElementPtr, _) => &["‹i8›, ptr ‹%base›, ‹i64› ‹%index›"],
        (Trunc, _) => &["‹i64› ‹%value› to ‹i32›"],
        (ZExt | SExt, _) => &["‹i32› ‹%value› to ‹i64›"],
        (FpTrunc, _) => &["‹double› ‹%value› to ‹float›"],
        (FpExt, _) => &["‹float› ‹%value› to ‹double›"],
        (FpToUi | FpToSi | BitCast, _) => &["‹double› ‹%value› to ‹i64›"],
        (UiToFp | SiToFp, _) => &["‹i64› ‹%value› to ‹double›"],
        (PtrToInt | PtrToAddr, _) => &["ptr ‹%pointer› to ‹i64›"],
        (IntToPtr, _) => &["‹i64› ‹%value› to ptr"],
        (AddrSpaceCast, _) => &["ptr ‹%pointer› to ptr addrspace(‹1›)"],
        (Phi, _) => &["‹i32› [ ‹%value›, ‹%from› ], [ ‹%value›, ‹%from› ]"],
        (Select, _) => &["i1 ‹%condition›, ‹i32› ‹%then›, ‹i32› ‹%else›"],
        (VaArg, _) => &["ptr ‹%list›, ‹i32›"],
        _ => &[""],
    }
}

pub(super) fn plain(form: &str) -> String {
    form.replace(['‹', '›'], "").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_parses() {
        for &opcode in Opcode::ALL {
            for form in forms(opcode) {
                let text = format!("define void @f() {{\n{opcode} {}\n}}", plain(form).replace("arguments", ""));
                assert_eq!(ll_syntax::parse(&text).errors, [], "{text}");
            }
        }
    }
}
