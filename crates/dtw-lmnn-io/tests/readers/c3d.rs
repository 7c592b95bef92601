use dtw_lmnn_core::{ChannelKind, Unit};
use dtw_lmnn_io::{Format, Reader};

use crate::{Lab, assert_refused, assert_says, names, parse, read_file, read_warned, values};

const INTEL: u8 = 84;
const DEC: u8 = 85;
const MIPS: u8 = 86;

/// How a writer states a number of frames that may pass 65,535.
#[derive(Clone, Copy)]
enum Count {
    Overflowing,
    Float,
    LongFrames,
    Trial,
}

/// A file in which point `p` lies at `(f % 100 + 1, p, -1.5)` in frame `f`, except that point 0 is unseen in frame 1.
#[derive(Clone, Copy)]
pub(crate) struct C3d {
    processor: u8,
    scale: f32,
    parameter_block: u8,
    labels: &'static [&'static str],
    frames: usize,
    count: Count,
}

pub(crate) const PLAIN: C3d =
    C3d { processor: INTEL, scale: 0.5, parameter_block: 2, labels: &["A", "B"], frames: 3, count: Count::Overflowing };

impl C3d {
    fn words(&self, words: &[usize]) -> Vec<u8> {
        let order = if self.processor == MIPS { u16::to_be_bytes } else { u16::to_le_bytes };
        words.iter().flat_map(|&word| order(word as u16)).collect()
    }

    fn float(&self, value: f32) -> Vec<u8> {
        match self.processor {
            MIPS => value.to_be_bytes(),
            DEC => (value * 4.0).to_bits().rotate_left(16).to_le_bytes(),
            _ => value.to_le_bytes(),
        }
        .into()
    }

    fn record(&self, group: i8, name: &str, body: &[&[u8]]) -> Vec<u8> {
        let body = body.concat();
        [&[name.len() as u8, group as u8], name.as_bytes(), &self.words(&[body.len() + 3]), &body, &[0]].concat()
    }

    fn parameters(&self, first: usize, last: usize) -> Vec<u8> {
        let strings = |name, list: &[&str]| {
            let padded: Vec<String> = list.iter().map(|label| format!("{label:12}")).collect();
            self.record(1, name, &[&[0xff, 2, 12, list.len() as u8], padded.concat().as_bytes()])
        };
        let short = |count| self.record(1, "FRAMES", &[&[2, 0], &self.words(&[count])]);
        let real = |name| self.record(1, name, &[&[4, 0], &self.float(self.frames as f32)]);
        let field = |name, frame: usize| self.record(2, name, &[&[2, 1, 2], &self.words(&[frame, frame >> 16])]);
        let count = match self.count {
            Count::Overflowing => short(self.frames),
            Count::Float => real("FRAMES"),
            Count::LongFrames => [short(65535), real("LONG_FRAMES")].concat(),
            Count::Trial => {
                [short(65535), field("ACTUAL_START_FIELD", first), field("ACTUAL_END_FIELD", last)].concat()
            }
        };
        let (labels, more) = self.labels.split_at(1);
        let lists = [("LABELS", labels), ("LABELS2", more), ("ANGLES", &["Knee"]), ("FORCES", &["Push"])];
        let units = [strings("UNITS", &["mm"]), strings("FORCE_UNITS", &["N"])].concat();
        let groups = [self.record(-1, "POINT", &[]), self.record(-2, "TRIAL", &[])].concat();
        [vec![0, 0, 1, self.processor], count, groups, lists.map(|(name, list)| strings(name, list)).concat(), units]
            .concat()
    }

