/// Why the GPU could not align. Methods of the distance trait wrap it in [`dtw_lmnn_dtw::Error::Custom`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No adapter was found, or it would not give a device.
    #[error("no GPU can be used through Vulkan, Metal or DirectX 12: {0}")]
    NoAdapter(String),
    /// The device was reset or removed. Every later call fails too; a new [`Gpu`](crate::Gpu) may work.
    #[error("the GPU was lost: {0}")]
    Lost(String),
    /// The device could not allocate a buffer.
    #[error("the GPU is out of memory: close other programs that use it, or align on the processor")]
    OutOfMemory,
    /// One pair of series does not fit in a buffer.
    #[error(
        "a pair of series of up to {frames} frames needs a GPU buffer of {needed} bytes, and the limit is {limit}: \
         use fewer frames or a narrower band, or align on the processor"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The length of the longer series.
        frames: usize,
        /// The bytes needed.
        needed: u64,
        /// The bytes in the largest buffer.
        limit: u64,
    },
    /// Too many channels share one path.
    #[error("{found} channels share a path, and the GPU's limit is {limit}")]
    #[non_exhaustive]
    Channels {
        /// The number of channels.
        found: usize,
        /// The most that are allowed.
        limit: usize,
    },
    /// The driver refused something else.
    #[error("the GPU failed: {0}")]
    Driver(String),
}

impl From<Error> for dtw_lmnn_dtw::Error {
    fn from(error: Error) -> Self {
        Self::Custom(Box::new(error))
    }
}
