//! Expressions of a given type. Each one's text can be an operand as it stands.

use super::Generator;
use super::machine::{Code, Expression, Value, list};
use super::operators::{ASSIGNING, COMPARISONS, arithmetic};
use super::types::{BOOL, Scalar, Type};

/// An expression whose operands run from left to right.
fn combine(text: String, operands: Vec<Expression>, result: impl Fn(&[Value]) -> Value + 'static) -> Expression {
    Code::new(text, move |machine| result(&operands.iter().map(|it| it.run(machine)).collect::<Vec<_>>()))
}

fn spell(ty: &Type, scalars: &mut impl Iterator<Item = u32>) -> String {
    let &Type::Vector(scalar, 1) = ty else {
        return format!("{ty}({})", list(ty.parts().iter().map(|part| spell(part, scalars))));
    };
    match (scalar, scalars.next().unwrap_or(0)) {
        (Scalar::Bool, bits) => (bits != 0).to_string(),
        (Scalar::Int, bits @ 0x8000_0000..) => format!("{bits:#x}"),
        (Scalar::Int, bits) => bits.to_string(),
        (Scalar::Uint, bits) => format!("{bits}u"),
        (Scalar::Float, whole) => format!("{whole}.0"),
    }
}

impl Generator {
    pub(super) fn expression(&mut self, ty: &Type, depth: usize) -> Expression {
        let inner = depth.saturating_sub(1);
        let made = match (self.rng.u32(0..100), ty) {
            _ if depth == 0 => None,
            (0..6, _) => Some(self.conditional(ty, inner)),
            (6..14, _) => self.assignment(ty, inner),
            (14..26, _) => self.call(Some(ty), inner),
            (26..28, _) => self.sequence(ty, inner),
            (28..34, _) => self.part_of_value(ty, inner),
            (34..46, Type::Vector(_, 2..)) | (34..70, Type::Matrix(..) | Type::Array(..) | Type::Struct(..)) => {
                Some(self.construction(ty, inner))
            }
            (46..54, &Type::Vector(scalar, size)) => Some(self.conversion(scalar, size, inner)),
            (54..58, &Type::Vector(scalar, size)) => Some(self.selection(scalar, size, inner)),
            (34..92, &Type::Vector(Scalar::Bool, size)) => Some(self.condition(size, inner)),
            (58..61, &Type::Vector(Scalar::Float, rows @ 2..)) => Some(self.product(rows, inner)),
            (34..88, &Type::Vector(scalar, _)) => Some(self.arithmetic(ty, scalar, inner)),
            _ => None,
        };
        made.or_else(|| {
            let place = self.chance(85).then(|| self.place(ty, false, depth))??;
            Some(Code::new(place.text.clone(), move |machine| {
                let place = place.run(machine);
                machine.read(&place)
            }))
        })
        .unwrap_or_else(|| self.literal(ty))
    }

    pub(super) fn literal(&mut self, ty: &Type) -> Expression {
        let value = self.value(ty);
        Code::new(spell(ty, &mut value.iter().copied()), move |_| value.clone())
    }

    /// Operands whose order is open.
    fn operands(&mut self, types: &[Type], depth: usize) -> Vec<Expression> {
        self.unordered(|this| types.iter().map(|ty| this.operand(|this| this.expression(ty, depth))).collect())
    }

    fn conditional(&mut self, ty: &Type, depth: usize) -> Expression {
        let [condition, a, b] = [&BOOL, ty, ty].map(|ty| self.expression(ty, depth));
        Code::new(format!("({condition} ? {a} : {b})"), move |machine| {
            if condition.holds(machine) { a.run(machine) } else { b.run(machine) }
        })
    }

    fn sequence(&mut self, ty: &Type, depth: usize) -> Option<Expression> {
        let other = self.any_type(4);
        let (first, second) = (self.assignment(&other, depth)?, self.expression(ty, depth));
        Some(Code::new(format!("({first}, {second})"), move |machine| {
            first.run(machine);
            second.run(machine)
        }))
    }

