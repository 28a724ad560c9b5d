//! The classes, fields and enumerators of `!DI` nodes.

use ll_syntax::{Kind, Versions, ast};

use super::place::Place;
use super::{Completion, CompletionKind, List};

/// Each class's fields. Those before the `|` are required.
const CLASSES: &[(&str, &str)] = &[
    ("DIArgList", "|"),
    ("DIAssignID", "|"),
    ("DIBasicType", "| tag name scope file line size align dataSize encoding num_extra_inhabitants flags"),
    ("DICommonBlock", "scope | declaration name file line"),
    (
        "DICompileUnit",
        "language file | producer isOptimized flags runtimeVersion splitDebugFilename emissionKind enums \
        retainedTypes globals imports macros dwoId splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk \
        sourceLanguageName sourceLanguageVersion dialect",
    ),
    (
        "DICompositeType",
        "tag | name scope file line baseType size align offset flags elements runtimeLang vtableHolder \
        templateParams identifier discriminator dataLocation associated allocated rank annotations \
        num_extra_inhabitants specification enumKind bitStride",
    ),
    (
        "DIDerivedType",
        "tag baseType | name scope file line size align offset flags extraData dwarfAddressSpace annotations ptrAuthKey \
        ptrAuthIsAddressDiscriminated ptrAuthExtraDiscriminator ptrAuthIsaPointer ptrAuthAuthenticatesNullValues",
    ),
    ("DIEnumerator", "name value | isUnsigned"),
    ("DIExpression", "|"),
    ("DIFile", "filename directory | checksumkind checksum source"),
    ("DIFixedPointType", "| tag name scope file line size align encoding flags kind factor numerator denominator"),
    ("DIGenericSubrange", "| count lowerBound upperBound stride"),
    (
        "DIGlobalVariable",
        "| name linkageName scope file line type isLocal isDefinition declaration templateParams align annotations",
    ),
    ("DIGlobalVariableExpression", "var expr |"),
    ("DIImportedEntity", "tag scope | entity file line name elements"),
    ("DILabel", "scope name file line | column isArtificial coroSuspendIdx"),
    ("DILexicalBlock", "scope | file line column"),
    ("DILexicalBlockFile", "scope discriminator | file"),
    ("DILocalVariable", "scope | name arg file line type flags align annotations"),
    ("DILocation", "scope | line column inlinedAt isImplicitCode atomGroup atomRank"),
    ("DIMacro", "type name | line value"),
    ("DIMacroFile", "file | type line nodes"),
    ("DIModule", "scope name | configMacros includePath apinotes file line isDecl"),
    ("DINamespace", "scope | name exportSymbols"),
    ("DIObjCProperty", "| name file line setter getter attributes type"),
    ("DIStringType", "| tag name stringLength stringLengthExpression stringLocationExpression size align encoding"),
    (
        "DISubprogram",
        "type | name linkageName scope file line scopeLine containingType virtuality virtualIndex thisAdjustment \
        flags spFlags unit templateParams declaration retainedNodes thrownTypes annotations targetFuncName keyInstructions",
    ),
    ("DISubrange", "| count lowerBound upperBound stride"),
    ("DISubrangeType", "| name file line scope baseType size align flags lowerBound upperBound stride bias"),
    ("DISubroutineType", "types | flags cc"),
    ("DITemplateTypeParameter", "type | name defaulted"),
    ("DITemplateValueParameter", "value | tag name type defaulted"),
    ("GenericDINode", "tag | header operands"),
];

