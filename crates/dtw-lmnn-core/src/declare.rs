//! Macros that let one row say all about a setting or a choice.

/// Declares a struct of settings, with one row for each: its field, its default and its setter.
///
/// ```
/// dtw_lmnn_core::settings! {
///     pub struct Blur {
///         /// Sets the radius in frames.
///         radius: Option<usize> = None, with_radius(frames: usize) => Some(frames);
///         ..
///         // After the dots come fields whose setters, if any, are written by hand.
///         passes: usize = 1;
///     }
/// }
/// assert_eq!(Blur::default().with_radius(2).radius, Some(2));
/// ```
#[macro_export]
macro_rules! settings {
    ($(#[$attribute:meta])* pub struct $name:ident {
        $($(#[$doc:meta])+ $field:ident: $type:ty = $default:expr, $setter:ident $arguments:tt => $value:expr;)+
        $(.. $($(#[$own:meta])* $other:ident: $other_type:ty = $other_default:expr;)+)?
    }) => {
        $(#[$attribute])*
        #[must_use]
        pub struct $name {
            $(pub(crate) $field: $type,)+
            $($($(#[$own])* pub(crate) $other: $other_type,)+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ $($($other: $other_default,)+)? }
            }
        }

        impl $name {
            $($crate::settings!(@setter $(#[$doc])+ $field, $setter $arguments => $value);)+
        }
    };
    (@setter $(#[$doc:meta])+ $field:ident, $setter:ident($($arguments:tt)+) => $value:expr) => {
        $(#[$doc])+
        pub fn $setter(self, $($arguments)+) -> Self {
            Self { $field: $value, ..self }
        }
    };
}

/// Declares an enum with a name beside each variant, and gives it `ALL`, `name` and `Display`.
#[macro_export]
macro_rules! named {
    ($(#[$attribute:meta])* $visible:vis enum $type:ident { $($(#[$own:meta])* $variant:ident => $name:literal,)+ }) => {
        $(#[$attribute])*
        #[non_exhaustive]
        $visible enum $type {
            $($(#[$own])* #[doc = concat!("\n\nIt prints as `", $name, "`.")] $variant,)+
        }

        impl $type {
            /// Every variant.
            $visible const ALL: &[Self] = &[$(Self::$variant),+];

            /// What it prints as.
            $visible fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }
        }

        impl ::std::fmt::Display for $type {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