    /// `=`, `+=` and the like, `++` or `--`.
    pub(super) fn assignment(&mut self, ty: &Type, depth: usize) -> Option<Expression> {
        let is_integer = matches!(ty, Type::Vector(Scalar::Int | Scalar::Uint, _));
        let (outer, before) = (self.banned, std::mem::take(&mut self.used));
        let place = self.place(ty, true, depth);
        let own = std::mem::replace(&mut self.used, before);
        let place = place?;
        self.used = before.and(own);
        if is_integer && self.chance(25) {
            let ((symbol, step), is_prefix) = (self.pick(&[("++", 1), ("--", u32::MAX)]), self.rng.bool());
            let text = if is_prefix { format!("({symbol}{place})") } else { format!("({place}{symbol})") };
            return Some(Code::new(text, move |machine| {
                let place = place.run(machine);
                let old = machine.read(&place);
                let new: Value = old.iter().map(|lane| lane.wrapping_add(step)).collect();
                machine.write(&place, &new);
                if is_prefix { new } else { old }
            }));
        }
        // The value may read the variable, unless an index writes something too.
        let mut conflicts = own.conflicts();
        if own.written.count_ones() == 1 {
            conflicts.read = 0;
        }
        self.banned = outer.and(conflicts);
        let value = self.expression(ty, depth);
        self.banned = outer;
        let operator = (is_integer && self.chance(40)).then(|| self.pick(&ASSIGNING));
        Some(Code::new(format!("({place} {}= {value})", operator.map_or("", |it| it.text)), move |machine| {
            let (place, mut new) = (place.run(machine), value.run(machine));
            if let Some(operator) = operator {
                new.iter_mut().zip(machine.read(&place)).for_each(|(new, old)| *new = (operator.lane)(old, *new));
            }
            machine.write(&place, &new);
            new
        }))
    }

    fn part_of_value(&mut self, ty: &Type, depth: usize) -> Option<Expression> {
        let whole = (0..4).map(|_| self.any_type(12)).find(|whole| whole.holds(ty))?;
        let (value, steps) =
            self.unordered(|this| (this.operand(|this| this.expression(&whole, depth)), this.steps(&whole, ty, depth)));
        Some(Code::new(format!("{value}{steps}"), move |machine| {
            let value = value.run(machine);
            steps.run(machine).into_iter().map(|at| value[at]).collect()
        }))
    }

    fn construction(&mut self, ty: &Type, depth: usize) -> Expression {
        let (mut parts, count) = (ty.parts(), ty.scalars().len());
        if let &Type::Vector(scalar, size) = ty {
            let first = self.rng.usize(1..size);
            parts = self.pick(&[
                parts,
                vec![Type::Vector(scalar, 1)],
                [first, size - first].map(|it| Type::Vector(scalar, it)).into(),
            ]);
        }
        let operands: Vec<Expression> = parts.iter().map(|part| self.expression(part, depth.min(1))).collect();
        combine(format!("{ty}({})", list(&operands)), operands, move |parts| {
            parts.concat().into_iter().cycle().take(count).collect()
        })
    }

    fn conversion(&mut self, to: Scalar, size: usize, depth: usize) -> Expression {
        let from = self.pick(&[Scalar::Bool, Scalar::Int, Scalar::Uint, Scalar::Float]);
        let (ty, source) = (Type::Vector(to, size), Type::Vector(from, size));
        let value = self.expression(&source, depth);
        let is_masked = to == Scalar::Float && matches!(from, Scalar::Int | Scalar::Uint);
        let text = if is_masked { format!("{ty}({value} & {source}(255))") } else { format!("{ty}({value})") };
        let lane = move |&lane: &u32| match to {
            Scalar::Bool => u32::from(lane != 0),
            Scalar::Float => lane & 255,
            _ => lane,
        };
        combine(text, vec![value], move |values| values[0].iter().map(lane).collect())
    }

