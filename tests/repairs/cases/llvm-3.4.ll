; Each form that LLVM 3.4 and 3.5 printed and today's versions do not read.
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v64:64:64-v128:128:128-a0:0:64-s0:64:64-f80:128:128-n8:16:32:64-S128"

%struct.Big = type { i64, i64, i64 }

$third = comdat any

@.str = linker_private unnamed_addr constant [14 x i8] c"%ld %d %d %d\0A\00", align 1
@counter = global i32 1, align 4
@table = global [2 x i32] [i32 8, i32 9]
@other = alias weak i32* @counter
@first = alias bitcast ([2 x i32]* @table to i32*)

define linkonce_odr i64 @third(%struct.Big* byval align 8 %b) comdat $third {
  %1 = getelementptr inbounds %struct.Big* %b, i32 0, i32 2
  %2 = load i64* %1, align 8, !tbaa !1
  ret i64 %2
}

define void @make(%struct.Big* noalias sret %result) {
  %1 = getelementptr inbounds %struct.Big* %result, i32 0, i32 2
  store i64 6, i64* %1, align 8
  ret void
}

define i32 @main() {
  %big = alloca %struct.Big, align 8
  invoke void @make(%struct.Big* sret %big)
          to label %1 unwind label %8

; <label>:1                                       ; preds = %0
  %2 = call i64 @third(%struct.Big* byval align 8 %big)
  %3 = cmpxchg i32* @counter, i32 1, i32 5 seq_cst
  fence singlethread seq_cst
  %4 = load i32* @other, align 4
  %5 = getelementptr i32* @first, i64 1
  %6 = load i32* %5, align 4
  %7 = call i32 (i8*, ...)* @printf(i8* getelementptr inbounds ([14 x i8]* @.str, i32 0, i32 0), i64 %2, i32 %3, i32 %4, i32 %6)
  ret i32 0

; <label>:8                                       ; preds = %0
  %9 = landingpad { i8*, i32 } personality i8* bitcast (i32 (...)* @__gcc_personality_v0 to i8*)
          cleanup
  resume { i8*, i32 } %9
}

declare i32 @printf(i8*, ...)
declare i32 @__gcc_personality_v0(...)

!llvm.ident = !{!0}

!0 = metadata !{metadata !"clang version 3.4"}
!1 = metadata !{metadata !2, metadata !2, i64 0}
!2 = metadata !{metadata !"long", metadata !3, i64 0}
!3 = metadata !{metadata !"Simple C/C++ TBAA"}
