; Every kind of item, type, value and instruction, valid for LLVM 22 and 23. Some text is not ASCII: é, 😀.
source_filename = "everything 😀.c"
target datalayout = "e-p:64:64-i64:64"
target triple = "x86_64-unknown-linux-gnu"
module asm "# one
# two"

%pair = type { i32, %"ü node"* }
%"ü node" = type <{ i8, [2 x <4 x float>] }>
%0 = type opaque
%word = type i64

$shared = comdat any
$"in line" = comdat largest

@0 = private unnamed_addr constant [4 x i8] c"é\0A\00", align 1
@shared = linkonce_odr thread_local(initialexec) addrspace(0) global %pair { i32 -1, ptr null }, section "s", comdat, !note !0
@"\74able" = constant [2 x ptr] [ptr blockaddress(@flow, %left), ptr dso_local_equivalent @callee]
@floats = global { half, double, x86_fp80, <2 x float> } { half 0xH3C00, double -1.5e+00, x86_fp80 0xK3FFF8000000000000000, <2 x float> splat (float 1.0) }
@offset = global %word sub (i64 ptrtoint (ptr getelementptr inbounds inrange(0, 8) ([2 x ptr], ptr @table, i64 0, i64 1) to i64), i64 u0x10)
@outside = external dllimport global %0 #1
@other = weak alias i32, ptr @offset
@chosen = ifunc void (), ptr @resolver

declare !note !0 dso_local noundef range(i32 0, 9) i32 @callee(ptr byval(%pair) align 8, ...) memory(argmem: read) "key"="a;b"
declare i32 @personality(...)
declare void @special(target("spirv.Image", void, 1), <vscale x 2 x i1>)

define internal ptr @resolver() comdat($"in line") prefix i32 1 { ret ptr null }

/* A comment with "quotes", ; and
define void @hidden() {
*/
define fastcc i32 @flow(i32, ptr noalias %"p ü", float %x) #0 personality ptr @personality !dbg !3
{
  %2 = add nuw nsw i32 %0, 1, !dbg !6
    #dbg_value(!DIArgList(i32 %2), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_stack_value), !6)
  %slot = alloca { i32, i8 }, i32 2, align 4
  %field = getelementptr inbounds nuw { i32, i8 }, ptr %slot, i64 0, i32 1
  store atomic volatile i8 0, ptr %field syncscope("one") release, align 1
  %old = load i32, ptr %"p ü", align 4, !range !{i32 0, i32 5}
  %pair = cmpxchg weak ptr %slot, i32 %old, i32 1 acq_rel monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  atomicrmw add ptr %slot, i32 1 seq_cst
  fence acquire
  %y = fneg fast float %x   %less = fcmp nnan olt float %x, %y ; two on a line
  switch i32 %3, label %left [
    i32 1, label %"the right"
    i32 2, label %"the right"
  ]

left:                                             ; preds = %1
  %wide = zext nneg i32 %2 to i64
  %lanes = insertelement <2 x i64> poison, i64 %wide, i32 0
  %mixed = shufflevector <2 x i64> %lanes, <2 x i64> undef, <2 x i32> <i32 0, i32 0>
  %lane = extractelement <2 x i64> %mixed, i64 1
  %both = insertvalue [1 x i64] zeroinitializer, i64 %lane, 0
  %cold = freeze i1 %won
  %pick = select i1 %cold, i32 %old, i32 0
  %next = va_arg ptr %slot, i32
  tail call void asm sideeffect "nop", "r"(i32 %next) #0 [ "tag"(i32 %pick) ]
  %got = invoke i32 (ptr, ...) @callee(ptr byval(%pair) @shared, i32 1)
          to label %"the right" unwind label %pad

"the right":
  %merged = phi i32 [ %2, %1 ], [ %2, %1 ], [ %got, %left ]
  callbr void asm "", "!i"() to label %4 [label %end]
4:
  indirectbr ptr %"p ü", [label %end]
end: ret i32 %merged

pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr @0
          filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %caught ; ll-analyzer: allow contradicted-attribute
}

  define void @funclets(i1 %c) personality ptr @personality {
  start:
    invoke void @chosen() to label %done unwind label %route
  route:
    %switch = catchswitch within none [label %handler] unwind label %clean
  handler:
    %catch = catchpad within %switch [ptr null, i32 64]
    catchret from %catch to label %done
  clean:
    %cleanup = cleanuppad within none []
    cleanupret from %cleanup unwind to caller
  done:
    br i1 %c, label %never, label %never
  never:
    unreachable
  }
  uselistorder ptr @personality, { 1, 0 }

attributes #0 = { nounwind alignstack=8 "frame-pointer"="all" }
attributes #1 = { "bare" }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!7}
!0 = !{!"ü", null, i32 7, !{}}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "") !8 = !GenericDINode(tag: 3, operands: {!0, null})
!3 = distinct !DISubprogram(name: "flow", file: !2, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "n", scope: !3)
!6 = !DILocation(line: 1,
                 scope: !3)
!7 = !{i32 2, !"Debug Info Version", i32 3}

^0 = module: (path: "a.bc", hash: (0, 0, 0, 0, 0))
^1 = gv: (name: "resolver", summaries: (function: (module: ^0, flags: (linkage: internal), insts: 1)))