    fn selection(&mut self, scalar: Scalar, size: usize, depth: usize) -> Expression {
        let operands = [scalar, scalar, Scalar::Bool].map(|it| self.expression(&Type::Vector(it, size), depth));
        combine(format!("mix({})", list(&operands)), operands.into(), move |values| {
            (0..size).map(|lane| values[values[2][lane] as usize][lane]).collect()
        })
    }

    fn arithmetic(&mut self, ty: &Type, scalar: Scalar, depth: usize) -> Expression {
        let operator = self.pick(&arithmetic(scalar));
        let operands = self.operands(&vec![ty.clone(); operator.text.matches('@').count()], depth);
        let text = operands
            .iter()
            .fold(operator.text.replace('T', &ty.to_string()), |text, it| text.replacen('@', &it.text, 1));
        combine(text, operands, move |values| {
            values[0].iter().zip(&values[values.len() - 1]).map(|(&a, &b)| (operator.lane)(a, b)).collect()
        })
    }

    /// Each sum is below 2^24, and so exact.
    fn product(&mut self, rows: usize, depth: usize) -> Expression {
        let columns = self.rng.usize(2..=4);
        let operands = self.operands(&[Type::Matrix(columns, rows), Type::Vector(Scalar::Float, columns)], depth);
        let text = format!("vec{rows}(ivec{rows}({} * {}) & 255)", operands[0], operands[1]);
        combine(text, operands, move |values| {
            (0..rows)
                .map(|row| (0..columns).map(|at| values[0][at * rows + row] * values[1][at]).sum::<u32>() & 255)
                .collect()
        })
    }

    fn condition(&mut self, size: usize, depth: usize) -> Expression {
        match self.rng.u32(0..10) {
            0 => {
                let value = self.expression(&Type::Vector(Scalar::Bool, size), depth);
                let text = if size == 1 { format!("(!{value})") } else { format!("not({value})") };
                combine(text, vec![value], |values| values[0].iter().map(|lane| lane ^ 1).collect())
            }
            1..4 if size == 1 => {
                let ([a, b], is_and) = ([(); 2].map(|()| self.expression(&BOOL, depth)), self.rng.bool());
                Code::new(format!("({a} {} {b})", if is_and { "&&" } else { "||" }), move |machine| {
                    if a.holds(machine) == is_and { b.run(machine) } else { vec![u32::from(!is_and)] }
                })
            }
            4 if size == 1 => {
                let ty = self.any_type(8);
                let operands = self.operands(&[ty.clone(), ty], depth);
                combine(format!("({} != {})", operands[0], operands[1]), operands, |it| vec![u32::from(it[0] != it[1])])
            }
            5 if size == 1 => {
                let ty = Type::Vector(Scalar::Bool, self.rng.usize(2..=4));
                let value = self.expression(&ty, depth);
                combine(format!("any({value})"), vec![value], |values| vec![u32::from(values[0].contains(&1))])
            }
            _ => self.comparison(size, depth),
        }
    }

    fn comparison(&mut self, size: usize, depth: usize) -> Expression {
        let scalar = self.pick(&[Scalar::Int, Scalar::Int, Scalar::Uint, Scalar::Float]);
        let (symbol, function, holds) = self.pick(&COMPARISONS);
        let operands = self.operands(&[Type::Vector(scalar, size), Type::Vector(scalar, size)], depth);
        let (a, b) = (&operands[0], &operands[1]);
        let text = if size == 1 { format!("({a} {symbol} {b})") } else { format!("{function}({a}, {b})") };
        let sign = if scalar == Scalar::Int { 1 << 31 } else { 0 };
        combine(text, operands, move |values| {
            let lane = |(a, b): (&u32, &u32)| u32::from(holds[((a ^ sign).cmp(&(b ^ sign)) as i32 + 1) as usize]);
            values[0].iter().zip(&values[1]).map(lane).collect()
        })
    }
}
