" Neovim has no colours of its own for LLVM IR. Where two rules match, the later one wins.

if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,.,$,-
" Only a block comment depends on earlier lines.
syntax sync minlines=50

" Attributes, flags and conventions change with each LLVM, so they are not listed.
syntax match llvmModifier /\<\h\k*/
syntax match llvmType /\<[ib]\d\+\>/
syntax match llvmNumber /+\?\<\%(-\?\d\|[usf]0x\)\k*\%([eEpP]\@1<=+\d\+\)\?/
syntax match llvmNumber /\%(+\|\<-\)\%(inf\|[qs]\?nan\)\>/
syntax match llvmField /\<\h\w*:/
syntax match llvmLocal /%\%(\k\+\|"[^"]*"\)/
syntax match llvmGlobal /[@$]\%(\k\+\|"[^"]*"\)/
syntax match llvmMetadata /[!#^]\%(\k\|\\\)*/
syntax region llvmString start=/[c!]\?"/ end=/"\|$/ contains=llvmEscape
syntax match llvmEscape /\\\%(\\\|\x\x\)/ contained
syntax match llvmLabel /^\s*\%(\k\+\|"[^"]*"\):/
syntax match llvmComment /;.*/ contains=@Spell
syntax match llvmDumpHeader /^\%(; \)\?\*\*\* IR .*/

" lit and FileCheck. A prefix of the file's own looks like prose unless it has a suffix. The server colours the others.
syntax match llvmTestLine /;\+\s*\%(RUN\|REQUIRES\|UNSUPPORTED\|XFAIL\|\%(RE\)\?DEFINE\|\%(CHECK\k*\|\a\k*-\%(NEXT\|SAME\|NOT\|DAG\|LABEL\|EMPTY\|COUNT-\d\+\)\)\%({LITERAL}\)\?\):.*/
      \ contains=llvmDirective,llvmTestVariable,llvmTestPattern
syntax match llvmDirective /\%(;\s*\)\@8<=\u\k*\%({LITERAL}\)\?:/ contained
syntax match llvmTestVariable /\[\[\[\@!.\{-}\]\]\]\@!/ contained
syntax match llvmTestPattern /{{.\{-}}}}\@!/ contained

syntax region llvmComment start=+/\*+ end=+\*/+ contains=@Spell

" Matches, not keywords, which would win over a label of the same name.
function! s:words(group, words) abort
  execute 'syntax match' a:group '/\<\%(' . join(split(a:words), '\|') . '\)\>:\@!/'
endfunction

call s:words('llvmType', 'ptr void half bfloat float double fp128 x86_fp80 ppc_fp128 x86_amx x86_mmx label metadata
      \ token opaque')
call s:words('llvmConstant', 'true false null none undef poison zeroinitializer')
call s:words('llvmKeyword', 'define declare global constant alias ifunc type comdat attributes target triple datalayout
      \ source_filename module asm')
call s:words('llvmInstruction', 'ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret
      \ unreachable call fneg f\?add f\?sub f\?mul [usf]div [usf]rem shl [la]shr and x\?or extractelement insertelement
      \ shufflevector extractvalue insertvalue alloca load store fence cmpxchg atomicrmw getelementptr trunc [zs]ext
      \ fptrunc fpext fpto[us]i [us]itofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast [if]cmp phi select freeze
      \ va_arg landingpad catchpad cleanuppad')

highlight default link llvmComment Comment
highlight default link llvmConstant Constant
highlight default link llvmDirective PreProc
highlight default link llvmDumpHeader Title
highlight default link llvmEscape SpecialChar
highlight default link llvmGlobal Function
highlight default link llvmInstruction Statement
highlight default link llvmKeyword Keyword
highlight default link llvmLabel Label
highlight default link llvmLocal Identifier
highlight default link llvmMetadata PreProc
highlight default link llvmModifier StorageClass
highlight default link llvmNumber Number
highlight default link llvmString String
highlight default link llvmTestLine Comment
highlight default link llvmTestPattern String
highlight default link llvmTestVariable Identifier
highlight default link llvmType Type

let b:current_syntax = 'llvm'
