use std::path::PathBuf;

use dtw_lmnn_core::{Hint, Mention, hint};

/// Why a job failed. Each stage's own error is kept whole, except that all cancellations are [`Error::Cancelled`].
///
/// It prints with the library's names for settings. A front end uses [`kind`](Self::kind) to pick its own
/// type of error, and [`worded`](Self::worded) for its own names.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or does not go with another.
    #[error("{0}")]
    Setting(Hint),
    /// There are no samples.
    #[error("there are no samples")]
    NoSamples,
    /// A sample lacks its label, or lacks a group when others have one.
    #[error("{sample} has no {what}")]
    #[non_exhaustive]
    Unlabelled {
        /// The sample.
        sample: String,
        /// `label` or `group`.
        what: &'static str,
    },
    /// The job needs at least two classes.
    #[error("at least two classes are needed, but there is only one class, '{0}'")]
    OneClass(String),
    /// The data is not of the kind or shape that the model or the method takes.
    #[error("{0}")]
    Mismatch(String),
    /// No class, sample or channel has this name.
    #[error("there is no {what} named '{name}'{}", nearest.as_ref().map(|one| format!("; did you mean '{one}'?")).unwrap_or_default())]
    #[non_exhaustive]
    Unknown {
        /// What was looked for.
        what: &'static str,
        /// The name given.
        name: String,
        /// A similar name that exists.
        nearest: Option<String>,
    },
    /// The job would need more memory than it may use.
    #[error("{}", self.message())]
    #[non_exhaustive]
    Memory {
        /// The estimate, in bytes.
        needed: u64,
        /// The limit, in bytes.
        available: u64,
        /// What would lower the need.
        hint: Hint,
    },
    /// The bytes are not a whole model.
    #[error("not a usable model: {0}")]
    Damaged(String),
    /// The model was saved in a format that this version does not know.
    #[error("the model has format version {found}, but this dtw-lmnn reads up to version {supported}; upgrade it")]
    #[non_exhaustive]
    NewerModel {
        /// The model's version.
        found: u32,
        /// The latest known.
        supported: u32,
    },
    /// The model is of a kind that this build leaves out.
    #[error("the model {0}, so it opens only in a build with the cargo feature every-model")]
    LeftOut(&'static str),
    /// A stage of the model saved its state in a version that cannot be restored.
    #[error("the model's {stage} '{id}' has state version {found}, which this dtw-lmnn does not know; upgrade it")]
    #[non_exhaustive]
    StageVersion {
        /// `distance`, `feature map`, `classifier`, `summary` or `head`.
        stage: &'static str,
        /// The id that it saved.
        id: String,
        /// The version of its state.
        found: u32,
    },
    /// The model uses a user's own stage, which was not supplied.
    #[error("the model uses the {stage} '{id}', which is not built in; load it with `Stages` that supply it")]
    #[non_exhaustive]
    MissingStage {
        /// `distance`, `feature map`, `classifier`, `summary` or `head`.
        stage: &'static str,
        /// The id that it saved.
        id: String,
    },
    /// A user's own stage does not implement `save`.
    #[error("the model cannot be saved, because its {0} gives no id and state")]
    Unsaveable(&'static str),
    /// A file could not be read or written.
    #[error("{}", self.message())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong with it.
        cause: Box<Error>,
    },
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The monitor or the observer asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A value could not be built.
    #[error(transparent)]
    Value(#[from] dtw_lmnn_core::Error),
    /// Reading data failed.
    #[cfg(feature = "io")]
    #[error(transparent)]
    Read(dtw_lmnn_io::Error),
    /// Preparation failed.
    #[error(transparent)]
    Prepare(#[from] dtw_lmnn_prepare::Error),
    /// The distance failed.
    #[error(transparent)]
    Distance(dtw_lmnn_dtw::Error),
    /// A feature map failed.
    #[error(transparent)]
    Features(dtw_lmnn_features::Error),
    /// Choosing targets or solving failed.
    #[cfg(feature = "train")]
    #[error(transparent)]
    Solver(dtw_lmnn_solver::Error),
    /// The regulariser failed.
    #[error(transparent)]
    Regularizer(#[from] dtw_lmnn_regularize::Error),
    /// The samples could not be split, or the results not be tested.
    #[error(transparent)]
    Validation(#[from] dtw_lmnn_validation::Error),
    /// The classifier failed.
    #[error(transparent)]
    Classifier(dtw_lmnn_knn::Error),
    /// Spotting, or learning to spot, failed.
    #[error(transparent)]
    Stream(dtw_lmnn_stream::Error),
}

/// What sort of thing went wrong, whichever stage found it. From [`Error::kind`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting or an argument is not allowed.
    Setting,
    /// The samples, or the files that hold them, do not allow the job.
    Data,
    /// The job does not fit in memory.
    Memory,
    /// The operating system refused to read or write.
    Io,
    /// A model cannot be saved or restored.
    Model,
    /// The monitor or the observer asked to stop.
    Cancelled,
    /// A user's own stage failed.
    Custom,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        use crate::{dtw, features, knn, prepare, regularize};

        match self {
            Self::File { cause, .. } => cause.kind(),
            Self::Cancelled => ErrorKind::Cancelled,
            Self::Io(_) => ErrorKind::Io,
            #[cfg(feature = "io")]
            Self::Read(crate::io::Error::Io { .. }) => ErrorKind::Io,
            #[cfg(feature = "io")]
            Self::Read(crate::io::Error::Setting(_)) => ErrorKind::Setting,
            #[cfg(feature = "train")]
            Self::Solver(crate::solver::Error::Setting { .. } | crate::solver::Error::TooLarge { .. }) => {
                ErrorKind::Setting
            }
            #[cfg(feature = "train")]
            Self::Solver(crate::solver::Error::Custom(_)) => ErrorKind::Custom,
            Self::Setting(_)
            | Self::Unknown { .. }
            | Self::Stream(dtw_lmnn_stream::Error::Setting(_))
            | Self::Prepare(prepare::Error::Setting(_) | prepare::Error::NoMatch { .. })
            | Self::Distance(dtw::Error::Setting { .. })
            | Self::Regularizer(regularize::Error::Setting(_))
            | Self::Validation(dtw_lmnn_validation::Error::Setting(_))
            | Self::Classifier(knn::Error::Setting(_)) => ErrorKind::Setting,
            Self::Memory { .. } | Self::Distance(dtw::Error::OutOfMemory { .. }) => ErrorKind::Memory,
            Self::Damaged(_)
            | Self::LeftOut(_)
            | Self::NewerModel { .. }
            | Self::StageVersion { .. }
            | Self::MissingStage { .. }
            | Self::Unsaveable(_)
            | Self::Distance(dtw::Error::State(_))
            | Self::Features(features::Error::Damaged)
            | Self::Classifier(knn::Error::Damaged) => ErrorKind::Model,
            Self::Distance(dtw::Error::Custom(_))
            | Self::Features(features::Error::Custom(_) | features::Error::Distance(dtw::Error::Custom(_)))
            | Self::Regularizer(regularize::Error::Custom(_))
            | Self::Classifier(knn::Error::Custom(_)) => ErrorKind::Custom,
            _ => ErrorKind::Data,
        }
    }

    /// The message, with the settings that it names kept as types.
    pub fn message(&self) -> Hint {
        match self {
            Self::Setting(message) => message.clone(),
            Self::Memory { needed, available, hint } => {
                let (needed, available) = (needed.div_ceil(1_000_000), available / 1_000_000);
                let shortage = format!("the job needs about {needed} MB of memory, but {available} MB is available; ");
                hint![shortage, hint.clone()]
            }
            Self::File { path, cause } => hint![format!("{}: ", path.display()), cause.message()],
            #[cfg(feature = "io")]
            Self::Read(error) => error.message(),
            Self::Prepare(error) => error.message(),
            Self::Features(error) => error.message(),
            Self::Stream(error) => error.message(),
            _ => self.to_string().into(),
        }
    }

    /// The message, with each setting named as `spell` says.
    ///
    /// ```
    /// use dtw_lmnn::{DtwLmnn, ErrorKind, nalgebra::DMatrix};
    ///
    /// let error = DtwLmnn::default().with_max_memory(1).fit_vectors(&DMatrix::identity(2, 2), ["a", "b"]).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Memory);
    /// assert!(error.worded(|mention| format!("with_{}", mention.setting.name())).ends_with("with_max_memory"));
    /// ```
    pub fn worded(&self, spell: impl Fn(&Mention) -> String) -> String {
        self.message().worded(spell)
    }

    pub(crate) fn setting(cause: impl Into<Hint>) -> Self {
        Self::Setting(cause.into())
    }

    /// Refuses a model that `is_so` in a build without `every-model`. The compiler then drops the code that follows.
    #[inline(always)]
    pub(crate) fn needs_every_model(is_so: &'static str) -> Result<(), Self> {
        if cfg!(feature = "every-model") { Ok(()) } else { Err(Self::LeftOut(is_so)) }
    }

    pub(crate) fn unknown<'a>(what: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let scored = known.into_iter().map(|one| (strsim::jaro(&name.to_lowercase(), &one.to_lowercase()), one));
        let nearest = scored.filter(|(likeness, _)| *likeness > 0.7).max_by(|a, b| a.0.total_cmp(&b.0));
        Self::Unknown { what, name: name.into(), nearest: nearest.map(|(_, one)| one.into()) }
    }
}

macro_rules! from_stage {
    ($stage:ident => $variant:ident) => {
        impl From<$stage::Error> for Error {
            fn from(error: $stage::Error) -> Self {
                if matches!(error, $stage::Error::Cancelled) { Self::Cancelled } else { Self::$variant(error) }
            }
        }
    };
}

#[cfg(feature = "io")]
from_stage!(dtw_lmnn_io => Read);
from_stage!(dtw_lmnn_dtw => Distance);
from_stage!(dtw_lmnn_features => Features);
#[cfg(feature = "train")]
from_stage!(dtw_lmnn_solver => Solver);

impl From<dtw_lmnn_stream::Error> for Error {
    fn from(error: dtw_lmnn_stream::Error) -> Self {
        match error {
            dtw_lmnn_stream::Error::Cancelled => Self::Cancelled,
            dtw_lmnn_stream::Error::Prepare(error) => Self::Prepare(error),
            other => Self::Stream(other),
        }
    }
}

#[cfg(feature = "train")]
impl From<dtw_lmnn_curves::Error> for Error {
    fn from(error: dtw_lmnn_curves::Error) -> Self {
        match error {
            dtw_lmnn_curves::Error::Cancelled => Self::Cancelled,
            dtw_lmnn_curves::Error::Dtw(error) => error.into(),
            other => Self::Mismatch(other.to_string()),
        }
    }
}

impl From<dtw_lmnn_knn::Error> for Error {
    fn from(error: dtw_lmnn_knn::Error) -> Self {
        use dtw_lmnn_knn::Error::{Cancelled, Custom};
        match error {
            Cancelled => Self::Cancelled,
            // Our own errors come back this way from computing a classifier's training distances.
            Custom(cause) => cause.downcast().map_or_else(|other| Self::Classifier(Custom(other)), |ours| *ours),
            other => Self::Classifier(other),
        }
    }
}
