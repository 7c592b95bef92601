//! Arrays of numbers, as NumPy and MATLAB store them.

pub(crate) mod axes;
pub(crate) mod named;
pub(crate) mod npy;
pub(crate) mod npz;

use std::borrow::Cow;

use crate::error::{Parsed, refuse};

/// How one element is stored.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    /// NumPy's letter for the type: `f`, `i`, `u` or `b` for numbers, and `S` or `U` for text.
    pub(crate) kind: u8,
    /// In bytes. A number has 1, 2, 4 or 8.
    pub(crate) size: usize,
    pub(crate) big_endian: bool,
}

impl Element {
    /// Up to eight bytes as an unsigned number.
    pub(crate) fn bits(self, bytes: &[u8]) -> u64 {
        let shift = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, shift) } else { bytes.iter().rfold(0, shift) }
    }

    /// The bytes in an array of this shape.
    pub(crate) fn bytes_in(self, shape: &[usize]) -> Parsed<usize> {
        match shape.iter().try_fold(self.size, |size, &extent| size.checked_mul(extent)) {
            None => refuse!("the shape {shape:?} is impossibly large"),
            Some(0) => refuse!("the array is empty: its shape is {shape:?}"),
            Some(size) => Ok(size),
        }
    }
}

/// An array that is not empty, in its file's bytes.
#[derive(Clone)]
pub(crate) struct Array<'a> {
    pub(crate) shape: Vec<usize>,
    /// For each axis, how many elements apart its neighbours lie.
    strides: Vec<usize>,
    element: Element,
    data: Cow<'a, [u8]>,
}

impl<'a> Array<'a> {
    /// `data` holds just the [bytes in](Element::bytes_in) this shape. In Fortran's order, the first axis runs fastest.
    pub(crate) fn new(shape: Vec<usize>, element: Element, fortran_order: bool, data: &'a [u8]) -> Parsed<Self> {
        const MOST_AXES: usize = 64;
        if shape.len() > MOST_AXES {
            refuse!("an array may have at most {MOST_AXES} axes");
        }
        let stride = |axis| if fortran_order { &shape[..axis] } else { &shape[axis + 1..] }.iter().product();
        Ok(Self { strides: (0..shape.len()).map(stride).collect(), shape, element, data: data.into() })
    }

    fn into_owned(self) -> Array<'static> {
        Array { data: self.data.into_owned().into(), ..self }
    }

    /// The same three axes, with the last one first.
    fn rotated(mut self) -> Self {
        self.shape.rotate_right(1);
        self.strides.rotate_right(1);
        self
    }

    fn without_first_axis(&self) -> Array<'_> {
        Array {
            shape: self.shape[1..].into(),
            strides: self.strides[1..].into(),
            element: self.element,
            data: (&*self.data).into(),
        }
    }

    fn is_text(&self) -> bool {
        matches!(self.element.kind, b'S' | b'U')
    }

    /// Whether at most one axis is longer than 1.
    fn is_list(&self) -> bool {
        self.shape.iter().filter(|&&extent| extent > 1).count() < 2
    }

    fn number(&self, index: usize) -> f64 {
        let Element { kind, size, .. } = self.element;
        let (bits, unused) = (self.element.bits(&self.data[index * size..][..size]), 64 - 8 * size);
        match (kind, size) {
            (b'f', 4) => f32::from_bits(bits as u32).into(),
            (b'f', _) => f64::from_bits(bits),
            (b'i', _) => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        }
    }

    /// The length of an axis. One that the array lacks has the length 1.
    fn extent(&self, axis: Option<usize>) -> usize {
        axis.map_or(1, |axis| self.shape[axis])
    }

    /// One sample's values, channel by channel, if samples, channels and frames run along these axes.
    fn series(&self, axes: [Option<usize>; 3], sample: usize) -> Vec<f64> {
        let [sample_step, channel_step, frame_step] = axes.map(|axis| axis.map_or(0, |axis| self.strides[axis]));
        let starts = (0..self.extent(axes[1])).map(|channel| sample * sample_step + channel * channel_step);
        let frames = |start| (0..self.extent(axes[2])).map(move |frame| self.number(start + frame * frame_step));
        starts.flat_map(frames).collect()
    }

    /// The elements of a list of labels, as text.
    pub(crate) fn labels(&self) -> Parsed<Vec<String>> {
        if !self.is_list() {
            refuse!("labels must be a list, and the shape is {:?}", self.shape);
        }
        axes::check_samples(self.shape.iter().product())?;
        let letter = |bytes| char::from_u32(self.element.bits(bytes) as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        let label = |(index, bytes): (usize, _)| match self.element.kind {
            b'S' => String::from_utf8_lossy(bytes).replace('\0', ""),
            b'U' => bytes.chunks(4).map(letter).filter(|&letter| letter != '\0').collect(),
            _ => self.number(index).to_string(),
        };
        Ok(self.data.chunks(self.element.size).enumerate().map(label).collect())
    }

    /// The length of the first axis, if there are more.
    pub(crate) fn samples(&self) -> usize {
        if self.shape.len() > 1 { self.shape[0] } else { 1 }
    }
}
