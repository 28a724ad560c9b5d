//! The shape of trees, and what holds for any text.

use expect_test::{Expect, expect};
use ll_syntax::{ErrorKind, Kind, Lexer, MAX_NESTING, Opcode, ast, items, parse};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const EVERYTHING: &str = include_str!("everything.ll");

#[track_caller]
fn check_statements(body: &str, expected: Expect) {
    let tree = parse(&format!("define void @f() {{\n{body}\n}}"));
    assert_eq!(tree.errors, []);
    let function = tree.root().nodes().find_map(ast::Function::cast).unwrap();
    expected.assert_eq(&function.statements().map(|node| format!("{node:?}\n")).collect::<String>());
}

#[test]
fn everything_parses() {
    let tree = parse(EVERYTHING);
    assert_eq!(tree.errors, []);
    assert_eq!(tree.root().to_string(), EVERYTHING);
    let mut seen = Vec::new();
    tree.root().for_each_token(|token| seen.extend(token.word().opcode().map(Opcode::shape)));
    assert!(Opcode::ALL.iter().all(|opcode| seen.contains(&opcode.shape())));
}

#[test]
fn instructions_have_structure() {
    check_statements(
        "%a = add nsw i32 %b, 1, !dbg !0
         next: %p = phi ptr [ null, %next ]
         call fastcc i8 (...) @g(ptr nonnull %p) [ \"b\"(i8 0) ]
         store <2 x i8>* getelementptr (i8, i8* @g, i64 1), %T** %p, align 4",
        expect![[r#"
            Instruction⟨Definition⟨%a⟩ = add nsw Operand⟨i32 %b⟩ , Operand⟨1⟩ , Attachment⟨!dbg !0⟩⟩
            LabelDef⟨Definition⟨next⟩ :⟩
            Instruction⟨Definition⟨%p⟩ = phi ptr Incoming⟨[ Operand⟨null⟩ , Operand⟨%next⟩ ]⟩⟩
            Instruction⟨call Attribute⟨fastcc⟩ FunctionType⟨i8 ( ... )⟩ Operand⟨@g⟩ ArgList⟨( Operand⟨ptr Attribute⟨nonnull⟩ %p⟩ )⟩ [ Bundle⟨"b" ( Operand⟨i8 0⟩ )⟩ ]⟩
            Instruction⟨store Operand⟨TypedPointerType⟨VectorType⟨< 2 x i8 >⟩ *⟩ ConstantExpr⟨getelementptr ( i8 , Operand⟨TypedPointerType⟨i8 *⟩ @g⟩ , Operand⟨i64 1⟩ )⟩⟩ , Operand⟨TypedPointerType⟨TypedPointerType⟨%T *⟩ *⟩ %p⟩ , Attribute⟨align 4⟩⟩
        "#]],
    );
}

#[test]
fn words_from_a_newer_llvm_are_read_by_shape() {
    let text = "declare shiny(2) void @f(ptr brandnew(a: b) %p) later\n@g = global i8 0, spacing 4\n\
                !0 = !DIFuture(what: DW_NEW | DW_NEWER)\ndefine void @h() {\n  %a = add careful i8 1, 2\n  ret void\n}";
    assert_eq!(parse(text).errors, []);
}

#[test]
fn syntax_from_old_versions() {
    let text = "deplibs = [ \"m\" ]\n@a = alias i8* @b\n\
                @c = global i8** getelementptr inbounds ([1 x i8*], [1 x i8*]* @d, i32 0, inrange i32 0)\n\
                @e = global i32 extractvalue ({ i32 } { i32 udiv exact (i32 4, i32 2) }, 0)\n\
                define cc 10 void (i8)* @f() { fence singlethread acquire ret void (i8)* null }";
    assert_eq!(parse(text).errors, []);
}

#[test]
fn deep_nesting_is_refused_with_one_error() {
    let nested = |depth: u32| {
        let repeat = |text: &str| text.repeat(depth as usize);
        [
            format!("%t = type {}i8{}", repeat("[1 x "), repeat("]")),
            format!("%t = type i8{}", repeat("*")),
            format!("!0 = {}{}", repeat("!{"), repeat("}")),
            format!("@g = global i8 {}1{}", repeat("add (i8 "), repeat(", i8 1)")),
            format!("^0 = gv: {}1{}", repeat("("), repeat(")")),
            format!("declare void @f() a{}{}", repeat("("), repeat(")")),
        ]
    };
    for (shallow, deep) in nested(MAX_NESTING - 4).iter().zip(nested(100_000)) {
        assert_eq!(parse(shallow).errors, []);
        let tree = parse(&deep);
        assert_eq!(tree.errors.iter().map(|error| error.kind).collect::<Vec<_>>(), [ErrorKind::TooDeep]);
        assert!(tree.root().to_string() == deep);
    }
}

/// Each line of a body is cut short after each of its tokens in turn.
#[test]
fn a_half_typed_line_has_at_most_one_error_and_spares_its_neighbours() {
    let start = EVERYTHING.find("  %slot = alloca").unwrap();
    let body = &EVERYTHING[start..EVERYTHING.find("  %y = fneg").unwrap()];
    let count = |tree: &ll_syntax::Parse| {
        tree.root().nodes().filter_map(ast::Function::cast).flat_map(ast::Function::statements).count()
    };
    let statements = count(&parse(EVERYTHING));
    for token in Lexer::new(body).significant_until(body.len()) {
        let cut = start + token.end as usize;
        let line_start = EVERYTHING[..cut].rfind('\n').unwrap();
        let text = [&EVERYTHING[..cut], &EVERYTHING[cut + EVERYTHING[cut..].find('\n').unwrap()..]].concat();
        let (tree, line) = (parse(&text), &text[line_start..cut]);
        assert!(tree.errors.len() <= 1, "{line}: {:?}", tree.errors);
        assert!(
            tree.errors.iter().all(|error| (line_start..=cut).contains(&error.range.end().into())),
            "{line}: {:?}",
            tree.errors
        );
        // `%x =` takes an instruction from the next line, as it does for LLVM.
        assert!(count(&tree) == statements || line.ends_with('='), "{line}");
    }
}

fn token_soup() -> impl Strategy<Value = String> {
    let tokens: Vec<_> = Lexer::new(EVERYTHING).map(|token| token.text(EVERYTHING)).collect();
    let run = (0..tokens.len(), 1..12usize)
        .prop_map(move |(at, length)| tokens[at..].iter().take(length).copied().collect::<String>());
    prop::collection::vec(prop_oneof![8 => run, 1 => "[\"\\r\\n{}/*;!é\\\\ ]{1,2}"], 0..40)
        .prop_map(|runs| runs.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_comes_back_byte_for_byte(text in token_soup()) {
        prop_assert_eq!(parse(&text).root().to_string(), text);
    }

    /// The scanner skims, and must still end each item on a token and miss no `define`.
    #[test]
    fn items_cover_exactly_the_tokens(text in token_soup()) {
        let items = items(&text);
        let tokens: Vec<_> = Lexer::new(&text).significant_until(text.len()).collect();
        for token in &tokens {
            let item = items.iter().find(|item| item.range.contains_range(token.range()));
            prop_assert!(item.is_some());
            if token.kind == Kind::Word && token.text(&text) == "define" {
                prop_assert_eq!(item.unwrap().range.start(), token.range().start());
            }
        }
        prop_assert!(items.iter().all(|item| tokens.iter().any(|token| token.range().end() == item.range.end())));
    }
}

#[test]
fn one_long_item_can_be_given_up_part_way() {
    let text = format!("@a = global [100000 x i8] [{}]", ["i8 1"; 100_000].join(", "));
    let polls = std::cell::Cell::new(0);
    let tree = ll_syntax::parse_chunk(&text, &items(&text), false, &|| polls.set(polls.get() + 1));
    assert!(tree.errors.is_empty());
    assert_eq!(polls.get(), text.len() >> 14);
}
