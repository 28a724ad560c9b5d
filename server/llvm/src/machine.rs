//! The target machine that a module is to be compiled with.
//!
//! `llc` sets up its machine from the module and the triple, where the C API leaves all at one default. This file
//! decides what a module needs, for the worker and for LLVM's programs alike.

use crate::protocol::{CompileOptions, Emit, LlcRun, Optimization, Relocation, TargetOptions};

/// The function attributes that take the place of the machine's processor and features.
pub(crate) const PROCESSOR_ATTRIBUTES: [&str; 3] = ["target-cpu", "tune-cpu", "target-features"];

/// From this version on, the C API can name a machine's ABI.
const FIRST_WITH_ABI_OPTION: u32 = 18;
/// Earlier versions emulate thread-locals for the triples that need it without being told.
const FIRST_WITH_EMULATED_TLS_OPTION: u32 = 17;
const FIRST_WITH_TLS_DESCRIPTORS: u32 = 18;

/// `llc`'s names, by the value of the module flag "Code Model".
const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

/// What a module says of its target.
#[derive(Default)]
pub(crate) struct ModuleTarget {
    pub triple: Option<String>,
    /// The flag "target-abi".
    pub abi: Option<String>,
    /// The flag "Code Model".
    pub code_model: Option<u64>,
}

/// The kinds of things in a module whose code depends on the machine's options.
#[derive(Default)]
pub(crate) struct Contents {
    pub has_variables: bool,
    pub has_thread_locals: bool,
    /// The entries of `llvm.global_ctors` and `llvm.global_dtors` together.
    pub constructors: usize,
    pub has_landing_pads: bool,
    /// `catchpad` or `cleanuppad`.
    pub has_funclets: bool,
}

pub(crate) struct Machine {
    triple: Triple,
    /// The user's choice. `native` is resolved.
    cpu: Option<String>,
    chosen_features: String,
    /// Those without which a function would not follow the ABI.
    abi_features: &'static str,
    /// Those that the platform guarantees, for the functions that name none.
    platform_features: &'static str,
    abi: Option<String>,
    /// An index into [`CODE_MODELS`].
    code_model: Option<usize>,
    /// The module was written for another architecture, so its processors and features mean nothing here.
    is_retargeted: bool,
}

impl Machine {
    /// `triple` is normalised.
    pub fn new(triple: &str, chosen: &TargetOptions, module: &ModuleTarget) -> Machine {
        let triple = Triple(triple.to_owned());
        let is_retargeted = module.triple.clone().is_some_and(|own| Triple(own).family() != triple.family());
        Machine {
            triple,
            cpu: chosen.cpu.clone(),
            chosen_features: chosen.features.clone().unwrap_or_default(),
            abi_features: "",
            platform_features: "",
            abi: if is_retargeted { None } else { module.abi.clone() },
            code_model: None,
            is_retargeted,
        }
    }

    /// Adds what only code generation needs, and what must not show in IR that comes out.
    pub fn prepare_for_code(&mut self, module: &ModuleTarget) -> Result<(), String> {
        match module.code_model {
            Some(value) if value >= CODE_MODELS.len() as u64 => {
                return Err(format!("the flag \"Code Model\" is {value}, and the models are 0 to 4"));
            }
            value => self.code_model = value.map(|value| value as usize),
        }
        self.follow_float_abi();
        Ok(())
    }

    /// LLVM's default processors have no floating-point registers, and it then passes floats as integers in silence,
    /// whatever the triple or the module's flag says. Such an object does not work with clang's.
    fn follow_float_abi(&mut self) {
        let names_processor = self.cpu.as_ref().is_some_and(|cpu| !cpu.starts_with("generic"));
        let environment = self.triple.part(ENVIRONMENT);
        match self.triple.family() {
            "riscv32" | "riscv64" => {
                if self.abi.is_none() && !names_processor && self.triple.has_operating_system() {
                    self.platform_features = "+m,+a,+c";
                    self.abi = Some(self.riscv_platform_abi());
                }
                self.abi_features = float_features(self.abi.as_deref().unwrap_or_default());
            }
            "loongarch64" => {
                let by_triple = match environment {
                    _ if environment.ends_with("sf") => "lp64s",
                    _ if environment.ends_with("f32") => "lp64f",
                    _ => "lp64d",
                };
                self.abi_features = float_features(self.abi.as_deref().unwrap_or(by_triple));
            }
            "arm" if environment.ends_with("hf") && !names_processor => {
                self.abi_features = match self.triple.part(ARCHITECTURE) {
                    "arm" | "armeb" => "+v6,+vfp2",
                    // No processor of these has a floating-point unit.
                    architecture if ["v6m", "v7m", "v8m.base"].iter().any(|it| architecture.ends_with(it)) => "",
                    architecture if architecture.ends_with("v7em") => "+vfp4d16sp",
                    architecture if architecture.contains("v6") => "+vfp2",
                    _ => "+vfp2sp",
                };
            }
            _ => {}
        }
    }

