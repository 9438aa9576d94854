use std::ops::Not;

/// Points at a node of a circuit or a diagram, and may negate it. Node 0 is the constant true.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge(u32);

impl Edge {
    pub(super) const TRUE: Self = Self(0);
    pub(super) const FALSE: Self = Self(1);

    pub(super) fn to(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    pub(super) fn constant(value: bool) -> Self {
        Self::TRUE.negated_if(!value)
    }

    pub(super) fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(super) fn negated_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }

    pub(super) fn bits(self) -> u64 {
        self.0.into()
    }
}

impl Not for Edge {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}
