//! The shader's source for one kind of work, and the parameters that it reads.

use bytemuck::{Pod, Zeroable};

pub(crate) const WORKGROUP: usize = 64;

/// What is compiled into a shader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// The rows in a strip; at most 32, the bits in a word of the trace.
    pub height: usize,
    pub squared: bool,
    pub banded: bool,
    pub joint: bool,
    pub guides: usize,
    pub traced: bool,
}

/// The shader's entry points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    Sweep,
    Walk,
}

impl Phase {
    pub(crate) fn entry_point(self) -> &'static str {
        match self {
            Self::Sweep => "sweep",
            Self::Walk => "walk",
        }
    }
}

impl Variant {
    pub(crate) fn source(self) -> String {
        let Self { height, squared, banded, joint, guides, traced } = self;
        let mut source = format!(
            "const HEIGHT = {height}u; const WORKGROUP = {WORKGROUP}u; const SQUARED = {squared};
             const BANDED = {banded}; const JOINT = {joint}; const GUIDES = {guides}u; const TRACED = {traced};\n"
        );
        for line in include_str!("dtw.wgsl").split_inclusive('\n') {
            let rows = if line.contains('#') { height } else { 1 };
            source.extend((0..rows).map(|row| line.replace('#', &row.to_string())));
        }
        source
    }

    /// The shader's `RESULT_SLOTS`.
    pub(crate) fn result_slot(self) -> usize {
        self.height + 3
    }
}

/// The shader's `Dispatch`, where the fields are explained. Sheets are `[start, count, pitch, 0]`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Dispatch {
    pub rows: [u32; 4],
    pub columns: [u32; 4],
    pub tracks: u32,
    pub width: u32,
    pub pairs: u32,
    pub first_track: u32,
    pub first_pair: u32,
    pub threads: u32,
    pub span: u32,
    pub line_slot: u32,
    pub trace_slot: u32,
    pub first_strip: u32,
    pub first_turn: u32,
    pub end_turn: u32,
}