    /// Operating systems on RISC-V pass floats in registers, unless the user takes those away.
    fn riscv_platform_abi(&self) -> String {
        let is_chosen = |feature| self.chosen_features.split(',').any(|chosen| chosen == feature);
        let integers = if self.triple.family() == "riscv64" { "lp64" } else { "ilp32" };
        let floats = if is_chosen("+e") {
            "e"
        } else if is_chosen("-f") || is_chosen("+zfinx") || is_chosen("+zdinx") {
            ""
        } else if is_chosen("-d") {
            "f"
        } else {
            "d"
        };
        format!("{integers}{floats}")
    }

    pub fn triple(&self) -> &str {
        &self.triple.0
    }

    pub fn cpu(&self) -> &str {
        self.cpu.as_deref().unwrap_or_default()
    }

    pub fn features(&self) -> String {
        joined([self.platform_features, self.abi_features, &self.chosen_features])
    }

    /// The value of the module's flag, if code is to be generated.
    pub fn code_model(&self) -> Option<usize> {
        self.code_model
    }

    /// The ABI to name through the C API.
    pub fn abi_for_c_api(&self, major: u32) -> Option<&str> {
        if major >= FIRST_WITH_ABI_OPTION { self.abi.as_deref() } else { None }
    }

    /// The new value for one of a function's [`PROCESSOR_ATTRIBUTES`].
    ///
    /// A chosen processor wins over the function's. The function's features stay, since its code or its ABI may depend
    /// on them, but the chosen ones have the last word.
    pub fn attribute(&self, key: &str, own: &str) -> String {
        match key {
            "target-features" if self.is_retargeted => self.features(),
            "target-features" => joined([self.abi_features, own, &self.chosen_features]),
            _ if self.cpu.is_some() || self.is_retargeted => self.cpu().to_owned(),
            _ => own.to_owned(),
        }
    }

    /// The options without which WebAssembly's backend drops the module's handlers.
    fn exception_options(&self, contents: &Contents) -> &'static [&'static str] {
        if self.triple.family() != "wasm" {
            &[]
        } else if contents.has_funclets {
            &["-wasm-enable-eh", "-exception-model=wasm"]
        } else if contents.has_landing_pads && self.triple.part(SYSTEM) == "emscripten" {
            &["-enable-emscripten-cxx-exceptions"]
        } else {
            &[]
        }
    }

    /// What the module needs that the C API of this version cannot ask for.
    pub fn beyond_c_api(&self, contents: &Contents, major: u32) -> Option<String> {
        let triple = &self.triple;
        let need = if contents.has_thread_locals && major >= FIRST_WITH_EMULATED_TLS_OPTION && triple.emulates_tls() {
            "emulated thread-locals".to_owned()
        } else if contents.has_thread_locals && major >= FIRST_WITH_TLS_DESCRIPTORS && triple.has_tls_descriptors() {
            "TLS descriptors".to_owned()
        } else if contents.has_variables && triple.part(SYSTEM).starts_with("aix") {
            "a section for each variable".to_owned()
        } else if contents.constructors > 1 && triple.lists_constructors_forwards() {
            // The C API writes them backwards, as for a `.ctors` section. On ELF the worker lowers them itself.
            "its constructors in order".to_owned()
        } else if !self.exception_options(contents).is_empty() {
            "WebAssembly's exception model".to_owned()
        } else if let Some(abi) = &self.abi
            && major < FIRST_WITH_ABI_OPTION
            && !matches!(abi.as_str(), "lp64" | "ilp32")
        {
            format!("the ABI `{abi}`")
        } else {
            return None;
        };
        Some(format!("for `{}` the module needs {need}", triple.0))
    }

    /// The arguments that give `opt` or `llc` this machine.
    pub fn arguments(&self, relocation: Relocation) -> Vec<String> {
        let mut arguments = self.options(relocation);
        arguments.push(format!("-mtriple={}", self.triple()));
        arguments
    }

    fn options(&self, relocation: Relocation) -> Vec<String> {
        let relocation = match relocation {
            Relocation::Pic => "pic",
            Relocation::Static => "static",
            Relocation::DynamicNoPic => "dynamic-no-pic",
        };
        let values = [
            ("mcpu", self.cpu()),
            ("mattr", &self.features()),
            ("target-abi", self.abi.as_deref().unwrap_or_default()),
            ("relocation-model", relocation),
        ];
        values.iter().filter(|(_, value)| !value.is_empty()).map(|(flag, value)| format!("-{flag}={value}")).collect()
    }

    pub fn llc_run(&self, options: &CompileOptions, contents: &Contents) -> LlcRun {
        let mut machine_options = self.options(options.target.relocation);
        // LLVM 14's `llc` does not read the flag.
        machine_options.extend(self.code_model.map(|model| format!("-code-model={}", CODE_MODELS[model])));
        if self.triple.is_mingw() {
            machine_options.push("-use-ctors".to_owned());
        }
        machine_options.extend(self.exception_options(contents).iter().map(|option| option.to_string()));
        LlcRun {
            triple: self.triple().to_owned(),
            machine_options,
            level: Optimization::of_code_generation(options.optimization),
            emit: options.emit,
        }
    }
}

