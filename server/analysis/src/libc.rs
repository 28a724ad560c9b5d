//! What the checks know of the common functions of the C library.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::imports::Imports;

/// Each with its result and its parameters, a letter for each type:
///
/// `v` void, `i` int, `c` an int that holds a character, `l` long, `z` size_t, `f` float, `d` double, `p` a pointer,
/// `s` a string that must end in zero, `F` a pointer to free, `O` and `I` a format for output and input, `.` the dots.
const SHAPES: &str = "printf i:O. fprintf i:pO. dprintf i:iO. sprintf i:pO. snprintf i:pzO. scanf i:I. fscanf i:pI. sscanf i:sI. \
    __isoc99_scanf i:I. __isoc99_fscanf i:pI. __isoc99_sscanf i:sI. puts i:s fputs i:sp putchar i:c fputc i:cp getchar i: \
    fgetc i:p fgets p:pip fopen p:ss fclose i:p fflush i:p fread z:pzzp fwrite z:pzzp perror v:s \
    malloc p:z calloc p:zz realloc p:Fz free v:F _Znwm p:z _Znam p:z _ZdlPv v:F _ZdaPv v:F _ZdlPvm v:Fz \
    exit v:c abort v: atoi i:s atol l:s atof d:s strtol l:spi strtod d:sp getenv p:s system i:s abs i:i rand i: \
    memcpy p:ppz memmove p:ppz memset p:pcz memcmp i:ppz strlen z:s strcmp i:ss strncmp i:ppz strcpy p:ps strncpy p:ppz \
    strcat p:ps strdup p:s strchr p:sc strrchr p:sc strstr p:ss \
    sqrt d:d sin d:d cos d:d tan d:d exp d:d log d:d fabs d:d floor d:d ceil d:d pow d:dd fmod d:dd atan2 d:dd \
    sqrtf f:f sinf f:f cosf f:f tanf f:f expf f:f logf f:f fabsf f:f floorf f:f ceilf f:f powf f:ff fmodf f:ff";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CFunction {
    pub name: &'static str,
    pub result: u8,
    pub params: &'static [u8],
    pub is_variadic: bool,
}

static FUNCTIONS: LazyLock<FxHashMap<&str, CFunction>> = LazyLock::new(|| {
    let words: Vec<_> = SHAPES.split_whitespace().collect();
    let function = |&[name, shape]: &[&'static str; 2]| {
        let params = &shape.trim_end_matches('.').as_bytes()[2..];
        (name, CFunction { name, result: shape.as_bytes()[0], params, is_variadic: shape.ends_with('.') })
    };
    words.as_chunks().0.iter().map(function).collect()
});

impl Imports {
    /// Whether the target has the usual C library, with an `int` of 32 bits. A GPU's has other rules.
    pub(crate) fn has_usual_c(&self) -> bool {
        const OTHERS: &[&str] = &["spir", "amdgcn", "r600", "nvptx", "dxil", "genx", "avr", "msp430", "bpf"];
        !OTHERS.iter().any(|other| self.triple.starts_with(other))
    }

    /// A module that defines the name means its own function.
    pub(crate) fn c_function(&self, name: &ll_syntax::Name) -> Option<CFunction> {
        let function = CFunction::named(name)?;
        (self.global(name)?.is_declaration && self.has_usual_c()).then_some(function)
    }
}

impl CFunction {
    pub fn named(name: &ll_syntax::Name) -> Option<CFunction> {
        FUNCTIONS.get(name.text()?).copied()
    }
}
