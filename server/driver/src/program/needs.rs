//! Decides from its object file whether a program may go to the JIT, or must be linked.
//!
//! The JIT is trusted only with plain code and data that calls well-known functions of the C library. The rule lists
//! what is allowed, so whatever nobody has thought of is linked. It reads the object and not the IR, and so it also
//! sees what assembly and code generation have added.

use object::elf;
use object::{
    Architecture, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionFlags, SymbolFlags,
};

/// These do the same in any process. None looks at the executable, its symbols or its files, or registers code to run
/// later. Calls to `malloc` inside the C library go to ours, so none returns such memory either, but see
/// [`check_allocators`].
const PLAIN_C_LIBRARY: &str = "\
    stdin stdout stderr printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf dprintf puts fputs putchar \
    putc fputc fwrite fflush perror scanf fscanf sscanf __isoc99_scanf __isoc99_fscanf __isoc99_sscanf __isoc23_scanf \
    __isoc23_fscanf __isoc23_sscanf getchar getc fgetc fgets fread ungetc feof ferror setbuf setvbuf read write \
    malloc calloc realloc aligned_alloc free exit _exit _Exit abort raise getenv __errno_location __assert_fail \
    __stack_chk_fail setjmp _setjmp longjmp _longjmp atoi atol atoll atof strtol strtoll strtoul strtoull strtod \
    strtof __isoc23_strtol __isoc23_strtoll __isoc23_strtoul __isoc23_strtoull abs labs llabs div ldiv qsort bsearch \
    rand srand time clock sleep usleep nanosleep memcpy memmove memset memcmp bcmp memchr strlen strnlen strcmp \
    strncmp strcpy stpcpy strncpy strcat strncat strchr strrchr strstr strspn strcspn strpbrk strtok strerror \
    isalnum isalpha isdigit islower isprint ispunct isspace isupper isxdigit tolower toupper __ctype_b_loc \
    __ctype_tolower_loc __ctype_toupper_loc";

/// Each also with the ending `f` or `l`.
const MATH_LIBRARY: &str = "\
    sqrt cbrt pow exp exp2 exp10 expm1 log log2 log10 log1p sin cos sincos tan asin acos atan atan2 sinh cosh tanh \
    hypot fabs floor ceil trunc round lround rint lrint nearbyint fmod remainder fma fmin fmax copysign ldexp frexp modf";

/// Each also with a dot and any name after it.
const PLAIN_SECTIONS: [&str; 5] = [".text", ".data", ".rodata", ".bss", ".eh_frame"];

const PAGE_SIZE: u64 = 4096;

pub struct Needs {
    /// The symbols that the object uses and does not define.
    pub imports: Vec<String>,
    /// What keeps the program from the JIT, worded to follow "since".
    pub linker: Option<String>,
}

pub fn of(object: &[u8]) -> Needs {
    let Ok(file) = object::File::parse(object) else {
        return Needs { imports: Vec::new(), linker: Some("this system does not use ELF".to_owned()) };
    };
    let imports = file.symbols().filter(|it| it.is_undefined()).filter_map(|it| it.name().ok().map(str::to_owned));
    Needs { imports: imports.collect(), linker: check_plain(&file).err() }
}

/// Whether an object defines a name that `user` takes from a library, and so would be called in that one's place.
pub fn would_shadow(object: &[u8], user: &[u8]) -> bool {
    let mut imports = of(user).imports;
    imports.retain(|name| !name.starts_with("ll_analyzer_"));
    let is_used = |symbol: object::Symbol| {
        symbol.is_global()
            && !symbol.is_undefined()
            && symbol.name().is_ok_and(|name| imports.iter().any(|it| it == name))
    };
    object::File::parse(object).is_ok_and(|file| file.symbols().any(is_used))
}

