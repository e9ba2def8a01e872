//! Recipes for matrices, for geometry, and for doing a part at a time what cannot be done to the whole.

use shadewright_ir::{Op, Value};

use super::Recipe::{self, Function, Inline};
use super::terms::Values;
use super::{Expander, Operation};

pub(super) fn recipe(it: &Operation) -> Option<Recipe> {
    use Op::*;
    Some(match it.op {
        Negate | Add | Sub | Mul | Div | Convert | Splat | Select if it.ty.is_matrix() => Inline(by_parts),
        Select | And | Or if it.operand.is_vector() => Inline(by_parts),
        OuterProduct => Inline(|e, it, x| {
            e.construct(it.ty, |e, column| {
                let factor = e.part(x[1], column);
                e.scale(x[0], factor)
            })
        }),
        Transpose => Function(&["m"], |e, it, x| {
            e.construct(it.ty, |e, column| e.construct(it.ty.column(), |e, row| e.element(x[0], row, column)))
        }),
        Determinant => Function(&["m"], |e, it, x| {
            let all: Vec<u32> = (0..it.operand.rows()).collect();
            e.minor(x[0], &all, &all)
        }),
        Inverse => Function(&["m"], |e, it, x| match it.ty.rows() {
            2 => inverse_of_two(e, x[0]),
            3 => inverse_of_three(e, x[0]),
            _ => inverse_of_four(e, x[0]),
        }),
        Length if it.operand.is_scalar() => Inline(|e, _, x| e.unary(Abs, x[0])),
        Length => Inline(|e, _, x| {
            let square = e.dot(x[0], x[0]);
            e.unary(Sqrt, square)
        }),
        Distance => Inline(|e, it, x| {
            let difference = e.binary(Sub, x[0], x[1]);
            e.emit(Length, it.ty, &[difference])
        }),
        Normalize if it.ty.is_scalar() => Inline(|e, _, x| e.unary(Sign, x[0])),
        Normalize => Inline(|e, it, x| {
            let length = e.emit(Length, it.ty.with_size(1), x);
            e.binary(Div, x[0], length)
        }),
        FaceForward => Function(&["normal", "incident", "reference"], |e, _, x| {
            let (cosine, opposite) = (e.dot(x[2], x[1]), e.unary(Negate, x[0]));
            let faces = e.binary(Less, cosine, 0.0);
            e.select(faces, x[0], opposite)
        }),
        Reflect => Function(&["incident", "normal"], |e, _, x| {
            let cosine = e.dot(x[1], x[0]);
            let twice = e.reversed(Mul, 2.0, cosine);
            let change = e.scale(x[1], twice);
            e.binary(Sub, x[0], change)
        }),
        Refract => Function(&["incident", "normal", "eta"], |e, _, x| refract(e, x[0], x[1], x[2])),
        Expect => Inline(|_, _, x| x[0]),
        _ => return None,
    })
}

/// Column by column or lane by lane. An operand that is a scalar serves every part.
fn by_parts(e: &mut Expander<'_, '_>, it: Operation, operands: &[Value]) -> Value {
    let part_type = if it.ty.is_matrix() { it.ty.column() } else { it.ty.with_size(1) };
    e.construct(it.ty, |e, index| {
        let parts: Values = operands.iter().map(|&operand| e.part(operand, index)).collect();
        e.emit(it.op, part_type, &parts)
    })
}

fn refract(e: &mut Expander<'_, '_>, incident: Value, normal: Value, eta: Value) -> Value {
    let cosine = e.dot(normal, incident);
    let square = e.binary(Op::Mul, cosine, cosine);
    let sine_squared = e.reversed(Op::Sub, 1.0, square);
    let bent = e.join(Op::Mul, &[eta, eta, sine_squared]);
    let k = e.reversed(Op::Sub, 1.0, bent);
    let (along, root) = (e.binary(Op::Mul, eta, cosine), e.unary(Op::Sqrt, k));
    let factor = e.binary(Op::Add, along, root);
    let (first, second) = (e.scale(incident, eta), e.scale(normal, factor));
    let (is_reflected, ray) = (e.binary(Op::Less, k, 0.0), e.binary(Op::Sub, first, second));
    e.named("cosine", cosine);
    e.named("k", k);
    e.select(is_reflected, 0.0, ray)
}

