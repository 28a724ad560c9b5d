; Programs on which a JIT and a linker may differ. The plain and the typed ones have typed pointers, which every LLVM reads.

;--- plain-streams-arguments-and-tables.ll
@stdin = external global i8*
@line = global [32 x i8] zeroinitializer, align 64
@printers = constant [1 x i32 (i8*)*] [i32 (i8*)* @puts]
declare i8* @fgets(i8*, i32, i8*)
declare i32 @puts(i8*)
define i32 @main(i32 %count, i8** %arguments) {
  %stream = load i8*, i8** @stdin
  %line = call i8* @fgets(i8* bitcast ([32 x i8]* @line to i8*), i32 32, i8* %stream)
  %print = load volatile i32 (i8*)*, i32 (i8*)** bitcast ([1 x i32 (i8*)*]* @printers to i32 (i8*)**)
  call i32 %print(i8* %line)
  %name = load i8*, i8** %arguments
  call i32 @puts(i8* %name)
  switch i32 %count, label %other [ i32 1, label %one  i32 2, label %two  i32 3, label %three  i32 4, label %four ]
one:
  ret i32 11
two:
  ret i32 27
three:
  ret i32 35
four:
  ret i32 49
other:
  ret i32 0
}

;--- plain-multiply-and-add-is-not-fused.ll
@x = global double 0x3FF0000002000000
declare double @llvm.fmuladd.f64(double, double, double)
declare double @cbrt(double)
define i32 @main() {
  %x = load double, double* @x
  %square = fmul double %x, %x
  %minus = fneg double %square
  %error = call double @llvm.fmuladd.f64(double %x, double %x, double %minus)
  %root = call double @cbrt(double %error)
  %is_fused = fcmp one double %root, 0.0
  %status = zext i1 %is_fused to i32
  ret i32 %status
}

;--- plain-function-in-module-assembly.ll
module asm ".text"
module asm "answer: movl $42, %eax; ret"
declare i32 @answer()
define i32 @main() {
  %status = call i32 @answer()
  ret i32 %status
}

;--- plain-stack-overflow.ll
define i32 @main() {
  %frame = alloca [256 x i8]
  %first = bitcast [256 x i8]* %frame to i8*
  store volatile i8 0, i8* %first
  %status = call i32 @main()
  store volatile i8 0, i8* %first
  ret i32 %status
}

;--- plain-failed-assertion.ll
@text = constant [2 x i8] c"x\00"
declare void @__assert_fail([2 x i8]*, [2 x i8]*, i32, [2 x i8]*)
define i32 @main() {
  call void @__assert_fail([2 x i8]* @text, [2 x i8]* @text, i32 1, [2 x i8]* @text)
  unreachable
}

;--- plain-double-free.ll
declare i8* @malloc(i64)
declare void @free(i8*)
define i32 @main() {
  %memory = call i8* @malloc(i64 8)
  call void @free(i8* %memory)
  call void @free(i8* %memory)
  ret i32 0
}

;--- plain-errno-starts-at-zero.ll
declare i32* @__errno_location()
define i32 @main() {
  %place = call i32* @__errno_location()
  %errno = load i32, i32* %place
  ret i32 %errno
}

;--- arrays-and-their-priorities.ll
@first = internal global ptr @a, section ".preinit_array"
@third = internal global ptr @c, section ".init_array"
@second = internal global ptr @b, section ".init_array.101"
@old = internal global ptr @a, section ".ctors"
@last = internal global ptr @b, section ".fini_array"
declare i32 @putchar(i32)
define internal void @a() { call i32 @putchar(i32 97) ret void }
define internal void @b() { call i32 @putchar(i32 98) ret void }
define internal void @c() { call i32 @putchar(i32 99) ret void }
define i32 @main() { ret i32 0 }

;--- constructor-from-inline-assembly.ll
declare i32 @putchar(i32)
define void @early() { call i32 @putchar(i32 97) ret void }
define i32 @main() {
  call void asm sideeffect ".pushsection .init_array,\22aw\22; .quad early; .popsection", ""()
  ret i32 0
}

;--- memory-from-scanf.ll
@word = constant [6 x i8] c"hello\00"
@format = constant [4 x i8] c"%ms\00"
declare i32 @sscanf(ptr, ptr, ...)
declare i32 @puts(ptr)
declare void @free(ptr)
define i32 @main() {
  %slot = alloca ptr
  call i32 (ptr, ptr, ...) @sscanf(ptr @word, ptr @format, ptr %slot)
  %copy = load ptr, ptr %slot
  call i32 @puts(ptr %copy)
  call void @free(ptr %copy)
  ret i32 0
}