fn check_plain(file: &object::File) -> Result<(), String> {
    if file.architecture() != Architecture::X86_64 {
        return Err("this machine is not x86-64".to_owned());
    }
    if file.section_by_name(".note.GNU-stack").is_none_or(|note| has_flag(&note, elf::SHF_EXECINSTR)) {
        return Err("it needs an executable stack".to_owned());
    }
    for symbol in file.symbols() {
        check_symbol(&symbol)?;
    }
    check_allocators(file)?;
    for section in file.sections().filter(|section| has_flag(section, elf::SHF_ALLOC)) {
        check_section(file, &section)?;
    }
    Ok(())
}

fn check_symbol(symbol: &object::Symbol) -> Result<(), String> {
    let name = symbol.name().unwrap_or_default();
    let is_plain_kind = match symbol.flags() {
        SymbolFlags::Elf { st_info, .. } => matches!(
            st_info.st_type(),
            elf::STT_NOTYPE | elf::STT_FUNC | elf::STT_OBJECT | elf::STT_SECTION | elf::STT_FILE
        ),
        _ => false,
    };
    if !is_plain_kind || symbol.is_common() {
        return Err(format!("`{name}` is thread-local, an ifunc or a common symbol"));
    }
    if symbol.is_undefined() {
        if symbol.is_weak() || !is_plain_library_name(name) {
            return Err(format!("it uses `{name}`"));
        }
    } else if symbol.is_global() && (is_plain_library_name(name) || is_reserved(name)) {
        // In a linked program, the C library would use this definition in the place of its own.
        return Err(format!("it defines `{name}`"));
    }
    Ok(())
}

/// With `%ms`, `scanf` returns memory from our allocator, which the program would give back to the C library's.
fn check_allocators(file: &object::File) -> Result<(), String> {
    let imports = || file.symbols().filter(|it| it.is_undefined()).filter_map(|it| it.name().ok());
    let scanner = imports().find(|name| name.ends_with("scanf"));
    let deallocator = imports().find(|name| matches!(*name, "free" | "realloc"));
    match (scanner, deallocator) {
        (Some(scanner), Some(deallocator)) => Err(format!("it uses both `{scanner}` and `{deallocator}`")),
        _ => Ok(()),
    }
}

fn check_section(file: &object::File, section: &object::Section) -> Result<(), String> {
    let name = section.name().unwrap_or_default();
    let is_named = |plain: &str| name.strip_prefix(plain).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    if !PLAIN_SECTIONS.into_iter().any(is_named) {
        return Err(format!("it has the section `{name}`"));
    }
    if section.align() > PAGE_SIZE {
        return Err(format!("`{name}` is aligned to more than a page"));
    }
    for (_, relocation) in section.relocations() {
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => file.symbol_by_index(index).ok(),
            _ => None,
        };
        let is_plain = match relocation.flags() {
            RelocationFlags::Elf { r_type } => match r_type {
                elf::R_X86_64_64 | elf::R_X86_64_PLT32 => true,
                elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX => true,
                // The C library may be more than 32 bits away.
                elf::R_X86_64_PC32 => symbol.as_ref().is_some_and(|symbol| !symbol.is_undefined()),
                _ => false,
            },
            _ => false,
        };
        if !is_plain {
            let target = symbol.and_then(|symbol| symbol.name().ok()).unwrap_or(name);
            return Err(format!("it needs `{target}` at an address that only a linker can give"));
        }
    }
    Ok(())
}

fn has_flag(section: &object::Section, flag: elf::SectionFlags) -> bool {
    matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(flag))
}

fn is_plain_library_name(name: &str) -> bool {
    PLAIN_C_LIBRARY.split(' ').any(|known| known == name)
        || MATH_LIBRARY.split(' ').any(|known| matches!(name.strip_prefix(known), Some("" | "f" | "l")))
}

/// The C library's own variables and hooks, and those of the start-up code. Mangled names of C++ and Rust are not.
fn is_reserved(name: &str) -> bool {
    let is_mangled = name.starts_with("_Z") || name.starts_with("_R");
    (name.starts_with('_') && !is_mangled) || name == "environ" || name.starts_with("program_invocation_")
}
