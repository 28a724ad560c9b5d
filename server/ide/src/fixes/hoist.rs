//! Turns a constant expression that LLVM no longer has into instructions before its user.

use ll_analysis::{Code, Diagnostic, Edit, Fix, Function, Snapshot};
use ll_syntax::{Element, Kind, Name, Node, Opcode, Shape, TextRange, ast};

use crate::cursor::statement_at;

pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    if diagnostic.code != Code::RemovedConstantExpression || !diagnostic.fixes.is_empty() {
        return None;
    }
    let (offset, llvm) = (diagnostic.range.start(), snapshot.llvm()?);
    let tree = snapshot.tree_at(offset);
    let user = statement_at(&tree, offset).filter(|node| node.kind() == Kind::Instruction && !node.is_broken())?;
    let opcode = ast::Operation(user).opcode()?;
    // The expressions around it stop being constants too.
    let (path, _) = tree.root().descend(offset)?;
    let around = path.iter().skip_while(|node| node.kind() != Kind::Instruction).skip(1);
    let must_be_constant = matches!(opcode.shape(), Shape::LandingPad | Shape::Pad)
        || (opcode == Opcode::Switch && !user.operands().next()?.range().contains(offset))
        || around.clone().any(|node| {
            !matches!(node.kind(), Kind::Operand | Kind::ConstantExpr | Kind::ArgList | Kind::Bundle | Kind::Incoming)
        })
        || around
            .clone()
            .any(|node| node.kind() == Kind::Operand && node.ty().is_some_and(|ty| ty.0.to_string() == "metadata"));
    let outermost = *around.clone().find(|node| node.kind() == Kind::ConstantExpr).filter(|_| !must_be_constant)?;
    let entry = around.clone().find(|node| node.kind() == Kind::Incoming);

    snapshot.with_function(&snapshot.item_at(offset)?, |function| {
        // A phi's value is computed in the block that it comes from.
        let (before, replaced) = match entry {
            None => (user.range(), vec![outermost.range()]),
            Some(entry) => {
                let block = |entry: &Node| Some(entry.operands().nth(1)?.value()?.token()?.name());
                let terminator = function.blocks[function.resolve(&block(entry)?)?.block].terminator?;
                let twins = ast::Operation(user).incoming().filter(|other| block(other) == block(entry));
                (
                    function.statements[terminator].range(),
                    twins.filter_map(|it| Some(it.operands().next()?.range())).collect(),
                )
            }
        };
        let line = snapshot.text().byte_to_line(outermost.range().start().into()) + 1;
        let column = outermost.range().start() - crate::line_range(snapshot.text(), outermost.range().start()).start();
        let mut hoister =
            Hoister { function, llvm, place: format!("{line}.{}", u32::from(column) + 1), lines: Vec::new() };
        let name = hoister.hoist(outermost)?;
        let mut edits = vec![Edit::LineBefore(before, hoister.lines.join("\n"))];
        edits.extend(replaced.into_iter().map(|range: TextRange| Edit::Replace(range, name.clone())));
        Some(Fix::new("Hoist the expression into instructions", edits).keeping_meaning(true))
    })?
}

struct Hoister<'a> {
    function: &'a Function<'a>,
    llvm: u32,
    /// The expression's line and column. In the new names, they keep two fixes in one function apart.
    place: String,
    lines: Vec<String>,
}

impl Hoister<'_> {
    fn must_move(&self, node: Node) -> bool {
        let is_removed = |opcode: Opcode| opcode.constant_versions().is_some_and(|it| !it.contains(self.llvm));
        node.kind() == Kind::ConstantExpr
            && (ast::Operation(node).opcode().is_some_and(is_removed)
                || node.operands().filter_map(|operand| operand.value()?.node()).any(|inner| self.must_move(inner)))
    }

    /// Adds the instructions for an expression, and returns the name of their result.
    fn hoist(&mut self, expression: Node) -> Option<String> {
        let opcode = ast::Operation(expression).opcode()?;
        let (mut words, mut operands) = (Vec::new(), 0);
        for child in expression.children().filter(|child| !child.kind().is_trivia()) {
            match child {
                Element::Node(node) if let Some(operand) = ast::Operand::cast(node) => {
                    let (ty, value) = operand.parts();
                    let value = match value? {
                        Element::Node(inner) if self.must_move(inner) => self.hoist(inner)?,
                        other => other.to_string(),
                    };
                    // An instruction with two operands of one type names it once.
                    let is_second = operands == 1 && matches!(opcode.shape(), Shape::Binary | Shape::Compare);
                    words.push(if is_second { value } else { format!("{} {value}", ty?.0) });
                    operands += 1;
                }
                _ if matches!(child.kind(), Kind::LParen | Kind::RParen | Kind::Attribute)
                    || child.to_string() == "inrange" => {}
                _ if child.kind() == Kind::Comma => words.last_mut()?.push(','),
                _ => words.push(child.to_string()),
            }
        }
        let mut names = (self.lines.len()..).map(|n| Name::Text(format!("{opcode}.{}.{n}", self.place).into()));
        let name = format!("%{}", names.find(|name| self.function.resolve(name).is_none())?);
        self.lines.push(format!("{name} = {}", words.join(" ")));
        Some(name)
    }
}
