use owed_ledger::Intent;

/// The intents that the classifier tells apart.
pub const INTENTS: [Intent; INTENT_COUNT] = [
    Intent::Collect,
    Intent::Approve,
    Intent::Disagree,
    Intent::Defer,
    Intent::Qualify,
    Intent::Redirect,
    Intent::Extend,
    Intent::Delegate,
    Intent::Clarify,
    Intent::Propose,
    Intent::Report,
    Intent::ReportProblem,
    Intent::Explain,
    Intent::Constrain,
    Intent::Grant,
    Intent::Prioritize,
    Intent::Withdraw,
    Intent::Continue,
    Intent::Explore,
];

pub(crate) const INTENT_COUNT: usize = 19;

/// One number for each of [`INTENTS`].
pub(crate) type Scores = [f32; INTENT_COUNT];

/// Probabilities over [`INTENTS`] that sum to one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Distribution(pub(crate) Scores);

impl Distribution {
    /// The likeliest intent. A flat distribution gives `collect`, which settles nothing.
    pub fn best(&self) -> (Intent, f32) {
        self.pairs().fold((INTENTS[0], self.0[0]), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// Zero for an intent outside [`INTENTS`].
    pub fn of(&self, intent: Intent) -> f32 {
        self.pairs().find(|pair| pair.0 == intent).map_or(0.0, |pair| pair.1)
    }

    /// The `n` likeliest intents, likeliest first.
    pub fn top(&self, n: usize) -> Vec<(Intent, f32)> {
        let mut pairs: Vec<_> = self.pairs().collect();
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        pairs.truncate(n);
        pairs
    }

    pub(crate) fn softmax(scores: Scores) -> Self {
        let highest = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|score| exp(score - highest));
        let total: f32 = odds.iter().sum();
        Self(odds.map(|odd| odd / total))
    }

    fn pairs(&self) -> impl Iterator<Item = (Intent, f32)> {
        INTENTS.into_iter().zip(self.0)
    }
}

/// e^x for x ≤ 0 from basic arithmetic, which unlike `f32::exp` gives the same bits on every platform.
fn exp(x: f32) -> f32 {
    let small = x.max(-30.0) / 64.0;
    let series = 1.0 + small * (1.0 + small * (0.5 + small * (1.0 / 6.0 + small / 24.0)));
    (0..6).fold(series, |power, _| power * power)
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_agrees_with_the_standard_library() {
        for x in [0.0_f32, -0.01, -1.0, -4.5, -12.0] {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-3, "{x}");
        }
    }
}
