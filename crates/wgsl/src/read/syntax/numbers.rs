//! The values of literals.

use shadewright_ir::{Number, Scalar};

use crate::read::types::{ABSTRACT_FLOAT, ABSTRACT_INT, greatest_float, scalar_name};

/// The value of a token that has the form of a number, or what is wrong with it.
pub(super) fn value(text: &str) -> Result<Number, String> {
    let hex = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let body = hex.unwrap_or(text);
    let exponent = if hex.is_some() { b'p' } else { b'e' };
    let has_exponent = body.bytes().any(|byte| byte | 0x20 == exponent);
    let is_whole = !has_exponent && !body.bytes().any(|byte| byte == b'.');
    let (scalar, digits) = match body.as_bytes().last() {
        Some(b'i') => (Scalar::I32, &body[..body.len() - 1]),
        Some(b'u') => (Scalar::U32, &body[..body.len() - 1]),
        Some(b'h') => (Scalar::F16, &body[..body.len() - 1]),
        Some(b'f') if hex.is_none() || has_exponent => (Scalar::F32, &body[..body.len() - 1]),
        _ => (if is_whole { ABSTRACT_INT } else { ABSTRACT_FLOAT }, body),
    };
    if hex.is_some() && !digits.trim_start_matches('.').starts_with(|c: char| c.is_ascii_hexdigit()) {
        return Err("this number has no digits".into());
    }
    if hex.is_none() && is_whole && digits.len() > 1 && digits.starts_with('0') {
        return Err("a whole number cannot start with `0`".into());
    }
    let number = match hex {
        _ if scalar.is_integer() => integer(digits, if hex.is_some() { 16 } else { 10 }, scalar),
        Some(_) => hex_float(digits, scalar),
        None => decimal_float(digits, scalar),
    };
    number.ok_or_else(|| format!("this number cannot be represented as `{}`", scalar_name(scalar)))
}

fn integer(digits: &str, radix: u32, scalar: Scalar) -> Option<Number> {
    let value = u64::from_str_radix(digits, radix).ok()?;
    Some(Number::from_bits(scalar, value)).filter(|number| number.integer() == value.into())
}

fn decimal_float(digits: &str, scalar: Scalar) -> Option<Number> {
    let value = digits.parse().ok().filter(|&value: &f64| value <= greatest_float(scalar))?;
    // By way of `f64`, it would be rounded twice.
    Some(Number::from_float(scalar, if scalar == Scalar::F32 { digits.parse::<f32>().ok()?.into() } else { value }))
}

/// With a suffix, the type must hold the value exactly.
fn hex_float(digits: &str, scalar: Scalar) -> Option<Number> {
    const FAR: i64 = 1 << 20;
    let (mantissa, exponent) = digits.split_once(['p', 'P']).unwrap_or((digits, "0"));
    let mut exponent = exponent.parse().unwrap_or(if exponent.starts_with('-') { -FAR } else { FAR }).clamp(-FAR, FAR);
    let (mut bits, mut is_fraction) = (0u64, false);
    for c in mantissa.chars() {
        match c.to_digit(16) {
            None => is_fraction = true,
            Some(digit) if bits >> 60 == 0 => {
                bits = bits << 4 | u64::from(digit);
                exponent -= if is_fraction { 4 } else { 0 };
            }
            // A digit that does not fit still decides a tie.
            Some(digit) => {
                bits |= u64::from(digit != 0);
                exponent += if is_fraction { 0 } else { 4 };
            }
        }
    }
    let value = libm::ldexp(bits as f64, exponent as i32);
    let number = Number::from_float(scalar, value);
    let is_exact = number.float() == value && (value != 0.0 || bits == 0);
    (value.is_finite() && (is_exact || scalar == ABSTRACT_FLOAT)).then_some(number)
}
