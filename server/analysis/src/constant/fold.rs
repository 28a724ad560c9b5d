//! Folds a constant expression: takes vectors and aggregates apart, and puts them together again.

use ll_syntax::{Opcode, Shape};
use num_bigint::BigUint;

use super::{Constant, MAX_BITS, assemble, elements, operand, scalar};
use crate::body::Instruction;
use crate::checks::{casts, flags};
use crate::imports::Imports;
use crate::ty::Type;

pub(super) fn expression(instruction: &Instruction, imports: &Imports) -> Option<Constant> {
    if instruction.result.scalar().scalar_bits() > Some(MAX_BITS) || !is_well_typed(instruction) {
        return None;
    }
    let values: Vec<_> = instruction.operands.iter().map(|it| operand(it, imports)).collect::<Option<_>>()?;
    let ty = &instruction.operands[0].ty;
    let parts = |index: usize| elements(values[index].clone(), &instruction.operands[index].ty, imports);
    let path: Vec<_> = instruction.indices.iter().map(|(index, _)| *index).collect::<Option<_>>()?;
    match instruction.opcode {
        Opcode::ExtractValue => extract(values[0].clone(), ty, &path, imports),
        Opcode::InsertValue => insert(values[0].clone(), ty, &path, (&instruction.operands[1].ty, &values[1]), imports),
        Opcode::ExtractElement => Some(parts(0)?.get(lane_index(&values[1])?).cloned().unwrap_or(Constant::Poison)),
        Opcode::InsertElement => {
            let mut lanes = parts(0)?;
            let Some(lane) = lanes.get_mut(lane_index(&values[2])?) else { return Some(Constant::Poison) };
            *lane = values[1].clone();
            Some(Constant::Vector(lanes))
        }
        Opcode::ShuffleVector => {
            let both = [parts(0)?, parts(1)?].concat();
            let pick = |index: &Constant| both.get(lane_index(index)?).cloned();
            parts(2)?.iter().map(pick).collect::<Option<_>>().map(Constant::Vector)
        }
        _ if ty.lanes().is_none() => scalar::fold(instruction, &values),
        _ => lane_by_lane(instruction, &(0..values.len()).map(parts).collect::<Option<Vec<_>>>()?),
    }
}

/// Also false for what is never folded, such as an address computation.
fn is_well_typed(instruction: &Instruction) -> bool {
    use Opcode::*;
    let opcode = instruction.opcode;
    let types: Vec<_> = instruction.operands.iter().map(|operand| &operand.ty).collect();
    let takes = |ty: &Type| if opcode.takes_floats() { ty.scalar().is_float() } else { ty.scalar().is_int() };
    let is_known = |keyword| flags::predicates(opcode).contains(&keyword) || opcode.flags().contains(&keyword);
    if !instruction.flags.iter().all(|flag| flag.word.keyword().is_some_and(is_known))
        || instruction.result == Type::Unknown
    {
        return false;
    }
    match (opcode, opcode.shape(), &types[..]) {
        (_, Shape::Binary | Shape::Compare, [a, b]) => a == b && takes(a),
        (_, Shape::Cast, [from]) => {
            let to = &instruction.result;
            from.lanes() == to.lanes() && casts::converts(opcode, from, to)
        }
        (FNeg, _, [a]) => takes(a),
        (Select, _, [condition, a, b]) => {
            a.agrees_with(b) && (**condition == Type::BOOL || **condition == Type::BOOL.with_lanes(a.lanes()))
        }
        (ExtractValue, _, [_]) | (InsertValue, _, [_, _]) => !instruction.indices.is_empty(),
        (ExtractElement, _, [_, index]) => index.is_int(),
        (InsertElement, _, [vector, element, index]) => {
            vector.lanes().is_some() && vector.scalar() == *element && index.is_int()
        }
        (ShuffleVector, _, [a, b, mask]) => a == b && a.lanes().is_some() && *mask.scalar() == Type::Int(32),
        _ => false,
    }
}

fn lane_by_lane(instruction: &Instruction, vectors: &[Vec<Constant>]) -> Option<Constant> {
    // One zero among the divisors makes all lanes poison.
    if instruction.opcode.is_integer_division() && vectors[1].contains(&Constant::Bits(BigUint::ZERO)) {
        return Some(Constant::Poison);
    }
    let lane = |index: usize| {
        let values: Vec<_> = vectors.iter().map(|lanes| lanes[index].clone()).collect();
        scalar::fold(instruction, &values)
    };
    (0..vectors[0].len()).map(lane).collect::<Option<_>>().map(Constant::Vector)
}

/// Poison, like a huge number, is outside every vector.
fn lane_index(index: &Constant) -> Option<usize> {
    match index {
        Constant::Bits(bits) => Some(bits.try_into().unwrap_or(usize::MAX)),
        Constant::Poison => Some(usize::MAX),
        _ => None,
    }
}

fn extract(aggregate: Constant, ty: &Type, path: &[u64], imports: &Imports) -> Option<Constant> {
    let Some((&index, rest)) = path.split_first() else { return Some(aggregate) };
    if ty.lanes().is_some() || path.len() > ll_syntax::MAX_NESTING as usize {
        return None;
    }
    let element = elements(aggregate, ty, imports)?.into_iter().nth(index.try_into().ok()?)?;
    extract(element, &imports.element(ty, Some(index))?, rest, imports)
}

fn insert(
    aggregate: Constant,
    ty: &Type,
    path: &[u64],
    new: (&Type, &Constant),
    imports: &Imports,
) -> Option<Constant> {
    let Some((&index, rest)) = path.split_first() else {
        return new.0.agrees_with(ty).then(|| new.1.clone());
    };
    if ty.lanes().is_some() || path.len() > ll_syntax::MAX_NESTING as usize {
        return None;
    }
    let mut all = elements(aggregate, ty, imports)?;
    let element = all.get_mut(usize::try_from(index).ok()?)?;
    *element = insert(element.clone(), &imports.element(ty, Some(index))?, rest, new, imports)?;
    assemble(ty, all, imports)
}
