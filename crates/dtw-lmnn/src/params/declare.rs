//! Turns the rows of `table.rs` into both forms of the settings, and the setters.

/// What each kind of default means for a row: its type in `Params` and in `Resolved`, its value when nothing is said,
/// and how it is resolved. A preset's value is written back, so that what a model saves does not depend on a preset.
macro_rules! kind {
    (default, given $type:ty) => { $type };
    ($other:ident, given $type:ty) => { Option<$type> };

    (optional, resolved $type:ty) => { Option<$type> };
    ($other:ident, resolved $type:ty) => { $type };

    (default($value:expr), unset) => { $value };
    ($other:ident $values:tt, unset) => { None };

    (by_preset($paper:expr, $full:expr, $fast:expr), resolve $field:expr, $preset:expr) => {
        $field.get_or_insert($preset.pick($paper, $full, $fast)).clone()
    };
    ($other:ident $values:tt, resolve $field:expr, $preset:expr) => { $field.clone() };
}

macro_rules! settings {
    ($($stage:literal {$(
        $(#[doc = $doc:literal])+
        $(#[serde $serde:tt])?
        $name:ident: $type:ty, $setter:ident($argument:ty $(=> $convert:ident)?), $kind:ident $values:tt
        $(, check($check:expr))?;
    )+})+) => {
        /// The settings of a [`DtwLmnn`](crate::DtwLmnn) as they were given: plain data, to save, compare or read from
        /// a file. A field that is `None` takes the preset's value, if presets have one.
        ///
        /// What is not data is not here: your own stages, the warm start, the observer and the monitor.
        ///
        /// ```
        /// use dtw_lmnn::{DtwLmnn, Params, Preset, dtw::Band};
        ///
        /// let params: Params = serde_json::from_str(r#"{"preset": "paper", "k": 5, "band": {"fraction": 0.1}}"#)?;
        /// let built = DtwLmnn::default().with_preset(Preset::Paper).with_k(5).with_band(Band::Fraction(0.1));
        /// assert_eq!(built.params(), &params);
        /// let again = DtwLmnn::from(params);
        /// # Ok::<(), serde_json::Error>(())
        /// ```
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct Params {
            /// The defaults of the other settings.
            pub preset: Option<Preset>,
            /// What is fitted; by default LMNN, in the form that suits the data.
            pub method: Option<Method>,
            $($($(#[doc = $doc])+ $(#[serde $serde])? pub $name: kind!($kind, given $type),)+)+
        }

        impl Default for Params {
            fn default() -> Self {
                Self { preset: None, method: None, $($($name: kind!($kind $values, unset),)+)+ }
            }
        }

        $(
            #[doc = $stage]
            #[cfg(feature = "train")]
            impl super::DtwLmnn {$(
                $(#[doc = $doc])+
                pub fn $setter(mut self, $name: $argument) -> Self {
                    let value: $type = $name$(.$convert())?.into();
                    self.params.$name = value.into();
                    self
                }
            )+}
        )+

        /// The settings once they are checked, with every default filled in. Training reads nothing else.
        #[cfg(feature = "train")]
        #[derive(Clone)]
        pub(crate) struct Resolved {
            pub(crate) method: Method,
            $($(pub(crate) $name: kind!($kind, resolved $type),)+)+
            pub(crate) own: super::builder::Own,
            /// What repeats this run, as a model saves it.
            pub(crate) saved: Params,
        }

        #[cfg(feature = "train")]
        impl Params {
            /// Refuses a value that is out of range.
            pub(super) fn check(&self) -> Result<(), Error> {
                $($($(Option::<$type>::from(self.$name.clone()).map_or(Ok(()), $check)?;)?)+)+
                Ok(())
            }

            /// Fills in the defaults for `method`.
            pub(super) fn filled(mut self, method: Method, own: super::builder::Own) -> Resolved {
                let preset = self.preset_for(method);
                (self.preset, self.method) = (None, Some(method));
                Resolved { method, $($($name: kind!($kind $values, resolve self.$name, preset),)+)+ own, saved: self }
            }
        }
    };
}

pub(super) use {kind, settings};
