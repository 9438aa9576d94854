//! Requests that are understood and not carried out. Each module names its own, in an enum.

use std::fmt::Debug;

pub trait Refusal: Debug + Send + Sync + 'static {
    fn reason(&self) -> String;
    /// The next step.
    fn hint(&self) -> String;
}

/// Defines an enum of [`Refusal`]s. Each variant has its reason and its hint, as format strings over its fields.
///
/// ```
/// owed_engine::refusals! {
///     enum Closing {
///         AlreadyClosed { id: String } => "{id} is already closed", "`owed reopen {id}` opens it again";
///     }
/// }
/// let error = owed_engine::Error::from(Closing::AlreadyClosed { id: "k7m2qa".to_owned() });
/// assert_eq!(error.with_hint(), "k7m2qa is already closed; `owed reopen k7m2qa` opens it again");
/// ```
#[macro_export]
macro_rules! refusals {
    ($visibility:vis enum $name:ident {
        $($variant:ident $({ $($field:ident: $type:ty),* })? => $reason:literal, $hint:literal;)*
    }) => {
        #[derive(Debug)]
        $visibility enum $name {
            $($variant $({ $($field: $type),* })?,)*
        }

        #[allow(unused_variables, reason = "a field may be in only one of the two texts")]
        impl $crate::Refusal for $name {
            fn reason(&self) -> String {
                match self { $(Self::$variant $({ $($field),* })? => format!($reason),)* }
            }

            fn hint(&self) -> String {
                match self { $(Self::$variant $({ $($field),* })? => format!($hint),)* }
            }
        }
    };
}