impl LlcRun {
    /// The program's command line.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = self.machine_options.clone();
        arguments.push(format!("-mtriple={}", self.triple));
        arguments.push(format!("-O{}", self.level));
        arguments.push(format!("-filetype={}", if self.emit == Emit::Object { "obj" } else { "asm" }));
        arguments
    }
}

/// What a RISC-V or LoongArch ABI, such as `lp64d`, passes floats in.
fn float_features(abi: &str) -> &'static str {
    match abi.chars().next_back() {
        Some('d') => "+f,+d",
        Some('f') => "+f",
        _ => "",
    }
}

fn joined<const N: usize>(lists: [&str; N]) -> String {
    lists.into_iter().filter(|list| !list.is_empty()).collect::<Vec<_>>().join(",")
}

struct Triple(String);

const ARCHITECTURE: usize = 0;
const VENDOR: usize = 1;
const SYSTEM: usize = 2;
const ENVIRONMENT: usize = 3;

impl Triple {
    fn part(&self, index: usize) -> &str {
        self.0.split('-').nth(index).unwrap_or_default()
    }

    /// One name for the architectures that share their processors.
    fn family(&self) -> &str {
        match self.part(ARCHITECTURE) {
            "amd64" | "x86_64" | "x86_64h" => "x86_64",
            "i386" | "i486" | "i586" | "i686" => "x86",
            name if name.starts_with("arm64") || name.starts_with("aarch64") => "aarch64",
            name if name.starts_with("arm") || name.starts_with("thumb") => "arm",
            name if name.starts_with("ppc") || name.starts_with("powerpc") => "powerpc",
            name if name.starts_with("mips") && name.contains("64") => "mips64",
            name if name.starts_with("mips") => "mips",
            name if name.starts_with("bpf") => "bpf",
            name if name.starts_with("wasm") => "wasm",
            name => name,
        }
    }

    fn has_operating_system(&self) -> bool {
        !matches!(self.part(SYSTEM), "" | "unknown" | "none" | "elf")
    }

    /// Its start-up code runs the list of constructors from its end.
    fn is_mingw(&self) -> bool {
        self.part(SYSTEM) == "windows" && self.part(ENVIRONMENT) == "gnu"
    }

    /// Mach-O, WebAssembly, and COFF other than MinGW's.
    fn lists_constructors_forwards(&self) -> bool {
        let is_mach_o =
            self.part(VENDOR) == "apple" || self.part(SYSTEM).starts_with("darwin") || self.0.ends_with("macho");
        let is_coff = matches!(self.part(SYSTEM), "windows" | "uefi") && !self.is_mingw();
        is_mach_o || is_coff || self.family() == "wasm"
    }

    /// The API level, which is 0 if the triple gives none.
    fn android_version(&self) -> Option<u32> {
        let version = self.part(ENVIRONMENT).strip_prefix("android")?.trim_start_matches("eabi");
        Some(version.split('.').next()?.parse().unwrap_or(0))
    }

    fn emulates_tls(&self) -> bool {
        self.android_version().is_some_and(|version| version < 29)
            || self.part(SYSTEM).starts_with("openbsd")
            || self.part(SYSTEM).starts_with("liteos")
            || matches!(self.part(ENVIRONMENT), "cygnus" | "ohos")
    }

    /// AArch64 has no other kind, and so needs no option.
    fn has_tls_descriptors(&self) -> bool {
        let is_fuchsia = self.part(SYSTEM).starts_with("fuchsia") && self.family() != "aarch64";
        is_fuchsia || (self.android_version().is_some() && self.family() == "riscv64")
    }
}