    pub(crate) fn write(&self) -> Vec<u8> {
        let (block, first, analog) = (usize::from(self.parameter_block), 140, 3);
        let last = first + self.frames - 1;
        let head = self.words(&[self.labels.len(), analog, first, last.min(65535), 0]);
        let tail = [self.float(self.scale), self.words(&[block + 1, 1]), self.float(59.94)].concat();
        let mut bytes = [vec![self.parameter_block, 0x50], head, tail].concat();
        bytes.resize((block - 1) * 512, 0);
        bytes.extend(self.parameters(first, last));
        bytes.resize(block * 512, 0);
        for frame in 0..self.frames {
            let residual = |point| if (frame, point) == (1, 0) { -1.0 } else { 1.0 };
            let point = |point: usize| [(frame % 100 + 1) as f32, point as f32, -1.5, residual(point)];
            for value in (0..self.labels.len()).flat_map(point).chain([9.0; 3]) {
                let integer = self.words(&[(value / self.scale) as i16 as usize]);
                bytes.extend(if self.scale < 0.0 { self.float(value) } else { integer });
            }
        }
        bytes.resize(bytes.len().next_multiple_of(512), 0);
        bytes
    }
}

#[test]
fn every_processor_and_storage_gives_the_same_recording() {
    for processor in [INTEL, DEC, MIPS] {
        for (scale, parameter_block) in [(0.5, 2), (-0.5, 2), (0.5, 7)] {
            let walk = &parse(Format::C3d, C3d { processor, scale, parameter_block, ..PLAIN }.write())[0];
            assert_eq!(names(walk), "A.x A.y A.z B.x B.y B.z");
            assert_eq!(values(walk), "1 NaN 3 | 0 NaN 0 | -1.5 NaN -1.5 | 1 2 3 | 1 1 1 | -1.5 -1.5 -1.5");
            assert_eq!((walk.frame_rate(), walk.up()), (Some(59.94), None));
            assert_eq!(walk.channels()[0].unit(), Some(&Unit::Metres(0.001)));
        }
    }
}

#[test]
fn markers_come_by_default_and_the_other_points_on_request() {
    let labels = &["RKNE", "Knee", "*2", "RKNE", "Push", "", "PELO", "PELA", "PELL", "PELP", "LHJC"];
    let lab = Lab::new();
    let path = lab.write("a.C3D", C3d { labels, ..PLAIN }.write());
    let (markers, warnings) = read_warned(Reader::default(), path.clone());
    assert_eq!(names(&markers[0]), "RKNE.x RKNE.y RKNE.z RKNE_2.x RKNE_2.y RKNE_2.z");
    assert_eq!(markers[0].channel_values(4), Some(&[3.0; 3][..]));
    assert_says(warnings, "RKNE_2");

    let all = Reader::default().with_c3d_extras(true).read(path).unwrap().remove(0);
    let described = [3, 9, 12].map(|at| &all.channels()[at]).map(|c| (c.name(), c.kind(), c.unit().unwrap().clone()));
    let expected = [
        ("Knee.x", ChannelKind::Angle, Unit::Degrees),
        ("Push.x", ChannelKind::Other, Unit::Named("N".into())),
        ("PELO.x", ChannelKind::Position, Unit::Metres(0.001)),
    ];
    assert_eq!((described, all.channels().len()), (expected, 27));
    assert_says(names(&parse(Format::C3d, C3d { labels: &["", ""], ..PLAIN }.write())[0]), "point_0.z point_1.x");
}

#[test]
fn more_than_65535_frames_are_read_however_they_are_stated() {
    for count in [Count::Overflowing, Count::Float, Count::LongFrames, Count::Trial] {
        let (walk, warnings) = read_file("a.c3d", C3d { frames: 70_000, count, ..PLAIN }.write());
        assert_eq!((walk.frames(), warnings.as_str()), (70_000, ""));
    }
}

#[test]
fn a_short_file_is_refused_with_the_frames_claimed_and_found() {
    let bytes = C3d { frames: 100, ..PLAIN }.write();
    assert_refused(
        Format::C3d,
        &bytes[..1024 + 22 * 40 + 5],
        "byte 1909: the file is cut short: it claims 100 frames, and 40",
    );
    let long = C3d { frames: 70_000, count: Count::Trial, ..PLAIN }.write();
    assert_refused(Format::C3d, &long[..1024 + 22 * 65_535], "claims 70000 frames, and 65535");
}
