//! Geometry and linear algebra, in which a lane of the result depends on several lanes of the operands.

use smallvec::{SmallVec, smallvec};

use super::{Evaluator, Fault, Lanes, float};
use crate::{Const, Number, Op, Scalar, Type};

/// Column after column.
type Floats = SmallVec<[f64; 16]>;

impl Evaluator<'_> {
    pub(super) fn transpose(&mut self, ty: Type, matrix: Const) -> Option<Const> {
        let lanes = self.lanes(matrix)?;
        let columns = ty.columns() as usize;
        let transposed: Lanes = (0..columns).flat_map(|row| lanes.iter().copied().skip(row).step_by(columns)).collect();
        self.assemble(ty, &transposed)
    }

    pub(super) fn integer_dot(&mut self, ty: Type, factors: [Const; 2], addend: Option<Const>) -> Option<Const> {
        let [a, b] = factors.map(|factor| match *self.lanes(factor)? {
            [packed] => {
                let byte = Scalar::U8.to_integer(packed.scalar.is_signed());
                Some((0..4).map(|at| Number::from_bits(byte, packed.bits >> (8 * at))).collect())
            }
            ref lanes => Some(Lanes::from(lanes)),
        });
        let products = a?.into_iter().zip(b?).map(|(a, b)| a.integer().wrapping_mul(b.integer()));
        let scalar = ty.component()?;
        let mut sum = Number::from_bits(scalar, products.fold(0, i128::wrapping_add) as u64).integer();
        if let Some(addend) = addend {
            let least = if scalar.is_signed() { -1 << (scalar.bits() - 1) } else { 0 };
            sum = (sum + self.constants.as_number(addend)?.integer()).clamp(least, least + (1 << scalar.bits()) - 1);
        }
        Some(self.constants.number(Number::from_bits(scalar, sum as u64)))
    }

    pub(super) fn linear_algebra(&mut self, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
        let floats = |&operand| Some(self.lanes(operand)?.iter().map(|lane| lane.float()).collect());
        let values: SmallVec<[Floats; 3]> = operands.iter().map(floats).collect::<Option<_>>()?;
        let first = self.constants.ty(*operands.first()?);
        let (rows, is_square) = (first.rows() as usize, first.rows() == first.columns());
        let result = match (op, &values[..]) {
            // A vector on the left is a row.
            (Op::MatrixProduct, [a, b]) => product(a, b, if first.is_matrix() { rows } else { 1 }),
            (Op::OuterProduct, [column, row]) => product(column, row, rows),
            (Op::Determinant, [matrix]) if is_square => smallvec![determinant(matrix, rows)],
            (Op::Inverse, [matrix]) if is_square => {
                let determinant = determinant(matrix, rows);
                self.report((determinant == 0.0).then_some(Fault::Undefined));
                // Adding zero keeps the cofactors' signs from showing as -0.
                (0..rows * rows).map(|at| cofactor(matrix, rows, at % rows, at / rows) / determinant + 0.0).collect()
            }
            _ => geometry(op, &values)?,
        };
        let inputs: SmallVec<[f64; 32]> = values.iter().flatten().copied().collect();
        let mut lanes = Lanes::new();
        for value in result {
            let (number, fault) = float::round(ty.component()?, value, &inputs);
            self.report(fault);
            lanes.push(number);
        }
        self.assemble(ty, &lanes)
    }
}

fn geometry(op: Op, operands: &[Floats]) -> Option<Floats> {
    let length = |vector: &[f64]| if let [x] = vector { x.abs() } else { libm::sqrt(dot(vector, vector)) };
    // `s * a - t * b`.
    let combine =
        |s: f64, a: &[f64], t: f64, b: &[f64]| a.iter().zip(b).map(|(a, b)| s * a - t * b).collect::<Floats>();
    Some(match (op, operands) {
        (Op::Dot, [a, b]) => smallvec![dot(a, b)],
        (Op::Cross, [a, b]) if a.len() == 3 && b.len() == 3 => {
            [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| a[i] * b[j] - a[j] * b[i]).collect()
        }
        (Op::Length, [vector]) => smallvec![length(vector)],
        (Op::Distance, [a, b]) => smallvec![length(&combine(1.0, a, 1.0, b))],
        (Op::Normalize, [vector]) => {
            let length = length(vector);
            vector.iter().map(|x| x / length).collect()
        }
        (Op::FaceForward, [normal, incident, reference]) if dot(reference, incident) < 0.0 => normal.clone(),
        (Op::FaceForward, [normal, ..]) => normal.iter().map(|x| -x).collect(),
        (Op::Reflect, [incident, normal]) => combine(1.0, incident, 2.0 * dot(normal, incident), normal),
        (Op::Refract, [incident, normal, ratio]) => {
            let (cosine, ratio) = (dot(normal, incident), *ratio.first()?);
            let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            if k < 0.0 {
                smallvec![0.0; incident.len()]
            } else {
                combine(ratio, incident, ratio * cosine + libm::sqrt(k), normal)
            }
        }
        _ => return None,
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `a` has so many rows; the other dimensions follow.
fn product(a: &[f64], b: &[f64], rows: usize) -> Floats {
    let entry = |row: usize, column: &[f64]| a.iter().skip(row).step_by(rows).zip(column).map(|(a, b)| a * b).sum();
    b.chunks(a.len() / rows).flat_map(|column| (0..rows).map(move |row| entry(row, column))).collect()
}

fn determinant(matrix: &[f64], size: usize) -> f64 {
    if size == 0 { 1.0 } else { (0..size).map(|row| matrix[row] * cofactor(matrix, size, 0, row)).sum() }
}

fn cofactor(matrix: &[f64], size: usize, column: usize, row: usize) -> f64 {
    let kept = (0..size * size).filter(|at| at / size != column && at % size != row);
    let minor = determinant(&kept.map(|at| matrix[at]).collect::<Floats>(), size - 1);
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}