impl Expander<'_, '_> {
    fn element(&mut self, matrix: Value, column: u32, row: u32) -> Value {
        let column = self.part(matrix, column);
        self.part(column, row)
    }

    /// The determinant of some columns and rows of a matrix.
    fn minor(&mut self, matrix: Value, columns: &[u32], rows: &[u32]) -> Value {
        let mut sum = self.element(matrix, columns[0], rows[0]);
        for position in 0..if rows.len() > 1 { rows.len() } else { 0 } {
            let others = [&rows[..position], &rows[position + 1..]].concat();
            let factor = if position == 0 { sum } else { self.element(matrix, columns[0], rows[position]) };
            let rest = self.minor(matrix, &columns[1..], &others);
            let term = self.binary(Op::Mul, factor, rest);
            sum = if position == 0 { term } else { self.binary([Op::Add, Op::Sub][position % 2], sum, term) };
        }
        sum
    }

    fn divided(&mut self, adjugate: Value, determinant: Value) -> Value {
        let factor = self.reversed(Op::Div, 1.0, determinant);
        self.scale(adjugate, factor)
    }

    /// The inverse of `matrix`, from the rows of its adjugate.
    fn inverse_from_rows(&mut self, matrix: Value, rows: &[Value]) -> Value {
        let (ty, first) = (self.type_of(matrix), self.part(matrix, 0));
        let (determinant, cofactors) = (self.dot(rows[0], first), self.emit(Op::Construct, ty, rows));
        let adjugate = self.unary(Op::Transpose, cofactors);
        self.divided(adjugate, determinant)
    }
}

fn inverse_of_two(e: &mut Expander<'_, '_>, matrix: Value) -> Value {
    let ty = e.type_of(matrix);
    let adjugate = e.construct(ty, |e, column| {
        e.construct(ty.column(), |e, row| {
            let element = e.element(matrix, 1 - row, 1 - column);
            if row == column { element } else { e.unary(Op::Negate, element) }
        })
    });
    let determinant = e.emit(Op::Determinant, ty.with_size(1), &[matrix]);
    e.divided(adjugate, determinant)
}

fn inverse_of_three(e: &mut Expander<'_, '_>, matrix: Value) -> Value {
    let rows = [(1, 2, "row0"), (2, 0, "row1"), (0, 1, "row2")].map(|(first, second, name)| {
        let (first, second) = (e.part(matrix, first), e.part(matrix, second));
        let row = e.binary(Op::Cross, first, second);
        e.named(name, row)
    });
    e.inverse_from_rows(matrix, &rows)
}

/// Each row of the adjugate is the cross product, in four dimensions, of the three other columns.
fn inverse_of_four(e: &mut Expander<'_, '_>, matrix: Value) -> Value {
    let column_type = e.type_of(matrix).column();
    let [a, b, c, d] = [(0, "a"), (1, "b"), (2, "c"), (3, "d")].map(|(index, name)| {
        let column = e.part(matrix, index);
        let (upper, last) = (e.swizzle(column, 0..3), e.element(matrix, index, 3));
        (e.named(name, upper), e.named(&format!("{name}w"), last))
    });
    let mut span = |names: [&str; 2], first: (Value, Value), second: (Value, Value)| {
        let cross = e.binary(Op::Cross, first.0, second.0);
        let (left, right) = (e.scale(first.0, second.1), e.scale(second.0, first.1));
        let difference = e.binary(Op::Sub, left, right);
        (e.named(names[0], cross), e.named(names[1], difference))
    };
    let (ab, cd) = (span(["s", "u"], a, b), span(["t", "v"], c, d));
    let rows: Values = [(b, cd), (a, cd), (d, ab), (c, ab)]
        .into_iter()
        .enumerate()
        .map(|(index, ((upper, last), (cross, difference)))| {
            let (turned, stretched) = (e.binary(Op::Cross, upper, difference), e.scale(cross, last));
            let (head, tail) = (e.binary(Op::Add, turned, stretched), e.dot(upper, cross));
            let parts =
                if index % 2 == 0 { [head, e.unary(Op::Negate, tail)] } else { [e.unary(Op::Negate, head), tail] };
            let row = e.emit(Op::Construct, column_type, &parts);
            e.named(&format!("row{index}"), row)
        })
        .collect();
    e.inverse_from_rows(matrix, &rows)
}
