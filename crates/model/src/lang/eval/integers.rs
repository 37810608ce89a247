//! Python's integer arithmetic, in 64 bits.

use crate::diagnostic::{Error, Result};
use crate::lang::syntax::Operator;

/// `None` where [`arithmetic`] gives an error.
#[inline]
pub fn checked(operator: Operator, a: i64, b: i64) -> Option<i64> {
    // Rust rounds a quotient towards zero and Python rounds it down. This says when the two differ.
    let rounds_down = |remainder: i64| remainder != 0 && (remainder < 0) != (b < 0);
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::FloorDivide => a.checked_div(b).map(|quotient| quotient - i64::from(rounds_down(a % b))),
        Operator::Modulo if b == 0 => None,
        Operator::Modulo => {
            let rest = a.wrapping_rem(b);
            Some(if rounds_down(rest) { rest + b } else { rest })
        }
        // Only 0, 1 and -1 survive a huge exponent, and for them only its parity matters.
        Operator::Power => a.checked_pow(u32::try_from(b.min(64 + (b & 1))).ok()?),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        Operator::ShiftLeft | Operator::ShiftRight if b < 0 => None,
        Operator::ShiftLeft => (i128::from(a) << b.min(64)).try_into().ok(),
        Operator::ShiftRight => Some(a >> b.min(63)),
    }
}

pub fn arithmetic(operator: Operator, a: i64, b: i64) -> Result<i64> {
    checked(operator, a, b).ok_or_else(|| match operator {
        Operator::FloorDivide | Operator::Modulo if b == 0 => Error::input("division by zero"),
        Operator::Power if b < 0 => Error::input("a negative exponent does not give an integer"),
        Operator::ShiftLeft | Operator::ShiftRight if b < 0 => Error::input("a shift must not be negative"),
        _ => Error::overflow(),
    })
}

/// The ways to choose `chosen` things of `size`.
pub fn comb(size: i64, chosen: i64) -> Result<i64> {
    if size < 0 || chosen < 0 {
        return Err(Error::input("`comb` takes no negative number"));
    }
    if chosen > size {
        return Ok(0);
    }
    let mut ways: i64 = 1;
    for taken in 0..chosen.min(size - chosen) {
        let more = i128::from(ways) * i128::from(size - taken) / i128::from(taken + 1);
        ways = more.try_into().map_err(|_| Error::overflow())?;
    }
    Ok(ways)
}

/// Miller-Rabin, which these twelve bases make exact below 2^64.
pub fn is_prime(number: i64) -> bool {
    const BASES: [u128; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    let Ok(n @ 2..) = u128::try_from(number) else { return false };
    if let Some(&base) = BASES.iter().find(|&&base| n % base == 0) {
        return n == base;
    }
    let twos = (n - 1).trailing_zeros();
    let odd = (n - 1) >> twos;
    BASES.iter().all(|&base| {
        let step = |power: u128, bit: u32| power * power % n * if odd >> bit & 1 == 1 { base } else { 1 } % n;
        let power = (0..=odd.ilog2()).rev().fold(1, step);
        power == 1 || std::iter::successors(Some(power), |x| Some(x * x % n)).take(twos as usize).any(|x| x == n - 1)
    })
}

pub fn next_prime(number: i64) -> Option<i64> {
    (number.max(1).checked_add(1)?..=i64::MAX).find(|&candidate| is_prime(candidate))
}
