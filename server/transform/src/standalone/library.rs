//! The names to which LLVM gives the meaning that they have in the C and C++ libraries.
//!
//! LLVM folds a call to `abs`, and turns one to `printf` into one to `puts`, by the names alone. Where the module has
//! something of its own under such a name, every function gets the attribute `"no-builtin-NAME"`, which stops both.

use std::sync::LazyLock;

use ll_analysis::{PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Keyword, Namespace, Symbol};
use rustc_hash::FxHashSet;

/// Each also has a form for `float` and for `long double`.
const MATHS: &str = "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh cospi erf exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp llrint llround log log10 \
    log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round roundeven \
    scalbln scalbn sin sincos sincospi sinh sinpi sqrt tan tanh tgamma trunc";

const OTHERS: &str = "_Exit _IO_getc _IO_putc _ZSt9terminatev abort abs access aligned_alloc atexit atof atoi atol \
    atoll atomic_load atomic_store bcmp bcopy bzero calloc chmod chown clearerr closedir ctermid cxa_atexit \
    cxa_guard_abort cxa_guard_acquire cxa_guard_release cxa_throw execl execle execlp execv execvP execve execvp execvpe \
    exit fclose fdopen feof ferror fflush ffs ffsl ffsll fgetc fgetpos fgets fileno fiprintf flockfile fls flsl flsll \
    fopen fork fprintf fputc fputs fread free fscanf fseek fseeko fsetpos fstat fstatvfs ftell ftello ftrylockfile \
    funlockfile fwrite getc getchar getenv getitimer getlogin_r getpwnam gets gettimeofday htonl htons iprintf isascii \
    isdigit isoc99_scanf isoc99_sscanf kmpc_alloc_shared kmpc_free_shared labs lchown llabs lstat malloc memalign \
    memccpy memchr memcmp memcpy memmove mempcpy memrchr memset memset_pattern16 memset_pattern4 memset_pattern8 mkdir \
    mktime ntohl ntohs nvvm_reflect open opendir pclose perror popen posix_memalign pread printf putc putchar puts \
    pvalloc pwrite qsort read readlink realloc reallocarray reallocf realpath remove rename rewind rmdir scanf setbuf \
    setitimer setvbuf siprintf small_fprintf small_printf small_sprintf snprintf sprintf sscanf stat statvfs stpcpy \
    stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen strncasecmp strncat \
    strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod strtof strtok strtok_r strtol strtold strtoll \
    strtoul strtoull strxfrm system times tmpfile toascii uname ungetc unlink unsetenv utime utimes valloc vec_calloc \
    vec_free vec_malloc vec_realloc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcslen write";

/// The overloads of `new` and `delete`.
const OPERATORS: &[&str] = &["_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "??_U@", "??_V@", "__size_returning_new"];
const VARIANTS: &[&str] = &["_finite", "_chk", "_unlocked", "_stret", "64"];

static STEMS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let maths = MATHS.split(' ').flat_map(|name| ["", "f", "l"].map(|precision| format!("{name}{precision}")));
    maths.chain(OTHERS.split(' ').map(str::to_owned)).collect()
});

/// True of a few more names than LLVM knows, which does no harm.
pub fn is_library_function(name: &str) -> bool {
    if OPERATORS.iter().any(|operator| name.starts_with(operator)) {
        return true;
    }
    let name = name.strip_prefix("__").unwrap_or(name);
    STEMS.contains(VARIANTS.iter().find_map(|variant| name.strip_suffix(variant)).unwrap_or(name))
}

/// What a module has under the libraries' names.
#[derive(Default)]
pub(super) struct Names {
    /// One for each name that means something else in the module.
    pub attributes: Vec<String>,
    /// Before LLVM writes a new call, it makes sure that a declaration of that name has the right type.
    pub declarations: Vec<PlacedItem>,
}

impl Names {
    pub fn of(snapshot: &Snapshot, module_assembly: &[PlacedItem]) -> Names {
        let (mut own, mut declarations) = (Vec::new(), Vec::new());
        for name in snapshot.names(Namespace::Global).filter(|name| is_library_function(name)) {
            let Some(item) = snapshot.definition(&Symbol::named(Namespace::Global, name)) else { continue };
            // Such a body is a copy of the library's.
            let is_copy = snapshot.global(&item).is_some_and(|it| it.linkage == Keyword::AvailableExternally);
            if item.kind == ItemKind::Declare || is_copy {
                declarations.push(item);
            } else {
                own.push(name.to_owned());
            }
        }
        for item in module_assembly {
            let words = snapshot.references_of(item).all;
            own.extend(
                words
                    .iter()
                    .filter_map(|it| it.symbol.name.text())
                    .filter(|it| is_library_function(it))
                    .map(str::to_owned),
            );
        }
        own.sort();
        own.dedup();
        declarations.retain(|item| item.kind == ItemKind::Declare);
        Names { attributes: own.iter().map(|name| format!("\"no-builtin-{name}\"")).collect(), declarations }
    }
}
