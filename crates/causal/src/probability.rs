use std::fmt;
use std::ops::{Add, Div, Mul};

/// A probability with an exponent of its own, so that no product of likelihoods underflows.
///
/// ```
/// let tiny = owed_causal::Probability::from(1e-300);
/// assert_eq!((tiny * tiny).to_string(), "1.000e-600");
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Probability {
    /// Zero, or at least [`STEP`].
    digits: f64,
    /// The value is `digits` times this power of [`STEP`].
    steps: i32,
}

/// 2⁻²⁵⁶. Scaling by it is exact, and the product of two numbers above it is far from underflowing.
const STEP: f64 = f64::from_bits((1023 - 256) << 52);

impl Probability {
    pub(crate) const ZERO: Self = Self { digits: 0.0, steps: 0 };
    pub(crate) const ONE: Self = Self { digits: 1.0, steps: 0 };

    /// The nearest `f64`, which is 0 below about 5e-324.
    pub fn value(self) -> f64 {
        self.digits_at(0).min(1.0)
    }

    pub fn log10(self) -> f64 {
        (self.digits.log10() + f64::from(self.steps) * STEP.log10()).min(0.0)
    }

    /// Whether the two differ by more than rounding could explain.
    pub(crate) fn differs_from(self, other: Self) -> bool {
        (self.log10() - other.log10()).abs() > 1e-10
    }

    fn new(mut digits: f64, mut steps: i32) -> Self {
        if digits <= 0.0 {
            return Self::ZERO;
        }
        while digits < STEP {
            digits /= STEP;
            steps += 1;
        }
        Self { digits, steps }
    }

    fn digits_at(self, steps: i32) -> f64 {
        match self.steps - steps {
            0 => self.digits,
            gap => self.digits * STEP.powi(gap / 2) * STEP.powi(gap - gap / 2),
        }
    }
}

impl From<f64> for Probability {
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl Add for Probability {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return if self == Self::ZERO { other } else { self };
        }
        let steps = self.steps.min(other.steps);
        Self::new(self.digits_at(steps) + other.digits_at(steps), steps)
    }
}

impl Mul for Probability {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.digits * other.digits, self.steps + other.steps)
    }
}

impl Div for Probability {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Self::new(self.digits / other.digits, self.steps - other.steps)
    }
}

/// Six decimals at most, or four digits and an exponent where the value is small.
impl fmt::Display for Probability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ZERO || self.value() >= 1e-3 {
            return write!(f, "{}", (self.value() * 1e6).round() / 1e6);
        }
        // The margin keeps digits that round up to ten from printing as 10.000.
        let exponent = (self.log10() + 2.2e-5).floor();
        write!(f, "{:.3}e{exponent}", 10f64.powf(self.log10() - exponent))
    }
}

#[cfg(test)]
mod tests {
    use super::Probability;

    #[test]
    fn digits_that_round_up_to_ten_move_the_exponent() {
        assert_eq!([9.99952e-5, 9.9994e-5].map(|value| Probability::from(value).to_string()), ["1.000e-4", "9.999e-5"]);
    }
}