/// The fields that take a word, the start of all those words, and their ends.
const ENUMERATORS: &[(&str, &str, &str)] = &[
    (
        "tag",
        "DW_TAG_",
        "array_type atomic_type base_type class_type const_type enumeration_type friend immutable_type \
        imported_declaration imported_module imported_unit inheritance member namelist pointer_type ptr_to_member_type \
        reference_type restrict_type rvalue_reference_type set_type string_type structure_type template_alias \
        template_type_parameter template_value_parameter typedef union_type unspecified_type variable variant variant_part \
        volatile_type GNU_template_parameter_pack GNU_template_template_param",
    ),
    (
        "encoding",
        "DW_ATE_",
        "address boolean complex_float decimal_float float imaginary_float signed signed_char signed_fixed \
        unsigned unsigned_char unsigned_fixed ASCII UCS UTF",
    ),
    (
        "language runtimeLang",
        "DW_LANG_",
        "Ada83 Ada95 Ada2012 Assembly C C89 C99 C11 C17 C_plus_plus C_plus_plus_03 C_plus_plus_11 \
        C_plus_plus_14 C_plus_plus_17 C_plus_plus_20 C_sharp Cobol85 Crystal D Fortran77 Fortran90 Fortran95 Fortran03 Fortran08 \
        Fortran18 GLSL Go Haskell HIP HLSL Java Julia Kotlin Metal Modula2 Mojo ObjC ObjC_plus_plus OCaml OpenCL Pascal83 \
        Python Ruby Rust Swift SYCL Zig",
    ),
    (
        "cc",
        "DW_CC_",
        "normal program nocall pass_by_reference pass_by_value BORLAND_stdcall BORLAND_thiscall BORLAND_msfastcall \
        LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_Swift",
    ),
    (
        "sourceLanguageName",
        "DW_LNAME_",
        "Ada Assembly C C_plus_plus C_sharp Cobol D Fortran GLSL Go Haskell HLSL Java Julia Kotlin Mojo ObjC \
        ObjC_plus_plus OCaml OpenCL_C Pascal Python Ruby Rust Swift SYCL Zig",
    ),
    ("dialect", "DW_LLVM_LANG_DIALECT_", "simt tile"),
    ("enumKind", "DW_APPLE_ENUM_KIND_", "Closed Open"),
    ("virtuality", "DW_VIRTUALITY_", "none virtual pure_virtual"),
    (
        "flags",
        "DIFlag",
        "Private Protected Public FwdDecl AppleBlock Virtual Artificial Explicit Prototyped ObjcClassComplete \
        ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols SingleInheritance MultipleInheritance \
        VirtualInheritance IntroducedVirtual BitField NoReturn TypePassByValue TypePassByReference EnumClass Thunk NonTrivial \
        BigEndian LittleEndian AllCallsDescribed",
    ),
    (
        "spFlags",
        "DISPFlag",
        "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted ObjCDirect",
    ),
    ("emissionKind", "", "FullDebug LineTablesOnly DebugDirectivesOnly NoDebug"),
    ("nameTableKind", "", "Default GNU Apple None"),
    ("checksumkind", "CSK_", "MD5 SHA1 SHA256"),
    ("kind", "", "Binary Decimal Rational"),
    ("DIMacro.type DIMacroFile.type", "DW_MACINFO_", "define undef start_file"),
    (
        "isOptimized isLocal isDefinition isUnsigned isDecl isImplicitCode exportSymbols defaulted splitDebugInlining \
        debugInfoForProfiling rangesBaseAddress isArtificial keyInstructions ptrAuthIsAddressDiscriminated \
        ptrAuthIsaPointer ptrAuthAuthenticatesNullValues",
        "",
        "true false",
    ),
    (
        "DIExpression.",
        "DW_OP_",
        "deref deref_size xderef plus plus_uconst minus mul div mod and or xor not shl shr shra constu consts \
        dup swap over eq ne lt le gt ge push_object_address stack_value LLVM_fragment LLVM_convert LLVM_arg LLVM_entry_value \
        LLVM_implicit_pointer LLVM_tag_offset",
    ),
];

/// The node around the cursor: its class, its fields so far, and the field whose value is being typed.
fn node_at(place: &Place) -> Option<(String, Vec<String>, Option<String>)> {
    place.trial("word", |it| {
        let field = if it.parent().kind() == Kind::Field { Some(it.parent()) } else { None };
        let node = ast::MetadataNode::cast(if field.is_some() { it.owner()? } else { it.parent() })?;
        let name = |field: ll_syntax::Node| Some(field.token(Kind::FieldName)?.text().to_owned());
        Some((node.class()?.text()[1..].to_owned(), node.nodes().filter_map(name).collect(), field.and_then(name)))
    })
}

fn enumerators(class: &str, field: &str) -> Option<(&'static str, &'static str)> {
    let qualified = format!("{class}.{field}");
    let row =
        ENUMERATORS.iter().find(|(fields, ..)| fields.split_whitespace().any(|it| it == field || it == qualified))?;
    // Those of a compile unit are a string.
    (qualified != "DICompileUnit.flags").then_some((row.1, row.2))
}

/// Whether a field's name or an enumerator belongs here, and not a node.
pub(super) fn wants_word(place: &Place) -> bool {
    node_at(place).is_some_and(|(class, _, field)| field.is_none_or(|field| enumerators(&class, &field).is_some()))
}

pub(super) fn complete(place: &Place, list: &mut List) {
    let may_be_class = place.allows('!') && (place.sigil().is_some() || !wants_word(place));
    if may_be_class && place.takes("!DIFile", Kind::MetadataClass) {
        for (class, fields) in CLASSES.iter().filter(|it| it.0 != "DIArgList" || place.function.is_some()) {
            if !place.has(Versions::of_debug_node(class)) {
                continue;
            }
            let required: Vec<_> =
                fields.split_whitespace().take_while(|it| *it != "|").map(|it| format!("{it}: ‹›")).collect();
            let inside = if required.is_empty() { "‹›".to_owned() } else { required.join(", ") };
            list.offer(class, || {
                Some(
                    Completion::new(format!("!{class}"), CompletionKind::Type, 1)
                        .template(format!("!{class}({inside})")),
                )
            });
        }
    }
    if place.sigil().is_some() {
        return;
    }
    let Some((class, written, field)) = node_at(place) else { return };
    if let Some((start, ends)) = enumerators(&class, field.as_deref().unwrap_or_default()) {
        for word in ends.split_whitespace().map(|end| format!("{start}{end}")) {
            list.offer(&word, || Some(Completion::new(&*word, CompletionKind::Enumerator, 0)));
        }
    } else if let Some((_, fields)) = CLASSES.iter().find(|(name, _)| *name == class && field.is_none()) {
        let (required, optional) = fields.split_once('|').unwrap_or_default();
        for (names, rank) in [(required, 0), (optional, 1)] {
            for name in names.split_whitespace().filter(|name| !written.iter().any(|it| it == name)) {
                if !place.has(Versions::of_debug_field(&class, name)) {
                    continue;
                }
                list.offer(name, || {
                    Some(Completion::new(name, CompletionKind::Field, rank).template(format!("{name}: ")))
                });
            }
        }
    }
}
