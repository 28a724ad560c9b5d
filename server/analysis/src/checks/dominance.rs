//! Uses that control can reach without passing the definition.

use ll_syntax::Name;

use crate::cfg::{Cfg, Point};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::function::{Function, Local, LocalKind, PlacedStatement};
use crate::statement::{Role, Use};

/// Finding a path costs as much as the function, so only the first few faults get one.
const MAX_PATHS: usize = 20;

pub(super) fn check(function: &Function, cfg: &Cfg, diagnostics: &mut Vec<Diagnostic>) {
    let mut faults = 0;
    for (block, statements) in function.blocks.iter().map(|block| block.statements.clone()).enumerate() {
        for index in statements {
            let user = &function.statements[index];
            for (position, used) in user.uses.iter().enumerate() {
                let is_result = |local: &&Local| local.kind == LocalKind::Result && !local.is_ambiguous;
                // A phi uses its value at the end of the block that it comes from.
                let point = match used.role {
                    Role::Value => Point::new(block),
                    Role::IncomingValue => {
                        match user.uses.get(position + 1).and_then(|from| function.resolve(&from.name)) {
                            Some(from) if from.kind == LocalKind::Block && !from.is_ambiguous => {
                                cfg.exit(from.block, block)
                            }
                            _ => continue,
                        }
                    }
                    _ => continue,
                };
                let Some(local) = function.resolve(&used.name).filter(is_result) else { continue };
                let defined_at = cfg.definition_point(function, local);
                let is_too_early = used.role == Role::Value && local.block == block && local.statement >= index;
                if !cfg.is_reachable(point) || (cfg.dominates(defined_at, point) && !is_too_early) {
                    continue;
                }
                // A phi's entry for a block that never comes here has its own error.
                if used.role == Role::IncomingValue && !cfg.has_edge(point, block) {
                    continue;
                }
                faults += 1;
                let fault = Fault { function, cfg, user, used, local, block };
                diagnostics.push(match is_too_early {
                    true => fault.too_early(local.statement == index),
                    false => fault.skipped((faults <= MAX_PATHS).then_some((point, defined_at))),
                });
            }
        }
    }
}

struct Fault<'a> {
    function: &'a Function<'a>,
    cfg: &'a Cfg,
    user: &'a PlacedStatement<'a>,
    used: &'a Use,
    local: &'a Local,
    block: usize,
}

impl Fault<'_> {
    fn diagnostic(&self, message: &str) -> Diagnostic {
        Diagnostic::new(
            Code::NotDominated,
            self.used.range + self.user.shift,
            format!("`%{}` {message}", self.used.name),
        )
    }

    fn too_early(&self, is_own_result: bool) -> Diagnostic {
        if is_own_result {
            return self.diagnostic("is used in its own definition").note("only a phi may use its own result");
        }
        self.diagnostic("is used before its definition").related(self.function.focus(self.local), "defined here")
    }

    fn skipped(&self, points: Option<(Point, Point)>) -> Diagnostic {
        let diagnostic = self
            .diagnostic("is not defined on every path to this use")
            .related(self.function.focus(self.local), "defined here");
        let Some((point, defined_at)) = points else { return diagnostic };
        let mut path: Vec<_> = self
            .cfg
            .path_avoiding(point, defined_at)
            .iter()
            .map(|&it| self.function.block_name(it).to_string())
            .collect();
        if self.used.role == Role::IncomingValue {
            path.push(self.function.block_name(self.block).to_string());
        }
        if path.len() > 9 {
            path.splice(4..path.len() - 4, ["…".to_owned()]);
        }
        let advice = match defined_at.index() == self.local.block {
            true => "a phi can choose a value for each path",
            false => "the result of an `invoke` exists only once it has returned normally",
        };
        diagnostic
            .note(format!("the path {} skips the definition; {advice}", path.join(" -> ")))
            .fix(self.add_phi(defined_at))
    }

    fn add_phi(&self, defined_at: Point) -> Option<Fix> {
        let (function, cfg) = (self.function, self.cfg);
        let mut from: Vec<_> = cfg.predecessors(self.block).collect();
        from.sort_unstable();
        let has_value = |&from: &usize| cfg.dominates(defined_at, cfg.exit(from, self.block));
        if self.used.role != Role::Value || !from.iter().any(has_value) {
            return None;
        }
        let stem = self.used.name.text().unwrap_or("value");
        let names =
            (0..).map(|n| Name::Text(if n == 0 { format!("{stem}.phi") } else { format!("{stem}.phi{n}") }.into()));
        let name = names.into_iter().find(|name| function.resolve(name).is_none())?;
        let entry = |from: &usize| match has_value(from) {
            true => format!("[ %{}, %{} ]", self.used.name, function.block_name(*from)),
            false => format!("[ poison, %{} ]", function.block_name(*from)),
        };
        let phi = format!("%{name} = phi {} {}", self.used.ty, from.iter().map(entry).collect::<Vec<_>>().join(", "));
        let top = function.statements[function.blocks[self.block].statements.clone()]
            .iter()
            .find(|it| it.statement.kind != crate::StatementKind::Label)?;
        let edits =
            [Edit::LineBefore(top.range(), phi), Edit::Replace(self.used.range + self.user.shift, format!("%{name}"))];
        Some(Fix::new("Add a phi, with `poison` for the other paths", edits))
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn a_use_needs_its_definition_on_every_path() {
        check(
            "
define i8 @f(i1 %c) {
start:
  %early = add i8 %late, %early
;                 ^^^^^ not-dominated: before its definition
;                        ^^^^^^ not-dominated: its own definition
  %late = add i8 1, 1
  br i1 %c, label %left, label %join
left:
  %a = add i8 1, 2
  br label %join
join:
  %good = phi i8 [ %a, %left ], [ 0, %start ]
  %bad = phi i8 [ 0, %left ], [ %a, %start ]
;                               ^^ not-dominated
  ret i8 %a
;        ^^ not-dominated: start -> join
dead: %self = add i8 %self, %a  ret i8 %a
;^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ unreachable-block
}",
        );
    }

    #[test]
    fn an_invoke_has_its_result_only_on_the_normal_edge() {
        check(
            "
define i8 @f() personality ptr @f {
start:
  %r = invoke i8 @f() to label %fine unwind label %pad
fine:
  %copy = phi i8 [ %r, %start ]
  ret i8 %r
pad:
  landingpad i8 cleanup
  ret i8 %r
;        ^^ not-dominated: `invoke`
}",
        );
    }
}