;--- at-quick-exit.ll
declare i32 @at_quick_exit(ptr)
declare void @quick_exit(i32)
declare void @_exit(i32)
define internal void @handler() { call void @_exit(i32 5) ret void }
define i32 @main() {
  call i32 @at_quick_exit(ptr @handler)
  call void @quick_exit(i32 1)
  unreachable
}

;--- ifunc.ll
@chosen = ifunc i32 (), ptr @resolve
define internal i32 @six() { ret i32 6 }
define internal ptr @resolve() { ret ptr @six }
define i32 @main() {
  %status = call i32 @chosen()
  ret i32 %status
}

;--- bounds-of-a-section.ll
@entries = global [3 x i32] [i32 1, i32 2, i32 3], section "registry"
@__start_registry = external global i8
@__stop_registry = external global i8
define i32 @main() {
  %start = ptrtoint ptr @__start_registry to i32
  %stop = ptrtoint ptr @__stop_registry to i32
  %size = sub i32 %stop, %start
  ret i32 %size
}

;--- weak-symbol-that-llvm-itself-has.ll
declare extern_weak void @_ZSt9terminatev.absent()
declare extern_weak void @LLVMContextCreate()
define i32 @main() {
  %is_there = icmp ne ptr @LLVMContextCreate, @_ZSt9terminatev.absent
  %status = zext i1 %is_there to i32
  ret i32 %status
}

;--- own-malloc-serves-the-c-library.ll
@text = constant [2 x i8] c"x\00"
declare i32 @puts(ptr)
declare void @_exit(i32)
define ptr @malloc(i64 %size) { call void @_exit(i32 8) ret ptr null }
define i32 @main() {
  call i32 @puts(ptr @text)
  ret i32 0
}

;--- local-access-to-a-librarys-variable.ll
@stdout = external dso_local global ptr
declare i32 @fputc(i32, ptr)
define i32 @main() {
  %stream = load ptr, ptr @stdout
  call i32 @fputc(i32 33, ptr %stream)
  ret i32 0
}

;--- helpers-of-the-compiler.ll
@wide = global i128 1000000000000000000000000, align 16
define i32 @main() {
  %wide = load atomic i128, ptr @wide seq_cst, align 16
  %quotient = sdiv i128 %wide, 30000000000000000000001
  %status = trunc i128 %quotient to i32
  ret i32 %status
}

;--- first-free-descriptor-and-no-child.ll
declare i32 @dup(i32)
declare i32 @wait(ptr)
define i32 @main() {
  %descriptor = call i32 @dup(i32 0)
  %child = call i32 @wait(ptr null)
  %status = add i32 %descriptor, %child
  ret i32 %status
}

;--- death-by-a-broken-pipe.ll
declare i32 @kill(i32, i32)
declare i32 @getpid()
define i32 @main() {
  %self = call i32 @getpid()
  call i32 @kill(i32 %self, i32 13)
  ret i32 0
}

;--- large-alignment.ll
@aligned = global i8 1, align 1048576
define i32 @main() {
  %slot = alloca ptr
  store volatile ptr @aligned, ptr %slot
  %address = load volatile i64, ptr %slot
  %rest = and i64 %address, 1048575
  %is_off = icmp ne i64 %rest, 0
  %status = zext i1 %is_off to i32
  ret i32 %status
}

;--- typed-start-up-and-end.ll
@sum = global i32 0
@slot = internal global void (i32)* @early, section ".init_array"
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 200, void ()* @earlier, i8* null }]
@entry = global i32 10, section "entries"
@__start_entries = external global i32
@_ZSt15__once_callable = external thread_local global i8*
@chosen = ifunc i32 (), i32 ()* ()* @resolve
declare i32 @at_quick_exit(void ()*)
declare void @quick_exit(i32)
declare void @_Exit(i32)
define internal i32 @six() { ret i32 6 }
define internal i32 ()* @resolve() { ret i32 ()* @six }
define internal void @earlier() {
  store i32 20, i32* @sum
  ret void
}
define internal void @early(i32 %count) {
  atomicrmw add i32* @sum, i32 %count seq_cst
  ret void
}
define internal void @last() {
  %status = load i32, i32* @sum
  call void @_Exit(i32 %status)
  unreachable
}
define i32 @main() {
  store volatile i8* null, i8** @_ZSt15__once_callable
  %first = load i32, i32* @__start_entries
  %six = call i32 @chosen()
  %both = add i32 %first, %six
  atomicrmw add i32* @sum, i32 %both seq_cst
  call i32 @at_quick_exit(void ()* @last)
  call void @quick_exit(i32 1)
  unreachable
}
